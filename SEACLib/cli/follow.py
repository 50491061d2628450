"""Follow a finding to a later exam of the same patient, and give its change.

RESULT is the folder of a result of the earlier exam, or any outline on it. The
two exams are aligned, and what remains of the finding is outlined. If nothing
does, that is the result: no residual enhancement. DIR receives the files of
'seac segment' for the later exam, and change.json. It can be followed in turn,
and then knows all visits so far.

The earlier exam is read as it was for RESULT. Clicks and the exam's options
are of the later one. The method's options act on the clicks alone.

examples:
  seac follow result --earlier exam --later exam2 --out result2 --report
  seac follow result2 --earlier exam2 --later exam3 --out result3 --report

  Add a part that was missed, or pair the finding with one that you outlined:
  seac follow result --earlier exam --later exam2 --ijk 90 52 41 --out result2
  seac follow result --earlier exam --later exam2 --mask outlined --out result2
"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from SEACLib.cli.click_options import add_click_arguments, clicks_from
from SEACLib.cli.outlining import (
    add_reference_arguments,
    add_result_arguments,
    check_target,
    deliver,
    exam_for_result,
    outputs_from,
    reference_from,
)
from SEACLib.cli.series_options import add_exam_arguments
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.errors import SEACError
from SEACLib.followup import AlignmentError, align, check_visits, follow, pair
from SEACLib.io import read_series
from SEACLib.lesion import Lesion
from SEACLib.results import check_free, read_finding, read_visits
from SEACLib.results.change import CHANGE_RECORD
from SEACLib.segmentation import Segmenter
from SEACLib.series import Series


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s RESULT --earlier SERIES... --later SERIES... --out DIR [options]"
    parser.add_argument("result", metavar="RESULT", help="the finding: a result's folder, or an outline's file")
    visits = parser.add_argument_group("visits", "An exam is given as to 'seac segment'.")
    visits.add_argument("--earlier", required=True, nargs="+", metavar="SERIES", help="the exam of RESULT")
    visits.add_argument("--later", dest="series", required=True, nargs="+", metavar="SERIES", help="the later exam")
    visits.add_argument("--earlier-choose", metavar="NAME", help="as --choose, for the earlier exam")
    visits.add_argument("--earlier-segment", metavar="NAME", help="which segment of RESULT, if it has several")
    by_hand = parser.add_argument_group("by hand")
    either = by_hand.add_mutually_exclusive_group()
    either.add_argument("--mask", help="pair the finding with this result or outline of the later exam")
    either.add_argument("--nothing-remains", action="store_true", help="state that there is no residual enhancement")
    by_hand.add_argument("--segment", metavar="NAME", help="which segment of the mask: its name or label value")
    add_click_arguments(parser, "Each click corrects the outline in the later exam. Repeat any option.")
    add_result_arguments(parser)
    add_reference_arguments(parser, "--reference-segment")
    add_settings_arguments(parser)
    add_exam_arguments(parser, "The later one.")


def run(args: Namespace) -> None:
    settings = settings_from(args)
    _check_paths(args)
    earlier, later = read_series(args.earlier, choose=args.earlier_choose), exam_for_result(args)
    check_visits(earlier, later)
    outputs_from(args).check(later)
    earlier, finding = read_finding(args.result, earlier, args.earlier_segment)
    visits, clicks = read_visits(args.result, earlier, finding), clicks_from(args, later.grid, corrects=True)
    reference = reference_from(args, later.grid)
    lesion = _paired(args, earlier, finding, later) if args.mask else _followed(earlier, finding, later)
    if args.nothing_remains:
        lesion = replace(lesion.redrawn(lesion - lesion), doubts=())
    settings = replace(settings, single_slice=settings.single_slice or lesion.slice is not None)
    deliver(args, later, Segmenter(later).correct_further(lesion, clicks, settings), reference, earlier=visits)


def _check_paths(args: Namespace) -> None:
    """Raise before two exams are read for nothing."""
    result, out = Path(args.result).resolve(), Path(args.out).resolve()
    if not result.exists():
        raise SEACError(f"There is no {args.result}. Give the folder of a result of the earlier exam.")
    if out == result or (result.is_file() and out == result.parent and args.overwrite):
        raise SEACError("--out is the folder of the earlier result, which would be lost. Choose another folder.")
    if args.segment and not args.mask:
        raise SEACError("--segment chooses a segment of --mask. For one of RESULT, use --earlier-segment.")
    check_target(args)
    check_free(args.out, args.overwrite, [CHANGE_RECORD])


def _followed(earlier: Series, finding: Lesion, later: Series) -> Lesion:
    try:
        return follow(earlier, finding, later)
    except AlignmentError as error:
        raise error.with_remedy("outline the later lesion, and give that as --mask") from error


def _paired(args: Namespace, earlier: Series, finding: Lesion, later: Series) -> Lesion:
    alignment, (_, lesion) = None, read_finding(args.mask, later, args.segment)
    with suppress(AlignmentError):
        alignment = align(earlier, finding, later)
    return pair(finding, lesion, alignment)

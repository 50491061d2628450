"""What the commands that write a result share: the output options, and the way from a finding to printed figures."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tqdm import tqdm

from SEACLib import figures
from SEACLib.classification import Model, load_model
from SEACLib.cli.ftv_options import add_ftv_arguments, ftv_from
from SEACLib.cli.series_options import load_series
from SEACLib.clicks import Clicks
from SEACLib.followup import Visit
from SEACLib.geometry import Grid
from SEACLib.io import read_region
from SEACLib.io.writing import Content
from SEACLib.lesion import Lesion
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.report import Entry, change_table, remarks, sentence
from SEACLib.results import EXTRAS, RECORD, Outputs, check_free, save_result
from SEACLib.segmentation import Segmenter
from SEACLib.series import Series
from SEACLib.settings import Settings

_EXTRAS = {
    "nifti": "the outline as NIfTI",
    "dicom-seg": "the outline as DICOM SEG, if the exam is DICOM",
    "dicom-sr": "the figures as a DICOM measurement report, with lesion.dcm and key images",
    "preim": "the eigenvector image in colour, of an outline that is computed",
    "gradient": "the tensor gradient, of an outline that is computed",
}


def add_result_arguments(parser: ArgumentParser, default_folder: str | None = None) -> None:
    group = parser.add_argument_group("result")
    group.add_argument(
        "--out",
        metavar="DIR",
        default=default_folder,
        required=default_folder is None,
        help="the folder for the result" + (" (default %(default)s)" if default_folder else ""),
    )
    group.add_argument("--name", help="the name of the finding (default Lesion)")
    group.add_argument("--overwrite", action="store_true", help="replace an earlier result in the folder")
    group.add_argument("--model", metavar="model.json", help="print this classifier's score, and put it in the report")
    add_output_arguments(parser)
    add_ftv_arguments(parser)


def add_output_arguments(parser: ArgumentParser, *, with_label: bool = True) -> None:
    group = parser.add_argument_group("further files")
    group.add_argument("--report", action="store_true", help="also write report.html and measurements.csv")
    if with_label:
        group.add_argument("--report-label", default="", metavar="TEXT", help="write the report with this at its head")
    for extra, file in EXTRAS.items():
        text = f"also write {file}: {_EXTRAS[extra]}"
        group.add_argument(f"--{extra}", dest="extras", action="append_const", const=extra, default=[], help=text)


def add_reference_arguments(parser: ArgumentParser, segment_option: str) -> None:
    group = parser.add_argument_group("scoring", "A reference only scores the outline: it never shapes it.")
    group.add_argument("--reference", metavar="FILE", help="a labelmap, .seg.nrrd, DICOM SEG or RTSTRUCT")
    group.add_argument(
        segment_option, dest="reference_segment", metavar="NAME", help="which of its segments, if it has several"
    )


def outputs_from(args: Namespace) -> Outputs:
    return Outputs(args.report or bool(args.report_label), args.extras, args.report_label)


def model_from(args: Namespace) -> Model | None:
    return load_model(args.model) if args.model else None


def check_target(args: Namespace) -> None:
    """Raise before an exam is read for nothing."""
    ftv_from(args)
    model_from(args)
    check_free(args.out, args.overwrite, outputs_from(args).files)


def exam_for_result(args: Namespace) -> Series:
    """It is refused at once if it cannot give the files that are asked for."""
    series = load_series(args)
    outputs_from(args).check(series)
    return series


def reference_from(args: Namespace, grid: Grid) -> Region | None:
    return read_region(args.reference, grid, segment=args.reference_segment) if args.reference else None


def outline(series: Series, clicks: Clicks, settings: Settings) -> Lesion:
    """A terminal shows the contour's progress."""
    *_, result = tqdm(Segmenter(series).evolve(clicks, settings), "Outlining", unit=" steps", leave=False, disable=None)
    return Lesion.of(result)


def deliver(
    args: Namespace,
    series: Series,
    lesion: Lesion,
    reference: Region | None,
    attachments: Mapping[str, Content] | None = None,
    earlier: Sequence[Visit] = (),
) -> None:
    """Write the finding's folder and print its figures, with its change since any ``earlier`` visits."""
    lesion = lesion.with_ftv(**ftv_from(args))
    entry = Entry.of(series, lesion, args.name, {"Reference": reference} if reference else None)
    entry = entry.scored(series, model_from(args)).after(series, earlier)
    record = save_result(Path(args.out), series, entry, outputs_from(args), attachments, args.overwrite)
    print(*_account(series, entry), sep="\n", flush=True)
    for remark in remarks(series, entry):
        print(remark, file=sys.stderr)
    print(f"Wrote {', '.join([*record['files'], RECORD])} to {args.out}")
    if absent := [file for file in outputs_from(args).files if file not in record["files"]]:
        print(f"There is no {' or '.join(absent)}, as the outline was not computed here.")


def conclusions(series: Series) -> Iterator[str]:
    return (f"{topic}: {conclusion}" for topic, conclusion in prepare(series).conclusions.items() if conclusion)


def _account(series: Series, entry: Entry) -> Iterator[str]:
    """What was concluded about the exam, the main figures, and what to mind about them."""
    yield from conclusions(series)
    further = figures.shown(figures.MAIN if series.dynamic else figures.IN_PLANE, entry.measurements)
    yield f"\n{sentence(entry)}"
    yield f"\n{figures.as_text(entry.headline + further)}\n"
    if entry.course:
        yield f"{change_table(entry.course.change)}\n"
    if entry.score:
        yield f"{entry.score}\n"
    yield from (f"Check this outline. {doubt.value}" for doubt in entry.lesion.doubts)

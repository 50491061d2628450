"""Propose the lesions of a whole exam, without a click.

DIR receives a folder for each proposal as from 'seac segment', most suspicious
first: DIR/1, DIR/2 and so on. Beside them are one report.html, the breasts
(breast.seg.nrrd), their glands, skin and chest wall (tissues.seg.nrrd), and
proposals.json. Nothing is written if anything fails.

Proposals are no diagnosis, and an empty list excludes nothing. To correct one,
give its click and further ones to 'seac segment'.

examples:
  seac find exam --out draft
  seac find exam --out draft --most 2 --nipple -78 -134 -28 --overwrite
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tqdm import tqdm

from SEACLib.cli.ftv_options import add_ftv_arguments, ftv_from
from SEACLib.cli.outlining import add_output_arguments, conclusions, exam_for_result, outputs_from
from SEACLib.cli.series_options import add_series_arguments
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.proposals import CAVEAT, MOST, find
from SEACLib.report import Entry, sentence
from SEACLib.results.proposed import check_free_for_proposals, save_proposals

_MOST_ALLOWED = 20


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("result")
    group.add_argument("--out", metavar="DIR", required=True, help="the folder for the proposals")
    group.add_argument(
        "--most",
        type=int,
        choices=range(1, _MOST_ALLOWED + 1),
        default=MOST,
        metavar="N",
        help=f"propose at most so many (1 to {_MOST_ALLOWED}, default %(default)s)",
    )
    group.add_argument("--overwrite", action="store_true", help="replace earlier proposals in the folder")
    add_output_arguments(parser)
    add_ftv_arguments(parser, with_box=False)
    add_settings_arguments(parser)
    add_series_arguments(parser)


def run(args: Namespace) -> None:
    folder, outputs, settings, ftv = Path(args.out), outputs_from(args), settings_from(args), ftv_from(args)
    check_free_for_proposals(folder, args.overwrite, args.most, outputs)
    series = exam_for_result(args)
    with tqdm(total=1.0, bar_format="Searching {percentage:3.0f}% {bar}", leave=False, disable=None) as bar:
        lesions = find(series, most=args.most, settings=settings, progress=lambda done: bar.update(done - bar.n))
    entries = [Entry.of(series, lesion.with_ftv(**ftv), is_proposed=True) for lesion in lesions]
    files = save_proposals(folder, series, entries, outputs, args.overwrite)
    print(*conclusions(series), sep="\n")
    for entry in entries:
        print(f"\n{entry.lesion.name}, from --ijk", *entry.lesion.clicks.seed)
        print(sentence(entry))
        for doubt in entry.lesion.doubts:
            print(f"Check this outline. {doubt.value}")
    print("" if entries else "\nNo lesion is proposed.", CAVEAT, sep="\n")
    written = dict.fromkeys(name.partition("/")[0] + "/" * ("/" in name) for name in files)
    print(f"Wrote {', '.join(written)} to {folder}")

"""What `segment` and `demo` share: the output options, and the way from clicks to a printed result."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from tqdm import tqdm

from SEACLib.clicks import Clicks
from SEACLib.io.folders import Writer
from SEACLib.region import Region
from SEACLib.report import Entry, as_text, headline_rows, measurement_sections
from SEACLib.results import EXTRAS, RECORD, write_result
from SEACLib.segmentation import Segmenter
from SEACLib.series import Series
from SEACLib.settings import Settings


def add_output_arguments(parser: ArgumentParser, default_folder: str | None = None) -> None:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--out",
        metavar="DIR",
        default=default_folder,
        required=default_folder is None,
        help="the folder for the result" + (" (default %(default)s)" if default_folder else ""),
    )
    group.add_argument("--name", default="Lesion", help="the name of the segment (default %(default)s)")
    group.add_argument("--report", action="store_true", help="also write report.html and measurements.csv")
    meanings = {
        "nifti": "the outline as NIfTI",
        "dicom-seg": "the outline as DICOM SEG, if the exam is DICOM",
        "preim": "the eigenvector image in colour",
        "gradient": "the tensor gradient",
    }
    for extra, file in EXTRAS.items():
        text = f"also write {file}: {meanings[extra]}"
        group.add_argument(f"--{extra}", dest="extras", action="append_const", const=extra, default=[], help=text)
    group.add_argument("--overwrite", action="store_true", help="replace an earlier result in the folder")


def outline(
    args: Namespace,
    series: Series,
    clicks: Clicks,
    settings: Settings,
    reference: Region | None,
    attachments: Mapping[str, Writer] | None = None,
) -> None:
    """Outline the lesion, write its folder and print its figures."""
    states = Segmenter(series).evolve(clicks, settings)
    for state in tqdm(states, "Outlining", unit=" steps", leave=False, disable=None):
        lesion = state
    record = write_result(
        args.out,
        series,
        lesion,
        reference=reference,
        report=args.report,
        extras=args.extras,
        name=args.name,
        attachments=attachments,
        overwrite=args.overwrite,
    )
    entry = Entry.of(series, lesion, references={"Reference": reference} if reference else None)
    print(as_text(headline_rows(entry) + measurement_sections(entry.measurements).get("Enhancement", [])))
    for doubt in lesion.doubts:
        print(f"Check this outline. {doubt.value}")
    print(f"Wrote {', '.join([*record['files'], RECORD])} to {args.out}")

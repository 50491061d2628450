"""Outline a lesion from one click, and measure it.

The folder DIR receives the outline (lesion.seg.nrrd), a picture of it
(overview.png), and result.json with the clicks, settings, doubts and all
measurements. Nothing is written if anything fails.

examples:
  seac segment exam --ijk 86 46 48 --out result
  seac segment exam --ras -124 40 -20 --out result --report --dicom-sr
  seac segment pre.nii post1.nii post2.nii --points clicks.mrk.json --out result

  Cut a vessel off, add a second focus, and score against an expert's outline:
  seac segment exam --ijk 86 46 48 --exclude-ijk 99 60 48 --ijk 70 30 50 \\
      --reference expert.seg.nrrd --out result --overwrite
"""

from argparse import ArgumentParser, Namespace

from SEACLib.cli.click_options import add_click_arguments, clicks_from, require_click
from SEACLib.cli.outlining import (
    add_reference_arguments,
    add_result_arguments,
    check_target,
    deliver,
    exam_for_result,
    outline,
    reference_from,
)
from SEACLib.cli.series_options import add_series_arguments
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.errors import SEACError


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s SERIES... (--ijk I J K | --lps X Y Z | --ras R A S | --points FILE)\n"
        "                    --out DIR [options]"
    )
    add_click_arguments(parser, "The first click names the lesion. Repeat any option to correct the outline.")
    add_result_arguments(parser)
    add_reference_arguments(parser, "--segment")
    add_settings_arguments(parser)
    add_series_arguments(parser)


def run(args: Namespace) -> None:
    require_click(args)
    if args.reference_segment and not args.reference:
        raise SEACError("--segment chooses a segment of --reference. Give a reference, or use --name for the result.")
    settings = settings_from(args)
    check_target(args)
    series = exam_for_result(args)
    reference = reference_from(args, series.grid)
    deliver(args, series, outline(series, clicks_from(args, series.grid), settings), reference)

"""Outline a lesion from one click, and measure it.

The folder DIR receives the outline (lesion.seg.nrrd), a picture of it
(overview.png), and result.json with the clicks, settings, doubts and all
measurements. Nothing is written if anything fails.

examples:
  seac segment exam --ijk 86 46 48 --out result
  seac segment exam --ras -124 40 -20 --out result --report --dicom-seg
  seac segment pre.nii post1.nii post2.nii --points clicks.mrk.json --out result

  Cut a vessel off, add a second focus, and score against an expert's outline:
  seac segment exam --ijk 86 46 48 --exclude-ijk 99 60 48 --ijk 70 30 50 \\
      --reference expert.seg.nrrd --out result --overwrite
"""

from argparse import ArgumentParser, Namespace

from SEACLib.cli.click_options import add_click_arguments, clicks_from, require_click
from SEACLib.cli.outlining import add_output_arguments, outline
from SEACLib.cli.series_options import add_series_arguments, load_series
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.errors import SEACError
from SEACLib.io import read_region
from SEACLib.results import check_free


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s SERIES... (--ijk I J K | --lps X Y Z | --ras R A S | --points FILE)\n"
        "                    --out DIR [options]"
    )
    add_click_arguments(parser)
    add_output_arguments(parser)
    scoring = parser.add_argument_group("scoring", "A reference only scores the outline: it never shapes it.")
    scoring.add_argument("--reference", metavar="FILE", help="a labelmap, .seg.nrrd, DICOM SEG or RTSTRUCT")
    scoring.add_argument("--segment", metavar="NAME", help="which of its segments, if it has several")
    add_settings_arguments(parser)
    add_series_arguments(parser)


def run(args: Namespace) -> None:
    require_click(args)
    if args.segment and not args.reference:
        raise SEACError("--segment chooses a segment of --reference. Give a reference, or use --name for the result.")
    settings = settings_from(args)
    check_free(args.out, args.overwrite)
    series = load_series(args)
    reference = read_region(args.reference, series.grid, segment=args.segment) if args.reference else None
    outline(args, series, clicks_from(args, series.grid), settings, reference)

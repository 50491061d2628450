"""Measure and report an outline that was made elsewhere: by an expert, a network or an earlier run.

MASK is a NIfTI, NRRD or Analyze labelmap, a .seg.nrrd, a DICOM SEG, an
RTSTRUCT, or the folder of a result. It is placed by its position in the
patient. The folder DIR receives the same files as from 'seac segment'.

The outline is taken as it is. Any clicks correct it, and change only what they
point at. The method's options act on those clicks alone.

examples:
  seac measure exam --mask expert.nii.gz --out result --report
  seac measure exam --mask network.nii.gz --exclude-ijk 99 60 48 --out result
  seac measure exam --mask rtstruct.dcm --segment GTV --out result
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from SEACLib.cli.click_options import add_click_arguments, clicks_from
from SEACLib.cli.outlining import (
    add_reference_arguments,
    add_result_arguments,
    check_target,
    deliver,
    exam_for_result,
    reference_from,
)
from SEACLib.cli.series_options import add_series_arguments
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.errors import SEACError
from SEACLib.results import read_outline
from SEACLib.segmentation import Segmenter


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s SERIES... --mask MASK --out DIR [options]"
    parser.add_argument("--mask", required=True, help="the outline to measure")
    parser.add_argument("--segment", metavar="NAME", help="which segment of the mask: its name or label value")
    add_click_arguments(parser, "Each click corrects the outline. Repeat any option.")
    add_result_arguments(parser)
    add_reference_arguments(parser, "--reference-segment")
    add_settings_arguments(parser)
    add_series_arguments(parser)


def run(args: Namespace) -> None:
    settings = settings_from(args)
    check_target(args)
    series = exam_for_result(args)
    lesion = read_outline(args.mask, series.grid, segment=args.segment)
    if lesion.site.box.is_empty:
        raise SEACError("The mask is empty. Check that it is the right file and segment.")
    if args.single_slice and lesion.box.size[2] == 1:
        lesion = replace(lesion, single_slice=True)
    settings = replace(settings, single_slice=settings.single_slice or lesion.slice is not None)
    lesion = Segmenter(series).correct_further(lesion, clicks_from(args, series.grid, corrects=True), settings)
    deliver(args, series, lesion, reference_from(args, series.grid))

"""Generate a breast exam with a known lesion, outline it from one click, and score it.

The folder receives the same files as from 'seac segment', and with them the
exam (exam.seq.nrrd) and the lesion's true outline (reference.seg.nrrd), to
open in 3D Slicer or to try the other commands on. Start with overview.png.

examples:
  seac demo
  seac demo --out paper --preset paper --report
"""

from argparse import ArgumentParser, Namespace
from functools import partial

from SEACLib.cli.outlining import add_output_arguments, outline
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.clicks import Clicks
from SEACLib.io import write_region, write_series
from SEACLib.io.folders import Writer
from SEACLib.phantom import demo_exam
from SEACLib.results import check_free


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [--out DIR] [options]"
    add_output_arguments(parser, default_folder="seac-demo")
    add_settings_arguments(parser)


def run(args: Namespace) -> None:
    settings = settings_from(args)
    check_free(args.out, args.overwrite)
    print("Generating a breast exam.", flush=True)
    exam = demo_exam()
    attachments: dict[str, Writer] = {
        "exam.seq.nrrd": partial(write_series, exam.series),
        "reference.seg.nrrd": partial(write_region, exam.truth, name="Reference", colour=(0.25, 0.88, 0.94)),
    }
    print("Clicking in its lesion, at --ijk", *exam.click)
    outline(args, exam.series, Clicks((exam.click,)), settings, exam.truth, attachments)

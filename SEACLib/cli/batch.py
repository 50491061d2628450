"""Outline every case of a list, on all cores.

CASES has the columns case and series, and may have i, j and k (a click),
patient, reference (an outline) and reference_box ("i0 j0 k0 i1 j1 k1"). A case
without a click gets the deepest voxel of its reference, or else the first
proposal of 'seac find'; beyond that, references only score.
A case with a mask is measured as 'seac measure' does. The clicks in
include_ijk and exclude_ijk correct an outline. For several findings in an
exam, repeat the case and name each in a column finding. Paths start at the
list's folder. Other columns are carried through, unless they may identify a
patient.

With the columns patient and visit, each finding is followed through its
visits, and changes.csv gives the changes. A later visit needs no click.

The columns series_choice, contrasts, times_s, leave_out, last_pre_contrast,
motion_correction and nipples_lps set the exam's options for one case, and
ftv_box, ftv_enhancement_percent and ftv_background_percent those of the FTV.

DIR receives a folder for each case as from 'seac segment', results.csv, and
index.html, which shows every outline, worst first. A case that fails is
recorded with its reason, and the exit status is then 1. Run the same command
again to resume: only cases that are new, failed or changed are outlined. A
reviewer's decisions stand.

examples:
  seac batch cases.csv --out results
  seac batch cases.csv --out results --features --jobs 4
  seac batch MAMA-MIA --out results --scheduler tcp://HOST:8786
"""

from argparse import ArgumentParser, Namespace
from statistics import fmean

from SEACLib.cli.cohort_options import add_cohort_arguments, showing_progress, workers_from
from SEACLib.cli.ftv_options import add_ftv_arguments, ftv_from
from SEACLib.cli.outlining import add_output_arguments
from SEACLib.cli.series_options import exam_options_from
from SEACLib.cli.settings_options import add_settings_arguments, settings_from
from SEACLib.cohort import read_cases, run_batch
from SEACLib.cohort.changes import CHANGES
from SEACLib.cohort.job import PROPOSAL
from SEACLib.cohort.summary import SHEET, TABLE


def add_arguments(parser: ArgumentParser) -> None:
    add_cohort_arguments(parser)
    parser.add_argument(
        "--features", action="store_true", help="add each lesion's descriptors, those of --preset, to results.csv"
    )
    parser.add_argument(
        "--all-slices", action="store_true", help="the same, over all its slices instead of the largest"
    )
    add_output_arguments(parser, with_label=False)
    add_settings_arguments(parser)
    add_ftv_arguments(parser, with_box=False)


def run(args: Namespace) -> int:
    settings, workers = settings_from(args), workers_from(args)
    cases = read_cases(args.cases, exam_options_from(args), ftv_from(args))
    descriptors = "all" if args.all_slices else "largest" if args.features else None
    with showing_progress(len(cases)) as progress:
        result = run_batch(
            cases,
            args.out,
            settings,
            descriptors=descriptors,
            report=args.report,
            extras=args.extras,
            workers=workers,
            overwrite=args.overwrite,
            progress=progress,
        )
    failed = sum(row["status"] == "failed" for row in result.rows)
    print(f"{len(cases) - failed - result.kept} outlined, {result.kept} kept from an earlier run, {failed} failed.")
    if proposed := sum(row["click_source"] == PROPOSAL for row in result.rows):
        print(f"{proposed} had no click, and took the first proposal. Check that it is the lesion that you mean.")
    for note in result.notes:
        print(note)
    if dice := [row["dice"] for row in result.rows if row["dice"] is not None]:
        print(f"Mean Dice of the {len(dice)} outlines with a reference: {fmean(dice):.3f}")
    tables = f"{TABLE}, {CHANGES}" if any(case.appointment for case in cases) else TABLE
    print(f"See {tables} and {SHEET} in {args.out}")
    return int(failed > 0)

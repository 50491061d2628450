"""Run the experiments of the SEAC paper on a cohort with references.

It compares boundary-only, region-only and hybrid contours on peak enhancement,
fuzzy c-means, PCA and the spectral embedding; tries a grid of weights, and
scores each patient with the pair that was best on the others; clicks at random;
corrects the bias field; and, with --label, classifies each method's shapes.
It also gives the Bland-Altman plots and ICCs of 'seac agreement'.

CASES is a list as for 'seac batch'. Cases without a reference are left out. Each
case is outlined about 300 times, in the slice of its click. DIR receives
study.html, its figures, and each table as CSV. Run the command again to resume.

examples:
  seac study cases.csv --out study --label malignant
  seac study cases.csv --out quick --weights 0.4 1.6 6.4 --seeds 5
"""

from argparse import ArgumentParser, Namespace

from SEACLib.cli.cohort_options import add_cohort_arguments, showing_progress, workers_from
from SEACLib.cli.series_options import exam_options_from
from SEACLib.cohort import read_cases
from SEACLib.cohort.study import Design, run_study
from SEACLib.cohort.study.run import PAGE, with_reference
from SEACLib.settings import PRESETS


def add_arguments(parser: ArgumentParser) -> None:
    add_cohort_arguments(parser)
    parser.add_argument("--label", metavar="COLUMN", help="a column of two classes, for the shape SVM")
    parser.add_argument("--positive", metavar="VALUE", help="the class to find, where that is not plain")
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        default=Design.preset,
        help="the contour that compares the representations (default %(default)s)",
    )
    parser.add_argument(
        "--weights",
        nargs="+",
        type=float,
        default=Design.weights,
        metavar="X",
        help="the values of alpha and beta (default: the paper's eight)",
    )
    parser.add_argument(
        "--seeds",
        type=int,
        default=Design.seeds,
        metavar="N",
        help="random clicks in each lesion (default %(default)s)",
    )


def run(args: Namespace) -> int:
    design, workers = Design(args.preset, args.weights, args.seeds), workers_from(args)
    cases = read_cases(args.cases, exam_options_from(args))
    with showing_progress(len(with_reference(cases))) as progress:
        result = run_study(
            cases,
            args.out,
            design,
            label=args.label,
            positive=args.positive,
            workers=workers,
            overwrite=args.overwrite,
            progress=progress,
        )
    failed, skipped = len(result.failures), result.without_reference
    print(f"{len(cases) - failed - skipped} cases studied, {skipped} without a reference, {failed} failed.")
    hybrid = next(table for table in result.tables if table.name == "hybrid")
    print("Dice of the hybrid contour:", ", ".join(f"{row['method']} {row['dice']:.2f}" for row in hybrid.rows))
    print(f"See {PAGE} in {args.out}")
    return int(failed > 0)

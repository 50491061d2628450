"""Compare the sizes of a batch's lesions between SEAC, readers and the reviewer.

It gives Bland-Altman plots and the ICC of volumes and diameters, or of areas
and diameters where outlines are of one slice. Readers' outlines are in the
columns reference, reference_2, reference_3 and so on of the case list, and may
be added after the batch. No exam is read, and nothing is outlined again.

DIR receives agreement.html, its plots, its figures in agreement.csv, and each
lesion's sizes in agreement-sizes.csv. They are of the review as it stands now.

examples:
  seac agreement results --out agreement
  seac agreement results --cases cases.csv --out agreement --overwrite
"""

from argparse import ArgumentParser, Namespace

from SEACLib.cohort import Review
from SEACLib.cohort.agreement import PAGE
from SEACLib.errors import SEACError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", metavar="RESULTS", help="the folder that 'seac batch' wrote")
    parser.add_argument("--cases", metavar="CASES", help="the batch's list, unless it is in RESULTS or beside it")
    parser.add_argument("--out", metavar="DIR", required=True, help="the folder for the page, plots and tables")
    parser.add_argument("--overwrite", action="store_true", help="replace those of an earlier run")


def run(args: Namespace) -> None:
    if not (cases := args.cases or Review.find_case_list(args.results)):
        raise SEACError(f"The case list is neither in {args.results} nor beside it. Give it with --cases.")
    agreement = Review(args.results, cases).agreement()
    agreement.save(args.out, overwrite=args.overwrite)
    for pair in agreement.pairs:
        for size in pair.sizes:
            figures = size.shortage or "ICC {:z.3f} ({:z.3f} to {:z.3f})".format(*size.icc)
            print(f"{pair.first} and {pair.second}, {size.label.lower()}, {size.patient_count} patients: {figures}")
        if pair.caveat:
            print(f"  {pair.caveat}")
    for remark, names in agreement.remarks.items():
        print(f"{remark}. Cases: {len(names)}.")
    print(f"See {PAGE} in {args.out}")

"""Write a varied cohort of generated exams for `seac study`. The label `irregular` is the lesion's kind of shape.

python Testing/Benchmarks/phantom_cohort.py DIR [CASES]
seac study DIR/cases.csv --out DIR/study --label irregular
"""

import sys
from pathlib import Path

import numpy as np

from SEACLib.io import write_region, write_series
from SEACLib.io.tables import write_table
from SEACLib.phantom import LesionSpec, make_exam

SHAPES = ("round", "spiculated", "rim", "non_mass", "round", "lobulated")


def write_case(folder: Path, number: int) -> dict[str, object]:
    """Slices are 3 mm thick and fat is suppressed, as in the paper."""
    random, shape = np.random.default_rng(number), SHAPES[number % len(SHAPES)]
    lesion = LesionSpec(
        shape,
        diameter_mm=random.uniform(12, 30),
        kinetics=random.choice(["washout", "plateau", "persistent"]),
        enhancement=random.uniform(0.8, 1.8),
        touching=random.choice([None, None, None, "vessel", "skin", "chest_wall"]),
        heterogeneity=random.uniform(0.1, 0.3),
        margin_mm=random.uniform(0.5, 3),
    )
    tissue = {"density": random.uniform(0.2, 0.8), "background": random.uniform(0.1, 0.7)}
    scan = {"phases": int(random.integers(4, 8)), "noise": random.uniform(0.04, 0.12), "bias": 0.25}
    exam = make_exam(lesion, spacing=(0.7, 0.7, 3), surround_mm=25, seed=number, **tissue, **scan)
    files = {"series": f"{number}.seq.nrrd", "reference": f"{number}.seg.nrrd"}
    write_series(exam.series, folder / files["series"])
    write_region(exam.truth, folder / files["reference"])
    return {"case": f"phantom_{number}", **files, "irregular": shape not in ("round", "rim")}


def main(folder: Path, count: int = 24) -> None:
    folder.mkdir(parents=True)
    write_table(folder / "cases.csv", [write_case(folder, number) for number in range(count)])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))

"""Dice in 3D on ten generated exams of each hard kind: python Testing/Benchmarks/hard_cases.py"""

import sys
from pathlib import Path

import numpy as np

from SEACLib import segment
from SEACLib.evaluation import dice

sys.path.append(str(Path(__file__).parents[1] / "Support"))
from hard_exams import KINDS, hard_exam

DIAMETERS_MM = (5, 10, 22)
SEEDS = range(200, 210)

if __name__ == "__main__":
    print("| Mass |", " | ".join(f"{mm} mm" for mm in DIAMETERS_MM), "|\n" + "|---" * (len(DIAMETERS_MM) + 1) + "|")
    for kind in KINDS:
        cells = []
        for diameter in DIAMETERS_MM:
            exams = (hard_exam(kind, diameter, seed) for seed in SEEDS)
            scores = [dice(segment(exam.series, [exam.click]), exam.truth) for exam in exams]
            cells.append(f"{np.median(scores):.2f} ({min(scores):.2f})")
        print("|", " | ".join([kind, *cells]), "|", flush=True)

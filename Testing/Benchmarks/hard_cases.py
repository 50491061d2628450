"""Dice in 3D on generated exams of each hard kind: python Testing/Benchmarks/hard_cases.py"""

import sys
from pathlib import Path

import numpy as np
import peers

from SEACLib import Clicks, Region, Segmenter, Series, Settings
from SEACLib.errors import NoLesionError
from SEACLib.evaluation import dice
from SEACLib.geometry import Index
from SEACLib.phantom import Exam
from SEACLib.segmentation import Steps

sys.path.append(str(Path(__file__).parents[1] / "Support"))
from hard_exams import KINDS, hard_exam, point_at_90_s, stippled_exam, subtraction_at

DIAMETERS_MM = (5, 10, 22)
SEEDS = range(300, 303)


def score(exam: Exam, steps: Steps | None = None) -> tuple[float, bool]:
    """Dice, and whether the user is warned."""
    return _score(exam.series, exam.click, exam.truth, steps)


def _score(series: Series, click: Index, truth: Region, steps: Steps | None = None) -> tuple[float, bool]:
    try:
        lesion = Segmenter(series, steps).segment(Clicks((click,)), Settings())
    except NoLesionError:
        return 0.0, True
    return dice(lesion, truth), bool(lesion.doubts)


def row(kind: str) -> list[str]:
    """The last two cells are of the largest diameter."""
    cells = []
    for diameter in DIAMETERS_MM:
        exams = [hard_exam(kind, diameter, seed) for seed in SEEDS]
        scores, warned = np.transpose([score(exam) for exam in exams])
        unwarned = " !" if ((scores < 0.7) & (warned == 0)).any() else ""
        cells.append(f"{np.median(scores):.2f} ({scores.min():.2f}){unwarned}")
    plain = [score(exam, Steps(embed=subtraction_at(point_at_90_s(exam))))[0] for exam in exams]
    simple = [dice(Region.from_mask(peers.ten_lines(e.series, e.click), e.series.grid), e.truth) for e in exams]
    return [kind, *cells, f"{np.median(plain):.2f}", f"{np.median(simple):.2f}"]


def stippled_row(clump_mm: float, count: int) -> list[str]:
    """Of a click on each of five clumps, in each exam."""
    exams = (stippled_exam(seed, clump_mm=clump_mm, count=count) for seed in SEEDS)
    scores = [_score(series, click, truth)[0] for series, truth, clicks in exams for click in clicks[:5]]
    return [
        f"{count} of {clump_mm:g} mm",
        f"{np.median(scores):.2f}",
        f"{np.sum(np.less(scores, 0.5))} of {len(scores)}",
    ]


if __name__ == "__main__":
    columns = ["Mass", *(f"{mm} mm" for mm in DIAMETERS_MM), "… without the embedding", "… ten lines"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for kind in KINDS:
        print("|", " | ".join(row(kind)), "|", flush=True)
    print("\n| Clumps | Median Dice | Clicks under 0.5 |\n|---|---|---|")
    for clumps in ((5, 30), (3.5, 45), (2.5, 100)):
        print("|", " | ".join(stippled_row(*clumps)), "|", flush=True)

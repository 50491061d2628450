"""How much the default's tuned constants matter: python Testing/Benchmarks/constants.py DATA

Each is moved down and up in turn. Then the best of all these settings is chosen on four fifths of the patients and
scored on the rest, which shows what such a choice is worth on other patients.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

from SEACLib import Settings
from SEACLib.segmentation import body, candidates, default, evidence, search, signal

sys.path.append(str(Path(__file__).parents[1] / "Support"))
import scored_slices as scored

TRIALS = {
    (signal, "LATE_SHARE"): (0.0, 0.25),
    (search, "BLUR_MM"): (1.5, 2.5),
    (candidates, "ROUGH_SHARE"): (0.5, 0.6),
    (body, "OPENING"): (0.7, 0.97),
    (body, "BRIGHT"): (0.75, 1.0),
    (evidence, "THRESHOLD"): (0.41, 0.49),
    (evidence, "VIGOUR_SHIFT"): (0.0, 0.2),
    (evidence, "SIZE_SHIFT"): (0.0, 0.25),
    (evidence, "REACH_MM"): (9.0, 14.0),
    (evidence, "CLEFT_MM"): (1.5, 4.0),
    (default, "LENGTH_MM"): (0.05, 0.6),
}
FOLDS, REPEATS = 5, 50
MERIT = np.array([1, -1, 1, 0.3])
"""The weight of each figure in the choice."""


def cross_validated(tables: np.ndarray) -> np.ndarray:
    """The mean figures of held-out patients. ``tables`` is (setting, patient, figure), NaN where there is none."""
    random, held_out = np.random.default_rng(0), []
    kinds = np.isnan(tables[0]) @ (2 ** np.arange(tables.shape[2]))
    for _ in range(REPEATS):
        folds = np.lexsort((random.random(len(kinds)), kinds)).argsort() % FOLDS
        for fold in range(FOLDS):
            best = (np.nanmean(tables[:, folds != fold], axis=1) @ MERIT).argmax()
            held_out.append(tables[best, folds == fold])
    return np.nanmean(np.concatenate(held_out), axis=0)


def main(data: Path) -> None:
    slices = scored.read_slices(data)
    patients, tables = sorted({each.case.patient for each in slices}), []

    def run(name: str) -> None:
        figures = scored.score(slices, [scored.outline(each, Settings()) for each in slices])
        tables.append([[figures[figure].get(patient, np.nan) for figure in scored.FIGURES] for patient in patients])
        print(f"{name:32}", np.nanmean(tables[-1], axis=0).round(3), flush=True)

    print(" " * 32, *scored.FIGURES)
    run("as they are")
    for (module, name), values in TRIALS.items():
        for value in values:
            with patch.object(module, name, value):
                run(f"{module.__name__.rpartition('.')[2]}.{name} = {value}")
    print(f"{'chosen on other patients':32}", cross_validated(np.array(tables)).round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

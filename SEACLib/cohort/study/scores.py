"""The trials of a whole cohort as arrays. The unit of every figure is the patient, whose cases are averaged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from SEACLib.cohort.study.trials import MEASURES, Trial
from SEACLib.geometry import Floats
from SEACLib.measurement import SHAPE_FEATURES

_COLUMNS = (*MEASURES, *SHAPE_FEATURES)


class Scores:
    """Holds, for each experiment and method, an array shaped (case, trial, column)."""

    def __init__(self, patients: Sequence[str], trials_of_cases: Iterable[list[Trial]]) -> None:
        self.patients = np.unique(patients, return_inverse=True)[1]
        stacks = defaultdict(list)
        for trials in trials_of_cases:
            groups = defaultdict(list)
            for trial in trials:
                groups[trial["experiment"], trial["method"]].append([trial.get(column) for column in _COLUMNS])
            for key, rows in groups.items():
                stacks[key].append(np.array(rows, float))
        self._arrays = {key: np.array(stack) for key, stack in stacks.items()}

    def of_cases(self, experiment: str, method: str, column: str) -> Floats:
        """Shaped (case, trial). The one trial of the experiment "hybrid" is that of the `held_out_pairs`."""
        if experiment == "hybrid":
            chosen = self.held_out_pairs(method)[self.patients, None]
            return np.take_along_axis(self.of_cases("grid", method, column), chosen, axis=1)
        return self._arrays[experiment, method][..., _COLUMNS.index(column)]

    def of_patients(self, experiment: str, method: str, column: str) -> Floats:
        """Shaped (patient, trial)."""
        return self.patient_means(self.of_cases(experiment, method, column))

    def patient_means(self, values: Floats) -> Floats:
        """Means along the first axis over each patient's cases, without those that are NaN."""
        members = self.patients == np.unique(self.patients)[:, None]
        with np.errstate(invalid="ignore"):
            return members @ np.nan_to_num(values) / (members @ np.isfinite(values).astype(float))

    def held_out_pairs(self, method: str) -> np.ndarray:
        """For each patient, the trial of the grid that has the best mean Dice on all the other patients."""
        dice = self.of_patients("grid", method, "dice")
        return (dice.sum(axis=0) - dice).round(9).argmax(axis=1)

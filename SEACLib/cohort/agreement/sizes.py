"""One size of many lesions, by two raters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from SEACLib.cohort.agreement.readings import MEASURES
from SEACLib.evaluation import Interval, Limits, icc, limits_of_agreement
from SEACLib.evaluation.reliability import FEWEST_PATIENTS
from SEACLib.geometry import Floats


@dataclass(frozen=True, eq=False)
class RatedSizes:
    """``values`` are shaped (lesion, rater), and ``patients`` numbers the patient of each lesion."""

    measure: str
    values: Floats
    patients: list[int]

    @property
    def label(self) -> str:
        return MEASURES[self.measure][0]

    @property
    def unit(self) -> str:
        return MEASURES[self.measure][1]

    @property
    def patient_count(self) -> int:
        return len(set(self.patients))

    @property
    def shortage(self) -> str:
        """Why it has no figures, if it has none."""
        return f"Too few: figures need {FEWEST_PATIENTS} patients." if self.patient_count < FEWEST_PATIENTS else ""

    @property
    def means(self) -> Floats:
        return self.values.mean(axis=1)

    @property
    def differences(self) -> dict[str, Floats]:
        """First minus second, by unit. Large lesions differ by more, which percentages of the mean allow for."""
        difference = self.values[:, 0] - self.values[:, 1]
        return {self.unit: difference, "%": 100 * difference / np.where(self.means > 0, self.means, 1)}

    @cached_property
    def icc(self) -> Interval:
        return icc(self.values, self.patients)

    @cached_property
    def limits(self) -> dict[str, Limits]:
        """Of each of the `differences`."""
        return {unit: limits_of_agreement(values, self.patients) for unit, values in self.differences.items()}

    @property
    def cells(self) -> dict[str, object]:
        """Its part of a row of the table."""
        estimates = {"icc": self.icc}
        for unit, limits in self.limits.items():
            suffix = "_percent" if unit == "%" else ""
            estimates |= {"bias" + suffix: limits.bias, "lower" + suffix: limits.lower, "upper" + suffix: limits.upper}
        cells: dict[str, object] = {
            "measure": self.measure,
            "cases": len(self.values),
            "patients": self.patient_count,
        }
        for name, (value, low, high) in estimates.items():
            cells |= {name: value, f"{name}_from": low, f"{name}_to": high}
        return cells

"""Accuracy, sensitivity, specificity and AUC of held-out scores, with intervals over patients."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from SEACLib.geometry import Floats, Mask

RESAMPLES = 1000
TAIL = 0.025


class Estimate(NamedTuple):
    """A figure and its 95 % interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.low:.3f} to {self.high:.3f})"


class OperatingPoint(NamedTuple):
    threshold: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, eq=False)
class Validation:
    """What a classifier said of rows that it had not seen.

    Attributes:
        positive: Each row's true class.
        patients: Each row's patient, numbered from 0.
        scores: (repeat, row).
        threshold: A row is called positive above this score. It is fixed beforehand.
    """

    positive: Mask
    patients: NDArray[np.intp]
    scores: Floats
    threshold: float = 0.5

    @property
    def aucs(self) -> Floats:
        """The AUC of each repeat."""
        return np.array([_auc(scores, self.positive, np.ones((1, len(scores))))[0] for scores in self.scores])

    def figures(self) -> dict[str, Estimate]:
        """Means over the repeats. The intervals come from drawing patients, each with all rows, with replacement."""
        weights = self._row_weights()
        right = np.mean((self.scores > self.threshold) == self.positive, axis=0)
        aucs = np.mean([_auc(scores, self.positive, weights) for scores in self.scores], axis=0)
        figures = {"auc": _estimate(aucs, min(self._count(self.positive), self._count(~self.positive)))}
        counted = {"accuracy": np.ones_like(self.positive), "sensitivity": self.positive, "specificity": ~self.positive}
        for name, rows in counted.items():
            figures[name] = _estimate(weights @ (right * rows) / (weights @ rows), self._count(rows))
        return figures

    def roc(self) -> tuple[Floats, Floats, Floats]:
        """False and true positive rates and their thresholds, with all repeats pooled."""
        return roc_curve(np.tile(self.positive, len(self.scores)), self.scores.ravel(), drop_intermediate=False)

    def operating_point(self) -> OperatingPoint:
        """The point of the ROC curve nearest to the perfect corner. Chosen on these scores, it flatters them."""
        false, true, thresholds = self.roc()
        best = 1 + np.hypot(false, 1 - true)[1:].argmin()  # the first point has an infinite threshold
        return OperatingPoint(float(thresholds[best]), float(true[best]), float(1 - false[best]))

    def _row_weights(self) -> Floats:
        """(draw, row), for the draws that hold both classes."""
        weights = _draws(self.patients.max() + 1)[:, self.patients]
        return weights[weights[:, self.positive].any(axis=1) & weights[:, ~self.positive].any(axis=1)]

    def _count(self, rows: Mask) -> int:
        return len(np.unique(self.patients[rows]))


@lru_cache(maxsize=1)
def _draws(patients: int) -> Floats:
    """How often each draw holds each patient. The first is the sample itself."""
    counts = np.random.default_rng(0).multinomial(patients, np.full(patients, 1 / patients), RESAMPLES)
    return np.vstack([np.ones(patients), counts])


def _auc(scores: Floats, positive: Mask, weights: Floats) -> Floats:
    """For each row of weights, the chance that a positive row outscores a negative one. A tie counts half."""
    negatives = np.flatnonzero(~positive)[np.argsort(scores[~positive])]
    below = np.pad(np.cumsum(weights[:, negatives], axis=1), ((0, 0), (1, 0)))
    first, last = (np.searchsorted(scores[negatives], scores[positive], side) for side in ("left", "right"))
    return np.average((below[:, first] + below[:, last]) / 2, axis=1, weights=weights[:, positive]) / below[:, -1]


def _estimate(draws: Floats, patients: int) -> Estimate:
    """Resampling a faultless record gives no spread, so the exact binomial limit for one bounds the interval."""
    low, high = np.quantile(draws[1:], [TAIL, 1 - TAIL])
    faultless = TAIL ** (1 / patients)
    return Estimate(float(draws[0]), float(min(low, faultless)), float(max(high, 1 - faultless)))

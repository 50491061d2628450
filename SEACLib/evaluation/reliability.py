"""How well raters agree on a number over many lesions: the intraclass correlation, and Bland and Altman's limits.

Each patient counts once, however many rows are hers. Those are not averaged, as means agree better than single
measurements do. Their spread is added to that of the patients' means, and intervals take the patients for the sample.
With one row for each patient, these are the textbook formulas.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Floats

FEWEST_PATIENTS = 3
_Z, _UPPER = 1.96, 0.975


class Interval(NamedTuple):
    """A value with its 95 % confidence interval. All are NaN with fewer than `FEWEST_PATIENTS`."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Limits:
    """The mean difference, and the limits of agreement within which 95 % of differences are expected."""

    bias: Interval
    lower: Interval
    upper: Interval


@checked
def icc(ratings: ArrayLike, patients: Sequence[Hashable] | None = None) -> Interval:
    """Shrout and Fleiss' ICC(2,1) of ratings shaped (lesion, rater): two-way, absolute agreement, a single rating.

    A rater who always measures more lowers it. It is NaN if no rating differs from any other.
    """
    rows = np.asarray(ratings, float)
    if rows.ndim != 2 or rows.shape[1] < 2:
        raise SEACError(f"The ratings are shaped {rows.shape}. Give a row for each lesion, of 2 raters or more.")
    n, means, covariance = _moments(rows, patients)
    if n < FEWEST_PATIENTS or not np.ptp(rows):
        return Interval()
    k = len(means)
    lesions, raters = covariance.sum() / k, n * means.var(ddof=1)  # the mean squares
    error = max((covariance.trace() - lesions) / (k - 1), 0)

    def at(ratio: float) -> float:
        return float((ratio * lesions - error) / (ratio * lesions + (k - 1) * error + k * (raters - error) / n))

    value = at(1)
    of_raters, of_error = k * value * raters, (n * (1 + (k - 1) * value) - k * value) * error
    if not (spread := of_raters**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1))):
        return Interval(value, value, value)
    freedom = (of_raters + of_error) ** 2 / spread  # Satterthwaite's
    return Interval(value, at(1 / special.fdtri(n - 1, freedom, _UPPER)), at(special.fdtri(freedom, n - 1, _UPPER)))


@checked
def limits_of_agreement(differences: ArrayLike, patients: Sequence[Hashable] | None = None) -> Limits:
    """Of each lesion's difference between two raters: the mean, and 1.96 deviations below and above it.

    The intervals are exact for normal differences, by the non-central t. A limit's reaches further outwards.
    """
    n, (mean,), ((variance,),) = _moments(np.asarray(differences, float).reshape(-1, 1), patients)
    if n < FEWEST_PATIENTS:
        return Limits(Interval(), Interval(), Interval())

    def at(deviations: float) -> Interval:
        ends = special.nctdtrit(n - 1, deviations * math.sqrt(n), [1 - _UPPER, _UPPER]) / math.sqrt(n)
        return Interval(*(float(mean + each * math.sqrt(variance)) for each in (deviations, *ends)))

    return Limits(at(0), at(-_Z), at(_Z))


def _moments(rows: Floats, patients: Sequence[Hashable] | None) -> tuple[int, Floats, Floats]:
    """The number of patients, and unbiased estimates of the mean and covariance of one row of one patient."""
    if not np.isfinite(rows).all():
        raise SEACError("A rating is missing or infinite. Leave its lesion out.")
    if patients is not None and len(patients) != len(rows):
        raise SEACError(f"There are {len(rows)} lesions and {len(patients)} patients. Name the patient of each.")
    numbers: dict[Hashable, int] = {}
    own = [numbers.setdefault(each, len(numbers)) for each in (range(len(rows)) if patients is None else patients)]
    count, width = len(numbers), rows.shape[1]
    if count < 2:
        return count, np.full(width, np.nan), np.full((width, width), np.nan)
    shares, means = 1 / np.bincount(own)[own, None], np.zeros((count, width))
    np.add.at(means, own, shares * rows)
    within = rows - means[own]
    return count, means.mean(axis=0), np.cov(means.T) + (shares * within).T @ within / count

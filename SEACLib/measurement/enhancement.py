"""The three time points of a dynamic exam, and the clinical rules that read them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.geometry import Floats
from SEACLib.series import Series

EARLY_S = 110.0
"""The initial phase of BI-RADS is the first two minutes, of which some seconds pass before the scan starts."""
MEDIUM_PERCENT = 50.0
FAST_PERCENT = 100.0
PLATEAU_PERCENT = 10.0


class CurveType(IntEnum):
    """A voxel's delayed course. NONE is for early enhancement under 50 %."""

    NONE = 0
    PERSISTENT = 1
    PLATEAU = 2
    WASHOUT = 3


CURVE_COLOURS = {
    CurveType.PERSISTENT: (58, 122, 240),
    CurveType.PLATEAU: (70, 200, 100),
    CurveType.WASHOUT: (240, 60, 60),
}
"""The 3TP map's blue, green and red, as 8-bit RGB."""


def early_phase(series: Series) -> int:
    """The phase that shows initial enhancement. It is the last only if no other follows the injection.

    It is the last to end within `EARLY_S` of the start of the first post-contrast phase (the pre-contrast scan may be
    long before the injection) or, without times, within the first quarter of those phases. Failing that, the first.
    """
    if not series.dynamic:
        raise SEACError("These images are contrasts, not phases, so they show no enhancement. Load a dynamic series.")
    first = series.pre_contrast
    if series.times_s is None:
        ended = (len(series.phases) - first) // 4
    else:
        ended = sum(time - series.times_s[first] <= EARLY_S for time in series.times_s[first + 1 :])
    return first + max(ended - 1, 0)


@dataclass(frozen=True)
class TimePoints:
    """Signal before contrast, early and in the last phase: arrays of one shape. Undefined ratios are NaN."""

    baseline: Floats
    early: Floats
    late: Floats

    @classmethod
    def of(cls, series: Series, phases: Sequence[NDArray] | NDArray) -> TimePoints:
        """From any values that have an array for each phase of ``series``."""
        early, late = (np.asarray(phases[number], np.float32) for number in (early_phase(series), -1))
        return cls(baseline(series, phases), early, late)

    @property
    def has_baseline(self) -> bool:
        """Whether any enhancement is defined. Subtractions and standardised images have no signal before contrast."""
        return bool((self.baseline > 0).any())

    @property
    def percent_enhancement(self) -> Floats:
        return percent_change(self.baseline, self.early)

    @property
    def delayed_percent(self) -> Floats:
        return percent_change(self.early, self.late)

    @property
    def ser(self) -> Floats:
        """The signal enhancement ratio: early over late enhancement."""
        return _ratio(self.early - self.baseline, self.late - self.baseline)

    @property
    def course(self) -> NDArray[np.uint8]:
        """The `CurveType` of the delayed phase, however weak the initial enhancement."""
        change = self.delayed_percent
        courses = {
            CurveType.PERSISTENT: change > PLATEAU_PERCENT,
            CurveType.PLATEAU: np.abs(change) <= PLATEAU_PERCENT,
            CurveType.WASHOUT: change < -PLATEAU_PERCENT,
        }
        return np.select(list(courses.values()), list(map(np.uint8, courses)), np.uint8(CurveType.NONE))

    @property
    def curve_types(self) -> NDArray[np.uint8]:
        """The course where early enhancement is at least medium."""
        return self.course * (self.percent_enhancement >= MEDIUM_PERCENT)


def has_late_phase(series: Series) -> bool:
    """Whether a phase follows the early one, as SER and curve types need."""
    return series.dynamic and early_phase(series) < len(series.phases) - 1


def baseline(series: Series, phases: Sequence[NDArray] | NDArray) -> Floats:
    """The mean of the pre-contrast ones among ``phases``."""
    return np.mean(phases[: series.pre_contrast], axis=0, dtype=np.float32)


def percent_change(before: Floats, after: Floats) -> Floats:
    """Rounded, so that a voxel exactly on a threshold keeps its class at any intensity scale."""
    return _ratio(100 * (after - before), before).round(3)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > 0, denominator, np.nan)

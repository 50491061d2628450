"""The three time points of a dynamic exam, and the clinical rules that read them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from SEACLib.arguments import checked
from SEACLib.geometry import Box, Floats
from SEACLib.preparation import PreparedExam
from SEACLib.preparation.timeline import Timeline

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


@checked
def from_injection(timeline: Timeline, curves: ArrayLike) -> Floats:
    """Values shaped (point, ...) as plots and fits take them: the baseline, and then each point after contrast."""
    values, count = np.asarray(curves, float), timeline.pre_contrast
    return np.concatenate([values[:count].mean(axis=0, keepdims=True), values[count:]])


@checked
def seconds_from_injection(timeline: Timeline) -> Floats | None:
    """The times of `from_injection`, if they are known. The baseline lasts until the injection, so it stands at 0."""
    return None if timeline.seconds is None else np.r_[0.0, timeline.seconds[timeline.pre_contrast :]]


@dataclass(frozen=True)
class TimePoints:
    """Signal before contrast, early and late: arrays of one shape. Undefined signals and ratios are NaN.

    No ratio is defined unless the exam ``has_percentages``.
    """

    baseline: Floats
    early: Floats
    late: Floats
    has_percentages: bool

    @classmethod
    def of(cls, exam: PreparedExam, curves: Floats, points: tuple[int, int | None] | None = None) -> TimePoints:
        """From values shaped (point, ...), at the exam's early and late point or at these."""
        early, late = points or (exam.timeline.early, exam.timeline.late)
        baseline = curves[: exam.timeline.pre_contrast].mean(axis=0)
        last = np.full_like(baseline, np.nan) if late is None else curves[late]
        return cls(baseline, curves[early], last, exam.scale.has_percentages)

    @classmethod
    def within(cls, exam: PreparedExam, box: Box, phases: tuple[int, int | None] | None = None) -> TimePoints:
        """Of each voxel of a box, in the exam's early and late phase or in these. It reads only what it needs."""
        early, late = phases or (exam.timeline.early_phase, exam.timeline.late_phase)
        last = np.full(box.shape, np.nan, np.float32) if late is None else exam.image(late, box)
        return cls(exam.baseline(box), exam.image(early, box), last, exam.scale.has_percentages)

    @property
    def has_baseline(self) -> bool:
        """Whether any enhancement is defined. Subtractions and standardised images have no signal before contrast."""
        return self.has_percentages and bool((self.baseline > 0).any())

    @property
    def percent_enhancement(self) -> Floats:
        return self.percent_of(self.early)

    @property
    def delayed_percent(self) -> Floats:
        return self._percent_change(self.early, self.late)

    @property
    def ser(self) -> Floats:
        """The signal enhancement ratio: early over late enhancement."""
        return self._ratio(self.early - self.baseline, self.late - self.baseline)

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

    def percent_of(self, signal: Floats) -> Floats:
        """The enhancement of any signal over the baseline."""
        return self._percent_change(self.baseline, signal)

    def _percent_change(self, before: Floats, after: Floats) -> Floats:
        """Rounded, so that a voxel exactly on a threshold keeps its class at any intensity scale."""
        return self._ratio(100 * (after - before), before).round(3)

    def _ratio(self, numerator: Floats, denominator: Floats) -> Floats:
        return numerator / np.where((denominator > 0) & self.has_percentages, denominator, np.nan)

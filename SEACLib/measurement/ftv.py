"""The functional tumour volume (FTV) of the I-SPY trials. It is taken in a box, whatever the outline."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.geometry import Box, Mask
from SEACLib.lesion import Lesion
from SEACLib.measurement.enhancement import TimePoints
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.preparation.timeline import LATE_S, Timeline
from SEACLib.region import Region
from SEACLib.series import Series

EARLY_S = 150.0
"""The trials' early phase is the one nearest to this."""
BACKGROUND_PERCENTILE = 95
NEIGHBOURS = 4
SER_STEPS = (0.9, 1.0, 1.3, 1.75)
"""The upper ends of the trials' bands of SER, but for the highest band."""


@dataclass(frozen=True)
class FtvParts:
    """Where and when an FTV was taken, and what it consists of.

    Attributes:
        by_ser_ml: The volume in each band of `SER_STEPS`. All are NaN without a late phase.
    """

    box: Box
    early_phase: int
    late_phase: int | None
    by_ser_ml: tuple[float, ...]


@checked
def functional_tumour(series: Series, region: Region) -> Region:
    """The voxels that count towards the FTV of a finding, by its rule, or of any outline."""
    region.check_on(series.grid)
    return _tumour(prepare(series), Lesion.of(region))[0]


def measure_ftv(exam: PreparedExam, lesion: Lesion) -> tuple[float, FtvParts]:
    """The volume in mL, which is NaN if there are no percentages in the box, and its parts."""
    tumour, points = _tumour(exam, lesion)
    early, late = _phases(exam.timeline)
    by_ser = np.full(len(SER_STEPS) + 1, math.nan)
    if points.has_baseline and late is not None:
        # What falls back to its baseline has no ratio, and washes out most.
        ser = np.nan_to_num(points.ser[tumour.inside], nan=np.inf).astype(float).round(5)
        by_ser = np.bincount(np.searchsorted(SER_STEPS, ser), minlength=len(by_ser)) * exam.grid.voxel_ml
    parts = FtvParts(lesion.ftv_box, early, late, tuple(by_ser.tolist()))
    return tumour.volume_ml if points.has_baseline else math.nan, parts


def clustered(voxels: Mask) -> Mask:
    """Those that have at least `NEIGHBOURS` others among their 26 neighbours."""
    counts = voxels.astype(np.uint8)
    for axis in range(3):
        counts = ndimage.correlate1d(counts, (1, 1, 1), axis, mode="constant")
    return voxels & (counts > NEIGHBOURS)


def _tumour(exam: PreparedExam, lesion: Lesion) -> tuple[Region, TimePoints]:
    """Both fill the FTV's box."""
    box, rule = lesion.ftv_box, lesion.ftv
    points = TimePoints.within(exam, box, _phases(exam.timeline))
    before = points.baseline[np.isfinite(points.baseline)]
    bright = np.percentile(before, BACKGROUND_PERCENTILE) if before.size else math.inf
    is_tissue = points.baseline >= rule.background_percent / 100 * bright
    enhances = points.percent_enhancement >= rule.enhancement_percent
    return Region(exam.grid, box, clustered(is_tissue & enhances)), points


def _phases(timeline: Timeline) -> tuple[int, int | None]:
    """The series' numbers of the trials' early and late phase. Without times, those of the curves."""
    if timeline.seconds is None:
        return timeline.early_phase, timeline.late_phase
    count = len(timeline.phases)
    early = timeline.nearest(EARLY_S, range(timeline.pre_contrast, count))
    later = range(early + 1, count)
    return timeline.phases[early], timeline.phases[timeline.nearest(LATE_S, later)] if later else None

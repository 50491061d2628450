"""What remains of a finding: both visits are read by one criterion, which is fitted to the earlier outline."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from SEACLib.followup.alignment import Alignment
from SEACLib.followup.pattern import interpolated
from SEACLib.followup.rise import SPOT_BLUR_MM, EarlyRise
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.lesion import Doubt, Lesion
from SEACLib.preparation import PreparedExam
from SEACLib.region import Region
from SEACLib.segmentation.morphology import distance_from, filled, piece_at
from SEACLib.segmentation.window import Window

REACHES_MM = (18.0, 45.0)
"""The window reaches this far beyond the tumour bed, or that far if the lesion has outgrown the first."""
MOST_SAMPLES = 600_000
SLACK_MM = 2.0
"""The alignment may be off by this much, and a tissue's blur reaches this far."""
LEVEL_PERCENTILE, USUAL_SHARE = 75.0, 0.45
SHARES = np.arange(0.25, 0.701, 0.025)
"""The parts of a lesion's level at which the earlier outline may have been drawn."""
RISEN = 1.5
"""Tissue that was no lesion has become one if its uptake has risen by this factor."""
VESSEL_MM = 2.0
"""What falls under a half with so much blur is thin: tubes up to 4.7 mm wide."""
DISTINCT, CLEAR = 2.5, 4.0
"""A remnant stands out from normal tissue by the first number of deviations, and is in doubt below the second."""
LEAST_ENHANCEMENT = 0.1
LEAST_ML = 0.02
MOST_LEVELS = 4
_CORNERS = np.ones((3, 3, 3))


def residual(
    earlier: PreparedExam, finding: Lesion, later: PreparedExam, alignment: Alignment, bed: Region
) -> tuple[Region, tuple[Doubt, ...]]:
    """The outline in the later exam, where ``bed`` is all that the finding has covered, and the doubts about it."""
    grid = later.grid
    bounds = grid.box if finding.slice is None else grid.box.in_slice(bed.largest_slice())
    for reach_mm in REACHES_MM:
        window = Window.over(grid, bounds, grid.around(bed.box, reach_mm) & bounds, MOST_SAMPLES)
        reading = _Later(later, window, _Earlier.of(earlier, finding, reach_mm), alignment.origins(window), bed)
        if not (is_cut := window.is_cut_by_edge(reading.outline)):
            break
    doubts = {Doubt.WEAK_BOUNDARY: reading.is_faint, Doubt.LARGEST_WINDOW: is_cut}
    voxels = Window.over(grid, bounds, window.box)
    inside = window.onto(voxels, reading.outline.astype(np.float32)) > 0.5
    return Region(grid, voxels.box, inside).trimmed(), tuple(doubt for doubt, holds in doubts.items() if holds)


@dataclass(frozen=True, eq=False)
class _Earlier:
    """The earlier visit, and the criterion that comes nearest to its outline.

    Attributes:
        share: The part of the lesion's ``level`` at which the outline runs.
        core: What that criterion gives within the outline.
        margin_mm: How far the outline usually lies beyond that, as one by hand may.
    """

    uptake: EarlyRise
    excess: Floats
    outline: Mask
    level: float
    share: float
    core: Mask
    margin_mm: float

    @classmethod
    def of(cls, exam: PreparedExam, finding: Lesion, reach_mm: float) -> _Earlier:
        grid = exam.grid
        bounds = grid.box if finding.slice is None else grid.box.in_slice(finding.slice)
        window = Window.over(grid, bounds, grid.around(finding.extent.box, reach_mm) & bounds, MOST_SAMPLES)
        uptake, outline = EarlyRise.read(exam, window), window.sampled(finding)
        excess, _ = uptake.excess(~window.grown(window.sampled(finding.extent), 2 * SLACK_MM))
        if not outline.any() or (level := _level(excess[outline])) <= 0:
            return cls(uptake, excess, outline, 0.0, USUAL_SHARE, np.zeros_like(outline), 0.0)
        near = window.grown(outline, SLACK_MM) & ~_hollows(excess >= USUAL_SHARE * level)
        wrong = np.count_nonzero((excess[near] >= SHARES[:, None] * level) != outline[near], axis=1)
        share = float(SHARES[wrong.argmin()])
        core = filled((excess >= share * level) & outline)
        rim = outline & ~ndimage.binary_erosion(outline, border_value=1)
        margin_mm = float(np.median(_distances(core, outline, window)[rim])) if rim.any() else 0.0
        return cls(uptake, excess, outline, level, share, core, margin_mm)

    @property
    def window(self) -> Window:
        return self.uptake.window


class _Later:
    """The later visit on a window, beside what the earlier one showed of the same tissue."""

    def __init__(self, exam: PreparedExam, window: Window, earlier: _Earlier, origins: Floats, bed: Region) -> None:
        self._exam, self._window, self._earlier, self._origins = exam, window, earlier, origins
        self._uptake, self._bed = EarlyRise.read(exam, window), window.sampled(bed)
        self._allowed = ~window.sampled(Region(exam.grid, window.box, exam.off_limits(window.box))) | self._bed
        self._was_lesion = self._carried(earlier.outline) > 0.5
        self._near_bed = window.grown(self._bed, SLACK_MM)
        around = ~window.grown(self._bed, 2 * SLACK_MM) & self._allowed
        self._gain = _gain(self._carried(earlier.uptake.baseline, np.nan), self._uptake.baseline, around)
        rose = self._gain * self._carried(earlier.uptake.rise, np.inf)
        is_new = self._uptake.rise > 2 * rose + self._gain * earlier.level / 3
        self._excess, self._spread = self._uptake.excess(around & ~(is_new & (earlier.level > 0)))
        self._before = self._gain * self._carried(earlier.excess)
        others = earlier.excess * ~earlier.window.grown(earlier.outline, SLACK_MM)
        self._others_before = self._gain * self._carried(_spread_out(others, earlier.window))
        self.is_faint = False

    @cached_property
    def outline(self) -> Mask:
        core = self._core()
        return self._as_drawn(core) if core.any() else core

    def _core(self) -> Mask:
        """The brightest remnants first, then any fainter ones that lie apart from them."""
        found, spent = np.zeros_like(self._bed), np.zeros_like(self._bed)
        for _ in range(MOST_LEVELS):
            if not (free := self._bed & ~spent).any() or (level := _level(self._excess[free])) <= 0:
                break
            bright = (self._excess >= self._earlier.share * level) & self._allowed
            found |= self._remnants(bright, level, free, found)
            spent |= self._window.grown(bright, SLACK_MM)
        return filled(found)

    def _remnants(self, bright: Mask, level: float, free: Mask, found: Mask) -> Mask:
        window, excess, threshold = self._window, self._excess, self._earlier.share * level
        was_bright = (self._before >= threshold) & (excess < RISEN * self._before)
        is_old = bright & ~self._was_lesion & (was_bright | (excess < RISEN * self._others_before))
        body = window.grown(window.smooth(bright.astype(np.float32), VESSEL_MM) > 0.5, SLACK_MM)
        thin = (excess >= 0.7 * threshold) & ~body
        labels, _ = ndimage.label(thin, _CORNERS)
        vessels = thin & np.isin(labels, labels[thin & ~window.grown(self._bed, 2 * SLACK_MM)])
        candidates = bright & ~is_old & (self._near_bed | body) & ~(vessels & ~self._was_thin)
        spots = window.smooth(excess * (candidates & ~vessels), SPOT_BLUR_MM)
        least = np.maximum(self._spread, LEAST_ENHANCEMENT / DISTINCT * self._uptake.baseline)
        scores = np.where(
            free & candidates & ~vessels & ~window.grown(is_old, SLACK_MM), spots / np.maximum(least, 1e-30), 0
        )
        pieces = piece_at(candidates, scores > DISTINCT)
        pieces &= ~piece_at(pieces, found)
        self.is_faint |= bool(pieces.any() and scores.max() < CLEAR)
        return pieces

    @cached_property
    def _was_thin(self) -> Mask:
        earlier = self._earlier
        thick = earlier.window.smooth(earlier.core.astype(np.float32), VESSEL_MM) > 0.5
        return self._was_lesion & (self._carried(earlier.window.grown(thick, SLACK_MM / 2)) < 0.5)

    def _as_drawn(self, core: Mask) -> Mask:
        """With what the earlier outline held beyond its core where that has stayed, and its margin where it has not."""
        earlier, window = self._earlier, self._window
        was_core = self._carried(earlier.core) > 0.5
        if not was_core.any():
            return core
        both = core | self._was_lesion
        now, before = (
            _distances(each, window.grown(both, 2 * earlier.margin_mm + 1), window) for each in (core, was_core)
        )
        step_mm = min(window.sampling) / 2
        margin_mm = earlier.margin_mm * min(window.radius_of(core) / window.radius_of(was_core), 1)
        kept = self._was_lesion & ~was_core & (now <= before + step_mm)
        return piece_at(core | kept | ((now <= margin_mm) & (np.abs(now - before) > step_mm)), core)

    def _carried(self, image: Floats | Mask, beyond: float = 0.0) -> Floats:
        return interpolated(image, self._earlier.window.grid, self._origins, beyond)


def _level(values: Floats) -> float:
    """The upper quartile of those that reach `USUAL_SHARE` of it. It is sought from the top, so a few may set it."""
    ranked = np.sort(values)
    level = float(ranked[-1])
    for _ in range(20):
        first = np.searchsorted(ranked, min(USUAL_SHARE * level, level))
        level = float(np.percentile(ranked[first:], LEVEL_PERCENTILE))
    return level


def _hollows(mask: Mask) -> Mask:
    return filled(mask) & ~mask


def _distances(mask: Mask, where: Mask, window: Window) -> Floats:
    """From a mask, in mm. They are vast beyond the box around it and ``where``."""
    distances, box = np.full(mask.shape, 1e9, np.float32), Box.bounding(mask | where)
    distances[box.slices] = distance_from(mask[box.slices], window.sampling)
    return distances


def _spread_out(image: Floats, window: Window) -> Floats:
    """The highest value within the slack of each sample."""
    return ndimage.maximum_filter(image, 2 * np.rint(0.75 * SLACK_MM / np.array(window.sampling)).astype(int) + 1)


def _gain(before: Floats, now: Floats, where: Mask) -> float:
    """Of the later scan, by the same tissue before contrast."""
    where = where & np.isfinite(before) & (now != 0)
    first, second = (float(each[where].std()) if where.any() else 0.0 for each in (before, now))
    return second / first if first and second else 1.0

"""What remains of a finding: the tissue in its bed that stands out from normal tissue, and all that has grown from it.

Vessels do not count, nor does what enhanced beside the finding before and was no part of it.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from SEACLib.followup.alignment import Alignment
from SEACLib.followup.criterion import SLACK_MM, Criterion, level_of
from SEACLib.followup.pattern import Sampler
from SEACLib.followup.rise import EarlyRise
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.lesion import Doubt, Lesion
from SEACLib.preparation import PreparedExam
from SEACLib.region import Region
from SEACLib.segmentation.morphology import distance_from, enclosed, filled, piece_at
from SEACLib.segmentation.tuned import DIMMED
from SEACLib.segmentation.window import Window

REACHES_MM = (18.0, 45.0)
"""The window reaches this far beyond the tumour bed, or that far if the lesion has outgrown the first."""
RISEN = 1.5
"""Tissue that was no lesion has become one if its enhancement has risen by this factor."""
THICK = {2.0: 0.5, 3.5: 0.21}
"""What keeps this share under either blur in mm is no vessel: a ball over 6 mm wide or a rim, but no tube of 4 mm."""
VESSEL_SHARE = 0.7
"""A vessel is traced down to this part of the threshold."""
DISTINCT = {1.6: 5.0, 4.0: 3.3}
"""Under one of these blurs in mm, a remnant stands out from normal tissue by so many of that one's deviations, …"""
LEAST_ENHANCEMENT = {1.6: 0.15, 4.0: 0.11}
"""… and by this part of its signal before contrast."""
CLEAR = 1.5
"""A remnant that does not pass those limits by this factor is in doubt."""
MOST_LEVELS, BRIGHTEST = 4, 0.8
"""So many levels are tried. A piece that stays under this part of one is outlined again at the next."""
STILL_ENHANCING, SOLID = 0.2, 0.75
"""A bed without a remnant is in doubt if some place is this solid with tissue that gains this part of its signal."""
UNCHANGED = 0.7
"""A piece has not changed if this part of it passes the earlier threshold. An alignment's error costs the rest."""
SPECK_ML = 0.015
_CORNERS = np.ones((3, 3, 3))


def residual(
    earlier: PreparedExam, finding: Lesion, later: PreparedExam, alignment: Alignment, bed: Region
) -> tuple[Region, tuple[Doubt, ...]]:
    """The outline in the later exam, where ``bed`` is all that the finding has covered, and the doubts about it."""
    k = None if finding.slice is None else bed.largest_slice()
    for reach_mm in REACHES_MM:
        before = EarlyRise.around(earlier, earlier.timeline.early_phase, finding.extent.box, reach_mm, finding.slice)
        rise = EarlyRise.around(later, _matching_phase(earlier, later), bed.box, reach_mm, k)
        window, carried = rise.window, Sampler(before.window.grid, alignment.origins(rise.window))
        allowed = ~window.sampled(Region(later.grid, window.box, later.off_limits(window.box)) - bed)
        remains = _LaterVisit(rise, window.sampled(bed), allowed, Criterion.fitted(before, finding), carried)
        outline = remains.outline()
        if not (is_cut := window.faces_cutting(outline).any()):
            break
    doubts = {
        Doubt.WEAK_BOUNDARY: outline.any() and not remains.is_clear(outline),
        Doubt.LARGEST_WINDOW: is_cut,
        Doubt.BED_ENHANCES: not outline.any() and _enhances(window.sampled(bed), rise),
    }
    return window.region(outline).trimmed(), tuple(doubt for doubt, holds in doubts.items() if holds)


def _enhances(bed: Mask, rise: EarlyRise) -> bool:
    """Whether a part of it that is thicker than a vessel does, by `STILL_ENHANCING`."""
    enhancing = bed & (rise.gained > STILL_ENHANCING * rise.baseline)
    return bool((rise.window.smooth(enhancing.astype(np.float32), SLACK_MM) > SOLID).any())


def _matching_phase(earlier: PreparedExam, later: PreparedExam) -> int:
    """That of the later exam which is nearest in time to the early phase of the earlier one."""
    seconds, timeline = earlier.timeline.seconds, later.timeline
    if not (seconds and timeline.seconds):
        return timeline.early_phase
    after = range(timeline.pre_contrast, len(timeline.phases))
    return timeline.phases[timeline.nearest(seconds[earlier.timeline.early], after)]


class _Limit(NamedTuple):
    """The excess that a remnant needs under a blur: to be ``distinct`` from normal tissue, and to enhance at all."""

    blur_mm: float
    distinct: Floats
    floor: Floats


class _LaterVisit:
    """The later visit on the window of its ``rise``. ``carried`` brings an array of the earlier one there."""

    def __init__(self, rise: EarlyRise, bed: Mask, allowed: Mask, earlier: Criterion, carried: Sampler) -> None:
        self._rise, self._bed, self._allowed, self._earlier, self._carried = rise, bed, allowed, earlier, carried
        self._window = window = rise.window
        self._was_lesion, self._was_core = (carried(each) > 0.5 for each in (earlier.outline, earlier.core))
        self._excess_before = carried(earlier.excess)
        self._near_bed, self._beyond_bed = window.grown(bed, SLACK_MM), ~window.grown(bed, 2 * SLACK_MM)
        self._gain = _ratio(np.abs(rise.baseline), np.abs(carried(earlier.rise.baseline, np.nan)), self._beyond_bed)
        usual = 2 * carried(earlier.rise.gained, np.inf) + (earlier.level / 3 or np.inf)
        self._normal = self._beyond_bed & allowed & (rise.gained <= self._gain * usual)
        self._excess = rise.excess(self._normal)

    def outline(self) -> Mask:
        """The brightest remnants, and any fainter ones apart from them."""
        core, spent = np.zeros_like(self._bed), np.zeros_like(self._bed)
        for _ in range(MOST_LEVELS):
            if not (free := self._bed & ~spent).any() or (level := level_of(self._excess[free])) <= 0:
                break
            pieces = self._remnants(level, spent, CLEAR if core.any() else 1)
            if (pieces & ~self._near_bed).any():  # The bed holds only the bright middle of what has grown.
                level = level_of(self._excess[free | pieces])
                pieces = self._remnants(level, spent, CLEAR if core.any() else 1)
            core |= pieces & ~piece_at(pieces, core & spent)
            bright = self._excess >= self._earlier.threshold(level, self._gain)
            spent |= self._window.grown(piece_at(bright, self._excess >= BRIGHTEST * level), SLACK_MM)
        return self._as_drawn(filled(core | self._unchanged())) if core.any() else core

    def is_clear(self, outline: Mask) -> bool:
        """Whether it stands out from normal tissue by far more than a remnant must."""
        return bool((self._scores(outline)[outline] >= CLEAR).any())

    def _scores(self, mask: Mask, enough: float = np.inf) -> Floats:
        """By what factor each place in a mask passes for a remnant, if an excess of ``enough`` is always distinct."""
        excess = self._excess * mask
        return np.maximum.reduce(
            [
                self._window.smooth(excess, mm) / np.maximum(np.minimum(distinct, enough), floor)
                for mm, distinct, floor in self._limits
            ]
        )

    def _unchanged(self) -> Mask:
        """What still passes the earlier threshold, in each piece of the finding of which most does.

        The clumps of a non-mass area are too thin and faint to count as remnants, yet they have not responded.
        """
        earlier, (labels, count) = self._earlier, ndimage.label(self._was_lesion, _CORNERS)
        was_core = self._was_core & self._was_lesion
        passes = was_core & (self._excess >= self._gain * earlier.least) & self._allowed
        now, before = (np.bincount(labels[each], minlength=count + 1) for each in (passes, was_core))
        return passes & (now >= UNCHANGED * before)[labels]

    def _remnants(self, level: float, spent: Mask, least_score: float) -> Mask:
        """The pieces that a level gives, of those that reach a score."""
        window, excess, threshold = self._window, self._excess, self._earlier.threshold(level, self._gain)
        bright = (excess >= threshold) & self._allowed
        halo, neighbours = self._beside
        others = bright & ~self._was_lesion & (excess < RISEN * np.maximum(halo * (halo >= threshold), neighbours))
        body = _body(bright & self._is_crest, window, SLACK_MM)
        thin = (excess >= VESSEL_SHARE * threshold) & self._is_crest & ~body
        labels, _ = ndimage.label(thin, _CORNERS)
        vessels = window.grown(thin & np.isin(labels, labels[thin & self._beyond_bed]), SLACK_MM) & ~body
        candidates = bright & ~others & (self._near_bed | body) & (~vessels | self._was_thin)
        own = candidates & ~vessels & ~spent
        # However mottled the gland is, a focus that would have been lesion at the earlier visit counts.
        scores = self._scores(own, DIMMED * self._gain * self._earlier.least or np.inf)
        scores *= own & self._bed & ~window.grown(others, SLACK_MM)
        pieces = _without_specks(piece_at(candidates, scores >= least_score), window)
        if level < self._gain * self._earlier.level / RISEN**2:  # So faint a threshold lets tendrils of noise pass.
            solid = window.grown(window.smooth(pieces.astype(np.float32), SLACK_MM) > 0.5, 0.75 * SLACK_MM)
            pieces = _without_specks(pieces & (solid | ~piece_at(pieces, solid)), window)
        return pieces

    @cached_property
    def _beside(self) -> tuple[Floats, Floats]:
        """The excess that is expected of what lay at the earlier outline's edge, and of what lay farther from it.

        The first may have faded with the lesion. The second may be anywhere within the slack.
        """
        earlier, window = self._earlier, self._earlier.rise.window
        before = self._gain * self._excess_before
        edge = self._window.grown(self._was_lesion, SLACK_MM) & ~self._was_lesion
        others = _highest_near(earlier.excess * ~window.grown(earlier.outline, SLACK_MM), window)
        return min(_ratio(self._excess, before, edge), 1) * before, self._gain * self._carried(others)

    @cached_property
    def _is_crest(self) -> Mask:
        """A vessel is as wide as it is at half its own height, however far it outshines a threshold."""
        return self._excess >= _highest_near(self._excess, self._window) / 2

    @cached_property
    def _limits(self) -> list[_Limit]:
        rise, earlier, limits = self._rise, self._earlier, []
        for mm, deviations in DISTINCT.items():
            distinct = deviations * rise.spread(self._window.smooth(self._excess, mm), self._normal)
            floor = LEAST_ENHANCEMENT[mm] * self._window.smooth(rise.baseline, mm)
            own = self._gain * earlier.rise.window.smooth(earlier.excess * earlier.core, mm).max() / RISEN
            # It need not stand out more than the earlier lesion did.
            distinct, floor = (np.minimum(each, own or np.inf) for each in (distinct, floor))
            limits.append(_Limit(mm, distinct, np.maximum(floor, 1e-3 * np.abs(self._excess).max())))
        return limits

    @cached_property
    def _was_thin(self) -> Mask:
        """The spicules and stubs of vessels that the earlier outline took in."""
        body = _body(self._earlier.core, self._earlier.rise.window, SLACK_MM / 2)
        return self._was_lesion & (self._carried(body) < 0.5)

    def _as_drawn(self, core: Mask) -> Mask:
        """With what the earlier outline held beyond its core, where that has stayed, and as generous as it was."""
        window, earlier, was_core = self._window, self._earlier, self._was_core
        if not was_core.any():
            return core
        box, outline = Box.bounding(core | self._was_lesion).slices, core.copy()
        now, before = (distance_from(each[box], window.sampling) for each in (core, was_core))
        outline[box] |= (self._was_lesion & ~was_core)[box] & (now <= before + min(window.sampling) / 2)
        was_dead = self._was_lesion & (self._excess_before < earlier.least)
        outline[box] |= was_dead[box] & enclosed(core[box])  # A rim may have opened.
        if (lack := round(earlier.generosity * core.sum() - outline.sum())) > 0:
            nearness = window.smooth(core.astype(np.float32), 2 * SLACK_MM) * (self._allowed & ~outline)
            outline |= (nearness > 0) & (nearness >= np.sort(nearness, axis=None)[-min(lack, nearness.size)])
        return piece_at(outline, core)


def _body(mask: Mask, window: Window, margin_mm: float) -> Mask:
    """The part of a mask that is not thin, with a margin."""
    thick = np.logical_or.reduce([window.smooth(mask.astype(np.float32), mm) > share for mm, share in THICK.items()])
    return window.grown(mask & thick, margin_mm)


def _highest_near(image: Floats, window: Window) -> Floats:
    reach = np.rint(0.75 * SLACK_MM / np.array(window.sampling)).astype(int)
    return ndimage.maximum_filter(image, 2 * reach + 1)


def _without_specks(mask: Mask, window: Window) -> Mask:
    labels, _ = ndimage.label(mask, _CORNERS)
    sizes = np.bincount(labels[mask], minlength=1)
    return mask & (sizes >= min(SPECK_ML / window.grid.voxel_ml, sizes.max()))[labels]


def _ratio(now: Floats, before: Floats, where: Mask) -> float:
    """Of two images' sums where both have data, or 1."""
    where = where & np.isfinite(before) & (now != 0)
    second, first = (float(each[where].sum()) for each in (now, before))
    return max(second, 0) / first if first > 0 else 1.0

"""The rule that comes nearest to an earlier outline, whoever made that. Both visits are then read by it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.followup.rise import EarlyRise
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.lesion import Lesion
from SEACLib.segmentation.morphology import distance_from, filled
from SEACLib.segmentation.window import Window

SLACK_MM = 2.0
"""The alignment may be off by this much, and a tissue's blur reaches this far."""
LEVEL_PERCENTILE, USUAL_SHARE = 75.0, 0.45
SHARES = np.linspace(0.25, 0.7, 46)
"""The parts of a lesion's level at which an outline may run."""
_LEVEL_ROUNDS = 20
_VAST_MM = 1e6


@dataclass(frozen=True, eq=False)
class Criterion:
    """A threshold of enhancement and a margin. The arrays are on the window of ``rise``.

    Attributes:
        excess: The enhancement beyond that of normal tissue.
        level: That of the lesion, or 0 if it has none. The threshold is the part ``share`` of it.
        core: What passes the threshold within the ``outline``, with its holes.
        margin_mm: How far the outline mostly lies beyond that, as a generous one by hand does.
    """

    rise: EarlyRise
    excess: Floats
    outline: Mask
    level: float
    share: float
    core: Mask
    margin_mm: float

    @classmethod
    def fitted(cls, rise: EarlyRise, finding: Lesion) -> Criterion:
        """The threshold leaves out as much of the outline as it takes in beside it."""
        window, outline = rise.window, rise.window.sampled(finding)
        excess = rise.excess(~window.grown(window.sampled(finding.extent), 2 * SLACK_MM))
        if not outline.any() or (level := level_of(excess[outline])) <= 0:
            return cls(rise, excess, outline, 0.0, USUAL_SHARE, np.zeros_like(outline), 0.0)
        bright = excess >= USUAL_SHARE * level
        edge = window.grown(outline, SLACK_MM) & (bright | ~filled(bright & outline))
        passes = excess[edge] >= SHARES[:, None] * level
        share = float(SHARES[np.abs(passes.sum(axis=1) - outline[edge].sum()).argmin()])
        core = filled((excess >= share * level) & outline)
        rim = outline & ~ndimage.binary_erosion(outline, border_value=1)
        margin_mm = float(np.median(distances(core, outline, window)[rim])) if rim.any() else 0.0
        return cls(rise, excess, outline, level, share, core, margin_mm)


def level_of(values: Floats) -> float:
    """The upper quartile of those that reach `USUAL_SHARE` of it. It is sought from the top, so a few may set it."""
    ranked = np.sort(values)
    level = float(ranked[-1])
    for _ in range(_LEVEL_ROUNDS):
        first = np.searchsorted(ranked, min(USUAL_SHARE * level, level))
        level = float(np.percentile(ranked[first:], LEVEL_PERCENTILE))
    return level


def distances(mask: Mask, where: Mask, window: Window) -> Floats:
    """From a mask, in mm. They are vast beyond the box around it and ``where``."""
    found, box = np.full(mask.shape, _VAST_MM, np.float32), Box.bounding(mask | where)
    found[box.slices] = distance_from(mask[box.slices], window.sampling)
    return found

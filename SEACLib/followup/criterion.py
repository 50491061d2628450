"""The rule that comes nearest to an earlier outline, whoever made that. Both visits are then read by it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.followup.rise import EarlyRise
from SEACLib.geometry import Floats, Mask
from SEACLib.lesion import Lesion
from SEACLib.segmentation.morphology import filled
from SEACLib.segmentation.tuned import LEVEL_PERCENTILE

SLACK_MM = 2.0
"""The alignment may be off by this much, and a tissue's blur reaches this far."""
USUAL_SHARE, LOW_SHARE = 0.45, 0.35
SHARES = np.arange(10, 71) / 100
"""The parts of a lesion's level at which an outline may run. One under `LOW_SHARE` counts only if nothing else fits."""
_LEVEL_ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Criterion:
    """A threshold of enhancement and a margin. The arrays are on the window of ``rise``.

    Attributes:
        excess: The enhancement beyond that of normal tissue.
        level: That of the lesion, or 0 if it has none. The threshold is the part ``share`` of it.
        core: What passes the threshold within the ``outline``, with its holes.
        generosity: The outline's volume over that one's, if most of its rim lies beyond, as one by hand may. Else 1.
    """

    rise: EarlyRise
    excess: Floats
    outline: Mask
    level: float
    share: float
    core: Mask
    generosity: float

    @classmethod
    def fitted(cls, rise: EarlyRise, finding: Lesion) -> Criterion:
        """The threshold leaves out as much of the outline as it takes in beside it."""
        window, outline = rise.window, rise.window.sampled(finding)
        excess = rise.excess(~window.grown(window.sampled(finding.extent), 2 * SLACK_MM))
        if not outline.any() or (level := level_of(excess[outline])) <= 0:
            return cls(rise, excess, outline, 0.0, USUAL_SHARE, np.zeros_like(outline), 1.0)
        bright = excess >= USUAL_SHARE * level
        edge = window.grown(outline, SLACK_MM) & (bright | ~filled(bright & outline))
        rim = outline & ~ndimage.binary_erosion(outline, border_value=1)
        misfits = np.abs((excess[edge] >= SHARES[:, None] * level).sum(axis=1) - outline[edge].sum())

        def from_share(least: float) -> Criterion:
            share = float(SHARES[np.where(least <= SHARES, misfits, np.inf).argmin()])
            core = filled((excess >= share * level) & outline)
            is_generous = 2 * np.count_nonzero(rim & core) < np.count_nonzero(rim)
            return cls(rise, excess, outline, level, share, core, outline.sum() / core.sum() if is_generous else 1.0)

        # Under a bright nodule the rest of a tumour has a low share. The fat in a generous outline has none at all.
        usual, low = from_share(LOW_SHARE), from_share(0)
        return low if low.generosity == 1 < usual.generosity else usual

    @property
    def least(self) -> float:
        """The threshold at this visit."""
        return self.share * self.level

    def threshold(self, level: float, gain: float) -> float:
        """For a later lesion of that level, at that gain. A low share must not outlast the nodule that caused it."""
        return max(self.share * level, min(LOW_SHARE * level, gain * self.least))


def level_of(values: Floats) -> float:
    """The upper quartile of those that reach `USUAL_SHARE` of it. It is sought from the top, so a few may set it."""
    ranked = np.sort(values)
    level = float(ranked[-1])
    for _ in range(_LEVEL_ROUNDS):
        first = np.searchsorted(ranked, min(USUAL_SHARE * level, level))
        level = float(np.percentile(ranked[first:], LEVEL_PERCENTILE))
    return level

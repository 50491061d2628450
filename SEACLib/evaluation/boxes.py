"""Scores against a reference that is only a box around the lesion."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.geometry import Box
from SEACLib.region import Region

MARGIN_MM = 2.0
LEAK_SHARE = 0.1
MISS_OVERLAP = 0.2
SPECK_SHARE = 0.05


@dataclass(frozen=True)
class BoxScore:
    """How an outline lies in a box.

    Attributes:
        inside: The share of the outline in the box.
        beyond: The share that lies more than 2 mm outside it.
        overlap: Intersection over union of the box and the outline's own, without pieces under 5 % of the outline.
    """

    inside: float
    beyond: float
    overlap: float

    @property
    def leak(self) -> bool:
        return self.beyond > LEAK_SHARE

    @property
    def miss(self) -> bool:
        return not self.leak and self.overlap < MISS_OVERLAP


@checked
def score_box(region: Region, box: Box) -> BoxScore:
    """Score an outline against a box of its grid. An empty outline is a miss."""
    count = region.voxel_count
    if not count:
        return BoxScore(0.0, 0.0, 0.0)
    lenient = box.grown(np.floor(MARGIN_MM / np.array(region.grid.spacing) + 1e-6))
    inside, near = (int(region.on(part & region.box).sum()) for part in (box, lenient))
    pieces, _ = ndimage.label(region.inside)
    large = np.bincount(pieces.ravel()) >= SPECK_SHARE * count
    own = Box.bounding(region.inside & large[pieces]).shifted(region.box.start)
    shared = math.prod((own & box).size)
    return BoxScore(inside / count, 1 - near / count, shared / (math.prod(own.size) + math.prod(box.size) - shared))

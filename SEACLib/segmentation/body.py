"""The body of a lesion: its rough outline without the tails that vessels, ducts and skin add to it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Box, Floats
from SEACLib.region import Region
from SEACLib.segmentation.candidates import Candidate
from SEACLib.segmentation.morphology import depth, distance_from, filled
from SEACLib.segmentation.window import Window

OPENING = 0.9
"""The body is what a ball of this share of the greatest depth can reach, …"""
BRIGHT = 0.85
"""… and whatever has this share of the level even when blurred, so that no solid lobe is cut."""
MARGIN_MM = 12.0
"""The outline stays within this distance of the body."""


@dataclass(frozen=True, eq=False)
class Body:
    """The main mass of a lesion, on a window that leaves the margin around it.

    Attributes:
        distance: Millimetres from the body, negative inside it.
        rough: 1 in the rough outline that the body was cut from, 0 outside.
    """

    window: Window
    distance: Floats
    rough: Floats

    @classmethod
    def of(cls, candidate: Candidate) -> Body:
        window, tight = candidate.window, Box.bounding(candidate.mask)
        rough = candidate.mask[tight.slices]
        depths = depth(filled(rough), window.sampling, window.deep)
        radius = OPENING * depths.max()
        opened = distance_from(depths > radius, window.sampling) <= radius
        bright = rough & (candidate.uptake[tight.slices] >= BRIGHT * candidate.level)
        body = Region(window.grid, tight, opened | bright)

        margin = np.ceil(MARGIN_MM / np.array(window.grid.spacing)) * window.deep[::-1]
        box = body.trimmed().box.grown(margin)
        inside = body.on(box)
        distance = distance_from(inside, window.sampling)
        distance[inside] = -depths[body.inside]
        return cls(window.cropped(box), distance, Region(window.grid, tight, rough).on(box).astype(np.float32))

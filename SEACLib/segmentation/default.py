"""The default method: the hybrid energy in a window around the lesion's body, minimised globally."""

import math
from collections.abc import Iterator

import numpy as np

from SEACLib.contour.relaxation import minimise
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.region import Region
from SEACLib.representations import ParametricImage, tensor_gradient
from SEACLib.segmentation.body import MARGIN_MM, Body
from SEACLib.segmentation.candidates import Candidate
from SEACLib.segmentation.evidence import weigh
from SEACLib.segmentation.morphology import filled, pieces
from SEACLib.segmentation.window import Window
from SEACLib.settings import Settings

MOST_SAMPLES = 600_000
"""A window with more voxels is sampled more coarsely, which bounds time and memory."""
EDGE_MM = 10.0
"""γ is taken over this length, so that g is about 1/4 on a sharp margin."""
LENGTH_MM = 0.2
"""With α = β, a boundary where g is 1 costs what a layer this thick gains at odds of 1."""
LIFT = 0.07
"""Each doubling of α from its default adds this to the odds, three times at most, and each halving takes it off."""
SATELLITE_SHARE = 0.05
SATELLITE_MM = 6.0
"""A separate piece is kept if it has that share of the outline and comes this near to the body."""


class DefaultMethod:
    """The parametric image around a lesion, on which contours of any weights evolve."""

    def __init__(self, candidate: Candidate, limit: Box, settings: Settings) -> None:
        body = Body.of(candidate)
        self._window = window = Window.over(body.window.exam, body.window.bounds, body.window.box, MOST_SAMPLES)
        self._evidence = evidence = weigh(candidate.view.signal, body, window, settings)
        self._allowed = window.within(limit) & (evidence.distance < MARGIN_MM)
        self.image = ParametricImage(
            window.grid, evidence.channels, tensor_gradient(evidence.channels, window.sampling)
        )

    def evolve(self, settings: Settings) -> Iterator[Region]:
        evidence, grid = self._evidence, self.image.grid
        lift = LIFT * math.log2(min(max(settings.alpha / Settings.alpha, 1 / 8), 8))
        # It never pays to go beyond the last voxel with good odds. A further layer lets the boundary there cost.
        useful = Box.bounding((evidence.odds > -max(lift, 0)) & self._allowed | evidence.core)
        box = useful.grown(1) & grid.box
        allowed = Region(grid, useful, self._allowed[useful.slices]).on(box)
        window = self._window.cropped(box)
        voxels = Window.over(window.exam, window.bounds, window.box)

        def region(u: Floats) -> Region:
            return Region(window.exam, voxels.box, window.onto(voxels, u) > 0.5)

        total = settings.alpha + settings.beta
        gain = settings.alpha / total * (evidence.odds[box.slices] + lift)
        cost = (settings.beta / total * LENGTH_MM + 1e-6) / (1 + EDGE_MM * self.image.gradient[box.slices])
        for u in minimise(gain, cost, evidence.core[box.slices], allowed, window.sampling):
            yield region(u)
        yield region(filled(self._lesion_pieces(u > 0.5, box)).astype(np.float32))

    def _lesion_pieces(self, mask: Mask, box: Box) -> Mask:
        labels = pieces(mask)
        sizes = np.bincount(labels[mask], minlength=1)
        kept = np.zeros(len(sizes), bool)
        kept[labels[self._evidence.distance[box.slices] < SATELLITE_MM]] = True
        kept &= sizes >= SATELLITE_SHARE * sizes.sum()
        kept[labels[self._evidence.body[box.slices]]] = True
        return kept[labels] & mask

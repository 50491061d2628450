"""The default method: the hybrid energy in a window around the lesion's body, minimised globally."""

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
SATELLITE_SHARE = 0.05
SATELLITE_MM = 6.0
"""A separate piece is kept if it has that share of the outline and comes this near to the body."""


class DefaultMethod:
    """The parametric image around a lesion, on which contours of any weights evolve."""

    def __init__(self, candidate: Candidate, limit: Box, settings: Settings) -> None:
        body = Body.of(candidate)
        window = Window.over(body.window.exam, body.window.bounds, body.window.box, MOST_SAMPLES)
        evidence = weigh(candidate.view.signal, body, window, settings)
        gradient = tensor_gradient(evidence.channels, window.sampling)
        self.image = ParametricImage(window.grid, evidence.channels, gradient)

        # It never pays to go beyond the last voxel with good odds. A further layer lets the boundary there cost.
        allowed = window.within(limit) & (evidence.distance < MARGIN_MM)
        useful = Box.bounding((evidence.odds > 0) & allowed | evidence.core)
        allowed = Region(window.grid, useful, allowed[useful.slices]).mask
        box = useful.grown(1) & window.grid.box
        self._window = window.cropped(box)
        self._voxels = Window.over(window.exam, window.bounds, self._window.box)
        self._odds, self._g = evidence.odds[box.slices], 1 / (1 + EDGE_MM * gradient[box.slices])
        self._core, self._body, self._allowed = (mask[box.slices] for mask in (evidence.core, evidence.body, allowed))
        self._near = evidence.distance[box.slices] < SATELLITE_MM

    def evolve(self, settings: Settings) -> Iterator[Region]:
        total = settings.alpha + settings.beta
        gain, cost = settings.alpha / total * self._odds, (settings.beta / total * LENGTH_MM + 1e-6) * self._g
        for u in minimise(gain, cost, self._core, self._allowed, self._window.sampling):
            yield self._region(u)
        yield self._region(filled(self._lesion_pieces(u > 0.5)).astype(np.float32))

    def _lesion_pieces(self, mask: Mask) -> Mask:
        labels = pieces(mask)
        sizes = np.bincount(labels[mask], minlength=1)
        kept = np.zeros(len(sizes), bool)
        kept[labels[self._near]] = True
        kept &= sizes >= SATELLITE_SHARE * sizes.sum()
        kept[labels[self._body]] = True
        return kept[labels] & mask

    def _region(self, u: Floats) -> Region:
        return Region(self._window.exam, self._voxels.box, self._window.onto(self._voxels, u) > 0.5)

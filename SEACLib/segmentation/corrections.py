"""What a correcting click changes: the region that it belongs to, and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Box, Floats, Index, Mask
from SEACLib.region import Region
from SEACLib.segmentation.candidates import Candidate
from SEACLib.segmentation.morphology import depth, distance_from, filled, piece_at, pieces
from SEACLib.segmentation.window import Window

BLUR_MM = 1.3
FARTHEST_MM = 6.0
"""A click says how large the error is by its distance from the outline, up to this."""
BRUSH_MM = 2.0
"""Within that distance, up to this one, a click acts whatever the image shows."""
AROUND_MM = 16.0
YIELD = 1.6
"""A click takes no voxel that is this many times nearer to a click of the other kind."""


@dataclass(frozen=True, eq=False)
class Corrector:
    """Corrects outlines of the lesion ``candidate``. ``bounds`` gives the voxels that a click may change."""

    candidate: Candidate
    bounds: Callable[[Index], Box]

    def include(self, region: Region, click: Index, excluded: Sequence[Index]) -> Region:
        """Add the tissue that is like the click's, about as far as the click is from the outline."""
        window = self._window(click, region.grid.around(Box.spanning(click), AROUND_MM))
        at, inside, radius = window.sample_at(click), region.on(window.box), window.distance_to(click)
        share = self._share(window)
        error = radius.min(where=inside, initial=FARTHEST_MM)
        reach = 1 + 1.5 * error + 10 * max(share[at] - 0.5, 0)
        likeness = (np.minimum(share, share[at] + 0.1) - 0.4 * share[at]) / max(share[at], 0.2)
        gain = likeness - 1.3 * np.square(radius / reach)
        free = ~inside & _own(window, click, excluded)
        patch = piece_at(((gain > 0) | (radius <= min(error, BRUSH_MM))) & free, at)
        return region | Region(region.grid, window.box, piece_at(filled(inside | patch) & free, at))

    def exclude(self, region: Region, click: Index, included: Sequence[Index]) -> Region:
        """Remove the piece or the protrusion under the click, or else the dimmer margin around it."""
        window = self._window(click, region.box)
        at, inside = window.sample_at(click), region.on(window.box)
        marked = np.zeros(window.shape, bool)
        for voxel in included:
            if voxel in window.box:
                marked[window.sample_at(voxel)] = True
        piece = piece_at(inside, at)
        if (piece & marked).any():
            depths = depth(piece, window.sampling, window.deep)
            patch = _protrusion(depths, at, marked, window) | self._margin(window, depths, click)
            rest = piece & ~piece_at(patch & piece & _own(window, click, included), at)
            labels = pieces(rest)
            marked |= labels == np.bincount(labels[rest], minlength=2).argmax()
            piece &= ~piece_at(rest, marked)
        return region - Region(region.grid, window.box, piece)

    def _margin(self, window: Window, depths: Floats, click: Index) -> Mask:
        at, radius, share = window.sample_at(click), window.distance_to(click), self._share(window)
        error = min(depths[at], FARTHEST_MM)
        deeper = np.maximum(depths - depths[at], -1)
        gain = 0.3 + (share[at] - share - np.square(radius / (3 + 1.5 * error))) / 2 - 0.2 * deeper
        return (gain > 0) | (radius <= min(error, BRUSH_MM))

    def _window(self, click: Index, box: Box) -> Window:
        return Window.over(self.candidate.window.exam, self.bounds(click), box & self.bounds(click))

    def _share(self, window: Window) -> Floats:
        """The uptake as a share of the lesion's."""
        signal = self.candidate.view.signal
        return np.clip(signal.uptake(signal.read(window, BLUR_MM)) / self.candidate.level, -0.2, 1)


def _own(window: Window, click: Index, others: Sequence[Index]) -> Mask:
    own, radius = np.ones(window.shape, bool), window.distance_to(click)
    for other in others:
        own &= radius < YIELD * window.distance_to(other)
    return own


def _protrusion(depths: Floats, at: Index, marked: Mask, window: Window) -> Mask:
    """What a ball somewhat thicker than the piece is at the click cannot reach, if the click is in that."""
    radius = 1.3 * depths[at] + 1
    core = piece_at(depths > radius, marked | (depths == depths.max()))
    if not core.any():
        return core
    beyond = (depths > 0) & (distance_from(core, window.sampling) > radius + min(window.sampling) / 2)
    return piece_at(beyond, at)

"""What a correcting click changes: the region that it belongs to, and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from SEACLib.clicks import Intent, Stroke
from SEACLib.geometry import Box, Floats, Grid, Index, Mask, as_index
from SEACLib.region import Region
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.curves import Curves
from SEACLib.segmentation.morphology import depth, distance_from, filled, piece_at, pieces
from SEACLib.segmentation.window import ROUNDING_MM, Window

STROKE_CLICKS = 8
"""A stroke acts as this many clicks at most, each where the outline is most wrong, and then voxel by voxel."""
MOST_SAMPLES = 150_000
"""The shape of a larger outline is judged on a coarser lattice."""


@dataclass(frozen=True, eq=False)
class Corrector:
    """Corrects any outline. For a click, ``curves`` gives what to read and ``bounds`` the voxels that it may change.

    ``erased`` is what a person has taken out of the outline.
    """

    curves: Callable[[Index], Curves]
    bounds: Callable[[Index], Box]
    erased: Region

    def barred(self, click: Index) -> Region:
        """What an include click may not add: all that was erased, but for the piece that it lies in."""
        erased = self.erased
        if click not in erased:
            return erased
        own = piece_at(erased.inside, as_index(np.subtract(click, erased.box.start)[::-1]))
        return Region(erased.grid, erased.box, erased.inside & ~own)

    def include(self, region: Region, click: Index, excluded: Sequence[Index]) -> Region:
        """Add the tissue around the click that is like the click's, and any hole that this closes."""
        window = self._window(region.grid, click, region.grid.around(Box.spanning(click), tuned.CORRECTION_MM))
        at, inside = window.sample_at(click), region.on(window.box)
        away = distance_from(inside, window.sampling) if inside.any() else np.full(window.shape, tuned.CORRECTION_MM)
        wanted = self._alike(window, click, away)
        free = ~inside & _own(window, click, excluded) & ~self.barred(click).on(window.box)
        with_holes = filled(inside | piece_at(wanted & free, at))
        return region | Region(region.grid, window.box, piece_at(with_holes & free, at))

    def exclude(self, region: Region, click: Index, included: Sequence[Index]) -> Region:
        """Remove the piece under the click or, if that holds an include click, the part of it that the click is in."""
        window = self._window(region.grid, click, region.box)
        at, marked = window.sample_at(click), _marks(window, included)
        piece = piece_at(region.on(window.box), at)
        if (piece & marked).any():
            part = self._part(Region(region.grid, window.box, piece), click, included).inside
            part &= ~marked
            part[at] = True
            rest = piece & ~piece_at(part, at)
            labels = pieces(rest)
            largest = labels == np.bincount(labels[rest]).argmax()
            piece &= ~piece_at(rest, marked | largest)
        return region - Region(region.grid, window.box, piece)

    def stroke(self, region: Region, stroke: Stroke, kept: Sequence[Index], excluded: Sequence[Index]) -> Region:
        """Honour every voxel of a stroke, and with them the tissue around that clicks there would.

        A stroke says how large the error is, so it takes out nothing farther away than half its length.
        """
        voxels = stroke.on(region.grid)
        if stroke.intent is Intent.AVOID:
            return _cut(region, voxels, kept)
        includes, before = stroke.intent is Intent.INCLUDE, region
        for _ in range(STROKE_CLICKS):
            wrong = (voxels - region if includes else voxels & region).trimmed()
            if wrong.box.is_empty:
                break
            click = heart_of(wrong, ())
            region = self.include(region, click, excluded) if includes else self.exclude(region, click, kept)
        if includes:
            return region | voxels
        return _cut(before, voxels | ((before - region) & _surroundings(voxels)), kept)

    def _part(self, piece: Region, click: Index, included: Sequence[Index]) -> Region:
        """The protrusion that the click is in, and the tissue around the click that is like its own."""
        voxels, coarse = (self._window(piece.grid, click, piece.box.grown(1), most) for most in (np.inf, MOST_SAMPLES))
        inside = coarse.sampled(piece)
        depths = depth(inside, coarse.sampling, coarse.deep)
        marked, own = _marks(coarse, included), _own(coarse, click, included)
        protrusion = _protrusion(depths, coarse.sample_at(click), marked, coarse)
        if (protrusion & marked).any():
            protrusion &= own
        spared = inside & ~(self._alike(coarse, click, depths) & own | protrusion)
        return piece - Region(piece.grid, voxels.box, coarse.onto(voxels, spared.astype(np.float32)) > 0)

    def _alike(self, window: Window, click: Index, depths: Floats) -> Mask:
        """What is more like the click than like the rest of its side of the outline, under a prior on distance.

        ``depths`` are distances from the outline on that side, and 0 on the other. A click is taken to mark the middle
        of an error, which is therefore twice as deep. Up to `tuned.CLICK_MM`, it acts whatever the image shows.
        """
        radius, error = window.distance_to(click), float(depths[window.sample_at(click)])
        spot = radius <= max(min(error, tuned.CLICK_MM), radius.min())
        reach = min(tuned.CLICK_MM + 2 * error, tuned.CORRECTION_MM / 2)
        curves, rest = self.curves(click).read(window), (depths > 0) & (radius > min(2 * error, reach))
        likeness = np.minimum(models.share(curves, spot, [rest]), 1)
        odds = likeness - tuned.EVEN_SHARE - (1 - tuned.EVEN_SHARE) * np.square(radius / reach)
        return spot | (odds > 0) & (depths <= 2 * error + ROUNDING_MM)

    def _window(self, grid: Grid, click: Index, box: Box, most_samples: float = np.inf) -> Window:
        bounds = self.bounds(click)
        return Window.over(grid, bounds, box & bounds, most_samples)


def heart_of(region: Region, excluded: Sequence[Index]) -> Index:
    """The voxel of a trimmed region that is farthest from its boundary and from these clicks."""
    window = Window.over(region.grid, region.grid.box, region.box)
    clearance = depth(region.inside, window.sampling, np.array(window.shape) > 1)
    for click in excluded:
        clearance = np.minimum(clearance, window.distance_to(click))
    return as_index(np.add(np.unravel_index(clearance.argmax(), window.shape)[::-1], region.box.start))


def is_central(region: Region, click: Index) -> bool:
    """Whether a click lies in a region, at more than half of its greatest depth."""
    if click not in region:
        return False
    depths = depth(region.inside, region.grid.sampling, np.array(region.box.shape) > 1)
    return bool(depths[*np.subtract(click, region.box.start)[::-1]] > depths.max() / 2)


def _surroundings(stroke: Region) -> Region:
    """The voxels within half a stroke's length of it."""
    grid = stroke.grid
    length = np.multiply(stroke.box.size, grid.spacing).max()
    reach = max(length / 2, tuned.CLICK_MM) + ROUNDING_MM
    box = grid.around(stroke.box, reach)
    return Region(grid, box, distance_from(stroke.on(box), grid.spacing[::-1]) <= reach)


def _cut(region: Region, voxels: Region, kept: Sequence[Index]) -> Region:
    """Without these voxels, and without what they alone joined to the voxels ``kept``."""
    rest = region - voxels
    if not (region & voxels).inside.any():
        return rest
    marked = _marks(Window.over(region.grid, region.grid.box, region.box), kept)
    loose = piece_at(region.inside, marked & rest.inside) & ~piece_at(rest.inside, marked)
    return Region(region.grid, region.box, rest.inside & ~loose)


def _marks(window: Window, clicks: Sequence[Index]) -> Mask:
    marks = np.zeros(window.shape, bool)
    for click in clicks:
        if click in window.box:
            marks[window.sample_at(click)] = True
    return marks


def _own(window: Window, click: Index, others: Sequence[Index]) -> Mask:
    """What is nearer to a click than to those of the other kind."""
    own, radius = np.ones(window.shape, bool), window.distance_to(click)
    for other in others:
        own &= radius < window.distance_to(other)
    return own


def _protrusion(depths: Floats, at: Index, marked: Mask, window: Window) -> Mask:
    """What a ball, thicker than the piece is at the click, cannot reach from the main mass, if the click is in it."""
    radius = depths[at] + tuned.GAP_MM
    centres = piece_at(depths > radius, marked | (depths == depths.max()))
    if not centres.any():
        return centres
    return piece_at((depths > 0) & (distance_from(centres, window.sampling) > radius + min(window.sampling) / 2), at)

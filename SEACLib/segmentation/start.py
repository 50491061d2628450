"""Where the contour starts: the lesion's rough place, and the enhancing tissues around it that are not lesion."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from SEACLib.geometry import Box, Grid, Index, Mask
from SEACLib.region import Region
from SEACLib.segmentation import tuned
from SEACLib.segmentation.morphology import width
from SEACLib.segmentation.window import Window

MOST_SAMPLES = 110_000
"""A window with more voxels is sampled more coarsely, which bounds time and memory."""


@dataclass(frozen=True, eq=False)
class Place:
    """Where to look for a lesion.

    Attributes:
        click: A voxel (i, j, k) in it.
        bounds: The voxels that may be read: all, or those of the click's slice.
        widest: Those of them that the largest window holds.
        limit: Those that may be lesion.
        off_limits: Gives those of any box that may not, such as the heart.
        others: Other lesions, which may not either.
    """

    click: Index
    bounds: Box
    widest: Box
    limit: Box
    off_limits: Callable[[Box], Mask] | None = None
    others: tuple[Region, ...] = ()

    def allowed(self, window: Window) -> Mask:
        """Which of a window's samples may be lesion."""
        allowed = window.within(self.limit)
        if self.off_limits and (mask := self.off_limits(window.box)).any():
            allowed &= ~window.sampled(Region(window.exam, window.box, mask))
        for other in self.others:
            allowed &= ~window.grown(window.sampled(other), tuned.GAP_MM)
        return allowed

    def without(self, other: Region) -> Place:
        return replace(self, others=(*self.others, other))

    def near(self, grid: Grid, voxel: Index) -> Box:
        """The voxels that show what is usual around one."""
        return grid.around(Box.spanning(voxel), tuned.REACH_MM) & self.bounds

    def cuts(self, outline: Region) -> bool:
        """Whether an outline reaches a face of the largest window that has more of the exam behind it."""
        beyond = outline.trimmed().box.grown(1) & self.bounds
        return beyond != beyond & self.widest


@dataclass(frozen=True, eq=False)
class Start:
    """Masks on a ``window``.

    Attributes:
        lesion: The voxels from which the lesion's model is first estimated.
        neighbours: The voxels of each enhancing tissue, such as gland or a vessel, that touches it and is not it.
        inner_mm: The width of a part around the click that was not distinct enough to be taken for the whole lesion.
        outer_mm: The width of a mass around the click, of which all but ``lesion`` was taken for a neighbour.
    """

    place: Place
    window: Window
    lesion: Mask
    neighbours: tuple[Mask, ...] = ()
    inner_mm: float = math.inf
    outer_mm: float = 0.0

    def on_voxels(self) -> Start:
        """On a window of the exam's own voxels, which reaches as far beyond the lesion as the odds can be good."""
        grid, reach = self.window.grid, tuned.REACH_MM * math.sqrt(1 - tuned.EVEN_SHARE)
        box = Box.bounding(self.lesion).grown(np.ceil(reach / np.array(grid.spacing)))
        voxels = self.window.cropped(box).box & self.place.widest
        return self.on(Window.over(self.window.exam, self.place.bounds, voxels, MOST_SAMPLES))

    def on(self, window: Window) -> Start:
        """The same on other samples."""
        lesion, *others = (
            self.window.onto(window, each.astype(np.float32)) for each in (self.lesion, *self.neighbours)
        )
        neighbours = tuple(other > 0.5 for other in others if other.max() > 0.5)
        return replace(self, window=window, lesion=lesion >= lesion.max() / 2, neighbours=neighbours)

    @cached_property
    def allowed(self) -> Mask:
        return self.place.allowed(self.window)

    @cached_property
    def surroundings(self) -> Mask:
        """All that is clear of the lesion, or the whole window if nothing is."""
        clear = ~self.window.grown(self.lesion, tuned.GAP_MM)
        return clear if clear.any() else ~clear

    @cached_property
    def kinds(self) -> tuple[Mask, ...]:
        """The kinds of tissue around the lesion: the neighbours, and the rest of the surroundings."""
        return self.surroundings & ~np.logical_or.reduce([self.lesion, *self.neighbours]), *self.neighbours


def sprawls(mask: Mask, window: Window) -> bool:
    """Whether it is far wider than a ball of its volume."""
    return width(mask, window.sampling) > tuned.SPRAWLING * 2 * window.radius_of(mask)

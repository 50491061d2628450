"""From a click to the start of the contour, in a window that grows until the lesion fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from SEACLib.errors import NoLesionError
from SEACLib.geometry import Floats, Index, Mask, as_index
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.curves import Curves, Enhancement
from SEACLib.segmentation.morphology import enclosed, long_axes, width
from SEACLib.segmentation.settling import is_settled, settle
from SEACLib.segmentation.start import Place, Start
from SEACLib.segmentation.window import ROUNDING_MM, Window

FIRST_REACH_MM = 25.0
GROWTH = 1.6
"""Half the width of the first window, and how many times wider each further one is."""
SAMPLES = 30_000
"""A window has about this many, unless they would lie closer than the blur against noise."""
MOST_NEIGHBOURS = 3


def start_from_click(curves: Curves, place: Place) -> Start:
    """Raises a `NoLesionError` if the click is neither in nor enclosed by enhancing tissue."""
    reach, evidence = np.full((2, 3), FIRST_REACH_MM), cache(partial(_Evidence.at, curves, place))

    def look() -> Start | None:
        widths = reach.sum(axis=0)[np.array(place.bounds.shape) > 1]
        step = max((widths.prod() / SAMPLES) ** (1 / max(len(widths), 1)), tuned.NOISE_BLUR_MM)
        window = Window.around(curves.exam.grid, place.widest, place.click, reach, step)
        view = _View(curves, place, evidence, window, curves.read(window), place.allowed(window))
        return view.rim() or view.lesion_at(place.click)

    if not (found := look()):  # The rim around a large dead centre lies in the next window.
        reach *= GROWTH
        found = look()
    while found and (cut := found.window.faces_cutting(found.lesion)).any():
        reach[cut] *= GROWTH
        found = look()
    if not found:
        raise NoLesionError(
            "The click is neither in nor enclosed by enhancing tissue. Click inside the lesion.\n"
            "If nothing seems to enhance, the pre-contrast phase may be missing."
        )
    return found.on_voxels()


class _Evidence(NamedTuple):
    """The uptake at a voxel, that which noise explains there, and that which normal tissue may have."""

    uptake: float
    noise: float
    normal: float

    @classmethod
    def at(cls, curves: Enhancement, place: Place, voxel: Index) -> _Evidence:
        """It is read finely, so that a speck counts the same in a wide window as in a narrow one."""
        grid = curves.exam.grid
        close = Window.around(grid, place.bounds, voxel, tuned.CLICK_MM, tuned.NOISE_BLUR_MM)
        uptake = curves.uptake(curves.read(close))[close.distance_to(voxel) <= tuned.CLICK_MM]
        return cls(models.level(uptake), *curves.floors(place.near(grid, voxel)))


@dataclass(frozen=True, eq=False)
class _View:
    """The ``values`` of the ``curves`` in one window, of which only the samples ``allowed`` can be lesion."""

    curves: Curves
    place: Place
    evidence: Callable[[Index], _Evidence]
    window: Window
    values: Floats
    allowed: Mask

    def lesion_at(self, voxel: Index) -> Start | None:
        """None if the tissue there does not enhance, or enhances as normal tissue may and does not stand out."""
        spot = (
            self.window.distance_to(voxel) <= max(tuned.CLICK_MM, min(self.window.sampling)) + ROUNDING_MM
        ) & self.allowed
        spot[self.window.sample_at(voxel)] = True
        if not isinstance(self.curves, Enhancement):
            return self._without_neighbours(spot)
        uptake, noise, normal = self.evidence(voxel)
        if uptake <= noise:
            return None
        found = self._without_neighbours(spot, normal)
        return found if min(uptake, self._uptake(found.lesion)) > normal or self._stands_out(found.lesion) else None

    def rim(self) -> Start | None:
        """The lesion in whose dead centre the click lies, if it does. As in `enclosed`, one ray may find a gap."""
        if not isinstance(self.curves, Enhancement):
            return None
        at = self.window.sample_at(self.place.click)
        uptake = self.window.smooth(self.curves.uptake(self.values), tuned.JOIN_MM) * self.allowed
        walls = sorted(_brightest_along_axes(uptake, at), key=uptake.__getitem__)
        if not walls or uptake[at] >= tuned.EVEN_SHARE * uptake[walls[1]]:
            return None
        found = self.lesion_at(self.window.voxel_at(walls[len(walls) // 2]))
        return found if found and enclosed(found.lesion)[at] else None

    def _without_neighbours(self, spot: Mask, normal: float = 0) -> Start:
        """The enhancing piece at a spot, less each tissue in it that is far wider than the spot's and unlike it.

        Tissue whose uptake is ``normal`` at most need not be wider.
        """
        found = outer = self._piece(spot)
        for _ in range(MOST_NEIGHBOURS):
            if self._width(outer.lesion) < tuned.WIDER * self._width(spot):
                break
            inner = self._piece(spot, outer)
            if np.count_nonzero(inner.lesion) <= 2**inner.lesion.ndim:  # One cell of samples fits any model.
                break
            wider = self._width(outer.lesion) / self._width(inner.lesion)
            pure = inner.neighbours[-1] & ~self._grown(~outer.lesion)
            apart = models.separation(self.values, inner.lesion, pure)
            is_normal = normal > 0 and self._uptake(outer.lesion) <= normal < self._uptake(inner.lesion)
            if is_normal or (wider > tuned.WIDER and apart > max(tuned.WEAK, tuned.APART / math.log2(wider))):
                found = inner
            elif apart < tuned.APART or is_settled(inner.lesion, outer.lesion):
                return replace(found, inner_mm=self._width(inner.lesion))
            outer = inner  # A vessel may go first, and leave the lesion in gland that is as wide as before.
        return found

    def _piece(self, spot: Mask, outer: Start | None = None) -> Start:
        """What is told from tissue that does not enhance and, within an ``outer`` piece, from the rest of that."""
        tissue = self._grown(outer.lesion) if outer else self.allowed

        def neighbours_of(lesion: Mask) -> tuple[Mask, ...]:
            return (*outer.neighbours, tissue & ~self._grown(lesion)) if outer else ()

        def share_given(lesion: Mask) -> Floats:
            share = models.share_of_curve(self.values, lesion)
            return np.minimum(share, models.share(self.values, lesion, neighbours_of(lesion))) if outer else share

        # Nothing is known of the surroundings yet, and even fat enhances a little.
        lesion, _ = settle(share_given, spot, self.window, tissue & self.allowed, from_floor=True)
        return Start(self.place, self.window, lesion, neighbours_of(lesion))

    def _stands_out(self, lesion: Mask) -> bool:
        around = self.window.ring(self._grown(lesion), tuned.GAP_MM)
        is_whole = not self.window.faces_cutting(lesion).any()
        return is_whole and models.separation(self.values, lesion, around) > tuned.APART

    def _uptake(self, mask: Mask) -> float:
        assert isinstance(self.curves, Enhancement)
        return models.level(self.curves.uptake(self.values[:, mask]))

    def _grown(self, mask: Mask) -> Mask:
        return self.window.grown(mask, tuned.GAP_MM)

    def _width(self, mask: Mask) -> float:
        return width(mask, self.window.sampling)


def _brightest_along_axes(image: Floats, at: Index) -> Iterator[Index]:
    """The highest sample on each ray from ``at`` along an axis that has more than one."""
    for axis in long_axes(image):
        line = np.moveaxis(image, axis, -1)[at[:axis] + at[axis + 1 :]]
        for position in (line[: at[axis] + 1].argmax(), at[axis] + line[at[axis] :].argmax()):
            yield as_index((*at[:axis], position, *at[axis + 1 :]))

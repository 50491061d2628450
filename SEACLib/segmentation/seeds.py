"""Where the search begins, which is the click or the rim around it, and whether the tissue there enhances at all."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Floats, Index, Mask, as_index
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.curves import Enhancement
from SEACLib.segmentation.morphology import long_axes
from SEACLib.segmentation.start import Start
from SEACLib.segmentation.tissues import Tissues
from SEACLib.segmentation.window import Window


@dataclass(frozen=True)
class Seed:
    """A voxel, its ``uptake``, that one's ``noise``, and the uptake that ``normal`` tissue may have there.

    Contrasts have no uptake, and any voxel of them will do.
    """

    voxel: Index
    uptake: float = math.nan
    noise: float = math.nan
    normal: float = 0.0

    @classmethod
    def at(cls, tissues: Tissues, voxel: Index) -> Seed:
        """It is read finely, so that a speck counts whatever the window's samples."""
        curves, grid = tissues.curves, tissues.window.exam
        if not isinstance(curves, Enhancement):
            return cls(voxel)
        close = Window.around(grid, tissues.place.bounds, voxel, tuned.CLICK_MM, tuned.NOISE_BLUR_MM)
        uptake = curves.uptake(curves.read(close))[close.distance_to(voxel) <= tuned.CLICK_MM]
        return cls(voxel, models.level(uptake), *curves.floors(tissues.place.near(grid, voxel)))

    def start_in(self, tissues: Tissues) -> Start | None:
        """None if the tissue there does not enhance, or enhances as normal tissue may and does not stand out."""
        if not isinstance(tissues.curves, Enhancement):
            return tissues.lesion_at(self.voxel, tissues.allowed)
        if self.uptake <= tuned.LEAST_SIGNAL_TO_NOISE * self.noise:
            return None
        start = tissues.lesion_at(self.voxel, tissues.allowed & self._dense(tissues), self.normal)
        return start if self._is_abnormal(start.lesion, tissues) else None

    def _dense(self, tissues: Tissues) -> Mask:
        """Where the piece may spread. Blur makes a speck or a vessel so faint that all the breast would be like it."""
        floor = models.floor(tissues.blurred_uptake.ravel())
        least = floor + tuned.EVEN_SHARE * tuned.DIMMED * (self.uptake - floor)
        return tissues.blurred_uptake >= min(least, tuned.EVEN_SHARE * self.uptake)  # The floor may be bright gland.

    def _is_abnormal(self, lesion: Mask, tissues: Tissues) -> bool:
        uptake = min(self.uptake, tissues.level(lesion))
        if tissues.window.faces_cutting(lesion).any():  # So wide, it has no surroundings to stand out from.
            return uptake > self.normal + self.noise
        return uptake > self.normal or tissues.stands_out(lesion)


def seed_for(tissues: Tissues) -> tuple[Seed, Start | None]:
    """The seed of the lesion in whose dead centre the click lies, or else the click's, and what it finds here."""
    click = tissues.place.click
    if wall := _wall_around(tissues, click):
        seed = Seed.at(tissues, wall)
        if (start := seed.start_in(tissues)) and tissues.is_dim_centre(tissues.spot(click), start.lesion):
            return seed, start
    seed = Seed.at(tissues, click)
    return seed, seed.start_in(tissues)


def _wall_around(tissues: Tissues, voxel: Index) -> Index | None:
    """A voxel of the far brighter tissue that surrounds one, if any does. As in `enclosed`, one ray may find a gap."""
    if not isinstance(tissues.curves, Enhancement):
        return None
    at, uptake = tissues.window.sample_at(voxel), tissues.blurred_uptake * tissues.allowed
    walls = sorted(_brightest_along_axes(uptake, at), key=uptake.__getitem__)
    if not walls or uptake[at] >= tuned.EVEN_SHARE * uptake[walls[1]]:
        return None
    return tissues.window.voxel_at(walls[len(walls) // 2])


def _brightest_along_axes(image: Floats, at: Index) -> Iterator[Index]:
    """The highest sample on each ray from ``at`` along an axis that has more than one."""
    for axis in long_axes(image):
        line = np.moveaxis(image, axis, -1)[at[:axis] + at[axis + 1 :]]
        for position in (line[: at[axis] + 1].argmax(), at[axis] + line[at[axis] :].argmax()):
            yield as_index((*at[:axis], position, *at[axis + 1 :]))

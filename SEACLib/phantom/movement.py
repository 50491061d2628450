"""How a patient moves between two phases."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from SEACLib.geometry import Floats, Grid

_WAVE_MM = 100.0


@dataclass(frozen=True, eq=False)
class Movement:
    """A shift in LPS, and a bend: three shear waves at right angles, which leave volumes almost as they are.

    Attributes:
        bend_mm: The most that the waves add to the shift.
        axes: Each row is the way that one wave moves the tissue. It travels along the next row.
    """

    shift_mm: Floats
    bend_mm: float
    axes: Floats
    angles: Floats

    @classmethod
    def drawn(cls, random: np.random.Generator, shift_mm: float = 0.0, bend_mm: float = 0.0) -> Movement:
        """Of these sizes, in random directions."""
        way, axes = random.normal(size=3), np.linalg.qr(random.normal(size=(3, 3))).Q
        return cls(way * shift_mm / np.linalg.norm(way), bend_mm, axes, random.uniform(0, 2 * np.pi, 3))

    def at(self, lps: Floats) -> Floats:
        """How far the tissue moves that lies at positions shaped (..., 3)."""
        moved = self.arrived_at(lps)
        for _ in range(12):
            moved = self.arrived_at(lps + moved)
        return moved

    def applied(self, image: NDArray[Any], grid: Grid) -> NDArray[Any]:
        """An image as it looks afterwards."""
        if not (self.shift_mm.any() or self.bend_mm):
            return image
        lps = grid.to_lps(np.indices(grid.shape).T[..., ::-1])
        origins = grid.to_ijk(lps - self.arrived_at(lps))[..., ::-1].T
        moved: NDArray[Any] = ndimage.map_coordinates(image, origins, mode="nearest")
        return moved

    def arrived_at(self, lps: Floats) -> Floats:
        """How far the tissue has moved that lies at these positions afterwards."""
        waves = np.sin(lps @ np.roll(self.axes, -1, axis=0).T * (2 * np.pi / _WAVE_MM) + self.angles)
        return self.shift_mm + waves @ self.axes * (self.bend_mm / np.sqrt(3))

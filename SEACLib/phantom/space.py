"""Draws shapes and random patterns on a grid. They are given in millimetres, so every grid shows the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from SEACLib.geometry import Floats, Grid

_PERIOD = 48
"""A pattern repeats after this many grains."""


@dataclass(frozen=True)
class Positions:
    """A grid whose axes are those of LPS, and the seed of all that is random on it."""

    grid: Grid
    seed: int

    def random(self, name: str) -> np.random.Generator:
        """A stream for one purpose, so that changing one part of an exam leaves the others alone."""
        return np.random.default_rng([self.seed, *name.encode()])

    def coordinates(self, origin: ArrayLike = 0) -> list[Floats]:
        """The voxels' x, y and z from ``origin``, shaped to broadcast."""
        starts = np.subtract(self.grid.origin, origin)
        lines = zip(starts, self.grid.spacing, self.grid.size, strict=True)
        x, y, z = ((start + step * np.arange(count)).astype(np.float32) for start, step, count in lines)
        return [x[None, None, :], y[None, :, None], z[:, None, None]]

    def pattern(self, name: str, grain_mm: ArrayLike) -> Floats:
        """Smooth noise of mean 0 and deviation 1, averaged over each voxel. The grain may differ along x, y and z."""
        values = self.random(name).standard_normal((_PERIOD,) * 3, np.float32)
        for line, grain, step in zip(self.coordinates(), np.broadcast_to(grain_mm, 3), self.grid.spacing, strict=True):
            distance = (line.reshape(-1, 1) / grain - np.arange(_PERIOD) + _PERIOD / 2) % _PERIOD - _PERIOD / 2
            variance = 0.5 + (step / grain) ** 2 / 12
            weights = np.exp(-np.minimum(distance**2 / (2 * variance), 20)) * (0.632 / np.sqrt(variance))
            values = np.tensordot(weights.astype(np.float32), values, (1, 2))
        return values

    def tubes(self, paths: Sequence[Floats], radii_mm: Sequence[Floats]) -> Floats:
        """The share of each voxel that lies in a tube. A path is (n, 3) positions, with a radius at each."""
        step = min(self.grid.spacing) / 5
        share = np.zeros(self.grid.shape, np.float32)
        for path, radii in zip(paths, radii_mm, strict=True):
            points, volumes = _fill_tube(path, radii, step, self.grid.corners)
            i, j, k = (
                np.rint((line - start) * (1 / spacing)).astype(int)
                for line, start, spacing in zip(points, self.grid.origin, self.grid.spacing, strict=True)
            )
            width, height, depth = self.grid.size
            seen = (i >= 0) & (i < width) & (j >= 0) & (j < height) & (k >= 0) & (k < depth)
            np.add.at(
                share.reshape(-1), ((k * height + j) * width + i)[seen], volumes[seen] / (1000 * self.grid.voxel_ml)
            )
        return np.minimum(share, 1)


def share_inside(level: Floats, blur: float = 0.0) -> Floats:
    """The share of each voxel in which a smooth function is positive; ``blur``, in its units, widens the edge."""
    change = np.sqrt(sum(np.square(slope) for slope in np.gradient(level)) + np.float32(blur**2 + 1e-12))
    return np.clip(0.5 + level / change, 0, 1)


def _fill_tube(path: Floats, radii: Floats, step: float, corners: Floats) -> tuple[Floats, Floats]:
    """Points about ``step`` apart that fill a tube evenly, shaped (3, n), and the volume that each stands for.

    Its stretches that cannot reach the box with these corners are left out.
    """
    length = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    along = np.arange(step / 2, length[-1], step)
    centre, radius = np.array([np.interp(along, length, line) for line in path.T]), np.interp(along, length, radii)
    tangent = np.gradient(centre, step, axis=1)
    beyond = np.maximum(corners.min(axis=0) - centre.T, centre.T - corners.max(axis=0)).max(axis=1)
    centre, tangent, radius = (each[..., beyond <= radius + step] for each in (centre, tangent, radius))
    across = np.cross(tangent, (0.13, 0.29, 0.95), axis=0)
    across /= np.linalg.norm(across, axis=0)
    count = int(np.pi * (radii.max() / step) ** 2) + 8
    sunflower = np.sqrt((np.arange(count)[:, None] + 0.5) / count) * np.exp(2.4j * np.arange(count))[:, None]
    offsets = sunflower.real * across[:, None] + sunflower.imag * np.cross(tangent, across, axis=0)[:, None]
    stagger = np.linspace(-step / 2, step / 2, count, endpoint=False)[:, None] * tangent[:, None]
    points = centre[:, None] + radius * offsets + stagger
    return points.reshape(3, -1), np.tile(np.pi * radius**2 * step / count, count).astype(np.float32)

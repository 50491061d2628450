"""Regions of known size, and exams of known signal."""

import numpy as np
from scipy.spatial.transform import Rotation

from SEACLib import Box, Grid, Region, Series

TURN = Rotation.from_euler("xyz", (20, -15, 30), degrees=True).as_matrix()


def ellipsoid(grid, radii_mm, turn=None):
    """About the middle of the grid, a little off the voxel centres."""
    positions = grid.to_lps(np.moveaxis(np.indices(grid.shape)[::-1], 0, -1))
    offsets = positions - grid.to_lps(np.array(grid.size) / 2 - (0.3, 0.6, 0.45))
    along_axes = offsets if turn is None else offsets @ turn
    return Region.from_mask(((along_axes / radii_mm) ** 2).sum(axis=-1) <= 1, grid)


def block(grid, start, stop):
    box = Box(start, stop)
    return Region(grid, box, np.ones(box.shape, bool))


def painted(grid: Grid, background, *patches, **fields):
    """A series with the curve ``background`` everywhere but in each (region, curve) of ``patches``."""
    phases = np.empty((len(background), *grid.shape), np.float32)
    phases[:] = np.reshape(background, (-1, 1, 1, 1))
    for region, curve in patches:
        phases[:, region.mask] = np.reshape(curve, (-1, 1))
    return Series(tuple(phases), grid, **fields)

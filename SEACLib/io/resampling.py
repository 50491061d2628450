"""From one grid to another, through physical space."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid
from SEACLib.region import Region
from SEACLib.series import Series


@checked
def resample_region(region: Region, grid: Grid) -> Region:
    """The voxels of ``grid`` whose centres lie in ``region``. A piece that holds none keeps the voxels that it lies in.

    Its ``beyond_ml`` tells how much of the region lies beyond the grid.
    """
    if region.grid.matches(grid):
        return Region(grid, region.box, region.inside, beyond_ml=region.beyond_ml)
    source = region.grid.cropped(region.box)
    box = _covered(source, grid)
    if box.is_empty or not region.voxel_count:
        return Region(grid, box, np.zeros(box.shape, bool), beyond_ml=region.beyond_ml + region.volume_ml).trimmed()
    target = grid.cropped(box)
    pieces, count = ndimage.label(region.inside, np.ones((3, 3, 3)))
    sampled = _resample(pieces, source, target, order=0, mode="grid-constant")
    inside = sampled > 0
    is_missed = np.bincount(sampled[inside], minlength=count + 1) == 0
    beyond, middle = 0, (np.array(box.size) - 1) / 2
    for k, plane in enumerate(pieces):
        centres = target.to_ijk(source.to_lps(np.argwhere(plane[None])[:, ::-1] + (0, 0, k)))
        is_within = (np.abs(centres - middle) <= middle + 0.501).all(axis=1)
        beyond += int(np.count_nonzero(~is_within))
        kept = centres[is_within & is_missed[plane[plane > 0]]].clip(0, 2 * middle)
        inside[*np.rint(kept).astype(int).T[::-1]] = True
    return Region(grid, box, inside, beyond_ml=region.beyond_ml + beyond * source.voxel_ml).trimmed()


@checked
def series_from_contrasts(images: Sequence[tuple[NDArray[Any], Grid]]) -> Series:
    """Co-registered contrasts, such as T2, DWI and ADC, as channels on the grid with the smallest voxels.

    They are interpolated linearly. Past its edge an image keeps its last value, so that the edge is no boundary.
    """
    if len(images) < 2:
        raise SEACError(f"There is {len(images)} contrast. Give at least two, such as T2 and ADC.")
    finest = min((grid for _, grid in images), key=lambda grid: round(grid.voxel_ml, 8))
    channels = []
    for number, (array, grid) in enumerate(images):
        if _covered(grid, finest).is_empty:
            raise SEACError(f"Contrast {number} does not overlap the others. Register them first.")
        same = grid.matches(finest)
        channels.append(array if same else _resample(array, grid, finest, order=1, mode="nearest", output=np.float32))
    return Series(tuple(channels), finest, dynamic=False)


def _covered(source: Grid, target: Grid) -> Box:
    """A box of ``target`` that holds every voxel centre within ``source``."""
    corners = target.to_ijk(source.corners)
    return Box.spanning([np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))]) & target.box


def _resample(array: NDArray[Any], source: Grid, target: Grid, **options: Any) -> NDArray[Any]:
    ijk = np.linalg.solve(source.affine, target.affine)
    offset = ijk[2::-1, 3] + 1e-6  # centres that fall on a voxel's face all go the same way
    return ndimage.affine_transform(array, ijk[2::-1, 2::-1], offset, target.shape, **options)

"""The maximum intensity projection (MIP) of an exam, from any side."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.arguments import checked
from SEACLib.geometry import Box, Floats, Grid, Index, as_index
from SEACLib.region import Region


@checked
class Projection:
    """Rays through a grid: along k, or turned by ``degrees`` about the axis ``upright``, 0 for i or 1 for j.

    Each layer of voxels is shifted sideways by whole voxels, so no value is interpolated.

    Attributes:
        grid: One slice, with a pixel for each ray. Its i runs across, its j along ``upright`` and its k along the rays.
            It lies clear of the exam, so that a view of it cuts nothing else.
    """

    def __init__(self, exam: Grid, upright: int, degrees: float) -> None:
        self._exam, self._upright = exam, upright
        across, axes = 1 - upright, np.reshape(exam.direction, (3, 3)).T
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        right, ray = cos * axes[across] - sin * axes[2], sin * axes[across] + cos * axes[2]
        self._row, self._layer = (across, 2) if abs(cos) >= abs(sin) else (2, across)
        # The steps are taken in the grid's own axes, which a tilted stack does not have at right angles.
        sideways, forwards = np.zeros((2, 3))
        sideways[[across, 2]], forwards[[across, 2]] = (cos, -sin), (sin, cos)
        row_mm, layer_mm = (sideways * exam.spacing)[[self._row, self._layer]]
        shifts = np.rint(np.arange(exam.size[self._layer]) * layer_mm / row_mm).astype(int)
        self._shifts = shifts - shifts.min()
        depths = exam.to_ijk(exam.corners) @ (forwards * exam.spacing)
        clearance = np.ptp(depths) / 2 + 50
        origin = exam.origin + shifts.min() * row_mm * right + (depths.min() - clearance) * ray
        affine = np.eye(4)
        affine[:3] = np.column_stack([row_mm * right, exam.affine[:3, upright], clearance * ray, origin])
        self.grid = Grid.from_affine((exam.size[self._row] + int(self._shifts.max()), exam.size[upright], 1), affine)

    def maximum(self, volume: NDArray[Any]) -> NDArray[Any]:
        """The greatest value of each ray, and at least 0."""
        image = np.zeros(self.grid.shape, volume.dtype)
        for window, layer in self._layers(volume, self._exam.box):
            np.fmax(image[window], layer, out=image[window])
        return image

    def at_maximum(self, values: NDArray[Any], volume: NDArray[Any], maximum: NDArray[Any]) -> NDArray[Any]:
        """For each ray, what ``values`` holds at the voxel where ``volume`` has its `maximum`."""
        image, box = np.zeros(self.grid.shape, values.dtype), self._exam.box
        for (window, layer), (_, wanted) in zip(self._layers(volume, box), self._layers(values, box), strict=True):
            np.copyto(image[window], wanted, where=layer == maximum[window])
        return image

    def shadow(self, region: Region) -> Region:
        """The rays that meet a region."""
        image = np.zeros(self.grid.shape, bool)
        for window, layer in self._layers(region.inside, region.box):
            image[window] |= layer
        return Region.from_mask(image, self.grid)

    def behind(self, pixels: Region, box: Box) -> Region:
        """The voxels of a box that these rays meet."""
        inside = np.zeros(box.shape, bool)
        for window, layer in self._layers(inside, box):
            layer[...] = pixels.mask[window]
        return Region(self._exam, box, inside)

    def brightest(self, volume: NDArray[Any], pixel: Index) -> Index | None:
        """The voxel that `maximum` shows at a pixel, or None beside the exam. Of equals it is `at_maximum`'s."""
        voxels = np.empty((len(self._shifts), 3), int)
        voxels[:, self._layer] = np.arange(len(voxels))
        voxels[:, self._row], voxels[:, self._upright] = pixel[0] - self._shifts, pixel[1]
        voxels = voxels[((voxels >= 0) & (voxels < self._exam.size)).all(axis=1)]
        values: Floats = np.nan_to_num(volume[*voxels.T[::-1]])
        return as_index(voxels[::-1][values[::-1].argmax()]) if len(voxels) else None

    def _layers(self, array: NDArray[Any], box: Box) -> Iterator[tuple[tuple[Any, ...], NDArray[Any]]]:
        """Views of the layers of an array that fills a box, each with the pixels that it falls on."""
        layers = array.transpose(2 - self._layer, 2 - self._upright, 2 - self._row)
        rows = slice(box.start[self._upright], box.stop[self._upright])
        for shift, layer in zip(self._shifts[box.start[self._layer] :], layers, strict=False):
            yield (0, rows, slice(shift + box.start[self._row], shift + box.stop[self._row])), layer

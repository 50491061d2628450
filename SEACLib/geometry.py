"""Axis order, coordinates and units, fixed here for the whole project.

Arrays are indexed ``[k, j, i]``. Everything that a user types or reads (voxel indices, ``size``, ``spacing``) is
ordered ``(i, j, k)``. Positions are LPS, lengths are millimetres, and a voxel's position is that of its centre.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.owner import Owner

Index = tuple[int, int, int]
Vector = tuple[float, float, float]
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]

LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])
"""Turns homogeneous LPS coordinates into RAS, and back."""


def as_index(values: Iterable[Any]) -> Index:
    """Three whole numbers as plain ints."""
    given = tuple(values.tolist() if isinstance(values, np.ndarray) else values)
    if len(given) == 3 and type(given[0]) is type(given[1]) is type(given[2]) is int:  # as in all arithmetic of boxes
        return given
    numbers = tuple(map(float, given))
    if len(numbers) != 3 or not all(map(float.is_integer, numbers)):
        raise SEACError(f"A voxel index is three whole numbers (i, j, k), not {numbers}.")
    return int(numbers[0]), int(numbers[1]), int(numbers[2])


def as_vector(values: Iterable[Any]) -> Vector:
    """Three numbers as plain floats."""
    x, y, z = map(float, values)
    return x, y, z


def flip_ras(point: Iterable[float]) -> Vector:
    """A RAS point as LPS, or an LPS point as RAS."""
    x, y, z = as_vector(point)
    return -x, -y, z


@dataclass(frozen=True)
class Box:
    """The voxels from ``start`` up to, but not including, ``stop``; both are (i, j, k)."""

    start: Index
    stop: Index

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", as_index(self.start))
        object.__setattr__(self, "stop", as_index(map(max, self.start, self.stop)))

    @classmethod
    def spanning(cls, voxels: ArrayLike) -> Box:
        """The smallest box that includes every (i, j, k) row of ``voxels``, such as two opposite corners."""
        rows = np.reshape(voxels, (-1, 3))
        return cls(rows.min(axis=0), rows.max(axis=0) + 1)

    @classmethod
    def bounding(cls, mask: Mask) -> Box:
        """The smallest box that includes every true voxel; empty if there is none."""
        planes = np.logical_or.reduce(mask)
        used = [np.flatnonzero(line) for line in (planes.any(axis=0), planes.any(axis=1), mask.any(axis=(1, 2)))]
        if not used[0].size:
            return cls((0, 0, 0), (0, 0, 0))
        return cls.spanning([[line[0] for line in used], [line[-1] for line in used]])

    @property
    def size(self) -> Index:
        """Voxels along (i, j, k)."""
        return self.stop[0] - self.start[0], self.stop[1] - self.start[1], self.stop[2] - self.start[2]

    @property
    def shape(self) -> Index:
        """The shape of an array that fills the box."""
        return self.size[::-1]

    @property
    def is_empty(self) -> bool:
        return 0 in self.size

    @property
    def slices(self) -> tuple[slice, ...]:
        """Cuts the box out of an array that starts at voxel (0, 0, 0)."""
        return tuple(map(slice, self.start[::-1], self.stop[::-1]))

    def within(self, outer: Box) -> Box:
        """The same voxels, counted from the start of ``outer``."""
        return self.shifted(np.negative(outer.start))

    def in_slice(self, k: int) -> Box:
        """The same rows and columns in slice ``k`` alone."""
        return Box((*self.start[:2], k), (*self.stop[:2], k + 1))

    def slabs(self, most_voxels: int) -> Iterator[Box]:
        """The box in parts of whole slices, in the order of k. None has more voxels than this, unless one slice has."""
        thickness = max(1, most_voxels // max(1, self.size[0] * self.size[1]))
        for k in range(self.start[2], self.stop[2], thickness):
            yield Box((*self.start[:2], k), (*self.stop[:2], min(k + thickness, self.stop[2])))

    def shifted(self, offset: ArrayLike) -> Box:
        return Box(as_index(np.add(self.start, offset)), as_index(np.add(self.stop, offset)))

    def grown(self, voxels: ArrayLike) -> Box:
        """With a margin on every side: one number of voxels, or one for each of (i, j, k)."""
        return Box(as_index(np.subtract(self.start, voxels)), as_index(np.add(self.stop, voxels)))

    def __contains__(self, voxel: Iterable[float]) -> bool:
        return all(low <= index < high for low, index, high in zip(self.start, voxel, self.stop, strict=True))

    def __and__(self, other: Box) -> Box:
        return Box(as_index(map(max, self.start, other.start)), as_index(map(min, self.stop, other.stop)))

    def __or__(self, other: Box) -> Box:
        """The smallest box that includes both."""
        if self.is_empty or other.is_empty:
            return other if self.is_empty else self
        return Box(as_index(map(min, self.start, other.start)), as_index(map(max, self.stop, other.stop)))


@dataclass(frozen=True)
class Grid:
    """Where voxels lie in the patient.

    ``size`` and ``spacing`` are along (i, j, k) and ``origin`` is the centre of voxel (0, 0, 0). ``direction`` is a
    3 × 3 matrix, row by row as in SimpleITK, whose columns are the unit vectors of i, j and k. A grid that was read
    from DICOM has an ``owner``, which no result stores and which makes no difference between grids.
    """

    size: Index
    spacing: Vector = (1.0, 1.0, 1.0)
    origin: Vector = (0.0, 0.0, 0.0)
    direction: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    owner: Owner | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", as_index(self.size))
        object.__setattr__(self, "spacing", as_vector(self.spacing))
        object.__setattr__(self, "origin", as_vector(self.origin))
        object.__setattr__(self, "direction", tuple(map(float, np.ravel(self.direction))))
        if not np.isfinite(self.affine).all() or min(self.spacing) <= 0 or self.voxel_ml == 0:
            raise SEACError(f"The image has no valid geometry (voxel size {self.spacing} mm). Export it again.")

    @classmethod
    def from_affine(cls, size: Iterable[int], affine: ArrayLike) -> Grid:
        """From the 4 × 4 matrix that takes (i, j, k) to LPS."""
        matrix = np.asarray(affine, float)
        spacing = np.linalg.norm(matrix[:3, :3], axis=0)
        direction = matrix[:3, :3] / np.where(spacing > 0, spacing, 1)
        return cls(as_index(size), as_vector(spacing), as_vector(matrix[:3, 3]), tuple(direction.ravel()))

    @property
    def shape(self) -> Index:
        """The shape of an array on this grid."""
        return self.size[::-1]

    @property
    def sampling(self) -> Vector:
        """The spacing along an array's axes, (k, j, i)."""
        return self.spacing[::-1]

    @property
    def box(self) -> Box:
        return Box((0, 0, 0), self.size)

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine))) / 1000

    @property
    def affine(self) -> Floats:
        """The 4 × 4 matrix that takes (i, j, k) to LPS."""
        matrix = np.eye(4)
        matrix[:3, :3] = np.reshape(self.direction, (3, 3)) * self.spacing
        matrix[:3, 3] = self.origin
        return matrix

    @property
    def corners(self) -> Floats:
        """The positions of the eight outer corners, shaped (8, 3)."""
        return self.to_lps(np.indices((2, 2, 2)).reshape(3, -1).T * self.size - 0.5)

    @property
    def has_position(self) -> bool:
        """Whether it knows where in the scanner it lies.

        An image that has lost its position has its first voxel at (0, 0, 0). Cropping moves it by whole voxels.
        """
        cropped_by = -self.to_ijk((0, 0, 0))
        return bool((np.abs(cropped_by - cropped_by.round().clip(0)) > 1e-3).any())

    def to_lps(self, ijk: ArrayLike) -> Floats:
        """The positions of indices shaped (..., 3), which need not be whole."""
        return np.asarray(ijk, float) @ self.affine[:3, :3].T + self.origin

    def to_ijk(self, lps: ArrayLike) -> Floats:
        """The fractional indices of positions shaped (..., 3)."""
        return (np.asarray(lps, float) - self.origin) @ np.linalg.inv(self.affine[:3, :3]).T

    def voxel_at(self, lps: ArrayLike) -> Index:
        """The voxel that holds a position. It may lie outside the grid."""
        if not np.isfinite(lps).all():
            raise SEACError(f"A position is three finite numbers, not {np.ravel(lps).tolist()}.")
        return as_index(np.floor(self.to_ijk(lps) + 0.5))

    @checked
    def around(self, box: Box, margin_mm: float) -> Box:
        """``box`` with at least this margin on every side, as far as the grid reaches."""
        return box.grown(np.ceil(margin_mm / np.array(self.spacing) - 1e-6)) & self.box

    @checked
    def cropped(self, box: Box) -> Grid:
        return replace(self, size=box.size, origin=as_vector(self.to_lps(box.start)))

    @checked
    def matches(self, other: Grid) -> bool:
        """Whether both have the same voxels, to a tenth of a voxel at every corner."""
        if self == other:
            return True
        shifts = self.to_ijk(other.corners) - self.to_ijk(self.corners)
        return self.size == other.size and bool(np.abs(shifts).max() < 0.1)

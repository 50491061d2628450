"""A regular lattice of samples in an exam, with any spacing. All filtering and resampling is three matrix products."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from SEACLib.geometry import Box, Floats, Grid, Index, Mask, Vector, as_index, as_vector
from SEACLib.region import Region

SLAB_VOXELS = 2**17
"""Voxels of each phase that are read at a time, so that a large window never has a copy of its own."""
ROUNDING_MM = 1e-3
"""Added to a reach that is often whole voxels, which rounding must not decide."""
_TWO_DEVIATIONS_OUT = 0.023
"""What a Gaussian blur leaves of a step there."""


@dataclass(frozen=True, eq=False)
class Window:
    """``shape`` samples that start at the fractional voxel ``first`` and lie ``stride`` voxels apart, all (k, j, i).

    It reads no voxel of ``exam`` outside ``bounds``.
    """

    exam: Grid
    bounds: Box
    first: Floats
    stride: Floats
    shape: Index

    @classmethod
    def around(cls, exam: Grid, bounds: Box, voxel: Index, reach_mm: float | Floats, step_mm: float) -> Window:
        """With a sample on ``voxel``, so that moving or flipping the exam moves or flips its samples.

        ``reach_mm`` is one distance, or one for each face, shaped (low high, k j i).
        """
        stride, centre = step_mm / np.array(exam.sampling), np.array(voxel[::-1])
        room = np.array([centre - bounds.start[::-1], np.array(bounds.stop[::-1]) - 1 - centre]) / stride
        before, after = np.floor(np.minimum(room, reach_mm / step_mm) + 1e-6)
        return cls(exam, bounds, centre - before * stride, stride, as_index(before + after + 1))

    @classmethod
    def over(cls, exam: Grid, bounds: Box, box: Box, most_samples: float = np.inf) -> Window:
        """The voxels of ``box`` themselves or, if they are too many, a lattice that is coarser where they are fine."""
        voxels = np.array(box.shape)
        shape, step_mm = voxels, min(exam.sampling)
        while shape.prod() > most_samples:
            step_mm *= 1.05
            shape = np.minimum(voxels, np.ceil(voxels * exam.sampling / step_mm).astype(int))
        stride = np.where(shape > 1, (voxels - 1) / np.maximum(shape - 1, 1), 1)
        return cls(exam, bounds, np.array(box.start[::-1], float), stride, as_index(shape))

    @cached_property
    def sampling(self) -> Vector:
        """Millimetres between samples along (k, j, i)."""
        return as_vector(self.stride * self.exam.sampling)

    @property
    def deep(self) -> Mask:
        """Along which of (k, j, i) there is more than one voxel: two of them in a single slice."""
        return np.array(self.bounds.shape) > 1

    @property
    def grid(self) -> Grid:
        origin = as_vector(self.exam.to_lps(self.first[::-1]))
        return Grid(self.shape[::-1], self.sampling[::-1], origin, self.exam.direction)

    @cached_property
    def box(self) -> Box:
        """The exam's voxels from the first sample to the last."""
        last = self.first + self.stride * (np.array(self.shape) - 1)
        return Box.spanning([np.floor(self.first + 1e-6)[::-1], np.ceil(last - 1e-6)[::-1]]) & self.bounds

    def sample_at(self, voxel: Index) -> Index:
        """The array index of the sample that is nearest to a voxel (i, j, k)."""
        return as_index(np.clip(np.rint((voxel[::-1] - self.first) / self.stride), 0, np.array(self.shape) - 1))

    def voxel_at(self, sample: Index) -> Index:
        """The voxel (i, j, k) that is nearest to the sample with an array index."""
        return as_index(np.rint(self.first + self.stride * sample)[::-1])

    def distance_to(self, voxel: Index) -> Floats:
        """Each sample's distance from a voxel (i, j, k), in mm."""
        k, j, i = (
            np.square((line - centre) * size, dtype=np.float32)
            for line, centre, size in zip(self._lines(), voxel[::-1], self.exam.sampling, strict=True)
        )
        return np.sqrt(k[:, None, None] + j[:, None] + i)

    def within(self, box: Box) -> Mask:
        """Which samples lie in a box of the exam."""
        k, j, i = (
            (line > low - 0.5) & (line < high - 0.5)
            for line, low, high in zip(self._lines(), box.start[::-1], box.stop[::-1], strict=True)
        )
        return k[:, None, None] & j[:, None] & i

    def sampled(self, region: Region) -> Mask:
        """Which samples are nearest to a voxel of a region."""
        box = self.box
        nearest = (
            np.rint(line).astype(int) - first for line, first in zip(self._lines(), box.start[::-1], strict=True)
        )
        return region.on(box)[np.ix_(*nearest)]

    def region(self, inside: Floats | Mask) -> Region:
        """The voxels at which an image on this window, interpolated, is over a half."""
        return Region(self.exam, self.box, _along(inside.astype(np.float32, copy=False), self._to_voxels) > 0.5)

    def radius_of(self, mask: Mask) -> float:
        """Of a ball, or in a single slice a disc, that is as large as a mask on this window; in mm."""
        steps = np.array(self.sampling)[self.deep]
        dimensions = len(steps) or 1
        unit_ball = math.pi ** (dimensions / 2) / math.gamma(dimensions / 2 + 1)
        return float(np.count_nonzero(mask) * steps.prod() / unit_ball) ** (1 / dimensions)

    def faces_cutting(self, mask: Mask) -> Mask:
        """The faces that ``mask`` reaches and that have more of the exam behind them, shaped (low high, k j i)."""
        reached = [[mask.take(end, axis).any() for axis in range(3)] for end in (0, -1)]
        before, after = self.first - self.stride, self.first + self.stride * self.shape
        return np.array([before >= self.bounds.start[::-1], after + 1 <= self.bounds.stop[::-1]]) & reached

    def cropped(self, samples: Box) -> Window:
        """Part of the lattice, or more of it."""
        return replace(self, first=self.first + self.stride * samples.start[::-1], shape=samples.shape)

    def read(self, images: Callable[[Box], Floats], sigma_mm: float) -> Floats:
        """Sample the images (n, k, j, i) that a function gives for any box, smoothed by a Gaussian."""
        box = self.exam.around(self.box, 3 * sigma_mm) & self.bounds
        sigmas = np.maximum(sigma_mm / np.array(self.exam.sampling), (self.stride - 1) / 2)
        voxels = (np.arange(cut.start, cut.stop) for cut in box.slices)
        along_k, *in_plane = map(_gaussian_weights, self._lines(), voxels, sigmas)
        slabs = box.slabs(SLAB_VOXELS)
        return _along(np.concatenate([_along(images(slab), (None, *in_plane)) for slab in slabs], axis=1), [along_k])

    def smooth(self, image: Floats, sigma_mm: float) -> Floats:
        """An image on this window, smoothed by a Gaussian."""
        lines = [np.arange(length) for length in self.shape]
        return _along(image, list(map(_gaussian_weights, lines, lines, sigma_mm / np.array(self.sampling))))

    def grown(self, mask: Mask, distance_mm: float) -> Mask:
        """A mask on this window, with what lies within about that distance of it."""
        return mask | (self.smooth(mask.astype(np.float32), distance_mm / 2) > _TWO_DEVIATIONS_OUT)

    def ring(self, mask: Mask, distance_mm: float) -> Mask:
        """What `grown` adds."""
        return self.grown(mask, distance_mm) & ~mask

    def onto(self, other: Window, image: Floats) -> Floats:
        """An image on this window, interpolated linearly at the samples of another. Beyond it, it fades to zero."""
        return _along(image, self._interpolation(other))

    @cached_property
    def _to_voxels(self) -> list[Floats | None]:
        return self._interpolation(Window.over(self.exam, self.bounds, self.box))

    def _interpolation(self, other: Window) -> list[Floats | None]:
        weights: list[Floats | None] = []
        for line, wanted, stride in zip(self._lines(), other._lines(), self.stride, strict=True):
            apart = np.abs(wanted[:, None] - line) / stride
            same = len(line) == len(wanted) and not apart.diagonal().any()
            weights.append(None if same else np.maximum(1 - apart, 0).astype(np.float32))
        return weights

    def _lines(self) -> list[Floats]:
        return [a + b * np.arange(count) for a, b, count in zip(self.first, self.stride, self.shape, strict=True)]


def _gaussian_weights(samples: ArrayLike, voxels: ArrayLike, sigma: float) -> Floats:
    """A matrix (sample, voxel) whose rows sum to one. Tiny weights are zero, as denormals are slow."""
    exponent = np.square(np.subtract.outer(samples, voxels) / sigma, dtype=np.float32) / 2
    exponent -= exponent.min(axis=1, keepdims=True)
    weights = np.exp(-np.minimum(exponent, 8)) * (exponent < 8)
    return weights / weights.sum(axis=1, keepdims=True)


def _along(image: Floats, matrices: Sequence[Floats | None]) -> Floats:
    """Apply a matrix, or none, along each of k, j and i of an image (..., k, j, i).

    Each product is of one plane. That fits the cache, and is mostly too small for BLAS to wake its threads.
    """
    along_k, along_j, along_i = [*matrices, None, None][:3]
    if along_i is not None:
        image = image @ np.ascontiguousarray(along_i.T)
    if along_j is not None:
        image = along_j @ image
    if along_k is not None and along_k.size > 1:
        image = np.ascontiguousarray((along_k @ image.swapaxes(-3, -2)).swapaxes(-3, -2))
    return image

"""What two visits are aligned by: the pattern of glands, fat and skin before contrast."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.geometry import Floats, Grid, Mask
from SEACLib.preparation import PreparedExam
from SEACLib.segmentation.window import Window

COARSE_STEPS, CONTRAST_STEPS = 1.6, 3.0
"""The pattern is what a blur of so many samples takes away, in units of its own size within so many."""
FAINTEST = 0.02
"""A pattern that is weaker than this part of the bright signal counts less."""
_MEDIAN_STEP = 1.349
"""Between two voxels of a subtraction, in deviations of one phase's Gaussian noise."""


@dataclass(frozen=True, eq=False)
class Pattern:
    """``values`` on a window, about 1 in size whatever the scanner's gain and the coil. They are 0 unless ``used``.

    ``contrast`` is the size that they had around each sample, in the exam's units.
    """

    window: Window
    values: Floats
    used: Mask
    contrast: Floats

    @classmethod
    def of(
        cls, exam: PreparedExam, window: Window, blur_mm: float, used: Mask | None = None, *, aligned: bool = True
    ) -> Pattern:
        """Samples that are not ``used`` have no part in the values of the others."""

        def mean(values: Floats, steps: float) -> Floats:
            total, count = (window.smooth(each, steps * min(window.sampling)) for each in (values * weights, weights))
            return total / np.maximum(count, 1e-6)

        (image,) = window.read(lambda box: _finite(exam.baseline(box, aligned=aligned))[None], blur_mm)
        used = np.ones(window.shape, bool) if used is None else used
        weights, unit = used.astype(np.float32), np.ptp(np.percentile(image, (1, 99))) or np.inf
        detail = (image - mean(image, COARSE_STEPS)) * weights
        energy = mean(np.square(detail), CONTRAST_STEPS)
        return cls(window, detail / np.sqrt(energy + np.square(FAINTEST * unit)), used, np.sqrt(energy))

    def at(self, lps: Floats) -> Floats:
        """At positions shaped (..., 3). NaN beyond the window."""
        return Sampler(self.window.grid, lps)(self.values, np.nan)

    def compared(self, other: Floats) -> tuple[Floats, Floats]:
        """Around each sample, the correlation with values on the same window, and the size of both patterns.

        Both are 0 where a sample is not used, or the other value is NaN.
        """
        is_seen = self.used & np.isfinite(other)
        own, other = self.values * is_seen, np.where(is_seen, other, 0)
        blur_mm = CONTRAST_STEPS * min(self.window.sampling)
        shared, first, second = (self.window.smooth(each, blur_mm) for each in (own * other, own**2, other**2))
        sizes = np.sqrt(first * second) * is_seen
        return shared / (sizes + 1e-6) * is_seen, sizes


def positions_of(grid: Grid) -> Floats:
    """Of all voxels, shaped (k, j, i, 3)."""
    return grid.to_lps(np.moveaxis(np.indices(grid.shape, np.float32)[::-1], 0, -1))


class Sampler:
    """Interpolates images on a grid at positions shaped (..., 3). An image reaches to the faces of its outer voxels."""

    def __init__(self, grid: Grid, lps: Floats) -> None:
        self._places = np.empty((3, *lps.shape[:-1]), np.float32)
        self._is_beyond = np.zeros(lps.shape[:-1], bool)
        to_voxels = np.linalg.inv(grid.affine)[2::-1].astype(np.float32)
        for place, row, length in zip(self._places, to_voxels, grid.shape, strict=True):
            place[:] = lps @ row[:3] + row[3]
            self._is_beyond |= np.abs(place - (length - 1) / 2) > length / 2

    def __call__(self, image: Floats | Mask, beyond: float = 0.0) -> Floats:
        values: Floats = ndimage.map_coordinates(image, self._places, np.float32, order=1, mode="nearest")
        values[self._is_beyond] = beyond
        return values


def noise_on(exam: PreparedExam, window: Window, blur_mm: float) -> float:
    """The deviation of the noise in the samples of a `Pattern`, if that of the voxels is white. Else it is more."""
    middle = window.box.in_slice((window.box.start[2] + window.box.stop[2]) // 2)
    before, after = (_finite(exam.image(number, middle)) for number in (exam.phases[0], exam.timeline.early_phase))
    steps = np.abs(np.diff(after - before))[before[..., 1:] >= before.mean()]
    voxels = np.prod(np.maximum(2 * np.sqrt(np.pi) * blur_mm / np.array(exam.grid.spacing), 1))
    return float(np.median(steps) / _MEDIAN_STEP / np.sqrt(voxels)) if steps.size else 0.0


def _finite(image: Floats) -> Floats:
    return np.nan_to_num(image, copy=False, posinf=0, neginf=0)

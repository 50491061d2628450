"""Detects motion between phases, as one shift for each phase near the lesion.

Shifts are found by phase correlation. It weighs all scales alike, so the fine pattern of fat and glands decides, and
the lesion, which enhancement changes, does not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from SEACLib.geometry import Box, Floats, Index, as_index
from SEACLib.series import Series

_LARGEST_SHIFT_MM = 10.0
REACH_MM = 32.0
_CHECKED_PHASES = 5
_PEAK_VOXELS = 0.8
"""The correlation is smoothed into a Gaussian peak of this deviation, whose top can be found between voxels."""
_SIGNIFICANCE = 7.5
"""A lower peak, in medians of the correlation around it, may be chance. For noise this is five deviations."""


def motion_mm(series: Series, box: Box) -> float:
    """The largest shift between phases around the middle of ``box``. Of a long series, five phases are checked."""
    if not series.dynamic:
        return 0.0
    count = len(series.phases)
    checked = np.linspace(0, count - 1, min(count, _CHECKED_PHASES)).round().astype(int).tolist()
    shifts = phase_shifts(series, as_index(np.add(box.start, box.stop) // 2), checked) * series.grid.sampling
    return float(np.linalg.norm(shifts[:, None] - shifts, axis=-1).max())


def phase_shifts(series: Series, centre: Index, numbers: Sequence[int]) -> Floats:
    """How far the tissue around a voxel lies in each numbered phase from where it is in the first of them.

    In voxels, shaped (phase, k j i). A phase that has no pattern in common with the first counts as still.
    """
    box = series.grid.around(Box.spanning(centre), REACH_MM)
    padded = [fft.next_fast_len(length, real=True) for length in box.shape]
    taper = _outer(np.sqrt(np.hanning(length + 2)[1:-1]) for length in box.shape)
    frequencies = *map(fft.fftfreq, padded[:2]), fft.rfftfreq(padded[2])
    band = _outer(np.exp(-((np.pi * _PEAK_VOXELS * line) ** 2)) for line in frequencies)

    def whitened(number: int) -> NDArray[np.complex64]:
        image = series.phases[number][box.slices].astype(np.float32)
        spectrum = fft.rfftn((image - image.mean()) * taper, padded)
        return spectrum * (band / (np.abs(spectrum) + 1e-30))

    first = whitened(numbers[0]).conj()
    reach = np.minimum(np.divide(_LARGEST_SHIFT_MM, series.grid.sampling), np.array(box.shape) // 4).astype(int)
    peaks = (_peak(fft.irfftn(whitened(number) * first, padded), reach) for number in numbers[1:])
    return np.array([np.zeros(3), *peaks])


def _outer(lines: Iterable[Floats]) -> Floats:
    return reduce(np.multiply.outer, (line.astype(np.float32) for line in lines))


def _peak(correlation: Floats, reach: NDArray[np.int_]) -> Floats:
    """Where the correlation is strongest. Its sign is negative where glands were darker than fat and are brighter."""
    near = np.abs(correlation[np.ix_(*(np.arange(-steps, steps + 1) for steps in reach))])
    if not near.max() > _SIGNIFICANCE * np.median(near):
        return np.zeros(3)
    top = np.array(np.unravel_index(near.argmax(), near.shape)) - reach
    shift = top.astype(float)
    for axis, step in enumerate(np.eye(3, dtype=int)):
        heights = np.array([correlation[tuple((top + side * step) % correlation.shape)] for side in (-1, 0, 1)])
        before, after = np.log(np.clip(heights[::2] / heights[1], 0.01, 0.999))
        shift[axis] += (before - after) / (2 * (before + after))
    return shift

"""Images that help to find a lesion.

Each is a (k, j, i) array that fills ``box``, by default the whole grid, and is 0 wherever it is undefined. All but the
`subtraction` show only what is `in_breasts`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.measurement.enhancement import TimePoints
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.series import Series

AIR_SHARE = 0.1
"""Early signal under this share of the exam's bright tissue is noise, whose ratios would fill a map with speckle."""
SER_MIN_PERCENT = 30.0
_MEDIAN_OF_HALF_NORMAL = 0.6745
_SLAB_VOXELS = 2**18
_SAMPLED_SLICES = 32


@checked
def subtraction(series: Series, box: Box | None = None, phase: int | None = None, *, aligned: bool = True) -> Floats:
    """A phase, by default the early one, minus the baseline. Unless ``aligned``, it shows all the motion there was."""
    exam, box = prepare(series), box or series.grid.box
    number = exam.timeline.early_phase if phase is None else phase
    rise = np.empty(box.shape, np.float32)
    for slab, part in _slabs(box, rise):
        np.subtract(exam.image(number, slab, aligned=aligned), exam.baseline(slab, aligned=aligned), out=part)
        if not np.isfinite(part).all():
            np.nan_to_num(part, copy=False)
    return rise


@checked
def subtraction_mip(series: Series, box: Box | None = None, axis: int = 0) -> Floats:
    """The subtraction's maximum along an array axis, by default through the slices. That axis has length 1."""
    return in_breasts(series, subtraction(series, box), box).max(axis=axis, keepdims=True)


@checked
def in_breasts(series: Series, image: NDArray, box: Box | None = None) -> NDArray:
    """Set an image to 0 in the air, the skin and behind the chest wall, but for the armpits, and return it.

    It stays as it is if the anatomy is unknown.
    """
    if anatomy := prepare(series).anatomy:
        for slab, part in _slabs(box or series.grid.box, image):
            part *= anatomy.under_skin(slab)
    return image


@checked
def percent_enhancement(series: Series, box: Box | None = None) -> Floats:
    """The early phase's rise over the baseline, in percent."""
    return _in_tissue(series, box, lambda points: points.percent_enhancement, np.float32)


@checked
def signal_enhancement_ratio(series: Series, box: Box | None = None) -> Floats:
    """Early over late enhancement, where the early one is at least 30 %. Above 1, the signal falls."""
    _need_late_phase(series)
    return _in_tissue(series, box, lambda each: each.ser * (each.percent_enhancement >= SER_MIN_PERCENT), np.float32)


@checked
def curve_types(series: Series, box: Box | None = None) -> NDArray[np.uint8]:
    """The 3TP map: each voxel's `CurveType`."""
    _need_late_phase(series)
    return _in_tissue(series, box, lambda points: points.curve_types, np.uint8)


@checked
def above_noise(series: Series) -> Mask:
    """Where the subtraction, averaged over 3 × 3 pixels, is over twice its noise. Elsewhere ratios are speckle.

    Contrast only brightens tissue, so the voxels of tissue that darken show the noise, that of motion included.
    """
    rise, (early, air) = subtraction(series), _early_sample(prepare(series))
    sample = rise[_sampled(rise.shape, _SAMPLED_SLICES)]
    falls = -sample[(sample < 0) & (early > air)]
    noise = np.median(falls) / _MEDIAN_OF_HALF_NORMAL if falls.size else 0
    return np.array([ndimage.uniform_filter(plane, 3) > 2 * noise for plane in rise])


@checked
def display_range(image: NDArray, percentile: float = 99.9) -> tuple[float, float]:
    """The values to show as black and as white: 0, and a high percentile of the positive ones."""
    sample = image[_sampled(image.shape)]
    positive = sample[sample > 0]
    return 0.0, float(np.percentile(positive, percentile)) if positive.size else 1.0


def _in_tissue(series: Series, box: Box | None, rule: Callable[[TimePoints], NDArray], dtype: DTypeLike) -> NDArray:
    """Apply a rule slab by slab, so that a whole exam takes no more memory than its map."""
    exam, box = prepare(series), box or series.grid.box
    if not exam.scale.has_percentages:
        raise SEACError(f"{exam.scale.conclusion}\nThis map needs them: use the subtraction.")
    air = _early_sample(exam)[1]
    image = np.zeros(box.shape, dtype)
    for slab, part in _slabs(box, image):
        points = TimePoints.within(exam, slab)
        values = rule(points)
        np.copyto(part, values, where=(points.early > air) & np.isfinite(values))
    return in_breasts(series, image, box)


def _slabs(box: Box, image: NDArray) -> Iterator[tuple[Box, NDArray]]:
    """Parts of a box that fit the processor's cache, each with its view of an image that fills the box."""
    return ((slab, image[slab.within(box).slices]) for slab in box.slabs(_SLAB_VOXELS))


def _early_sample(exam: PreparedExam) -> tuple[Floats, float]:
    """Evenly spaced voxels of the early phase, and the signal under which they are air."""
    box = exam.grid.box
    slices, rows, columns = _sampled(box.shape, _SAMPLED_SLICES)
    planes = (exam.image(exam.timeline.early_phase, box.in_slice(k)) for k in range(box.size[2])[slices])
    sample = np.array([plane[0, rows, columns].copy() for plane in planes])
    return sample, AIR_SHARE * display_range(sample)[1]


def _sampled(shape: tuple[int, ...], most_slices: int = 96) -> tuple[slice, ...]:
    """Picks evenly spaced voxels: at most 96 along an axis, and ``most_slices`` along the first."""
    return tuple(slice(None, None, -(-length // (96 if axis else most_slices))) for axis, length in enumerate(shape))


def _need_late_phase(series: Series) -> None:
    if prepare(series).timeline.late is None:
        raise SEACError(
            "This map needs two phases after contrast, one of them over 2 minutes after the injection.\n"
            "Load a dynamic series with a late phase."
        )

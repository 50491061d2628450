"""Undoes motion with one shift for each phase. Unlike a deformation, a shift cannot shrink an enhancing lesion."""

from __future__ import annotations

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from SEACLib.geometry import Box, Floats, Index
from SEACLib.preparation.motion import REACH_MM, phase_shifts
from SEACLib.series import Series

_SAMPLES = 20_000
_LARGEST_REFINEMENT_VOXELS = 3.0


def registered_shifts(series: Series, centre: Index) -> Floats:
    """`phase_shifts` of all phases, refined by mutual information, which holds where enhancement changes contrast."""
    shifts = phase_shifts(series, centre, range(len(series.phases)))
    box = series.grid.around(Box.spanning(centre), REACH_MM)
    axes = np.array(box.shape) > 1
    if axes.sum() > 1:
        first, *later = series.curves(box)
        for shift, phase in zip(shifts[1:], later, strict=True):
            if shift.any():  # Without a common pattern, the search would wander.
                shift[axes] = _refined(first.squeeze(), phase.squeeze(), shift[axes])
    return shifts


def aligned_curves(series: Series, shifts: Floats, box: Box) -> NDArray[np.float32]:
    """The curves of a box with each phase shifted back. Beyond the image, its outer voxels are repeated."""
    source = box.grown(np.ceil(np.abs(shifts).max(axis=0))[::-1] + 1) & series.grid.box
    curves = np.empty((len(shifts), *box.shape), np.float32)
    for curve, phase, shift in zip(curves, series.curves(source), shifts, strict=True):
        origin = np.add(box.within(source).start, shift[::-1]).tolist()
        image = sitk.GetImageFromArray(phase)
        image = sitk.Resample(image, box.size, outputOrigin=origin, useNearestNeighborExtrapolator=True)
        curve[:] = sitk.GetArrayViewFromImage(image)
    return curves


def _refined(fixed: Floats, moving: Floats, start: Floats) -> Floats:
    method = sitk.ImageRegistrationMethod()
    method.SetNumberOfWorkUnits(1)  # Sums in a fixed order, for the same result on any machine.
    method.SetMetricAsMattesMutualInformation(numberOfHistogramBins=32)
    method.SetMetricSamplingStrategy(method.RANDOM)
    method.SetMetricSamplingPercentage(min(_SAMPLES / fixed.size, 1), seed=1)
    method.MetricUseFixedImageGradientFilterOff()
    method.MetricUseMovingImageGradientFilterOff()
    method.SetOptimizerAsRegularStepGradientDescent(learningRate=0.5, minStep=0.02, numberOfIterations=30)
    method.SetInitialTransform(sitk.TranslationTransform(fixed.ndim, start[::-1].tolist()))
    try:
        transform = method.Execute(sitk.GetImageFromArray(fixed), sitk.GetImageFromArray(moving))
    except RuntimeError:  # A phase is blank here.
        return start
    found = np.array(transform.GetParameters()[::-1])
    return found if np.abs(found - start).max() <= _LARGEST_REFINEMENT_VOXELS else start

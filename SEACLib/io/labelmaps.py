"""The segments of an image file: a Slicer segmentation, or a labelmap as converters and scripts leave it."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid, Mask
from SEACLib.io.checks import by, damaged
from SEACLib.io.images import Volumes
from SEACLib.io.segments import Segments
from SEACLib.region import Region

_MOST_LABELS = 32
_USUAL_LABELS = (*range(1, 10), 100, 255)
_ROUNDING = 0.03
"""How far scaling to a number type moves a value, as a share of a label."""
_ANALYZE_AXES = (1, 0, 0, 0, -1, 0, 0, 0, 1)  # i runs to the left, j to the front and k upwards


def label_values(volume: NDArray[Any]) -> list[float] | None:
    """The values of a labelmap other than 0 and NaN, or None if there are so many that it is an image."""
    values: set[float] = set()
    for plane in volume:
        values.update(np.unique(plane[np.isfinite(plane) & (plane != 0)]).tolist())
        if len(values) > _MOST_LABELS:
            return None
    return sorted(values)


def image_segments(image: Volumes, exam: Grid | None) -> Segments:
    layers, fields, grid = image.voxels, image.fields, _placement(image, exam)

    def select(layer: NDArray[Any], value: float) -> Region:
        return Region.from_mask(layer == value, grid)

    if numbers := sorted(int(match[1]) for key in fields if (match := re.fullmatch(r"Segment(\d+)_ID", key))):
        segments: Segments = []
        for n in numbers:
            layer, value = (fields.get(f"Segment{n}_{key}") for key in ("Layer", "LabelValue"))
            if not all(text is None or text.isdecimal() for text in (layer, value)):
                raise damaged(Path(image.name))
            if (index := int(layer or n)) < image.count:  # before Slicer 4.11 each segment had a layer of its own
                build = partial(select, layers[index], int(value or max(layers[index].max(), 1)))
                segments.append((fields.get(f"Segment{n}_Name", fields[f"Segment{n}_ID"]), build))
        return segments
    drawn: dict[int, tuple[NDArray[Any], list[float]]] = {}  # a mask of a 4D exam has its phases: empty, or repeated
    for number, layer in enumerate(layers):
        labels, values = _labels(layer, image)
        if values and not any(np.array_equal(labels, other, equal_nan=True) for other, _ in drawn.values()):
            drawn[number] = labels, values
    return [
        (f"volume {number}: " * (len(drawn) > 1) + f"{value:.10g}", partial(select, labels, value))
        for number, (labels, values) in (drawn or {0: (layers[0], [np.inf])}).items()
        for value in values
    ]


def _labels(volume: NDArray[Any], image: Volumes) -> tuple[NDArray[Any], list[float]]:
    """The volume as labels, and their values. Those that scaling has left a little off are rounded."""
    values = label_values(volume)
    if values is not None and (len(values) < 2 or not np.mod(values, 1).any()):
        return volume, values
    if values is not None and np.abs(values - np.rint(values)).max() < _ROUNDING:
        return np.rint(volume), sorted(set(np.rint(values).tolist()) - {0})
    if (inside := _interpolated(np.nan_to_num(volume))) is not None:
        return inside, [1]
    raise SEACError(
        f"{image.name} is an image, not a labelmap, or its labels were blurred into one another.\n"
        "Give the file of the outline, resampled by nearest neighbours if at all."
    )


def _interpolated(volume: NDArray[Any]) -> Mask | None:
    """Where one blurred label, or a probability, reaches one half. Unlike an image, it is flat and then falls."""
    if (top := float(volume.max())) <= 0:
        return None
    level = float(np.median(volume[volume > 0.8 * top]))
    usual = min(_USUAL_LABELS, key=lambda label: abs(level / label - 1))
    is_usual = level < top and abs(level / usual - 1) < 0.2  # any other must be flatter than the noise of an image
    full, tolerance = (usual, 0.1) if is_usual else (level, 0.005)
    share = volume[Box.bounding(volume > _ROUNDING * full).slices] / np.float32(full)
    low, middle, high = np.histogram(share, [_ROUNDING, 0.5, 0.9, np.inf])[0]
    flat = np.count_nonzero(np.abs(share - 1) < tolerance)
    is_level = ndimage.maximum_filter(share, 3) - ndimage.minimum_filter(share, 3) < 1e-4
    has_other_label = full > 1 and (is_level & (share > _ROUNDING) & (share < 0.9)).any()
    is_blurred = flat >= 0.15 * (middle + high) and 0.2 * middle <= low < volume.size - low - middle - high
    if has_other_label or not is_blurred or volume.min() < -0.5 * full:
        return None
    return volume >= full / 2


def _placement(image: Volumes, exam: Grid | None) -> Grid:
    if exam is None:
        return image.sure_grid
    if fitting := [grid for grid in image.grids if grid.matches(exam)]:
        return fitting[0]
    own, name = image.sure_grid, image.name
    same_size = sorted(own.size) == sorted(exam.size)
    if image.is_analyze:  # it takes the exam's position, if its voxels are the same and run the same way
        runs_alike = np.allclose(exam.direction, _ANALYZE_AXES, atol=0.5)
        if own.size == exam.size and np.allclose(own.spacing, exam.spacing, rtol=0.01) and runs_alike:
            return exam
        raise SEACError(
            f"{name} is an Analyze file, which records no position, and it may not fit the exam.\n"
            "Load the exam from the Analyze files that the outline was drawn on."
        )
    is_bare = not any(own.origin) and (same_size or (own.spacing == (1, 1, 1) and exam.has_position))
    if is_bare and not _shares_voxels(own, exam) and image.voxels.any():
        raise SEACError(
            f"{name} lies at (0, 0, 0) with voxels of {by(own.spacing)} mm: it has lost its geometry, and may mean the "
            "exam's voxels, flipped or not.\nGive it the geometry of the image that it was drawn on."
        )
    return own


def _shares_voxels(one: Grid, other: Grid) -> bool:
    """Whether each is the other, cropped, shifted or flipped by whole voxels."""
    steps = np.linalg.solve(one.affine, other.affine)
    return np.allclose(steps, steps.round(), atol=0.01) and abs(np.linalg.det(steps.round())) == 1

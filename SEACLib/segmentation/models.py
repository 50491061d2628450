"""Models of a lesion and its surroundings, and each voxel's share of lesion under them.

``values`` are curves or their embedding, shaped (channel, k, j, i). The surroundings may hold several kinds of tissue.
Each is a Gaussian (Eq. 12), and the lesion is given the same covariance, so their log ratio is linear: it weighs most
what tells the two apart, and least what varies within that tissue anyway. A voxel that is half lesion gets a half.
"""

from collections.abc import Iterable

import numpy as np

from SEACLib.geometry import Floats, Mask
from SEACLib.segmentation import tuned

_TINY = 1e-30
_ONE_DEVIATION = 84.13
"""The percentile of a Gaussian that lies a deviation above its median."""


def share(values: Floats, lesion: Mask, surroundings: Iterable[Mask]) -> Floats:
    """1 at the lesion's level, and 0 in whichever kind of the surroundings a voxel is most like."""
    shares = []
    for kind in filter(np.any, surroundings):
        ratio = _log_ratio(values, lesion, kind)
        shares.append(_by_level(ratio - floor(ratio[kind]), lesion))
    return np.minimum.reduce(shares) if shares else np.ones(lesion.shape, np.float32)


def share_of_curve(curves: Floats, lesion: Mask) -> Floats:
    """The share where all that is known of the surroundings is that their curve is zero."""
    mean = _of(curves, lesion).mean(axis=1)
    return _by_level(_weighed(mean / (np.abs(mean).max() or 1), curves), lesion)


def separation(values: Floats, lesion: Mask, tissue: Mask) -> float:
    """How many deviations the medians of the two lie apart, along the line that parts them best."""
    if not (lesion.any() and tissue.any()):
        return 0.0
    ratio = _log_ratio(values, lesion, tissue)
    median, high = (
        percentile(ratio[tissue], percent) for percent in (50, _ONE_DEVIATION)
    )  # The upper half is free of partly fatty voxels.
    return (percentile(ratio[lesion], 50) - median) / (high - median + _TINY)


def whitening(values: Floats, lesion: Mask, tissue: Mask) -> tuple[Floats, Floats]:
    """The matrix that gives ``tissue`` a deviation of 1 in every direction, and the lesion's contrast under it."""
    others = _of(values, tissue).astype(float)
    centre = others.mean(axis=1)
    contrast = _of(values, lesion).mean(axis=1, dtype=float) - centre
    others -= centre[:, None]
    variances, axes = np.linalg.eigh(others @ others.T / others.shape[1])
    matrix = (axes / np.sqrt(np.maximum(variances, 0) + (tuned.RIDGE * (contrast @ contrast) or 1))).T
    return matrix, matrix @ contrast


def level(values: Floats) -> float:
    """Of a lesion whose voxels have these values."""
    return percentile(values, tuned.LEVEL_PERCENTILE)


def floor(values: Floats) -> float:
    """The level of surroundings that have these values. It mirrors the lesion's, as some of them enhance too."""
    return percentile(values, 100 - tuned.LEVEL_PERCENTILE)


def percentile(values: Floats, percent: float) -> float:
    """The value of the nearest rank. On few values that takes a tenth of the time of `numpy.percentile`."""
    rank = round((len(values) - 1) * percent / 100)
    return float(np.partition(values, rank)[rank])


def _log_ratio(values: Floats, lesion: Mask, tissue: Mask) -> Floats:
    """Up to a constant."""
    matrix, contrast = whitening(values, lesion, tissue)
    return _weighed(contrast @ matrix, values)


def _by_level(image: Floats, lesion: Mask) -> Floats:
    unit = level(image[lesion])
    return image / unit if unit > 0 else lesion.astype(np.float32)


def _weighed(weights: Floats, values: Floats) -> Floats:
    return (weights.astype(np.float32) @ values.reshape(len(values), -1)).reshape(values.shape[1:])


def _of(values: Floats, mask: Mask) -> Floats:
    return values.reshape(len(values), -1).compress(mask.ravel(), axis=1)

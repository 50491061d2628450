"""The six shape features of Agner et al. 2011, Table 3."""

from __future__ import annotations

import math

import numpy as np
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.geometry import Floats, Mask
from SEACLib.region import Region

SHAPE_FEATURES = (
    "area_overlap_ratio",
    "distance_ratio_mean",
    "distance_ratio_deviation",
    "distance_ratio_variance",
    "compactness",
    "smoothness",
)
MIN_SHAPE_PIXELS = 5


@checked
def shape_features(region: Region, k: int | None = None) -> dict[str, float]:
    """The `SHAPE_FEATURES` of the largest piece in slice ``k``, by default the largest slice, with its holes filled.

    Smoothness is in mm and the others have no unit. All are NaN for a piece under `MIN_SHAPE_PIXELS`.
    """
    k = region.largest_slice() if k is None else k
    piece = _largest_piece(region.on(region.box.in_slice(k).grown((1, 1, 0)))[0])
    if piece.sum() < MIN_SHAPE_PIXELS:
        return dict.fromkeys(SHAPE_FEATURES, math.nan)
    spacing = np.array(region.grid.sampling[1:])
    area = piece.sum() * spacing.prod()
    staircase = (_trace(piece) - ndimage.center_of_mass(piece)) * spacing
    boundary = (staircase + _between_neighbours(staircase)) / 2  # or the pixels' steps would count as perimeter
    distance = np.linalg.norm(boundary, axis=1)
    ratio = distance / distance.max()
    perimeter = np.linalg.norm(boundary - np.roll(boundary, 1, axis=0), axis=1).sum()
    values = (
        area / (np.pi * distance.max() ** 2),
        ratio.mean(),
        ratio.std(),
        ratio.var(),
        perimeter**2 / area,
        np.abs(distance - _between_neighbours(distance)).sum(),
    )
    return dict(zip(SHAPE_FEATURES, map(float, values), strict=True))


def _largest_piece(plane: Mask) -> Mask:
    pieces, _ = ndimage.label(plane, np.ones((3, 3)))
    return ndimage.binary_fill_holes(pieces == np.bincount(pieces[plane], minlength=2)[1:].argmax() + 1)


def _trace(piece: Mask) -> Floats:
    """The middles of a piece's outer pixel edges, in order, as (row, column). It must not touch the array's border."""
    row, column = np.argwhere(piece)[0].tolist()
    down, right = -1, 0  # from the pixel to the outside
    start = row, column, down, right
    points: list[tuple[float, float]] = []
    while not points or (row, column, down, right) != start:
        points.append((row + down / 2, column + right / 2))
        ahead = row + right, column - down
        if piece[ahead[0] + down, ahead[1] + right]:
            row, column, down, right = ahead[0] + down, ahead[1] + right, -right, down
        elif piece[ahead]:
            row, column = ahead
        else:
            down, right = right, -down
    return np.array(points)


def _between_neighbours(loop: Floats) -> Floats:
    return (np.roll(loop, 1, axis=0) + np.roll(loop, -1, axis=0)) / 2

"""Where a finding lies in its breast, as BI-RADS words it, and how far findings lie apart."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from SEACLib.anatomy import Anatomy, side_in_scanner
from SEACLib.arguments import checked
from SEACLib.geometry import Box, Floats, Vector, as_vector
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.series import Series

CENTRAL_MM = 5.0
"""Nearer than this to the line straight back from the nipple, the hour would be decided by the nipple's own error."""
LARGEST_BREAST_MM = 150.0
"""Where no breast was found, a stated nipple is that of a finding's breast only within this distance."""
_THIRDS = ("anterior", "middle", "posterior")


@dataclass(frozen=True)
class Location:
    """Of a finding's centre. All but ``nipple_mm`` of the distances run from its nearest voxel.

    Attributes:
        clock: The nearest hour, from 1 to 12, seen from in front of the patient. None straight behind the nipple.
        quadrant: Such as "upper outer", or "central" straight behind the nipple. None if the side is unknown.
        depth: The "anterior", "middle" or "posterior" third between the nipple and the chest wall.
        skin_mm: To the skin's outer surface.
        chest_wall_mm: To the front of the muscle. It is 0 if the finding reaches into that.
        offset_mm: From the nipple to the centre: to the patient's left, back and head.
    """

    clock: int | None
    quadrant: str | None
    depth: str | None
    nipple_mm: float
    nipple_edge_mm: float
    skin_mm: float | None
    chest_wall_mm: float | None
    offset_mm: Vector


@dataclass(frozen=True)
class Separation:
    """Between two findings' centres, and between their nearest voxels."""

    centres_mm: float
    edges_mm: float


def side_at(series: Series, lps: Vector) -> str | None:
    """That of the breast there, or else of the scanner's midline. Contrasts need not be of a breast, and have none."""
    anatomy = prepare(series).anatomy
    breast = anatomy and anatomy.breast_at(lps)
    if breast and breast.side:
        return breast.side
    return side_in_scanner(series.grid, lps) if series.dynamic else None


@checked
def locate(series: Series, region: Region) -> Location | None:
    """None outside the breasts, without a nipple, and in an image that has lost its position."""
    anatomy, centre = prepare(series).anatomy, as_vector(region.positions.mean(axis=0))
    if not series.grid.has_position or not (nipple := _nipple_for(series, anatomy, centre)):
        return None
    left, back, up = offset = as_vector(np.subtract(centre, nipple))
    side, rim, is_central = side_at(series, centre), _rim(region), math.hypot(left, up) < CENTRAL_MM
    quadrant = side and f"{'upper' if up > 0 else 'lower'} {'outer' if (left > 0) == (side == 'left') else 'inner'}"
    depth = skin_mm = wall_mm = None
    if anatomy:
        before_wall = max(-anatomy.behind_wall_mm(Box.spanning(series.grid.voxel_at(centre))).item(), 1e-6)
        depth = _THIRDS[int(3 * max(back, 0) / (max(back, 0) + before_wall))]
        skin_mm = _gap_mm(rim, anatomy.skin_lps)
        is_in_wall = (anatomy.behind_wall_mm(region.box)[region.inside] >= 0).any()
        wall_mm = 0.0 if is_in_wall else _gap_mm(rim, anatomy.wall_lps)
    return Location(
        clock=None if is_central else round(math.degrees(math.atan2(left, up)) / 30) % 12 or 12,
        quadrant="central" if is_central else quadrant,
        depth=depth,
        nipple_mm=math.dist(centre, nipple),
        nipple_edge_mm=0.0 if series.grid.voxel_at(nipple) in region else _gap_mm(rim, np.array([nipple])),
        skin_mm=skin_mm,
        chest_wall_mm=wall_mm,
        offset_mm=offset,
    )


@checked
def separation(first: Region, second: Region) -> Separation:
    """Of two outlines in one exam, neither of them empty."""
    edges_mm = 0.0 if (first & second).voxel_count else _gap_mm(_rim(first), _rim(second))
    return Separation(math.dist(first.positions.mean(axis=0), second.positions.mean(axis=0)), edges_mm)


def _nipple_for(series: Series, anatomy: Anatomy | None, centre: Vector) -> Vector | None:
    if anatomy and (breast := anatomy.breast_at(centre)):
        return breast.nipple_lps
    taken = [breast.nipple_lps for breast in anatomy.breasts] if anatomy else []
    spare = [lps for lps in series.nipples_lps if lps not in taken]
    sides = {None, side_in_scanner(series.grid, centre)}
    stated = [lps for lps in spare if sides == {None} or side_in_scanner(series.grid, lps) in sides]
    nearest = min(stated, key=lambda lps: math.dist(lps, centre), default=None)
    return nearest if nearest and math.dist(nearest, centre) <= LARGEST_BREAST_MM else None


def _rim(region: Region) -> Floats:
    return Region(region.grid, region.box, region.inside & ~ndimage.binary_erosion(region.inside)).positions


def _gap_mm(first: Floats, second: Floats) -> float:
    """The least distance between two sets of points. Only those are searched that can be nearer than a first guess."""
    middle = first.mean(axis=0)
    own, other = np.linalg.norm(first - middle, axis=1), np.linalg.norm(second - middle, axis=1)
    guess = float(np.linalg.norm(first - second[other.argmin()], axis=1).min())
    near = second[other <= own.max() + guess + 1e-6]
    return min(guess, float(KDTree(near).query(first, distance_upper_bound=guess)[0].min()))

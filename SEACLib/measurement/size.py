"""How large a lesion is."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.geometry import Vector, as_vector
from SEACLib.measurement.diameters import Ends, longest_across, longest_in_plane, longest_line
from SEACLib.region import Region

_CORNERS = np.ones((3, 3, 3))


@dataclass(frozen=True)
class Size:
    """Volume and lengths. A focus is a connected piece of the outline, and diameters and axes are the largest one's.

    Attributes:
        longest_diameter_mm: The longest straight line in any direction; it runs between ``diameter_ends_lps``.
        in_plane_diameter_mm: The longest within an acquired slice: in ``in_plane_slice``, at ``in_plane_ends_lps``.
        perpendicular_mm: The longest at right angles to that in the same slice, at ``perpendicular_ends_lps``.
        axes_mm: The widths along the three principal axes, longest first; the third is NaN for a single slice.
            None exceeds the longest diameter.
        foci: How many there are. The largest has ``largest_focus_ml``.
        extent_mm: The longest straight line over all foci; it runs between ``extent_ends_lps``.
        largest_slice: The k of the slice with the largest area, which is ``largest_area_mm2``.
        slices: How many slices the lesion is in.
        beyond_exam_ml: What the outline's file holds beyond the exam, and no other figure includes.
    """

    volume_ml: float
    longest_diameter_mm: float
    diameter_ends_lps: Ends
    in_plane_diameter_mm: float
    in_plane_ends_lps: Ends
    in_plane_slice: int
    perpendicular_mm: float
    perpendicular_ends_lps: Ends
    axes_mm: Vector
    foci: int
    largest_focus_ml: float
    extent_mm: float
    extent_ends_lps: Ends
    centre_lps: Vector
    largest_slice: int
    largest_area_mm2: float
    slices: int
    beyond_exam_ml: float


def measure_size(region: Region) -> Size:
    grid, largest_slice = region.grid, region.largest_slice()
    labels, foci = ndimage.label(region.inside, _CORNERS)
    focus = Region(grid, region.box, labels == np.bincount(labels[region.inside]).argmax()).trimmed()
    longest = longest_line(focus)
    extent = longest_line(region) if foci > 1 else longest
    k, in_plane = longest_in_plane(focus)
    perpendicular = longest_across(focus, k, in_plane)
    pixels = np.count_nonzero(region.inside, axis=(1, 2))
    return Size(
        volume_ml=region.volume_ml,
        longest_diameter_mm=math.dist(*longest),
        diameter_ends_lps=longest,
        in_plane_diameter_mm=math.dist(*in_plane),
        in_plane_ends_lps=in_plane,
        in_plane_slice=k,
        perpendicular_mm=math.dist(*perpendicular),
        perpendicular_ends_lps=perpendicular,
        axes_mm=as_vector(np.minimum(_axes(focus), math.dist(*longest))),
        foci=foci,
        largest_focus_ml=focus.volume_ml,
        extent_mm=math.dist(*extent),
        extent_ends_lps=extent,
        centre_lps=as_vector(region.positions.mean(axis=0)),
        largest_slice=largest_slice,
        largest_area_mm2=int(pixels.max()) * grid.spacing[0] * grid.spacing[1],
        slices=int(np.count_nonzero(pixels)),
        beyond_exam_ml=region.beyond_ml,
    )


def summed_diameter_mm(region: Region) -> float:
    """The longest diameter in the plane of acquisition, where those of fragments are added, as RECIST 1.1 asks.

    The sum stops at the longest line across all of them in a slice, or a tumour that broke up would have grown.
    """
    if not region.voxel_count:
        return 0.0
    span, total = math.dist(*longest_in_plane(region)[1]), 0.0
    labels, foci = ndimage.label(region.inside, _CORNERS)
    for number in range(1, foci + 1):
        total += math.dist(*longest_in_plane(Region(region.grid, region.box, labels == number).trimmed())[1])
        if total >= span:
            return span
    return total


def _axes(region: Region) -> Vector:
    """The true surface lies between the outermost centres and their voxels' faces, so half a voxel is added."""
    grid, voxels = region.grid, region.positions
    directions = np.linalg.eigh(np.cov(voxels.T, bias=True)).eigenvectors
    voxel_widths = np.abs(grid.affine[:3, :3].T @ directions).max(axis=0)
    widths = np.ptp(voxels @ directions, axis=0) + voxel_widths / 2
    if region.box.size[2] == 1:
        widths[0] = np.nan
    return as_vector(-np.sort(-widths))

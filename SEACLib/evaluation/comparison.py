"""Overlap, boundary distances and volumes of an outline against a reference."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from SEACLib.arguments import checked
from SEACLib.evaluation.overlap import disagreement
from SEACLib.geometry import Floats, Grid, Mask
from SEACLib.region import Region


@dataclass(frozen=True)
class Comparison:
    """All measures of a result against a reference. One that an empty outline leaves undefined is NaN.

    Attributes:
        reference_beyond_ml: What the reference's file holds beyond the voxels that were compared, and
            ``result_beyond_ml`` the result's. No other measure includes them.
        volume_error_percent: Of the reference's volume; positive if the result is larger.
        slice: The one slice k that was compared, or None for all.
        worst_slice: The k of the largest disagreement, or None if there is none.
        mad_px: The paper's Eq. 15: the mean distance from the result's boundary to the reference's, in voxels.
        hausdorff_px: Its Eq. 16: the largest of those distances.
        mean_surface_mm: The mean over the voxels of both boundaries of the distance to the other boundary.
        hausdorff_mm: The largest of those distances.
        hd95_mm: The larger of the two directions' 95th percentiles.
    """

    dice: float
    result_ml: float
    reference_ml: float
    missed_ml: float
    extra_ml: float
    volume_error_percent: float
    slice: int | None
    worst_slice: int | None
    mad_px: float = math.nan
    hausdorff_px: float = math.nan
    mean_surface_mm: float = math.nan
    hausdorff_mm: float = math.nan
    hd95_mm: float = math.nan
    result_beyond_ml: float = 0.0
    reference_beyond_ml: float = 0.0


@checked
def compare(result: Region, reference: Region, k: int | None = None) -> Comparison:
    """Measure ``result`` against ``reference``, in the slice that `disagreement` takes or everywhere."""
    parts = disagreement(result, reference, k)
    agreed, missed, extra = parts.agreed, parts.missed, parts.extra
    reference_ml = agreed.volume_ml + missed.volume_ml
    return Comparison(
        dice=parts.dice,
        result_ml=agreed.volume_ml + extra.volume_ml,
        reference_ml=reference_ml,
        missed_ml=missed.volume_ml,
        extra_ml=extra.volume_ml,
        volume_error_percent=100 * (extra.volume_ml - missed.volume_ml) / (reference_ml or math.nan),
        slice=parts.slice,
        worst_slice=parts.worst_slice,
        result_beyond_ml=result.beyond_ml,
        reference_beyond_ml=reference.beyond_ml,
        **_boundary_distances(agreed.inside | extra.inside, agreed.inside | missed.inside, result.grid),
    )


@checked
def dice(result: Region, reference: Region) -> float:
    """The Dice coefficient of `compare`, without the cost of the distances."""
    return disagreement(result, reference).dice


@checked
def agreement(outlines: Mapping[str, Region]) -> dict[tuple[str, str], Comparison]:
    """Each pair of named outlines, such as several experts', with the second as the reference."""
    return {(one, other): compare(outlines[one], outlines[other]) for one, other in combinations(outlines, 2)}


def _boundary_distances(result: Mask, reference: Mask, grid: Grid) -> dict[str, float]:
    if not (result.any() and reference.any()):
        return {}
    ours, theirs = _boundary(result), _boundary(reference)
    in_voxels = _distances(ours, theirs)
    ours, theirs = grid.to_lps(ours), grid.to_lps(theirs)
    both_ways = _distances(ours, theirs), _distances(theirs, ours)
    pooled = np.concatenate(both_ways)
    return {
        "mad_px": float(in_voxels.mean()),
        "hausdorff_px": float(in_voxels.max()),
        "mean_surface_mm": float(pooled.mean()),
        "hausdorff_mm": float(pooled.max()),
        "hd95_mm": max(float(np.percentile(one_way, 95)) for one_way in both_ways),
    }


def _boundary(mask: Mask) -> Floats:
    """The (i, j, k) of the voxels with a face on the outside.

    An array one voxel thick is a plane: its boundary is the contour in that plane, not its two flat sides.
    """
    neighbours = ndimage.generate_binary_structure(3, 1)
    if 1 in mask.shape:
        neighbours = neighbours.take([1], axis=mask.shape.index(1))
    return np.argwhere(mask & ~ndimage.binary_erosion(mask, neighbours))[:, ::-1].astype(float)


def _distances(points: Floats, targets: Floats) -> Floats:
    return KDTree(targets).query(points)[0]

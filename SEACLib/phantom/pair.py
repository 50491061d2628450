"""An exam of both breasts: two generated halves, one of them mirrored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from SEACLib.arguments import checked
from SEACLib.geometry import Mask, Vector, as_index, as_vector
from SEACLib.phantom import anatomy
from SEACLib.phantom.exam import Exam, make_exam
from SEACLib.phantom.lesions import LesionSpec
from SEACLib.region import Region

_MIRROR = (-1, 1, 1)
_OTHER_SEED = 1_000_003


@checked
def make_pair(right: Sequence[LesionSpec] = (), left: Sequence[LesionSpec] = (), *, seed: int = 0, **scan: Any) -> Exam:
    """Generate an axial exam of both breasts and the heart, with the lesions of the right one first.

    Each lesion's offset counts in LPS from the middle of its own breast. ``scan`` is as for `make_exam`.
    Each half moves in its own way, and the exam has the movements of the right one.
    """
    mirrored = [replace(spec, offset_mm=as_vector(np.multiply(spec.offset_mm, _MIRROR))) for spec in left]
    first = make_exam(right, surround_mm=None, seed=seed, **scan)
    second = make_exam(mirrored, surround_mm=None, seed=seed + _OTHER_SEED, **scan)
    half = first.series.grid
    grid = replace(half, size=(2 * half.size[0], *half.size[1:]))

    def joined(own: Mask, other: Mask) -> Mask:
        return np.concatenate([own, other[..., ::-1]], axis=2)

    nothing = np.zeros(half.shape, bool)
    masks = [joined(each.mask, nothing) for each in first.truths] + [
        joined(nothing, each.mask) for each in second.truths
    ]
    return Exam(
        replace(first.series, phases=tuple(map(joined, first.series.phases, second.series.phases)), grid=grid),
        tuple(Region.from_mask(mask, grid) for mask in masks),
        (*first.clicks, *(as_index((grid.size[0] - 1 - i, j, k)) for i, j, k in second.clicks)),
        Region.from_mask(joined(first.vessels.mask, second.vessels.mask), grid),
        first.movements,
    )


def nipples_of(pair: Exam) -> tuple[Vector, Vector]:
    """The middle of the base of a pair's right and left nipple, in LPS."""
    x, y, z = anatomy.ORIGIN_LPS + anatomy.NIPPLE
    return (x, y, z), (2 * pair.series.grid.corners[:, 0].mean() - x, y, z)

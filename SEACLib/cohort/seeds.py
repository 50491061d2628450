"""Clicks drawn from a reference, as a reader would place them."""

import numpy as np

from SEACLib.errors import SEACError
from SEACLib.geometry import Floats, Index, as_index
from SEACLib.region import Region
from SEACLib.segmentation.morphology import depth


def deepest_voxel(reference: Region) -> Index:
    """The voxel farthest from the boundary."""
    depths = _depth_mm(reference)
    return as_index(np.add(np.unravel_index(depths.argmax(), depths.shape)[::-1], reference.box.start))


def random_voxels(reference: Region, count: int) -> list[Index]:
    """Voxels from anywhere in the reference, the same at each call. They all differ if there are enough."""
    voxels = np.argwhere(reference.inside)[:, ::-1] + reference.box.start
    return list(map(as_index, np.random.default_rng(0).choice(voxels, count, replace=len(voxels) < count)))


def _depth_mm(reference: Region) -> Floats:
    """In a reference of one slice, the depth is that within the slice."""
    if not reference.voxel_count:
        raise SEACError("The reference is empty, so no click can be drawn from it. Give a click.")
    return depth(reference.inside, reference.grid.sampling, np.array(reference.inside.shape) > 1)

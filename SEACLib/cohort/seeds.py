"""Clicks drawn from a reference, as a reader would place them."""

import numpy as np
from scipy import ndimage

from SEACLib.errors import SEACError
from SEACLib.geometry import Floats, Index, as_index
from SEACLib.region import Region


def deepest_voxel(reference: Region) -> Index:
    """The voxel farthest from the boundary."""
    depth = _depth_mm(reference)
    return as_index(np.add(np.unravel_index(depth.argmax(), depth.shape)[::-1], reference.box.start))


def random_voxels(reference: Region, count: int) -> list[Index]:
    """Voxels from anywhere in the reference, the same at each call. They all differ if there are enough."""
    voxels = np.argwhere(reference.inside)[:, ::-1] + reference.box.start
    return list(map(as_index, np.random.default_rng(0).choice(voxels, count, replace=len(voxels) < count)))


def _depth_mm(reference: Region) -> Floats:
    """In a reference of one slice, the depth is that within the slice."""
    if not reference.voxel_count:
        raise SEACError("The reference is empty, so no click can be drawn from it. Give a click.")
    rim = [(1, 1) if length > 1 else (0, 0) for length in reference.inside.shape]
    depth = ndimage.distance_transform_edt(np.pad(reference.inside, rim), reference.grid.sampling)
    return depth[tuple(slice(1, -1) if before else slice(None) for before, _ in rim)]

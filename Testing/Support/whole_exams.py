"""One patient as other scanners and protocols would have shown her."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from SEACLib import Box, Grid
from SEACLib.io import read_region


def changed(series, change, grid=None):
    return replace(series, phases=tuple(map(change, series.phases)), grid=grid or series.grid, sources=())


def stored_as(series, axes=(0, 1, 2), flips=()):
    """The same voxels with the axes ``flips`` reversed, and then the old ``axes`` for i, j and k."""
    to_old = np.eye(4)
    for axis in flips:
        to_old[axis, axis], to_old[axis, 3] = -1, series.grid.size[axis] - 1
    grid = Grid.from_affine(np.take(series.grid.size, axes), (series.grid.affine @ to_old)[:, [*axes, 3]])
    order = [2 - axis for axis in axes[::-1]]
    return changed(series, lambda phase: np.flip(phase, [2 - axis for axis in flips]).transpose(order).copy(), grid)


def resampled(series, spacing, degrees=(0, 0, 0)):
    """On other voxels, whose axes may be turned about the middle of the image."""
    old = series.grid
    size = (np.multiply(old.size, old.spacing) / spacing).astype(int)
    direction = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() @ np.reshape(old.direction, (3, 3))
    grid = Grid(size, spacing, old.corners.mean(axis=0) - direction @ ((size - 1) / 2 * spacing), direction)
    matrix = (np.linalg.inv(old.affine) @ grid.affine)[np.ix_([2, 1, 0, 3], [2, 1, 0, 3])]
    options = {"output_shape": grid.shape, "output": np.float32, "order": 1, "mode": "nearest"}
    return changed(series, lambda phase: ndimage.affine_transform(phase, matrix, **options), grid)


def with_bright_fat(series, anatomy):
    """As without fat suppression: what ``anatomy`` has for the breasts' fat outshines their glands."""
    parts = anatomy.tissues
    breasts = anatomy.breasts[0].region | anatomy.breasts[-1].region
    fat = (breasts - parts["Fibroglandular tissue"] - parts["Skin"]).mask
    added = (
        2.5 * np.median(series.phases[0][parts["Fibroglandular tissue"].mask]) * ndimage.gaussian_filter(fat * 1.0, 0.6)
    )
    return changed(series, lambda phase: (phase + added).astype(np.float32))


def with_noise(series, share):
    """Rician, with a deviation of this share of the bright signal."""
    random, deviation = np.random.default_rng(0), share * np.percentile(series.phases[0], 99)

    def noisy(phase):
        real, imaginary = random.standard_normal((2, *phase.shape), np.float32) * deviation
        return np.hypot(phase + real, imaginary)

    return changed(series, noisy)


def part_of(series, start, stop):
    return series.cropped(Box(start, stop) & series.grid.box)


def tissue_dice(series, path, found, name, count):
    """Of a region with the segments of a name in a DICOM SEG, over the single slices that those were drawn on."""
    drawn = [read_region(path, segment=f"{name} ({n})".removesuffix(" (1)")) for n in range(1, count + 1)]
    shared = total = 0
    for each in drawn:
        k = series.grid.voxel_at(each.positions.mean(axis=0))[2]
        own = found.on(series.grid.box.in_slice(k))[0]
        j, i = np.indices(own.shape)
        places = each.grid.to_ijk(series.grid.to_lps(np.stack([i, j, np.full_like(i, k)], axis=-1)))
        plane = each.mask[each.largest_slice()].astype(float)
        reference = ndimage.map_coordinates(plane, [places[..., 1], places[..., 0]], order=1) > 0.5
        shared, total = shared + np.count_nonzero(own & reference), total + own.sum() + reference.sum()
    return 2 * shared / total

"""Where in a later exam the surroundings of a finding may lie, however far the patient or the origin has moved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import fft, ndimage
from scipy.spatial.transform import Rotation

from SEACLib.followup.pattern import Pattern
from SEACLib.geometry import Floats

TURN_DEGREES = 12.0
"""The patient is tried as she lay, and turned by this much either way about one axis or two."""
APART_SAMPLES = 4
"""Two poses that lie nearer to each other are one."""
RIVAL = 0.6
"""A pose is worth trying if it has this part of the best one's score."""


@dataclass(frozen=True, eq=False)
class Pose:
    """Takes the earlier position ``x`` to ``lps + rotation @ (x - centre)``.

    ``sign`` is -1 if what was bright is dark, as when fat is suppressed at one visit only.
    """

    centre: Floats
    lps: Floats
    rotation: Floats
    sign: float = 1.0


def poses(earlier: Pattern, centre: Floats, later: Pattern, count: int) -> list[Pose]:
    """The likeliest, in that order. Every shift is tried at once, by Fourier transform."""
    grid = later.window.grid
    reach_mm = np.abs((earlier.window.grid.corners - centre) @ np.reshape(grid.direction, (3, 3))).max(axis=0)
    halves = np.ceil(reach_mm / grid.spacing).astype(int)[::-1]
    offsets = (np.moveaxis(np.indices(2 * halves + 1), 0, -1) - halves)[..., ::-1] @ grid.affine[:3, :3].T
    shape = [fft.next_fast_len(length, real=True) for length in np.maximum(grid.shape + halves, 2 * halves + 1)]

    def correlated(spectrum: Floats, template: Floats) -> Floats:
        """For the template's middle on each sample of the later pattern."""
        sums = fft.irfftn(spectrum * fft.rfftn(template[::-1, ::-1, ::-1], shape), shape)
        return sums[tuple(map(slice, halves, halves + grid.shape))]

    rotations, spectrum = list(_rotations()), fft.rfftn(later.values, shape)
    best, turns, chance = np.zeros(grid.shape, np.float32), np.zeros(grid.shape, int), None
    for number, rotation in enumerate(rotations):
        template = np.nan_to_num(earlier.at(centre + offsets @ rotation))
        if chance is None:
            variance = correlated(fft.rfftn(np.square(later.values), shape), _evened(np.square(template)))
            chance = np.sqrt(np.maximum(variance, 0) + 0.05 * variance.max() + 1e-9)
        scores = correlated(spectrum, template) / chance
        is_better = np.abs(scores) > np.abs(best)
        best[is_better], turns[is_better] = scores[is_better], number
    size = np.abs(best)
    peaks = np.argwhere(size == ndimage.maximum_filter(size, 2 * APART_SAMPLES + 1))
    peaks = peaks[size[*peaks.T] >= RIVAL * size.max()]
    chosen = peaks[np.argsort(-size[*peaks.T], kind="stable")[:count]]
    return [Pose(centre, grid.to_lps(at[::-1]), rotations[turns[*at]], np.copysign(1, best[*at])) for at in chosen]


def _evened(energy: Floats) -> Floats:
    """What chance gives must not depend on whether the two patterns meet."""
    return ndimage.uniform_filter(energy, 2 * APART_SAMPLES + 1, mode="constant")


def _rotations() -> Iterator[Floats]:
    for turns in product((0, -1, 1), repeat=3):
        if not all(turns):
            yield Rotation.from_rotvec(np.multiply(turns, TURN_DEGREES), degrees=True).as_matrix()

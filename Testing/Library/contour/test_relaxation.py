from collections import deque
from itertools import product

import numpy as np
import pytest

from SEACLib.contour.relaxation import minimise


def minimiser(gain, cost, sampling=(1, 1, 1), inside=None, allowed=None):
    inside = np.zeros(gain.shape, bool) if inside is None else inside
    allowed = np.ones(gain.shape, bool) if allowed is None else allowed
    cost = np.broadcast_to(cost, gain.shape).astype(np.float32)
    return deque(minimise(gain.astype(np.float32), cost, inside, allowed, sampling), maxlen=1)[0] > 0.5


@pytest.mark.parametrize("seed", range(5))
def test_on_a_line_it_finds_the_best_of_all_outlines(seed):
    random = np.random.default_rng(seed)
    gain, cost = random.normal(0.2, 1, 12), random.uniform(0.1, 1, 12)
    outlines = np.array(list(product((0, 1), repeat=12)))
    padded = np.pad(outlines, ((0, 0), (1, 1)), "edge")
    boundary = np.hypot(outlines > padded[:, :-2], outlines > padded[:, 2:], dtype=float)
    best = outlines[(boundary @ cost - outlines @ gain).argmin()]
    np.testing.assert_array_equal(minimiser(gain[None, None], cost).ravel(), best)


@pytest.mark.parametrize(("shape", "sampling"), [((1, 60, 40), (1, 0.5, 0.75)), ((30, 40, 40), (1, 0.75, 0.75))])
def test_a_ball_stays_while_its_gain_pays_for_its_boundary(shape, sampling):
    radius, dimensions = 8, 2 + (shape[0] > 1)
    ball = radius >= np.linalg.norm((np.indices(shape).T - np.array(shape) // 2) * sampling, axis=-1).T
    break_even = radius / dimensions
    assert minimiser(np.where(ball, 1, -1), 0.6 * break_even, sampling).sum() == pytest.approx(ball.sum(), rel=0.1)
    assert not minimiser(np.where(ball, 1, -1), 1.2 * break_even, sampling).any()


def test_voxels_that_are_fixed_stay_so_whatever_they_gain():
    gain = np.random.default_rng(0).normal(size=(4, 6, 6))
    inside, allowed = gain < -1, gain < 1
    np.testing.assert_array_equal(
        minimiser(gain, 1e-6, inside=inside, allowed=allowed)[abs(gain) > 1], inside[abs(gain) > 1]
    )

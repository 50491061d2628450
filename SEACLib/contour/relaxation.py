"""The global minimiser of the hybrid energy, through its convex relaxation.

With the region statistics fixed, Eq. 13 is ``−α ∫ u ℓ + β ∫ g |∇u|`` for the indicator u of the inside and the log
ratio ℓ. Letting u take any value in 0..1 makes that convex, and thresholding its minimiser minimises the original. No
level set has to be kept regular, so there is no ζ.

|∇u| at a voxel is the length of the vector of falls towards its neighbours. Unlike forward differences, that has no
favourite direction, so a flipped image gives the flipped outline.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat

import numpy as np

from SEACLib.geometry import Floats, Mask, Vector

STEPS_PER_STATE = 4
MOST_STATES = 50
SETTLED = 3e-3
"""The contour has settled when a state changes u by less than this share of the inside."""


def minimise(
    gain: Floats, cost: Floats, inside: Mask, allowed: Mask, sampling: Vector, stages: Iterable[Mask] = ()
) -> Iterator[Floats]:
    """Minimise ``−∫ u gain + ∫ cost |∇u|`` by primal-dual steps, and yield u as it grows.

    All arrays are (k, j, i). ``gain`` is α ℓ and ``cost`` is β g in mm. u is 1 on ``inside`` and 0 off ``allowed``.
    The first states each keep within one of the ``stages``, which changes the way to the minimum and not the minimum.
    """
    cost = np.maximum(cost, np.float32(1e-6))
    axes = [_Axis(gain.shape, axis, step) for axis, step in enumerate(sampling) if gain.shape[axis] > 1]
    stiffness = float(np.sqrt(sum(8 / axis.step**2 for axis in axes))) or 1.0
    # The dual step moves a flow by about its limit, the cost; the primal one is the longest that converges with it.
    primal = 1.5 / float(stiffness * cost.mean())
    dual = 1 / (primal * stiffness**2)

    u, ahead, everywhere = np.zeros_like(gain), np.zeros_like(gain), np.ones_like(inside)
    for stage in chain(stages, repeat(everywhere, MOST_STATES)):
        lower, upper = ((mask & stage).astype(np.float32) for mask in (inside, allowed | inside))
        before = u
        for _ in range(STEPS_PER_STATE):
            for axis in axes:
                axis.add_falls(ahead, dual)
            _confine(axes, cost)
            moved = gain.copy()
            for axis in axes:
                axis.add_inflow(moved)
            moved *= primal
            moved += u
            np.minimum(np.maximum(moved, lower, out=moved), upper, out=moved)
            np.subtract(2 * moved, u, out=ahead)
            u = moved
        yield u
        if stage is everywhere and np.abs(u - before).sum() <= SETTLED * u.sum():
            return


class _Axis:
    """The flows out of each voxel towards its two neighbours along one axis. Flat arrays keep all work contiguous."""

    def __init__(self, shape: tuple[int, ...], axis: int, step: float) -> None:
        self.step = step
        self.flows = np.zeros((2, *shape), np.float32)
        stride = int(np.prod(shape[axis + 1 :]))
        self._lower, self._upper = slice(None, -stride), slice(stride, None)
        self._up, self._down = self.flows[0].ravel()[self._lower], self.flows[1].ravel()[self._upper]
        self._dead_ends = self.flows[0].swapaxes(0, axis)[-1], self.flows[1].swapaxes(0, axis)[0]

    def add_falls(self, u: Floats, weight: float) -> None:
        fall = u.ravel()[self._lower] - u.ravel()[self._upper]
        fall *= weight / self.step
        self._up += fall
        self._down -= fall
        for end in self._dead_ends:
            end[...] = 0
        np.maximum(self.flows, np.float32(0), out=self.flows)

    def add_inflow(self, total: Floats) -> None:
        net = self._up - self._down
        net *= 1 / self.step
        total.ravel()[self._lower] -= net
        total.ravel()[self._upper] += net


def _confine(axes: list[_Axis], cost: Floats) -> None:
    """Shorten the flows out of every voxel to the cost of a boundary there."""
    length = np.zeros_like(cost)
    for axis in axes:
        for flow in axis.flows:
            length += flow * flow
    shrink = np.divide(cost, np.maximum(np.sqrt(length, out=length), cost, out=length), out=length)
    for axis in axes:
        axis.flows *= shrink

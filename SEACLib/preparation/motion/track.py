"""What became of the reference's tissue in another phase."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Floats, Mask
from SEACLib.preparation.motion.lattice import Lattice, read

_AROUND_MM = 10.0
_LOST_AROUND_MM = 20.0
"""Wider, because a lesion may enhance past recognition."""
_LEAST_MARKED = 3.0
_FAR_MM, _LEAST_FOUND = 6.0, (0.1, 0.6)
"""The share of marked patches that must be found in place, and this far off: a search finds some likeness anywhere."""


@dataclass(frozen=True, eq=False)
class Track:
    """A field of shifts, and the patches that it was read from. A *place* is its lowest and its highest position.

    Attributes:
        shifts: In mm, at ``nodes``, shaped (k j i, k, j, i). They are 0 where no motion matters.
        centres: Where each patch lies in the reference.
        misses: How far it still seems to lie from where ``shifts`` puts it.
        precision: The inverse covariance of that.
        is_marked: Whether the phase shows more than noise there.
        is_found: Whether it resembles the patch there.
    """

    nodes: Lattice
    shifts: Floats
    centres: Floats
    misses: Floats
    precision: Floats
    is_marked: Mask
    is_found: Mask

    def at(self, positions: Floats) -> Floats:
        """The shifts at positions, both shaped (n, k j i)."""
        return read(self.nodes.reader(positions), self.shifts)

    def moved_mm(self, place: Floats) -> float:
        """The longest shift in a place."""
        return float(np.linalg.norm(self.at(self._corners(place)), axis=1).max())

    def beyond_mm(self, place: Floats, view: Floats) -> float:
        """How far the tissue of one place has left another."""
        if np.abs(self.shifts).max() <= np.min([place[0] - view[0], view[1] - place[1]]):
            return 0.0
        moved = (corners := self._corners(place)) + self.at(corners)
        return float(np.abs(moved - moved.clip(*view)).max())

    def remaining_mm(self, place: Floats) -> float:
        """The shift that the patches around a place still ask for."""
        precision = self.precision * self._nearness(place, _AROUND_MM)[:, None, None]
        pull = np.einsum("nab,nb->a", precision, self.misses)
        return float(np.linalg.norm(np.linalg.solve(precision.sum(axis=0) + np.eye(len(pull)), pull)))

    def is_lost(self, place: Floats) -> bool:
        """Whether the phase has a pattern around a place that the reference does not have there."""
        weights = self._nearness(place, _LOST_AROUND_MM) * self.is_marked
        if weights.sum() < _LEAST_MARKED:
            return False
        found = weights[self.is_found].sum() / weights.sum()
        return bool(found < max(_LEAST_FOUND) and found < np.interp(self.moved_mm(place), (0, _FAR_MM), _LEAST_FOUND))

    def _corners(self, place: Floats) -> Floats:
        """Of the cells between the nodes, as far as they lie in a place. The field has its extremes there."""
        lines = [np.unique(line.clip(low, high)) for line, low, high in zip(self.nodes.lines, *place, strict=True)]
        return np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 3)

    def _nearness(self, place: Floats, sigma_mm: float) -> Floats:
        squares = np.square(self.centres - self.centres.clip(*place)).sum(axis=1)
        return np.exp(-0.5 * squares / sigma_mm**2)

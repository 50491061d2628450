"""A smooth mapping from one visit to another, and its fit to their patterns by Gauss-Newton steps."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from SEACLib.followup.pattern import Pattern, positions_of
from SEACLib.followup.search import Pose
from SEACLib.geometry import Floats, Grid

KNOT_MM, MOST_KNOTS = 16.0, 7
"""The bumps lie this far apart along each axis, or farther if they would be more than so many."""
SHIFT_MM, STRAIN, BUMP_MM = 50.0, 0.02, 2.0
"""The deviations that are expected of the shift, of each term of the strain, and of each bump."""
SAMPLES_PER_FREEDOM = 10.0
"""So many neighbouring samples of a pattern tell as much as one independent value."""
LIKENESS_LIMITS = (0.3, 0.9)
"""Tissue that is not aligned yet must still pull, and none may outweigh all the rest."""
SETTLED_MM = 0.15
_POINTS = 2**14
_INVERSE_ROUNDS, _INVERSE_MM = 30, 0.02


@dataclass(frozen=True, eq=False)
class Deformation:
    """A pose, a strain, and Gaussian bumps on a lattice of knots. Far from the knots it is affine.

    Attributes:
        axes: Rows of unit vectors, along which the ``knots`` lie in mm from the pose's centre: those of k, j and i.
        weights: A displacement for each product of three `_functions`, shaped (k, j, i, 3).
    """

    pose: Pose
    axes: Floats
    knots: tuple[Floats, ...]
    weights: Floats

    @classmethod
    def rigid(cls, pose: Pose, grid: Grid) -> Deformation:
        """With knots all over a grid of the earlier exam. It can be fitted on any grid with the same axes."""
        axes = np.reshape(grid.direction, (3, 3)).T[::-1]
        places = (grid.corners - pose.centre) @ np.linalg.inv(axes)
        knots = tuple(
            np.linspace(low, high, np.clip(int((high - low) / KNOT_MM) + 1, 2, MOST_KNOTS))
            for low, high in zip(places.min(axis=0), places.max(axis=0), strict=True)
        )
        return cls(pose, axes, knots, np.zeros((*(len(each) + 2 for each in knots), 3)))

    def forward(self, lps: ArrayLike) -> Floats:
        """Where earlier positions, shaped (..., 3), lie later."""
        points = np.reshape(lps, (-1, 3))
        bends = np.empty(points.shape)
        for first in range(0, len(points), _POINTS):
            k, j, i = self._functions(self._along_axes(points[first : first + _POINTS]).T)
            sums = (k @ self.weights.reshape(len(k.T), -1)).reshape(len(k), len(j.T), -1)
            bends[first : first + _POINTS] = (i[:, None] @ (j[:, None] @ sums).reshape(len(k), -1, 3))[:, 0]
        return (self._posed(points) + bends).reshape(np.shape(lps))

    def backward(self, lps: ArrayLike) -> Floats:
        """Where later positions lay earlier."""
        inverse = np.linalg.inv(self.linear).T
        earlier = self.pose.centre + np.subtract(lps, self.pose.lps) @ inverse
        for _ in range(_INVERSE_ROUNDS):
            errors = np.subtract(lps, self.forward(earlier))
            earlier += errors @ inverse
            if np.abs(errors).max(initial=0) < _INVERSE_MM:
                break
        return earlier

    @property
    def linear(self) -> Floats:
        """The matrix of its affine part."""
        strain = np.array([self.weights[1, 0, 0], self.weights[0, 1, 0], self.weights[0, 0, 1]])
        return self.pose.rotation + (np.linalg.inv(self.axes) @ strain).T

    def fitted(self, earlier: Pattern, later: Pattern, steps: int, *, bends: bool = True) -> Deformation:
        """After at most so many steps towards the likeliest mapping. Tissue that looks different counts less."""
        grid, fit = earlier.window.grid, self
        lps = positions_of(grid)
        along = self._along_axes(lps)
        functions = self._functions([along[:, 0, 0, 0], along[0, :, 0, 1], along[0, 0, :, 2]])
        deviations = self._deviations(bends)
        terms = np.flatnonzero(deviations)
        prior = np.tile(deviations.flat[terms] ** -2.0, 3)
        slopes = np.moveaxis(np.gradient(earlier.values, *grid.sampling), 0, -1) @ self.axes
        slopes *= ndimage.binary_erosion(earlier.used)[..., None]
        for _ in range(steps):
            moved = fit._posed(lps) + np.einsum("ka,jb,ic,abcd->kjid", *functions, fit.weights, optimize=True)
            trust, errors = _compared(earlier, self.pose.sign * later.at(moved))
            turned = np.moveaxis(slopes @ np.linalg.inv(fit.linear), -1, 0)
            matrix, vector = _normal_equations(functions, terms, turned, trust, errors)
            weights = fit.weights.reshape(-1, 3).copy()
            step = np.linalg.solve(matrix + np.diag(prior), vector - prior * weights[terms].T.ravel())
            weights[terms] += step.reshape(3, -1).T
            fit = replace(fit, weights=weights.reshape(fit.weights.shape))
            if np.abs(step).max() < SETTLED_MM:
                break
        return fit

    def _posed(self, lps: Floats) -> Floats:
        return self.pose.lps + (lps - self.pose.centre) @ self.pose.rotation.T

    def _along_axes(self, lps: Floats) -> Floats:
        return (lps - self.pose.centre) @ np.linalg.inv(self.axes)

    def _functions(self, places: Iterable[Floats]) -> list[Floats]:
        """For the places along each axis, columns of 1, of the place, and of each knot's bump."""
        return [
            np.c_[np.ones_like(line), line, np.exp(-np.minimum(np.square((line[:, None] - at) / (at[1] - at[0])), 30))]
            for line, at in zip(places, self.knots, strict=True)
        ]

    def _deviations(self, bends: bool) -> Floats:
        """Of each weight. All other products of the functions are not used."""
        deviations = np.zeros(self.weights.shape[:3])
        deviations[0, 0, 0] = SHIFT_MM
        deviations[1, 0, 0] = deviations[0, 1, 0] = deviations[0, 0, 1] = STRAIN
        deviations[2:, 2:, 2:] = BUMP_MM * bends
        return deviations


def _compared(earlier: Pattern, later: Floats) -> tuple[Floats, Floats]:
    """How much each sample counts, and what the earlier pattern does not explain of the later one, at its own size."""
    correlations, sizes = earlier.compared(later)
    likeness = correlations.clip(*LIKENESS_LIMITS)
    trust = (sizes > 0) * likeness**2 / (1 - likeness**2) / SAMPLES_PER_FREEDOM
    return trust, (correlations * earlier.values - np.nan_to_num(later)) / likeness


def _normal_equations(
    functions: list[Floats], terms: NDArray[np.intp], slopes: Floats, trust: Floats, errors: Floats
) -> tuple[Floats, Floats]:
    """Of the weights ``terms`` along x, then y, then z. The functions are separable, so each sum goes axis by axis."""
    counts = [len(each.T) for each in functions]
    products = [(each[:, :, None] * each[:, None]).reshape(len(each), -1) for each in functions]
    matrix = np.empty((3, len(terms), 3, len(terms)))
    for a, b in combinations_with_replacement(range(3), 2):
        sums = _summed(trust * slopes[a] * slopes[b], products).reshape(np.repeat(counts, 2))
        block = sums.transpose(0, 2, 4, 1, 3, 5).reshape(np.prod(counts), -1)[np.ix_(terms, terms)]
        matrix[a, :, b] = matrix[b, :, a] = block
    vector = [_summed(trust * errors * slope, functions).ravel()[terms] for slope in slopes]
    return matrix.reshape(3 * len(terms), -1), np.ravel(vector)


def _summed(image: Floats, functions: Iterable[Floats]) -> Floats:
    for each in functions:
        image = np.tensordot(image, each, (0, 0))
    return image

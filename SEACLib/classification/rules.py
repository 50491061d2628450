"""What each classifier has learned, as plain numbers, and how that scores a row. Only numpy is needed.

Every rule maps features shaped (row, column) to scores in 0..1. The positive class scores higher.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Floats

UNSURE = 0.1
"""The boosting tree's ε: a row whose probability at a node is this close to ½ belongs to both branches."""


def likelihood(margins: Floats) -> Floats:
    """The logistic function 1 / (1 + exp(−2 · margin))."""
    return (1 + np.tanh(margins)) / 2


@dataclass(frozen=True)
class KernelRule:
    """A support vector machine with the kernel exp(−gamma · distance²)."""

    vectors: list[list[float]]
    weights: list[float]
    intercept: float
    gamma: float

    def margins(self, features: Floats) -> Floats:
        vectors = np.array(self.vectors)
        distances = np.sum(features**2, axis=1, keepdims=True) - 2 * features @ vectors.T + np.sum(vectors**2, axis=1)
        return np.exp(-self.gamma * distances) @ self.weights + self.intercept

    def scores(self, features: Floats) -> Floats:
        return likelihood(self.margins(features))


@dataclass(frozen=True)
class Stumps:
    """A boosted classifier. Each stump adds its vote where its column is over its threshold, and else takes it away."""

    columns: list[int]
    thresholds: list[float]
    votes: list[float]

    def scores(self, features: Floats) -> Floats:
        return likelihood(np.where(features[:, self.columns] > self.thresholds, 1.0, -1.0) @ self.votes)


@dataclass(frozen=True)
class TreeRule:
    """A node of a probabilistic boosting tree.

    Attributes:
        share: The positive class's share of the training weight that reached the node.
        stumps: Its classifier, which gives the probability of the positive branch. A leaf has none.
        branches: The negative and the positive branch.
    """

    share: float
    stumps: Stumps | None = None
    branches: tuple[TreeRule, ...] = ()

    def scores(self, features: Floats) -> Floats:
        """The branches' scores, weighted by their probability. One that a row does not enter gives its share."""
        if self.stumps is None:
            return np.full(len(features), self.share)
        chance = self.stumps.scores(features)
        negative, positive = (
            odds * np.where(odds >= 0.5 - UNSURE, branch.scores(features), branch.share)
            for odds, branch in zip((1 - chance, chance), self.branches, strict=True)
        )
        return negative + positive


class WashoutRule:
    """The one column, a share of washout voxels, is the score."""

    def scores(self, features: Floats) -> Floats:
        return features[:, 0]


Rule = KernelRule | TreeRule | WashoutRule

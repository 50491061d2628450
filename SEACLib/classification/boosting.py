"""Training of the probabilistic boosting tree (Tu 2005): AdaBoost over decision stumps at each node."""

import numpy as np

from SEACLib.classification.rules import UNSURE, Stumps, TreeRule
from SEACLib.geometry import Floats, Mask

WORST_ERROR = 0.45
"""θ: boosting ends when the best stump's weighted error is above this."""


def grow_tree(features: Floats, positive: Mask, weights: Floats, depth: int, rounds: int) -> TreeRule:
    """A tree of at most ``depth`` levels of nodes, each of at most ``rounds`` stumps."""
    share = float(np.average(positive, weights=weights))
    stumps = boost(features, positive, weights, rounds) if depth and 0 < share < 1 else None
    if stumps is None:
        return TreeRule(share)
    chance = stumps.scores(features)
    branches = []
    for odds in (1 - chance, chance):
        enters = odds >= 0.5 - UNSURE
        if not enters.any():
            return TreeRule(share)
        passed = weights * np.where(odds > 0.5 + UNSURE, 1, odds)
        branches.append(grow_tree(features[enters], positive[enters], passed[enters], depth - 1, rounds))
    return TreeRule(share, stumps, tuple(branches))


def boost(features: Floats, positive: Mask, weights: Floats, rounds: int) -> Stumps | None:
    """Discrete AdaBoost, or None if no stump is good enough.

    Columns are sorted once, so a round is one running sum: far faster than fitting a library's tree each round.
    """
    signs = np.where(positive, 1.0, -1.0)
    order = np.argsort(features.T, axis=1)
    ranked = np.take_along_axis(features.T, order, axis=1)
    can_cut = ranked[:, :-1] < ranked[:, 1:]
    stumps = Stumps([], [], [])
    for _ in range(rounds):
        weights = weights / weights.sum()
        below = np.cumsum((weights * signs)[order], axis=1)
        # For each cut, the weight that "positive above it" gets right less the weight that it gets wrong.
        edges = (below[:, -1:] - 2 * below[:, :-1]) * can_cut
        column, cut = np.unravel_index(np.abs(edges).argmax(), edges.shape)
        edge = edges[column, cut]
        if (1 - abs(edge)) / 2 > WORST_ERROR:
            break
        vote = np.arctanh(edge / (1 + 2 / len(signs)))  # as if each side had one more row, so that no vote is infinite
        threshold = ranked[column, cut : cut + 2].mean()
        weights = weights * np.exp(-vote * signs * np.where(features[:, column] > threshold, 1, -1))
        stumps.columns.append(int(column))
        stumps.thresholds.append(float(threshold))
        stumps.votes.append(float(vote))
    return stumps if stumps.votes else None

"""Phases in the sentences of a conclusion."""

from collections.abc import Iterable
from itertools import groupby


def consecutive(numbers: Iterable[int]) -> list[list[int]]:
    """The different numbers in rising order, split at each gap."""
    runs = groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0])
    return [[number for _, number in run] for _, run in runs]


def phases_named(numbers: Iterable[int]) -> str:
    """Such as "phase 2", "phases 0 and 1" or "phases 1 to 4 and 7"."""
    listed = list(numbers)
    parts: list[str] = []
    for run in consecutive(listed):
        parts += map(str, run) if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return f"phase{'s' * (len(listed) > 1)} " + " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))

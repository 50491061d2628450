"""What the formats of outlines have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.region import Region

Segments = list[tuple[str, Callable[[], Region]]]
"""A file's segments: each one's name, and a function that builds it."""

COLOUR = (1.0, 0.8, 0.0)
CATEGORY = ("SCT", "49755003", "Morphologically Altered Structure")
TYPE = ("SCT", "4147007", "Mass")

_MOST_LABELS = 32


def label_values(volume: NDArray[Any]) -> list[float] | None:
    """The values of a labelmap other than 0 and NaN, or None if there are so many that it is an image."""
    values: set[float] = set()
    for plane in volume:
        values.update(np.unique(plane[np.isfinite(plane) & (plane != 0)]).tolist())
        if len(values) > _MOST_LABELS:
            return None
    return sorted(values)

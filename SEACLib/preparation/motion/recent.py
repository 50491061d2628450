"""Keeps the boxes of an image that were last worked out, since clicks in one lesion read much the same voxels."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate
from math import prod

import numpy as np
from numpy.typing import NDArray

from SEACLib.geometry import Box

_LEAST_VOXELS = 4096
"""Fewer are worked out again as quickly as they are looked up."""


class RecentReads:
    """Gives what ``work_out`` gives, which must not depend on the box. Any thread may call it."""

    def __init__(self, work_out: Callable[[Box], NDArray[np.float32]], most_bytes: int) -> None:
        self._work_out, self._most_bytes = work_out, most_bytes
        self._kept: list[tuple[Box, NDArray[np.float32]]] = []

    def read(self, box: Box) -> NDArray[np.float32]:
        if prod(box.size) < _LEAST_VOXELS:
            return self._work_out(box)
        image, missing, kept = np.empty(box.shape, np.float32), [box], self._kept
        for held, values in kept:
            for part in [part for part in missing if prod((part & held).size) >= _LEAST_VOXELS]:
                shared = part & held
                image[shared.within(box).slices] = values[shared.within(held).slices]
                missing.remove(part)
                missing += _rest(part, shared)
        for part in missing:
            image[part.within(box).slices] = self._work_out(part)
        if missing and image.nbytes <= self._most_bytes:
            kept = [(box, image.copy()), *kept]
            totals = accumulate(values.nbytes for _, values in kept)
            self._kept = [each for each, total in zip(kept, totals, strict=True) if total <= self._most_bytes]
        return image


def _rest(box: Box, inner: Box) -> list[Box]:
    """The boxes that fill ``box`` around one within it."""
    (i0, j0, k0), (i1, j1, k1), (i2, j2, k2), (i3, j3, k3) = box.start, inner.start, inner.stop, box.stop
    parts = (
        *(Box((i0, j0, low), (i3, j3, high)) for low, high in ((k0, k1), (k2, k3))),
        *(Box((i0, low, k1), (i3, high, k2)) for low, high in ((j0, j1), (j2, j3))),
        *(Box((low, j1, k1), (high, j2, k2)) for low, high in ((i0, i1), (i2, i3))),
    )
    return [part for part in parts if not part.is_empty]

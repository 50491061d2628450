"""From clicks and settings to the states of a contour, keeping what does not depend on the weights."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from SEACLib.clicks import Clicks
from SEACLib.geometry import Box, Index, as_index
from SEACLib.lesion import Lesion
from SEACLib.preparation import prepare
from SEACLib.segmentation.body import find_candidate
from SEACLib.segmentation.candidates import Candidate
from SEACLib.segmentation.default import DefaultMethod
from SEACLib.segmentation.paper import PaperMethod
from SEACLib.segmentation.signal import signal_near
from SEACLib.series import Series
from SEACLib.settings import Settings

KEPT = 4
"""Foci whose embedding is kept."""


@dataclass(frozen=True, eq=False)
class Focus:
    """All that one click decides before any weight is known."""

    candidate: Candidate
    method: DefaultMethod | PaperMethod


class Segmenter:
    """Outlines lesions in one series. New weights or a correcting click reuse the embedding.

    Every result is a function of the clicks and settings alone. Use a segmenter from one thread at a time.
    """

    def __init__(self, series: Series) -> None:
        self.series = series
        self._focus = lru_cache(KEPT)(lambda seed, limit, settings: _focus(series, seed, limit, settings))

    def evolve(self, clicks: Clicks, settings: Settings) -> Iterator[Lesion]:
        """The states of the contour. The last is the result; to cancel, stop iterating."""
        grid = self.series.grid
        clicks.check_inside(grid)
        focus = self._focus(clicks.seed, clicks.limit or grid.box, replace(settings, alpha=1, beta=1, zeta=1))
        for step, state in enumerate(focus.method.evolve(settings)):
            yield Lesion(grid, state.box, state.inside, clicks, settings, focus.method.image, step)

    def segment(self, clicks: Clicks, settings: Settings) -> Lesion:
        """The result alone."""
        return deque(self.evolve(clicks, settings), maxlen=1)[0]


def _focus(series: Series, seed: Index, limit: Box, settings: Settings) -> Focus:
    exam = prepare(series, seed, settings)
    bounds = series.grid.box.in_slice(seed[2]) if settings.single_slice else series.grid.box
    candidate = find_candidate(signal_near(exam, bounds, seed), bounds, limit, seed, settings.max_window_mm)
    if settings.preset == "paper":
        return Focus(candidate, PaperMethod(exam, seed, settings))
    return Focus(candidate, DefaultMethod(candidate, limit, settings))


def segment(
    series: Series,
    include: Iterable[Iterable[int]],
    exclude: Iterable[Iterable[int]] = (),
    *,
    limit: Box | None = None,
    settings: Settings | None = None,
) -> Lesion:
    """Outline the lesion under the first voxel (i, j, k) of ``include``. All other clicks correct that outline.

    Raises:
        NoLesionError: The first click is neither in nor enclosed by enhancing tissue.
        SEACError: A click is outside the image or the ``limit``, or the image holds NaN or is constant there.
    """
    clicks = Clicks(tuple(map(as_index, include)), tuple(map(as_index, exclude)), limit)
    return Segmenter(series).segment(clicks, settings or Settings())

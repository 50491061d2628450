"""From clicks and settings to the states of a contour, keeping what does not depend on the weights."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from SEACLib.clicks import Clicks
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Index, as_index
from SEACLib.lesion import Doubt, Lesion
from SEACLib.region import Region
from SEACLib.segmentation.corrections import Corrector
from SEACLib.segmentation.focus import Focus, bounds_of
from SEACLib.series import Series
from SEACLib.settings import Settings

KEPT = 8
"""Foci whose embedding is kept."""


class Segmenter:
    """Outlines lesions in one series. New weights or a correcting click reuse the embedding.

    Every result is a function of the clicks and settings alone. Use a segmenter from one thread at a time.
    """

    def __init__(self, series: Series) -> None:
        self.series = series
        self._focus = lru_cache(KEPT)(partial(Focus, series))

    def evolve(self, clicks: Clicks, settings: Settings) -> Iterator[Lesion]:
        """The states of the contour. The last is the result; to cancel, stop iterating."""
        clicks.check_inside(self.series.grid)
        focus = self._focus_at(clicks.seed, clicks, settings)

        def lesion(region: Region, step: int, doubts: tuple[Doubt, ...] = ()) -> Lesion:
            return Lesion(region.grid, region.box, region.inside, clicks, settings, focus.method.image, step, doubts)

        for step, state in enumerate(focus.method.evolve(settings)):
            yield lesion(state, step)
        yield lesion(self._corrected(state, focus, clicks, settings), step + 1, focus.doubts)

    def segment(self, clicks: Clicks, settings: Settings) -> Lesion:
        """The result alone."""
        return deque(self.evolve(clicks, settings), maxlen=1)[0]

    def _focus_at(self, voxel: Index, clicks: Clicks, settings: Settings) -> Focus:
        return self._focus(voxel, clicks.limit or self.series.grid.box, replace(settings, alpha=1, beta=1, zeta=1))

    def _corrected(self, region: Region, focus: Focus, clicks: Clicks, settings: Settings) -> Region:
        """With every click honoured: the include clicks in their order, then the exclude clicks in theirs."""
        corrector = Corrector(focus.candidate, lambda click: bounds_of(self.series, click, settings))
        for click in clicks.include:
            if click not in region and click != clicks.seed:
                region |= self._second_focus(region, click, clicks, settings)
            if click not in region:
                region = corrector.include(region, click, clicks.exclude)
        limited = region.box & (clicks.limit or region.box)
        region = Region(region.grid, limited, region.on(limited)).trimmed()
        for click in clicks.exclude:
            if click in region:
                region = corrector.exclude(region, click, clicks.include)
        return region.trimmed()

    def _second_focus(self, region: Region, click: Index, clicks: Clicks, settings: Settings) -> Region:
        """The outline that a click gives alone, if that is another lesion than ``region``; else nothing new."""
        try:
            focus = self._focus_at(click, clicks, settings)
        except SEACError:
            return region
        if not focus.candidate.is_apart_from(region):
            return region
        return deque(focus.method.evolve(settings), maxlen=1)[0]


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

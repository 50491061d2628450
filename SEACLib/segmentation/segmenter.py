"""From clicks and settings to the states of a contour, keeping what does not depend on the weights."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial, reduce

import numpy as np

from SEACLib.arguments import checked
from SEACLib.clicks import Clicks, Intent
from SEACLib.doubts import judged
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Index, as_index
from SEACLib.lesion import Drawing, Lesion, Origin, lasting_id
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.region import Region
from SEACLib.segmentation.corrections import Corrector, heart_of, is_central
from SEACLib.segmentation.curves import Curves, curves_at
from SEACLib.segmentation.default import DefaultMethod, Steps
from SEACLib.segmentation.paper import PaperMethod
from SEACLib.segmentation.start import Place
from SEACLib.series import Series
from SEACLib.settings import Settings

METHOD_VERSION = 3
"""Rises whenever the same clicks and settings may give another outline. Each finding records it."""
KEPT = 8
"""Clicks whose embedding is kept."""


@checked
class Segmenter:
    """Outlines lesions in one series. New weights or a correcting click reuse the embedding.

    Every result is a function of the clicks and settings alone. Use a segmenter from one thread at a time.
    ``steps`` are those of the default preset.
    """

    def __init__(self, series: Series, steps: Steps | None = None) -> None:
        self.series = series
        self._method = lru_cache(KEPT)(partial(_method, series, steps or Steps()))

    def evolve(self, clicks: Clicks, settings: Settings) -> Iterator[Region]:
        """The states of the contour, and last the `Lesion` that comes of them. To cancel, stop iterating."""
        clicks.check_inside(self.series.grid)
        if not clicks.limit and settings.preset != "paper":
            prepare(self.series).check_within_limits(Box.spanning(clicks.seed))
        prepare(self.series).check_has_data(Box.spanning(clicks.seed))
        if any(each.intent is Intent.EXCLUDE and clicks.seed in each.on(self.series.grid) for each in clicks.strokes):
            raise SEACError("A stroke excludes the lesion's first click. Move the click, or draw the stroke again.")
        method = self._method_at(clicks.seed, clicks, settings)
        for state in method.evolve(settings):
            yield state
        corrector = self._corrector(settings)
        if clicks.seed not in state:
            state = corrector.include(state, clicks.seed, clicks.exclude)
        region = self._corrected(state, corrector, clicks, clicks.include, settings)
        around = prepare(self.series).curves(Box.spanning(clicks.seed).grown((2, 2, 0)) & region.grid.box)
        lesion = Lesion(
            region.grid,
            region.box,
            region.inside,
            id=lasting_id(region.grid.size, clicks.seed, around.tobytes()),
            origin=Origin.COMPUTED,
            clicks=clicks,
            settings=settings,
            method_version=METHOD_VERSION,
            doubts=method.doubts(region),
            single_slice=settings.single_slice,
            image=method.image,
        )
        yield judged(self.series, lesion)

    def segment(self, clicks: Clicks, settings: Settings) -> Lesion:
        """The result alone."""
        return Lesion.of(deque(self.evolve(clicks, settings), maxlen=1)[0])

    def correct(self, lesion: Lesion, clicks: Clicks, settings: Settings, erased: Region | None = None) -> Lesion:
        """The finding with ``clicks`` for its clicks. Its outline is not computed again: the new clicks change it.

        A click that an earlier call applied, and that is no longer among them, is taken back. What a person has
        ``erased`` from it by hand, or by an earlier stroke, comes back only where a click or a stroke lies in it.
        """
        lesion.check_on(self.series.grid)
        clicks.check_inside(self.series.grid)
        drawing = lesion.drawing or Drawing(lesion.trimmed(), lesion.clicks)
        if not (new := clicks - drawing.clicks):
            lesion = lesion.redrawn(drawing.region) if lesion.drawing else lesion
            return judged(self.series, replace(lesion, clicks=clicks, settings=lesion.settings and settings))
        if drawing.region.box.is_empty and not lesion.lineage:
            raise SEACError("The outline is empty, so there is nothing to correct. Outline the lesion from a click.")
        spared = drawing.region
        for stroke in (stroke for stroke in new.strokes if stroke.intent is not Intent.INCLUDE):
            spared -= stroke.on(spared.grid)
        is_denied = lesion.lineage and any(is_central(spared, click) for click in new.exclude)  # It was no remnant.
        kept = *([heart_of(spared, new.exclude)] if spared.inside.any() and not is_denied else []), *clicks.include
        struck = [each.on(spared.grid) for each in drawing.clicks.strokes if each.intent is Intent.EXCLUDE]
        corrector = self._corrector(settings, *struck, *filter(None, [erased]))
        region = self._corrected(drawing.region, corrector, new, kept, settings, bool(lesion.lineage))
        version = lesion.method_version or METHOD_VERSION
        lesion = replace(lesion.redrawn(region), clicks=clicks, settings=settings, method_version=version)
        return judged(self.series, replace(lesion, drawing=drawing))

    def correct_further(self, lesion: Lesion, later: Clicks, settings: Settings) -> Lesion:
        """With ``later`` clicks too. What its earlier ones did stays, whatever the settings and the method are now."""
        lesion.check_on(self.series.grid)
        if not later:
            return lesion
        if (lesion.settings, lesion.method_version) != (settings, METHOD_VERSION):
            lesion = replace(lesion, drawing=None)
        return self.correct(lesion, lesion.clicks + later, settings)

    def _corrector(self, settings: Settings, *erased: Region) -> Corrector:
        curves, bounds = partial(_curves_near, self.series, settings), partial(_bounds, self.series, settings)
        nothing = Region(self.series.grid, Box((0, 0, 0), (0, 0, 0)), np.zeros((0, 0, 0), bool))
        return Corrector(curves, bounds, reduce(Region.__or__, erased, nothing))

    def _method_at(self, voxel: Index, clicks: Clicks, settings: Settings) -> DefaultMethod | PaperMethod:
        return self._method(voxel, clicks.limit or self.series.grid.box, replace(settings, alpha=1, beta=1, zeta=1))

    def _corrected(
        self,
        region: Region,
        corrector: Corrector,
        clicks: Clicks,
        kept: Sequence[Index],
        settings: Settings,
        may_vanish: bool = False,
    ) -> Region:
        """With every click honoured, the include clicks first. An exclude click leaves the voxels ``kept``."""
        for click in clicks.include:
            if click not in region:
                region |= self._second_lesion(region, click, clicks, kept, settings) - corrector.barred(click)
            if click not in region:
                region = corrector.include(region, click, clicks.exclude)
        region = _limited(region, clicks.limit)
        for click in clicks.exclude:
            if click in region:
                region = corrector.exclude(region, click, [voxel for voxel in kept if voxel != click])
        for stroke in clicks.strokes:
            spared = [voxel for voxel in kept if stroke.intent is Intent.INCLUDE or voxel not in stroke.on(region.grid)]
            region = corrector.stroke(region, stroke, spared, clicks.exclude)
        for stroke in clicks.strokes:  # What a later one drew along with it must not undo an earlier one.
            voxels = stroke.on(region.grid)
            region = region | voxels if stroke.intent is Intent.INCLUDE else region - voxels
        region = _limited(region, clicks.limit)
        if region.box.is_empty and not may_vanish:
            raise SEACError("That would leave nothing of the outline. Move the click or the limiting box.")
        return region

    def _second_lesion(
        self, region: Region, click: Index, clicks: Clicks, kept: Sequence[Index], settings: Settings
    ) -> Region:
        """The outline that a click gives alone, if that is clearly another lesion than ``region``; else nothing new."""
        try:
            method = self._method_at(click, clicks, settings)
        except SEACError:
            return region
        other = deque(method.evolve(settings), maxlen=1)[0]
        is_apart = not any(voxel in region and voxel in other for voxel in kept)
        return other if is_apart and not method.doubts(other) else region


def _method(series: Series, steps: Steps, click: Index, limit: Box, settings: Settings) -> DefaultMethod | PaperMethod:
    """All that one click decides before any weight is known."""
    exam, bounds, voxel = _exam(series, settings), _bounds(series, settings, click), Box.spanning(click)
    reach = np.maximum(settings.max_window_mm / np.array(series.grid.spacing) - 1, 0) // 2
    place = Place(click, bounds, voxel.grown(reach) & bounds, limit)
    if not np.ptp(exam.curves(place.near(series.grid, click))):
        raise SEACError("The image is constant around the click. Check that this is the exam, and click in the lesion.")
    if settings.preset == "paper":
        return PaperMethod(exam, place, settings)
    if not prepare(series).off_limits(voxel).any():  # With a limiting box, a click may lie there.
        place = replace(place, off_limits=prepare(series).off_limits)
    return DefaultMethod(_curves_near(series, settings, click), place, settings, steps)


def _exam(series: Series, settings: Settings) -> PreparedExam:
    return prepare(series).unshaded if settings.bias_correction else prepare(series)


def _bounds(series: Series, settings: Settings, click: Index) -> Box:
    """The voxels that a click acts on: all, or those of its slice."""
    return series.grid.box.in_slice(click[2]) if settings.single_slice else series.grid.box


def _curves_near(series: Series, settings: Settings, click: Index) -> Curves:
    return curves_at(_exam(series, settings), _bounds(series, settings, click), click)


def _limited(region: Region, limit: Box | None) -> Region:
    box = region.box & (limit or region.box)
    return Region(region.grid, box, region.on(box)).trimmed()


@checked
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


@checked
def correct(
    series: Series,
    outline: Region,
    include: Iterable[Iterable[int]] = (),
    exclude: Iterable[Iterable[int]] = (),
    *,
    limit: Box | None = None,
    settings: Settings | None = None,
) -> Lesion:
    """Any outline, such as an expert's or a stored one, with further clicks. Only what they point at changes."""
    lesion = Lesion.of(outline)
    clicks = Clicks(tuple(map(as_index, include)), tuple(map(as_index, exclude)), limit)
    return Segmenter(series).correct_further(lesion, clicks, settings or lesion.settings or Settings())

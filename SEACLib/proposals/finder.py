"""From an exam to a few findings, without a click."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from SEACLib.anatomy import LARGEST_VIEW_MM
from SEACLib.arguments import checked
from SEACLib.clicks import Clicks
from SEACLib.errors import NoLesionError, SEACError
from SEACLib.geometry import Box
from SEACLib.lesion import Doubt, Lesion
from SEACLib.preparation import prepare
from SEACLib.proposals.spots import CLEAR_CONSPICUITY, Spot, find_spots, is_vessel
from SEACLib.proposals.uptake import measure_uptake
from SEACLib.segmentation import Segmenter
from SEACLib.series import Series
from SEACLib.settings import Settings

MOST = 5
CAVEAT = "Proposals are no diagnosis, and what is not proposed is not excluded: read the whole exam."
THINNEST_MM = 6.0
"""A thinner image cannot show whether a spot is a lesion or a vessel in cross-section."""
MOST_GROWTH = 15.0
"""A faint spot whose outline is this many times as large was a part of the normal gland."""
_SEARCH_SHARE = 0.5
_MOST_PASSED_OVER = 3


@checked
def find(
    series: Series,
    *,
    most: int = MOST,
    settings: Settings | None = None,
    progress: Callable[[float], object] | None = None,
) -> list[Lesion]:
    """Propose enhancing lesions, most suspicious first. An empty list excludes nothing.

    Each is what `segment` gives for its one click, so it is corrected in the same way.

    Args:
        most: How many at most.
        progress: Is called often with the share that is done. To cancel, raise from it.

    Raises:
        SEACError: The series is a single slice, or no dynamic exam.
    """
    if most < 1:
        raise SEACError(f"At most {most} proposals were asked for. Ask for 1 or more.")
    report, segmenter = progress or (lambda _share: None), Segmenter(series)
    found: list[Lesion] = []
    for spot in islice(_spots(series, report), most + _MOST_PASSED_OVER):
        click = series.grid.voxel_at(spot.click_lps)
        if any(click in lesion for lesion in found):
            continue
        try:
            for state in segmenter.evolve(Clicks((click,)), settings or Settings()):  # noqa: B007 - the last one counts
                report(_SEARCH_SHARE + (1 - _SEARCH_SHARE) * len(found) / most)
        except NoLesionError:
            continue
        if _is_worth_proposing(lesion := Lesion.of(state), spot, found):
            found.append(replace(lesion, name=f"Lesion {len(found) + 1}"))
        if len(found) == most:
            break
    report(1.0)
    return found


def _spots(series: Series, report: Callable[[float], object]) -> Iterator[Spot]:
    exam, grid = prepare(series), series.grid
    timeline = exam.timeline
    view_mm = np.multiply(grid.size, grid.spacing)
    if view_mm.max() > LARGEST_VIEW_MM:
        raise SEACError(f"The image is {view_mm.max():.0f} mm across, more than a scanner shows. Check its voxel size.")
    if min(grid.size) < 3 or view_mm.min() < THINNEST_MM:
        raise SEACError("So few slices do not tell lesions from vessels. Click on the lesion, or load the whole exam.")
    phases = [*exam.phases[: timeline.pre_contrast], timeline.late_phase or timeline.early_phase]
    for done, number in enumerate(phases):
        report(_SEARCH_SHARE / 2 * done / len(phases))
        exam.image(number, Box.spanning((0, 0, 0)))  # Finds its motion, which leaves a moment to cancel after each.
    report(_SEARCH_SHARE / 2)
    uptake = measure_uptake(exam)
    report(_SEARCH_SHARE * 0.8)
    return find_spots(uptake)


def _is_worth_proposing(lesion: Lesion, spot: Spot, found: Sequence[Lesion]) -> bool:
    """Not if it runs into an earlier one or lies outside the breast, nor if a faint spot turns out to be a vessel."""
    repeats = any((lesion & each).voxel_count > 0.2 * min(lesion.voxel_count, each.voxel_count) for each in found)
    runs_on = is_vessel(lesion) or lesion.volume_ml > MOST_GROWTH * spot.region.volume_ml
    is_faint = spot.conspicuity < CLEAR_CONSPICUITY
    return not (repeats or Doubt.NOT_BREAST_TISSUE in lesion.doubts or (is_faint and runs_on))

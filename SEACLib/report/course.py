"""The page of a finding's course: matched pictures of its visits, its change, and a plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from SEACLib import figures
from SEACLib.followup import Course
from SEACLib.geometry import Floats, as_vector
from SEACLib.lesion import Lesion
from SEACLib.measurement import display_range, subtraction
from SEACLib.preparation import prepare
from SEACLib.report.annotation import Picture, annotated, plane_name
from SEACLib.report.chart import LIGHT, course_chart
from SEACLib.report.planes import BED, projected, shadow
from SEACLib.series import Series
from SEACLib.view import OUTLINE, View


def course_page(course: Course, pixels: int) -> dict[str, Any]:
    """What ``course.html`` shows."""
    labels, last = course.labels, len(course.visits) - 1
    firsts = dict.fromkeys((last - 1, 0))
    changes = [course.between(first, last) for first in firsts]
    shown = [(label, visit.shown) for label, visit in zip(labels, course.visits, strict=True) if visit.shown]
    return {
        "pictures": list(
            zip((label for label, _ in shown), matched_images([each for _, each in shown], pixels), strict=True)
        ),
        "key": {"outline": OUTLINE, "where it was before": BED},
        "since": [labels[first] for first in firsts],
        "changes": [
            (
                list(map(figure.of, changes)),
                list(dict.fromkeys(text for change in changes for text in change.caveats.get(figure.path, ()))),
            )
            for figure in figures.CHANGE
        ],
        "visits": [
            (label, day, [*figures.read(figures.VISIT, visit), figures.CHANGE[-1].of(change)])
            for label, day, visit, change in zip(
                labels, course.days, course.visits, [None, *course.changes], strict=True
            )
        ],
        "chart": course_chart(course, 4 * pixels, LIGHT),
    }


def matched_images(visits: Sequence[tuple[Series, Lesion]], pixels: int) -> list[list[Picture]]:
    """For each visit the subtraction in one slice, and its maximum through the lesion.

    The slices are parallel to those of the last visit, and run through the place where the lesion was last seen.
    """
    if not visits:
        return []
    latest = next((lesion for _, lesion in reversed(visits) if not lesion.is_gone), visits[-1][1])
    grid, k = latest.grid, latest.site.largest_slice()
    normal = np.array(grid.direction[2::3])
    offset = normal * (k - grid.to_ijk(_middle(latest))[2]) * grid.spacing[2]
    width_mm = max(View.around(each.grid, each.extent.box, 0, pixels).width_mm for _, each in visits)
    sights = [_Sight.of(series, lesion, normal, offset, width_mm, pixels) for series, lesion in visits]
    white = max(display_range(sight.maxima)[1] / sight.unit for sight in sights)
    return [sight.pictures(white) for sight in sights]


@dataclass(frozen=True, eq=False)
class _Sight:
    """One visit in a view. ``unit`` is its bright signal before contrast, which takes the scanner's gain out."""

    series: Series
    lesion: Lesion
    view: View
    maxima: Floats
    unit: float

    @classmethod
    def of(cls, series: Series, lesion: Lesion, normal: Floats, offset: Floats, width_mm: float, pixels: int) -> _Sight:
        grid, box = series.grid, lesion.extent.box
        axis = int(np.abs(normal @ np.reshape(grid.direction, (3, 3))).argmax())
        centre = grid.to_ijk(_middle(lesion) + offset).clip(box.start, np.subtract(box.stop, 1))
        centre[axis] = round(centre[axis])
        view = View(grid, axis, as_vector(centre), width_mm, pixels)
        maxima = subtraction(series, view.box | box).max(axis=2 - axis, keepdims=True)
        return cls(series, lesion, view, maxima, display_range(prepare(series).baseline(view.box | box))[1])

    def pictures(self, white: float) -> list[Picture]:
        view, lesion = self.view, self.lesion
        plane = view.grey(subtraction(self.series, view.box), view.shown, white * self.unit)
        mip = projected(self.maxima, view.box | lesion.extent.box, view, white * self.unit)
        lines = [(BED, lesion.lineage.bed)] if lesion.lineage and lesion.lineage.is_aligned else []
        for colour, region in lines if lesion.is_gone else [*lines, (OUTLINE, lesion)]:
            plane.paste(colour, mask=view.outlined(region))
            mip.paste(colour, mask=view.outlined(shadow(region, view)))
        captions = f"{plane_name(view)}, subtraction, slice {view.centre[view.normal]:.0f}", "MIP through the lesion"
        return [Picture(caption, annotated(image, view)) for caption, image in zip(captions, (plane, mip), strict=True)]


def _middle(lesion: Lesion) -> Floats:
    """Of the tumour bed, which is the same tissue at every visit."""
    middle: Floats = (lesion.lineage.bed if lesion.lineage else lesion).positions.mean(axis=0)
    return middle

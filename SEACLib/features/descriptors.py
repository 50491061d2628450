"""All descriptors of a lesion."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyfit

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.features import catalogue as columns
from SEACLib.features.catalogue import CATALOGUES, WASHOUT_COLUMN
from SEACLib.features.millimetres import MillimetreNeighbourhood, standard_outline
from SEACLib.features.neighbourhood import NoTextureError, analysed_part, slices_of
from SEACLib.features.pixels import PixelNeighbourhood
from SEACLib.measurement import MIN_SHAPE_PIXELS, SHAPE_FEATURES, CurveType, shape_features
from SEACLib.measurement.enhancement import TimePoints
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.preparation.timeline import Timeline
from SEACLib.region import Region
from SEACLib.series import Series
from SEACLib.stored.measures import DEFINITION_COLUMN

PAPER_STEP_S = 90.0
_TIMES = (columns.EARLY_COLUMN, columns.LATE_COLUMN)

_Values = Iterator[tuple[str, float]]


@checked
@dataclass(frozen=True)
class Recipe:
    """The options of `describe`."""

    preset: str = "default"
    all_slices: bool = False

    def describe(self, series: Series, region: Region) -> Descriptors:
        return describe(series, region, preset=self.preset, all_slices=self.all_slices)


@dataclass(frozen=True)
class Descriptors:
    """What `describe` found.

    Attributes:
        values: A number or NaN for each of the preset's `Catalogue.number_columns`.
        reasons: Why a value is NaN, for each that is, but for times that the exam does not have.
    """

    values: dict[str, float]
    reasons: dict[str, str]
    all_slices: bool

    @property
    def notes(self) -> str:
        """Each reason once."""
        return " ".join(dict.fromkeys(self.reasons.values()))

    def row(self) -> dict[str, float | str | None]:
        """The cells of a table."""
        numbers = {column: None if math.isnan(value) else value for column, value in self.values.items()}
        slices = "all" if self.all_slices else "largest"
        return {columns.SLICES_COLUMN: slices, columns.NOTES_COLUMN: self.notes} | numbers


@checked
def describe(series: Series, region: Region, *, preset: str = "default", all_slices: bool = False) -> Descriptors:
    """The descriptors of the region's largest slice, or of all its slices.

    The default's do not depend on the pixel size, the orientation or the number of phases. The preset "paper" gives
    the 283 as published, which do.
    """
    if preset not in CATALOGUES:
        raise SEACError(f"There is no preset {preset!r}. Choose from {', '.join(CATALOGUES)}.")
    catalogue, method, lesion = CATALOGUES[preset], _METHODS[preset], analysed_part(series, region, all_slices)
    pixel_mm2 = math.prod(series.grid.spacing[:2])
    found = {
        DEFINITION_COLUMN: catalogue.definition,
        columns.PIXEL_COLUMN: math.sqrt(pixel_mm2),
        columns.THICKNESS_COLUMN: series.grid.spacing[2],
        columns.AREA_COLUMN: pixel_mm2 * np.count_nonzero(lesion.inside, axis=(1, 2)).max(),
        **dict(_shape(lesion, method.outline)),
    }
    try:
        found |= dict(method.texture(series, lesion))
    except NoTextureError as error:
        reason, reasons = str(error), {}
    else:
        exam = prepare(series)
        voxels = TimePoints.of(exam, exam.curves(lesion.box)[:, lesion.inside], _three_time_points(exam.timeline))
        found[columns.PHASES_COLUMN] = len(exam.phases)
        found[WASHOUT_COLUMN] = np.mean(voxels.curve_types == CurveType.WASHOUT)
        reason, reasons = method.too_short, _without_ratios(exam, voxels, catalogue.columns_of("signal"))

    shapeless = f"No slice has {MIN_SHAPE_PIXELS} connected pixels, too few for shape."
    missing = (column for column in catalogue.number_columns if column not in found and column not in _TIMES)
    reasons = {column: shapeless if column.startswith("shape_") else reason for column in missing} | reasons
    known = {column: float(value) for column, value in found.items() if column not in reasons}
    return Descriptors({name: known.get(name, math.nan) for name in catalogue.number_columns}, reasons, all_slices)


def _without_ratios(exam: PreparedExam, voxels: TimePoints, signal: tuple[str, ...]) -> dict[str, str]:
    if not exam.scale.has_percentages:
        reason = f"Signal kinetics and washout need percentages. {exam.scale.conclusion}"
        return dict.fromkeys((*signal, WASHOUT_COLUMN), reason)
    if exam.timeline.late is None:
        return {WASHOUT_COLUMN: "Washout needs two phases after contrast, one of them after 2 minutes."}
    return {} if voxels.has_baseline else {WASHOUT_COLUMN: "Washout needs signal before contrast."}


def _three_time_points(timeline: Timeline) -> tuple[int, int | None]:
    """The paper's 3TP rule reads the first two phases after contrast, which were at least `PAPER_STEP_S` apart."""
    early, later = timeline.early, range(timeline.early + 1, len(timeline.phases))
    if not (later and timeline.seconds):
        return early, next(iter(later), None)
    return early, timeline.nearest(timeline.seconds[early] + PAPER_STEP_S, later)


def _shape(lesion: Region, outline: Callable[[Region], Region]) -> _Values:
    """The mean over the slices that have a shape, weighted by area."""
    parts = [part for part in slices_of(lesion) if part.voxel_count >= MIN_SHAPE_PIXELS]
    shapes = {part: list(shape_features(outline(part)).values()) for part in parts}
    if usable := {part: shape for part, shape in shapes.items() if not np.isnan(shape).any()}:
        means = np.average(list(usable.values()), axis=0, weights=[part.voxel_count for part in usable])
        yield from zip((f"shape_{name}" for name in SHAPE_FEATURES), means, strict=True)


def _changes(series: Series, lesion: Region) -> _Values:
    """Each curve's values before contrast and early, and its changes from one moment to the next."""
    around, columns_of = MillimetreNeighbourhood(series, lesion), CATALOGUES["default"].columns_of
    if around.times_s is not None:
        yield from zip(_TIMES, (around.moments @ around.times_s)[1:].round(3), strict=False)
    signal = around.moments @ around.signal
    yield from zip(columns_of("signal"), np.diff(signal) / (np.abs(signal).max() or 1), strict=False)
    read = around.moments.any(axis=0)
    for name, curve in around.curves(read).items():
        values = around.moments[:, read] @ curve
        yield from ((f"pre_{name}", values[0]), (f"early_{name}", values[1]))
        yield from zip(columns_of(f"kinetic_{name}"), np.diff(values), strict=False)


def _cubics(series: Series, lesion: Region) -> _Values:
    """Each curve's values before contrast and at the peak, and as many of its cubic's coefficients as are fixed."""
    around, columns_of = PixelNeighbourhood(series, lesion), CATALOGUES["paper"].columns_of
    peak, degree = 1 + around.signal[1:].argmax(), min(len(columns.POWERS), len(around.times)) - 1
    if around.times_s is not None:
        yield from zip(_TIMES, around.times_s[[1, -1]], strict=True)
    yield columns.DEGREE_COLUMN, degree
    yield from zip(columns_of("signal"), polyfit(around.times, around.signal, degree), strict=False)
    for name, curve in around.curves().items():
        yield from ((f"pre_{name}", curve[0]), (f"peak_{name}", curve[peak]))
        yield from zip(columns_of(f"kinetic_{name}"), polyfit(around.times, curve, degree), strict=False)


@dataclass(frozen=True)
class _Method:
    """``outline`` is what a slice's shape is taken of, and ``too_short`` says why a curve lacks its last parts."""

    outline: Callable[[Region], Region]
    texture: Callable[[Series, Region], _Values]
    too_short: str


_METHODS = {
    "default": _Method(
        standard_outline, _changes, "A delayed change needs two phases after contrast, one of them after 2 minutes."
    ),
    "paper": _Method(lambda part: part, _cubics, "Too few phases: t² needs two after contrast, and t³ needs three."),
}

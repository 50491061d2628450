"""The catalogue of figures. JSON, CSV, the terminal, the panel and the report all draw from it.

Tables and results store the keys: never change one. A key that gets another definition raises `FIGURES_VERSION`, and
`SEACLib.stored.measures` moves what was stored under it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

FIGURES_VERSION = 2
"""Rises whenever the same outline in the same exam may get other figures. Results and tables record it."""

Value = float | str | None


@dataclass(frozen=True)
class Figure:
    """One thing that is measured.

    Attributes:
        path: Where `Measurements` or `Comparison`, or its JSON, has the value: names and indices between dots.
        scale: What that value is multiplied by, to be in ``unit``.
        absent: Is shown if there is none.
        is_rare: Few lesions have it, so it is shown only if it is neither absent nor 0.
        is_signed: It is a change, so a rise is shown with its sign.
    """

    key: str
    label: str
    path: str
    unit: str = ""
    decimals: int = 0
    scale: int = 1
    absent: str = "n/a"
    is_rare: bool = False
    is_signed: bool = False

    def of(self, source: Any) -> FigureValue:
        value = _look_up(source, self.path)
        if isinstance(value, float):
            value = value * self.scale if math.isfinite(value) else None
        return FigureValue(self, value)


@dataclass(frozen=True)
class FigureValue:
    """A figure's unrounded value, which is None where the exam cannot tell."""

    figure: Figure
    value: Value

    @property
    def label(self) -> str:
        return self.figure.label

    @property
    def is_shown(self) -> bool:
        return bool(self.value) or not self.figure.is_rare

    @property
    def text(self) -> str:
        """Rounded and with its unit. A volume under 1 mL gets a further digit."""
        figure, value = self.figure, self.value
        if value is None or isinstance(value, str):
            return value or figure.absent
        decimals = figure.decimals + (figure.unit == "mL" and 0 < value < 1)
        sign = "+" if figure.is_signed and round(value, decimals) else "-"
        return f"{value:{sign}z.{decimals}f} {figure.unit}".rstrip()


_WASH_IN = (("time_to_enhancement_s", "time to enhancement", "s"), ("max_slope_percent_per_s", "maximum slope", "%/s"))
_SER_BANDS = {
    "to_0_9": "up to 0.9",
    "to_1": "0.9 to 1",
    "to_1_3": "1 to 1.3",
    "to_1_75": "1.3 to 1.75",
    "over_1_75": "over 1.75",
}


def _curve(name: str, label: str, delayed_key: str) -> tuple[Figure, ...]:
    path = f"kinetics.{name}"
    return (
        Figure(f"{name}_initial", f"{label}, initial", f"{path}.initial"),
        Figure(f"{name}_initial_percent", f"{label}, initial rise", f"{path}.initial_percent", "%"),
        Figure(delayed_key, f"{label}, delayed", f"{path}.delayed"),
        Figure(f"{name}_delayed_percent", f"{label}, delayed change", f"{path}.delayed_percent", "%"),
        Figure(f"{name}_ser", f"{label}, SER", f"{path}.ser", "", 2),
        *(
            Figure(f"{name}_{key}", f"{label}, {words}", f"{path}.{key}", unit, 1, is_rare=True)
            for key, words, unit in _WASH_IN
        ),
    )


SIZE = (
    Figure("side", "Side", "side"),
    Figure("volume_ml", "Volume", "size.volume_ml", "mL", 2),
    Figure("longest_diameter_mm", "Longest diameter", "size.longest_diameter_mm", "mm", 1),
    Figure("in_plane_diameter_mm", "Longest in plane", "size.in_plane_diameter_mm", "mm", 1),
    Figure("perpendicular_mm", "Perpendicular to that", "size.perpendicular_mm", "mm", 1),
    Figure("in_plane_slice", "Slice of these two", "size.in_plane_slice"),
    Figure("long_axis_mm", "Long axis", "size.axes_mm.0", "mm", 1),
    Figure("middle_axis_mm", "Middle axis", "size.axes_mm.1", "mm", 1),
    Figure("short_axis_mm", "Short axis", "size.axes_mm.2", "mm", 1),
    Figure("focus_count", "Foci", "size.foci"),
    Figure("largest_focus_ml", "Largest focus", "size.largest_focus_ml", "mL", 2),
    Figure("extent_mm", "Whole extent", "size.extent_mm", "mm", 1),
    Figure("slice_count", "Slices", "size.slices"),
    Figure("largest_slice", "Largest slice", "size.largest_slice"),
    Figure("largest_area_mm2", "Largest area", "size.largest_area_mm2", "mm²"),
    Figure("beyond_exam_ml", "Left out, beyond the exam", "size.beyond_exam_ml", "mL", 2, is_rare=True),
)
LOCATION = (
    Figure("clock", "Clock position", "location.clock", "o'clock"),
    Figure("quadrant", "Quadrant", "location.quadrant"),
    Figure("depth", "Depth", "location.depth"),
    Figure("nipple_mm", "Nipple to centre", "location.nipple_mm", "mm"),
    Figure("nipple_edge_mm", "Nipple to edge", "location.nipple_edge_mm", "mm"),
    Figure("skin_mm", "Skin to edge", "location.skin_mm", "mm"),
    Figure("chest_wall_mm", "Chest wall to edge", "location.chest_wall_mm", "mm"),
)
SHAPE = (
    Figure("area_overlap_ratio", "Area overlap ratio", "shape.area_overlap_ratio", "", 2),
    Figure("distance_ratio_mean", "Distance ratio, mean", "shape.distance_ratio_mean", "", 2),
    Figure("distance_ratio_deviation", "Distance ratio, deviation", "shape.distance_ratio_deviation", "", 3),
    Figure("distance_ratio_variance", "Distance ratio, variance", "shape.distance_ratio_variance", "", 4),
    Figure("compactness", "Compactness", "shape.compactness", "", 1),
    Figure("smoothness", "Smoothness", "shape.smoothness", "mm", 1),
)
ENHANCEMENT = (
    Figure("peak_enhancement_percent", "Peak enhancement", "kinetics.peak_enhancement_percent", "%"),
    Figure("peak_ser", "Peak SER", "kinetics.peak_ser", "", 2),
    Figure("enhancing_volume_ml", "Enhancing volume", "kinetics.enhancing_volume_ml", "mL", 2),
    *(
        Figure(f"{kind}_share_percent", f"{kind.capitalize()} share", f"kinetics.shares.{kind}", "%", scale=100)
        for kind in ("persistent", "plateau", "washout")
    ),
    Figure("early_phase", "Early phase", "kinetics.early_phase"),
    Figure("late_phase", "Late phase", "kinetics.late_phase"),
)
FTV = (
    Figure("ftv_ml", "Functional tumour volume", "kinetics.ftv_ml", "mL", 2),
    *(
        Figure(f"ftv_ser_{key}_ml", f"FTV with SER {words}", f"kinetics.ftv.by_ser_ml.{number}", "mL", 2)
        for number, (key, words) in enumerate(_SER_BANDS.items())
    ),
    Figure("ftv_early_phase", "FTV, early phase", "kinetics.ftv.early_phase"),
    Figure("ftv_late_phase", "FTV, late phase", "kinetics.ftv.late_phase"),
)
CURVES = (*_curve("mean", "Mean curve", "mean_delayed"), *_curve("suspicious", "Most suspicious", "curve_type"))

PARENCHYMA = (
    Figure("breast_ml", "Breast volume", "breast_ml", "mL"),
    Figure("gland_ml", "Fibroglandular tissue", "gland_ml", "mL"),
    Figure("gland_percent", "Its share of the breast", "gland_percent", "%"),
    Figure("enhancement_percent", "Its median early enhancement", "enhancement_percent", "%"),
    Figure("enhancing_percent", "Its part that enhances by 50 % or more", "enhancing_percent", "%"),
)
"""Of a breast, not of a lesion."""
SEPARATION = (
    Figure("edges_mm", "Edge to edge", "edges_mm", "mm"),
    Figure("centres_mm", "Centre to centre", "centres_mm", "mm"),
)

VISIT = (
    Figure("diameter_mm", "Diameter in plane", "diameter_mm", "mm", 1),
    Figure("volume_ml", "Volume", "volume_ml", "mL", 2),
    Figure("ftv_ml", "FTV", "ftv_ml", "mL", 2),
    Figure("mean_initial_percent", "Early enhancement", "enhancement_percent", "%"),
)
"""What is compared between visits, in the order of `CHANGE`."""
CHANGE = (
    Figure("diameter_percent", "Change in diameter", "diameter_percent", "%", is_signed=True),
    Figure("volume_percent", "Change in volume", "volume_percent", "%", is_signed=True),
    Figure("ftv_percent", "Change in FTV", "ftv_percent", "%", is_signed=True),
    Figure("enhancement_percent", "Change in enhancement", "enhancement_percent", "%", is_signed=True),
    Figure("response", "RECIST 1.1", "response"),
)
"""Of a finding from one visit to another."""

AGREEMENT = (
    Figure("dice", "Dice", "dice", "", 3),
    Figure("mean_surface_mm", "Mean surface distance", "mean_surface_mm", "mm", 2),
    Figure("hausdorff_mm", "Hausdorff distance", "hausdorff_mm", "mm", 2),
    Figure("hd95_mm", "Hausdorff distance, 95 %", "hd95_mm", "mm", 2),
)
"""The measures of a comparison for which it does not matter which outline is the reference."""
COMPARISON = (
    *AGREEMENT,
    Figure("mad_px", "MAD, to the reference", "mad_px", "px", 2),
    Figure("hausdorff_px", "Hausdorff, to the reference", "hausdorff_px", "px", 2),
    Figure("result_ml", "Outline volume", "result_ml", "mL", 2),
    Figure("reference_ml", "Reference volume", "reference_ml", "mL", 2),
    Figure("result_beyond_ml", "Outline beyond the exam", "result_beyond_ml", "mL", 2, is_rare=True),
    Figure("reference_beyond_ml", "Reference beyond the exam", "reference_beyond_ml", "mL", 2, is_rare=True),
    Figure("volume_error_percent", "Volume error", "volume_error_percent", "%", 1),
    Figure("missed_ml", "Missed", "missed_ml", "mL", 2),
    Figure("extra_ml", "Extra", "extra_ml", "mL", 2),
    Figure("worst_slice", "Largest disagreement in slice", "worst_slice"),
    Figure("compared_slice", "Slice compared", "slice", absent="all"),
)
FIGURES = {figure.key: figure for figure in (*SIZE, *LOCATION, *SHAPE, *ENHANCEMENT, *FTV, *CURVES, *COMPARISON)}
IN_PLANE = (FIGURES["in_plane_diameter_mm"], FIGURES["perpendicular_mm"])
MAIN = (*IN_PLANE, FIGURES["ftv_ml"], *ENHANCEMENT, *(figure for figure in CURVES if figure.is_rare))
"""What a summary of a dynamic exam adds to the `headline`."""
_CLASSES = {"Mean curve": ("mean_initial", "mean_delayed"), "Most suspicious": ("suspicious_initial", "curve_type")}


def read(figures: Iterable[Figure], source: Any) -> list[FigureValue]:
    return [figure.of(source) for figure in figures]


def shown(figures: Iterable[Figure], source: Any) -> list[FigureValue]:
    """As `read`, for people: without the rare figures that this source does not have."""
    return [each for each in read(figures, source) if each.is_shown]


def sections(measurements: Any) -> dict[str, list[FigureValue]]:
    """The `shown` figures of a lesion under their headings. One that has no location has no such heading."""
    is_located = _look_up(measurements, "location") is not None
    headed = _headed(measurements).items()
    return {heading: shown(figures, measurements) for heading, figures in headed if is_located or figures != LOCATION}


def values(measurements: Any) -> dict[str, Value]:
    """All figures of a lesion by key."""
    return {each.key: each.of(measurements).value for figures in _headed(measurements).values() for each in figures}


def amount(measurements: Any) -> FigureValue:
    """A lesion's volume, or its area if it has a single slice."""
    is_flat = FIGURES["slice_count"].of(measurements).value == 1
    return FIGURES["largest_area_mm2" if is_flat else "volume_ml"].of(measurements)


def headline(measurements: Any, comparison: Any = None) -> list[FigureValue]:
    """The few figures that sum a lesion up, without those that the exam cannot tell."""
    known = values(measurements)
    readings = [amount(measurements), FIGURES["longest_diameter_mm"].of(measurements)]
    if known["focus_count"] not in (None, 0, 1):
        readings[1] = replace(FIGURES["longest_diameter_mm"], label="Largest focus").of(measurements)
        readings.append(replace(FIGURES["extent_mm"], label=f"Extent of {known['focus_count']} foci").of(measurements))
    readings.append(FIGURES["side"].of(measurements))
    for label, keys in _CLASSES.items():
        classes = ", ".join(str(known[key]) for key in keys if known.get(key))
        readings.append(FigureValue(Figure("", label, ""), classes or None))
    return [each for each in (*readings, FIGURES["dice"].of(comparison)) if each.value is not None]


def as_text(readings: Sequence[FigureValue]) -> str:
    """Aligned lines for a terminal."""
    width = max(len(each.label) for each in readings)
    return "\n".join(f"{each.label:{width}}  {each.text}" for each in readings)


def _headed(measurements: Any) -> dict[str, tuple[Figure, ...]]:
    """Contrasts have the mean of each in place of enhancement."""
    if _look_up(measurements, "kinetics") is not None:
        kinetics = {"Enhancement": ENHANCEMENT, "Functional volume": FTV, "Curves": CURVES}
        return {"Size": SIZE, "Location": LOCATION, "Shape": SHAPE} | kinetics
    numbers = range(len(_look_up(measurements, "mean_curve")))
    signal = (Figure(f"mean_signal_{n}", f"Mean of contrast {n}", f"mean_curve.{n}", "", 1) for n in numbers)
    return {"Size": SIZE, "Shape": SHAPE, "Signal": tuple(signal)}


def _look_up(source: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(source, Mapping):
            source = source.get(step)
        elif source is not None:
            source = source[int(step)] if step.isdecimal() else getattr(source, step)
    return source

"""The layout of a lesion's curves, which the overview draws in pixels and the report as SVG."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from SEACLib.measurement import Measurements
from SEACLib.report.view import Colour
from SEACLib.series import Series

SIDE = 256
LEFT, TOP, RIGHT, BOTTOM = 38, 14, 244, 218
MEAN: Colour = (232, 168, 16)
SUSPICIOUS: Colour = (232, 72, 72)


@dataclass(frozen=True)
class Line:
    name: str
    colour: Colour
    points: list[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    """Lines and ticks in a square of `SIDE`, with y downwards. A tick is a label and its position."""

    caption: str
    x_label: str
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    lines: list[Line]
    frame: tuple[int, int, int, int] = (LEFT, TOP, RIGHT, BOTTOM)


def curve_chart(series: Series, measurements: Measurements) -> Chart:
    """Enhancement over time; over phase numbers if the times are unknown; the plain signal if there is no baseline."""
    kinetics = measurements.kinetics
    caption, curves = "Signal", {("mean", MEAN): measurements.mean_curve}
    if kinetics and np.isfinite([kinetics.mean.percent, kinetics.suspicious.percent]).all():
        caption = "Enhancement, %"
        curves = {("most suspicious", SUSPICIOUS): kinetics.suspicious.percent, ("mean", MEAN): kinetics.mean.percent}
    x_label = "seconds" if series.times_s else "phase" if series.dynamic else "contrast"
    x_ticks, xs = _axis(series.times_s or range(len(series.phases)), LEFT, RIGHT)
    y_ticks, ys = _axis(list(curves.values()), BOTTOM, TOP)
    lines = [Line(*key, list(zip(xs, y, strict=True))) for key, y in zip(curves, ys, strict=True)]
    return Chart(caption, x_label, x_ticks, y_ticks, lines)


def _axis(values: ArrayLike, start: float, end: float) -> tuple[dict[str, float], list]:
    """Round ticks on an axis that includes 0, and the positions of the values."""
    low, high = float(np.min(values, initial=0)), float(np.max(values, initial=1))
    power = 10 ** max(math.floor(math.log10((high - low) / 5)), 0)
    step = next(power * factor for factor in (1, 2, 5, 10) if 5 * power * factor >= high - low)
    ticks = range(math.ceil(low / step) * step, math.ceil(high / step) * step + 1, step)

    def place(along: ArrayLike) -> list:
        return np.interp(np.asarray(along, float), (low, ticks[-1]), (start, end)).round(1).tolist()

    return dict(zip(map(str, ticks), place(ticks), strict=True)), place(values)

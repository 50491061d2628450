"""A lesion's curves and its course over the visits, for the overview and the report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from SEACLib import figures
from SEACLib.followup.course import PARTIAL_PERCENT, Course
from SEACLib.geometry import Floats
from SEACLib.measurement import Measurements, from_injection, seconds_from_injection
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.report.annotation import Picture
from SEACLib.series import Series

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEAN, _SUSPICIOUS = "#e8a810", "#e84848"
_INCHES = 2.56


@dataclass(frozen=True)
class Theme:
    paper: str
    rule: str
    ink: str


DARK, LIGHT = Theme("#1b1f28", "#343a46", "#96a0b0"), Theme("#f5f7fa", "#dde1e8", "#5d6779")


def curve_chart(series: Series, measurements: Measurements, pixels: int, theme: Theme) -> Picture:
    """Enhancement, or without percentages the signal, over the time since the injection or else over the phases."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    from SEACLib.report.plotting import rendered

    exam = prepare(series)
    caption, curves = _curves(exam, measurements)
    seconds = seconds_from_injection(exam.timeline) if exam.dynamic else None
    figure = Figure((_INCHES, _INCHES), pixels / _INCHES, facecolor=theme.paper)
    axes = figure.add_axes((0.17, 0.16, 0.78, 0.79), frameon=False)
    for (name, colour), values in curves.items():
        places = range(len(values)) if seconds is None else seconds
        axes.plot(places, values, "o-", color=colour, label=name, ms=3.5, lw=1.3)
    axes.update_datalim([(0, 0)])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    if exam.dynamic and seconds is None:
        names = dict(enumerate(["before", *map(str, exam.phases[exam.timeline.pre_contrast :])]))
        axes.xaxis.set_major_formatter(lambda place, _: names.get(round(place), ""))
    _rule(axes, theme)
    axes.legend(loc="lower right", frameon=False, fontsize=8, labelcolor=theme.ink, handlelength=1)
    unit = "seconds since the injection" if seconds is not None else "phase" if exam.dynamic else "contrast"
    figure.text(0.95, 0.02, unit, ha="right", va="bottom", size=8, color=theme.ink)
    return Picture(caption, rendered(figure))


def course_chart(course: Course, pixels: int, theme: Theme) -> Picture:
    """The four figures of a finding at each visit, over the days if all are known. The diameter has RECIST's limit."""
    from matplotlib.figure import Figure

    from SEACLib.report.plotting import rendered

    days = [day for day in course.days if day is not None]
    is_dated = len(set(days)) == len(course.visits)
    places = days if is_dated else list(range(1, len(course.visits) + 1))
    figure = Figure((4 * _INCHES, 0.8 * _INCHES), pixels / (4 * _INCHES), facecolor=theme.paper, layout="constrained")
    panels = figure.subplots(1, len(figures.VISIT), sharex=True, subplot_kw={"frameon": False})
    for axes, measure in zip(panels, figures.VISIT, strict=True):
        values = np.array([measure.of(visit).value for visit in course.visits], float)
        axes.plot(places, values, "o-", color=_MEAN, ms=4.5, lw=1.5, clip_on=False)
        axes.set_title(f"{measure.label}, {measure.unit}", loc="left", size=9, color=theme.ink)
        axes.set_xlabel("days" if is_dated else "visit", loc="right", size=8, color=theme.ink)
        axes.set_ylim(np.fmin.reduce(values, initial=0), 1.1 * np.fmax.reduce(values, initial=0) or 1)
        axes.set_xticks(places[:: len(places) // 9 + 1])
        _rule(axes, theme)
    partial = course.visits[0].diameter_mm * (1 + PARTIAL_PERCENT / 100)
    panels[0].axhline(partial, color=theme.ink, lw=0.8, ls="--")
    return Picture("Each visit. Below the dashed line, the diameter has fallen by 30 %.", rendered(figure))


def _rule(axes: Axes, theme: Theme) -> None:
    axes.tick_params(length=0, labelsize=8, labelcolor=theme.ink)
    axes.grid(axis="y", color=theme.rule)


def _curves(exam: PreparedExam, measurements: Measurements) -> tuple[str, dict[tuple[str, str], Floats]]:
    """What is plotted, and the values of each line by its name and colour."""
    if not (kinetics := measurements.kinetics):
        return "Signal", {("mean", _MEAN): np.array(measurements.mean_curve)}
    is_relative = np.isfinite([kinetics.mean.percent, kinetics.suspicious.percent]).all()
    lines = {("most suspicious", _SUSPICIOUS): kinetics.suspicious, ("mean", _MEAN): kinetics.mean}
    return "Enhancement, %" if is_relative else "Signal", {
        line: from_injection(exam.timeline, curve.percent if is_relative else curve.signal)
        for line, curve in lines.items()
    }

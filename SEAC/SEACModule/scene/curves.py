"""The plot of the curve under the cursor, with those of the current lesion."""

from __future__ import annotations

from collections.abc import Sequence

from SEACLib.geometry import Index
from SEACLib.measurement import Curve, curve_at, from_injection, seconds_from_injection
from SEACLib.preparation import PreparedExam, Timeline
from SEACModule.scene.cameras import middleOf
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.i18n import _
from SEACModule.scene.measuring import SUSPICIOUS_COLOUR, Measuring
from SEACModule.scene.plots import Line, drawPlot

ROLE = "curves"
_MEAN_COLOUR, _CURSOR_COLOUR = (0.1, 0.35, 0.75), (0.15, 0.15, 0.15)
_LEAST_RANGE_PERCENT = (0, 200)


class Curves:
    """The cursor's curve stays where the mouse last was in the exam. There is none until the exam is prepared.

    Contrasts, and phases that have no timeline, are plotted as they were read.
    """

    def __init__(self, exam: SceneExam, measuring: Measuring) -> None:
        self._exam, self._measuring = exam, measuring
        self._voxel = middleOf(exam.series.grid.box)
        self._ofLesion: tuple[object, list[Line]] = None, []

    def pointAt(self, voxel: Index | None) -> None:
        """Draws at once, without waiting for a tick."""
        if voxel and voxel != self._voxel and voxel in self._exam.series.grid.box:
            self._voxel = voxel
            self.sync()

    def sync(self) -> None:
        exam, series, lesion = self._exam, self._exam.series, self._exam.lesion
        prepared = exam.preparing.ready if series.dynamic else None
        if self._measuring.current or not self._measuring.isPending or self._ofLesion[0] != (lesion, series):
            self._ofLesion = (lesion, series), self._lesionLines(prepared)
        lines, isPercent = list(self._ofLesion[1]), bool(prepared and prepared.scale.has_percentages)
        title = f"{exam.name}: {lesion.name}" if lesion and lines else exam.name
        if prepared:
            axis, xs = timeAxis(prepared.timeline)
            lines.append(_line(prepared, _("Cursor"), _CURSOR_COLOUR, curve_at(series, self._voxel)))
        else:
            axis, xs = _("Phase") if series.dynamic else _("Contrast"), range(len(series.phases))
            if exam.preparing.concluded:
                lines.append(Line(_("Cursor"), _CURSOR_COLOUR, [each[self._voxel[::-1]] for each in series.phases]))
        axes = axis, _("Enhancement (%)") if isPercent else _("Signal")
        drawPlot(exam.record, ROLE, title, axes, xs, lines, _LEAST_RANGE_PERCENT if isPercent else None)

    def _lesionLines(self, prepared: PreparedExam | None) -> list[Line]:
        if not ((found := self._measuring.current) and found.size.foci):
            return []
        if not (prepared and (kinetics := found.kinetics)):
            return [Line(_("Lesion"), _MEAN_COLOUR, found.mean_curve)]
        return [
            _line(prepared, _("Lesion"), _MEAN_COLOUR, kinetics.mean),
            _line(prepared, _("Most suspicious"), SUSPICIOUS_COLOUR, kinetics.suspicious),
        ]


def timeAxis(timeline: Timeline) -> tuple[str, Sequence[float]]:
    """The title and the values of the axis for the baseline, at 0, and each phase after contrast."""
    if (seconds := seconds_from_injection(timeline)) is not None:
        return _("Time since the injection (s)"), seconds.tolist()
    return _("Phase after contrast"), range(len(timeline.phases) - timeline.pre_contrast + 1)


def _line(prepared: PreparedExam, name: str, colour: Sequence[float], curve: Curve) -> Line:
    classes = ", ".join(filter(None, (curve.initial, curve.delayed)))
    values = from_injection(prepared.timeline, curve.percent if prepared.scale.has_percentages else curve.signal)
    return Line(f"{name}: {classes}" if classes else name, colour, values.tolist())

"""The measurements of every lesion, and the current one's diameters and most suspicious spot in the views."""

from __future__ import annotations

import numpy as np

from SEACLib.geometry import Index, flip_ras
from SEACLib.measurement import Measurements, measure
from SEACLib.report import Entry, remarks, sentence
from SEACModule.scene.attention import Attention
from SEACModule.scene.derived import Derived
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.nodes import Node
from SEACModule.scene.tasks import Tasks

SUSPICIOUS_COLOUR = (0.85, 0.15, 0.15)
LINES = ("diameter", "inPlane", "perpendicular")
"""The roles of the exam's parts."""


class Measuring:
    """Follows the segments, so hand edits are measured too. A drag is measured when it ends."""

    def __init__(self, exam: SceneExam, tasks: Tasks, attention: Attention) -> None:
        self._exam, self._tasks, self._attention = exam, tasks, attention
        self._derived: dict[SceneLesion, Derived[Measurements]] = {}

    def of(self, lesion: SceneLesion | None) -> Measurements | None:
        """None unless they are of the outline as it is."""
        derived = self._derived.get(lesion) if lesion else None
        return derived.valueFor(self._exam.series, lesion.outline) if derived and lesion else None

    def sentenceOn(self, lesion: SceneLesion | None) -> str:
        """Where it lies, how large it is and how it enhances, for a report. Empty until it is measured."""
        return sentence(Entry(lesion.finding, found)) if lesion and (found := self.of(lesion)) else ""

    @property
    def current(self) -> Measurements | None:
        return self.of(self._exam.lesion)

    @property
    def isPending(self) -> bool:
        lesion = self._exam.lesion
        isUnderWay = self._attention.isHeld or (lesion in self._derived and self._derived[lesion].isPending)
        return bool(lesion and lesion.site and not self.current and (isUnderWay or self._exam.preparing.activity))

    @property
    def remarks(self) -> list[str]:
        """Why figures of the current lesion are missing, or fall short of all of it."""
        lesion, found = self._exam.lesion, self.current
        return list(remarks(self._exam.series, Entry(lesion.outline, found))) if lesion and found else []

    @property
    def suspiciousSpot(self) -> Index | None:
        kinetics = self.current.kinetics if self.current else None
        return self._exam.series.grid.voxel_at(kinetics.suspicious_lps) if kinetics else None

    @property
    def inPlaneMiddle(self) -> Index | None:
        """Of the longest diameter in the plane of acquisition."""
        found = self.current
        return self._exam.series.grid.voxel_at(np.mean(found.size.in_plane_ends_lps, axis=0)) if found else None

    def sync(self) -> None:
        exam = self._exam
        for lesion in [lesion for lesion in self._derived if lesion not in exam.lesions or not lesion.site]:
            self._derived.pop(lesion).update()
        for lesion in exam.lesions:
            if lesion.site and exam.preparing.ready and not self._attention.isHeld:
                self._derived.setdefault(lesion, Derived(self._tasks, measure)).update(exam.series, lesion.outline)
        found, display = self.current if exam.lesion and exam.lesion.region else None, exam.display
        cross = found.size if found and display.showsInPlane else None
        lines = (
            (_("Diameter"), found.size.diameter_ends_lps if found and display.showsDiameter else ()),
            (_("In plane"), cross.in_plane_ends_lps if cross else ()),
            (_("Across"), cross.perpendicular_ends_lps if cross else ()),
        )
        for role, (name, ends) in zip(LINES, lines, strict=True):
            self._mark(role, "vtkMRMLMarkupsLineNode", name, (0.3, 1.0, 0.6), ends)
        spot = [found.kinetics.suspicious_lps] if found and found.kinetics and display.showsSpot else ()
        self._mark("spot", "vtkMRMLMarkupsFiducialNode", _("Most suspicious"), SUSPICIOUS_COLOUR, spot)

    def _mark(self, role: str, className: str, name: str, colour: tuple[float, ...], points: object) -> None:
        positions = np.array([flip_ras(point) for point in np.reshape(np.array(points), (-1, 3))])
        if not len(positions):
            self._exam.record.removePart(role)
            return

        def setUp(node: Node) -> None:
            self._exam.space.adopt(node)
            node.SetLocked(True)
            display = node.GetDisplayNode()
            display.SetSelectedColor(colour)
            display.PointLabelsVisibilityOff()
            display.SetGlyphType(display.CrossDot2D if role == "spot" else display.Sphere3D)
            display.SetGlyphScale(10 if role == "spot" else 1.2)
            display.SetLineThickness(0.5)
            display.SetSliceProjection(role == "diameter")  # it seldom lies in a slice
            display.SetSliceProjectionOpacity(0.9)
            display.SetLineColorFadingStart(30)
            display.SetLineColorFadingEnd(60)
            display.OccludedVisibilityOn()
            for position in positions:
                node.AddControlPoint(position)

        node = self._exam.record.ensurePart(role, className, name, setUp)
        for number, position in enumerate(positions):
            if not np.allclose(node.GetNthControlPointPosition(number), position):
                node.SetNthControlPointPosition(number, position)

"""Which images and curves the views show."""

from __future__ import annotations

from functools import cache

import slicer

from SEACModule.scene import aligned, cameras, layouts, mip
from SEACModule.scene.attention import Attention
from SEACModule.scene.beside import Beside
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.exams import Exams
from SEACModule.scene.i18n import _
from SEACModule.scene.maps import COLOUR_MAPS, SUBTRACTION, Maps
from SEACModule.scene.nodes import Node, nodesOf
from SEACModule.scene.segments import SURFACE


def clearViews(exam: SceneExam) -> None:
    """Take an exam out of the slice views. When a shown volume is deleted, Slicer shows any other in its place."""
    own = [node.GetID() for node in (*exam.source.watched, *exam.record.parts)]
    for _view, layers in layouts.sliceViews(exam.scene):
        if layers.GetForegroundVolumeID() in own:
            layers.SetForegroundVolumeID(None)
        if layers.GetBackgroundVolumeID() in own:
            layers.SetBackgroundVolumeID(None)


class Views:
    """While the module is open, every view shows the exam. Otherwise Slicer's views are the user's.

    An image is named by its role: "exam" for the phase alone, or that of any part of the exam.
    """

    def __init__(self, exam: SceneExam, exams: Exams, attention: Attention, maps: Maps, beside: Beside) -> None:
        self._beside = beside
        self._exam, self._exams, self._attention, self._maps, self._scene = exam, exams, attention, maps, exam.scene

    @property
    def shown(self) -> str:
        role = self._exam.display.shown
        return role if self._exam.record.part(role) else "exam"

    def show(self, role: str) -> None:
        """Show an image in the planes of the exam, as soon as it is computed."""
        self._exam.show(shown=role)
        if role in ("preim", "gradient") and (lesion := self._exam.lesion) and not lesion.image:
            lesion.retrace()

    def setOpacity(self, opacity: float) -> None:
        self._exam.show(opacity=opacity)
        for _view, layers in layouts.sliceViews(self._scene):
            if self._isColourMap(self._scene.GetNodeByID(layers.GetForegroundVolumeID() or "")):
                layers.SetForegroundOpacity(opacity)

    def captions(self, view: Node) -> dict[str, str]:
        """What a slice view says along its "left", "right" and "top"."""
        exam, lesion, role = self._exam, self._exam.lesion, layouts.roleOfView(view)
        left, right = cameras.sideLetters(view) if exam.series.grid.has_position else ("", "")
        note = ""
        if role in ("preim", "gradient") and lesion and lesion.isTraceable and not (lesion.image or lesion.isEvolving):
            note = _("Press PrEIm to see it")
        title = self._beside.captions().get(role or "") or (exam.name if role in (None, layouts.MIP, "exam") else note)
        lines = title, "" if role == layouts.BESIDE else self._caution(role)
        return {"left": left, "right": right, "top": "\n".join(filter(None, lines))}

    def sync(self) -> None:
        views = layouts.sliceViews(self._scene)
        owning = cache(self._exams.owning)  # most views show the same volume
        owners = [owning(self._scene.GetNodeByID(each.GetBackgroundVolumeID() or "")) for _, each in views]
        if not self._attention.isActive and self._exam not in owners and (other := next(filter(None, owners), None)):
            self._exams.open(other.source.nodes)  # The user has turned to that exam in another module.
            return
        for (view, layers), owner in zip(views, owners, strict=True):
            role = layouts.roleOfView(view)
            isPlane = role in (None, *layouts.PLANES)
            if role:
                view.SetViewGroup(layouts.groupOf(role))  # a scene that is loaded can reset it
                layers.SetInteractionFlagsModifier(0)  # linked views share their position, and not their layers
            isFree = owner is self._exam if isPlane else False
            if self._attention.isActive or not (isFree or (owner is None and layers.GetBackgroundVolumeID())):
                self._fill(layers, *self._wanted(role if not isPlane else None))
        self._fillPlots()
        if layouts.layoutOf(self._scene) == layouts.SIDE_BY_SIDE:
            for node in {lesion.segment.node for lesion in self._exam.lesions if lesion.region}:
                if not node.GetSegmentation().ContainsRepresentation(SURFACE):
                    node.CreateClosedSurfaceRepresentation()

    def _caution(self, role: str | None) -> str:
        """Of a view whose image is not one that outlines and figures come from."""
        exam, surveyed, number = self._exam, self._exam.preparing.surveyed, self._exam.images.shownNumber
        if number is None or (surveyed and not surveyed.problem and number not in surveyed.phases):
            return _("Left out")
        if not exam.preparing.movedMm:
            return ""
        if role == layouts.MIP or (role in (None, *layouts.PLANES) and self.shown == SUBTRACTION):
            fits = not (rise := self._maps.rise.shown) or (rise.isAligned and exam.preparing.isAligned)
        else:
            fits = bool(exam.record.part(aligned.ROLE)) or exam.source.phase == exam.preparing.phasing["early"]
        return "" if fits else _("Not aligned")

    def _wanted(self, role: str | None) -> tuple[Node | None, Node | None]:
        part = self._exam.record.part
        phase = part(aligned.ROLE) or self._exam.source.shown
        if role == layouts.MIP:
            return part(layouts.MIP), part(mip.COLOURS)
        role = role or self.shown
        return (part(role), None) if role in (SUBTRACTION, layouts.BESIDE) else (phase, part(role))

    def _fill(self, layers: Node, background: Node | None, foreground: Node | None) -> None:
        ids = background and background.GetID(), foreground and foreground.GetID()
        isColourMap = self._isColourMap(foreground)
        if (layers.GetBackgroundVolumeID(), layers.GetForegroundVolumeID(), layers.GetLabelVolumeID()) != (*ids, None):
            with slicer.util.NodeModify(layers):
                layers.SetBackgroundVolumeID(ids[0])
                layers.SetForegroundVolumeID(ids[1])
                layers.SetLabelVolumeID(None)
                layers.SetForegroundOpacity(self._exam.display.opacity if isColourMap else 1)
        elif isColourMap and abs(layers.GetForegroundOpacity() - self._exam.display.opacity) > 1e-3:
            self.setOpacity(layers.GetForegroundOpacity())  # as it was set in the view's own controls

    def _isColourMap(self, node: Node | None) -> bool:
        return node is not None and node in map(self._exam.record.part, (*COLOUR_MAPS, mip.COLOURS))

    def _fillPlots(self) -> None:
        """Slicer's own plot views get the curves unless they have a chart of the user's."""
        record = self._exam.record
        chart = record.part(self._exam.display.plot) or record.part("curves")
        for view in nodesOf(self._scene, "vtkMRMLPlotViewNode"):
            shown = view.GetPlotChartNode()
            if chart and shown is not chart and (layouts.roleOfView(view) or not shown or shown in record.parts):
                view.SetPlotChartNodeID(chart.GetID())

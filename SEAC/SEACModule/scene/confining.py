"""Keeps the exam's outlines and markups out of the views that show something else."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from SEACModule.scene import ftv, layouts
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.measuring import LINES
from SEACModule.scene.nodes import Node, isOverlay, nodesOf

CONFINED = "SEAC.Confined"
"""Marks a display node that would be in all views but for this. A saved scene keeps the mark with the views."""


class Confining:
    """A method's view is for its own contour and the expert's. That of another visit gets nothing of this one."""

    def __init__(self, exam: SceneExam) -> None:
        self._exam = exam

    def sync(self) -> None:
        exam, layout = self._exam, layouts.layoutOf(self._exam.scene)
        if layout == layouts.METHODS:
            roles = "lesions", "differences", *LINES, ftv.BOX, ftv.VOXELS
            self._confine(filter(None, map(exam.record.part, roles)), layouts.methodLabels())
        elif layout in layouts.VISITS:
            own = (node for lesion in exam.lesions for node in (lesion.segment.node, *lesion.record.parts))
            self._confine([*exam.record.parts, *own], [layouts.BESIDE])
        else:
            self.clear()

    def clear(self) -> None:
        self._confine((), ())

    def _confine(self, nodes: Iterable[Node], barred: Collection[str]) -> None:
        scene = self._exam.scene
        views = [view for view in nodesOf(scene, "vtkMRMLAbstractViewNode") if layouts.roleOfView(view) not in barred]
        wanted = [node.GetDisplayNode() for node in filter(isOverlay, nodes)]
        for kind in ("vtkMRMLMarkupsDisplayNode", "vtkMRMLSegmentationDisplayNode"):
            for display in nodesOf(scene, kind):
                if display.GetAttribute(CONFINED) or (display in wanted and not display.GetNumberOfViewNodeIDs()):
                    ids = [view.GetID() for view in views] if display in wanted else []
                    display.SetAttribute(CONFINED, "1" if ids else None)
                    if list(display.GetViewNodeIDs()) != ids:
                        display.SetViewNodeIDs(ids)

"""Which layout there is, and where its views look."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from SEACLib.geometry import Box, Index
from SEACModule.scene import cameras, layouts
from SEACModule.scene.attention import Attention
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.nodes import Node, nodesOf
from SEACModule.scene.segments import SURFACE
from SEACModule.scene.tasks import Tasks

MARGIN_MM = 20.0
_APART = layouts.MIP, layouts.BESIDE
"""These views are no planes of the exam."""


class Framing:
    """The views move when an exam comes on view and when the user asks. Otherwise they stay as the user left them."""

    def __init__(self, exam: SceneExam, tasks: Tasks, attention: Attention) -> None:
        self._exam, self._tasks, self._attention, self._scene = exam, tasks, attention, exam.scene
        self._awaited: SceneLesion | None = None
        self._provisional: dict[Node, tuple[list[float], tuple[int, ...]]] = {}

    def setLayout(self, layout: int) -> None:
        layouts.setLayout(self._scene, layout)
        lesion = self._exam.lesion
        if layout == layouts.SIDE_BY_SIDE and lesion and not lesion.image:
            lesion.retrace()
        elif layout == layouts.READING:  # It has no use for surfaces, which slow the sliders.
            for node in {each.segment.node for each in self._exam.lesions}:
                if node.GetSegmentation().GetSourceRepresentationName() != SURFACE:
                    node.RemoveClosedSurfaceRepresentation()
        self._tasks.later(self._present)  # a new view first takes its size, and scrolls itself to 0

    def showPlot(self, role: str) -> None:
        self._exam.show(plot=role)
        if not layouts.hasPlot(self._scene):
            self.setLayout(layouts.READING)

    def goTo(self, lesion: SceneLesion) -> None:
        """Select a lesion and fill the views with it or, if it is yet to be outlined, with the breasts."""
        self._exam.select(lesion)
        self.lookAtLesion()

    def lookAtLesion(self) -> None:
        if (lesion := self._exam.lesion) and lesion.site:
            self.zoomTo(lesion.outline.extent.box, lesion.anchor)
        else:
            self._frame(self._exam.breastsBox, None)

    def lookAtExam(self) -> None:
        self._frame(self._exam.series.grid.box, None)

    def lookAtLesionOnceOutlined(self) -> None:
        self._awaited = self._exam.lesion

    def lookAt(self, voxel: Index) -> None:
        """Scroll the views to a voxel, and centre those that it is not in."""
        for view in self._planes():
            cameras.reveal(view, self._exam.space.toWorld(voxel))

    def zoomTo(self, box: Box, voxel: Index) -> None:
        self._frame(box.grown(cameras.inVoxels(self._exam.space, MARGIN_MM)), voxel)

    def positions(self) -> dict[str, list[float]]:
        return {view.GetLayoutName(): cameras.positionOf(view) for view in self._planes()}

    def restore(self, positions: dict[str, list[float]]) -> None:
        self._awaited = None
        for view in self._planes():
            if position := positions.get(view.GetLayoutName()):
                self._provisional.pop(view, None)
                cameras.setPosition(view, position)

    def remember(self) -> None:
        """For when the user returns from another exam."""
        if self._exam.record.get("framing") == "as it is":
            self._exam.record.set("framing", self.positions())

    def sync(self) -> None:
        record = self._exam.record
        if (framing := record.get("framing")) != "as it is" and (self._attention.isActive or framing):
            record.set("framing", "as it is")
            if framing:
                self._tasks.later(partial(self._present, framing))
            elif record.get("keepsLayout") or layouts.layoutOf(self._scene) in (layouts.READING, *layouts.VISITS):
                self._tasks.later(self._present)
            else:
                self.setLayout(layouts.READING)
        self._lookAtBreasts()
        if (lesion := self._awaited) and not lesion.isOutlining:
            self._awaited = None
            if lesion is self._exam.lesion and lesion.region:
                self.lookAtLesion()

    def _lookAtBreasts(self) -> None:
        """Views that opened without a lesion go to the breasts once those are found, unless they were moved."""
        exam = self._exam
        if not exam.preparing.hasSoughtAnatomy:
            return
        views, self._provisional = self._provisional, {}
        if anatomy := exam.preparing.anatomy:
            for view in [view for view, before in views.items() if view.GetScene() and cameras.isAt(view, *before)]:
                cameras.frameSlice(view, exam.space, exam.breastsBox, cameras.middleOf(anatomy.breasts[0].box))

    def _present(self, positions: dict[str, list[float]] | None = None) -> None:
        space = self._exam.space
        acquired = cameras.acquiredOrientation(space)
        across = dict(zip(layouts.PLANES[1:], (each for each in cameras.ORIENTATIONS if each != acquired), strict=True))
        for view, layers in layouts.sliceViews(self._scene):
            if (role := layouts.roleOfView(view)) is None:
                cameras.align(view, space, view.GetDefaultOrientation() or "Axial")
            elif role not in _APART:
                cameras.align(view, space, across.get(role, acquired))
                layers.SetLinkedControl(True)
                layers.SetHotLinkedControl(True)
        if surfaceView := layouts.viewOf(self._scene, layouts.SURFACE, "vtkMRMLViewNode"):
            surfaceView.SetBoxVisible(False)
            surfaceView.SetAxisLabelsVisible(False)
            surfaceView.SetBackgroundColor(0.05, 0.06, 0.08)
            surfaceView.SetBackgroundColor2(0.16, 0.19, 0.24)
        self.lookAtLesion()
        if not (self._exam.lesion and self._exam.lesion.site):
            self._provisional = {view: (cameras.positionOf(view), view.GetDimensions()) for view in self._planes()}
        self.restore(positions or {})
        self._lookAtBreasts()

    def _frame(self, box: Box, voxel: Index | None) -> None:
        """Without a voxel to cut through, the views keep their slices, unless those miss the exam."""
        self._provisional = {}
        for view in self._planes():
            cameras.frameSlice(view, self._exam.space, box, voxel)
        for camera in nodesOf(self._scene, "vtkMRMLCameraNode") if voxel else ():
            cameras.frameCamera(camera, self._exam.space, box)

    def _planes(self) -> Iterator[Node]:
        return (view for view, _layers in layouts.sliceViews(self._scene) if layouts.roleOfView(view) not in _APART)

"""The current lesion's functional tumour volume in the views: its box, to be dragged, and the voxels that count."""

from __future__ import annotations

from dataclasses import dataclass

from SEACLib.geometry import Box, Grid
from SEACLib.measurement import functional_tumour
from SEACLib.region import Region
from SEACModule.scene.attention import Attention
from SEACModule.scene.boxes import ROI, boxOf, setBox, setUpBox
from SEACModule.scene.derived import Drawn
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.markers import styleMarkup
from SEACModule.scene.nodes import Node
from SEACModule.scene.segments import Segment, setUpSegmentation
from SEACModule.scene.tasks import Tasks

BOX, VOXELS = "ftvBox", "ftvVoxels"
_COLOUR = (0.2, 0.9, 0.9)


@dataclass(frozen=True)
class _Placed:
    """A box as it was put into a node. If that holds another now, the user has dragged it."""

    node: Node
    lesion: SceneLesion
    grid: Grid
    box: Box


class Ftv:
    """The finding holds the box, and the markup only shows it. A drag reaches the finding when it ends."""

    def __init__(self, exam: SceneExam, tasks: Tasks, attention: Attention) -> None:
        self._exam, self._status, self._attention = exam, tasks.status, attention
        self._voxels: Drawn[Region] = Drawn(tasks, functional_tumour, self._drawVoxels, exam.record, [VOXELS])
        self._placed: _Placed | None = None

    @property
    def isMeasurable(self) -> bool:
        prepared, lesion = self._exam.preparing.surveyed, self._exam.lesion
        if not (prepared and lesion and lesion.site):
            return False
        return prepared.dynamic and not prepared.problem and prepared.scale.has_percentages

    @property
    def watched(self) -> list[Node]:
        return list(filter(None, [self._exam.record.part(BOX)]))

    def sync(self) -> None:
        if self._attention.isHeld:
            return
        exam, lesion = self._exam, self._exam.lesion
        with self._status.catching():
            self._followDrag()
        if lesion and exam.display.showsFtv and self.isMeasurable:
            self._drawBox(lesion)
            self._voxels.update((lesion, exam.series), exam.series, lesion.outline)
        else:
            exam.record.removePart(BOX)
            self._voxels.update(None)

    def _followDrag(self) -> None:
        exam, placed, self._placed = self._exam, self._placed, None
        if not (placed and placed.node is exam.record.part(BOX) and placed.lesion in exam.lesions):
            return
        if placed.grid == exam.series.grid and (box := boxOf(placed.node, exam.space)) != placed.box:
            placed.lesion.setFtv(box=box & placed.grid.box)

    def _drawBox(self, lesion: SceneLesion) -> None:
        exam, box = self._exam, lesion.finding.ftv_box

        def setUp(node: Node) -> None:
            styleMarkup(node, exam.space, _COLOUR)
            setUpBox(node)
            setBox(node, box, exam.space)

        node = exam.record.ensurePart(BOX, ROI, _("FTV box"), setUp)
        if boxOf(node, exam.space) != box:
            setBox(node, box, exam.space)
        self._placed = _Placed(node, lesion, exam.series.grid, boxOf(node, exam.space))

    def _drawVoxels(self, tumour: Region) -> None:
        space, name = self._exam.space, _("Functional tumour volume")
        node = self._exam.record.ensurePart(
            VOXELS, "vtkMRMLSegmentationNode", name, lambda node: setUpSegmentation(node, space, fill=0.25, lineWidth=0)
        )
        Segment.ensure(node, name, _COLOUR, VOXELS).write(tumour, space)

"""A lesion's clicks and limiting box as markups, which the user can drag and delete."""

from __future__ import annotations

from functools import partial

from SEACLib.geometry import Box, Index
from SEACModule.scene.boxes import ROI, boxOf, setBox, setUpBox
from SEACModule.scene.i18n import _
from SEACModule.scene.nodes import Node
from SEACModule.scene.record import Record
from SEACModule.scene.volumes import Space

INCLUDE, EXCLUDE, LIMIT = "include", "exclude", "limit"
COLOURS = {INCLUDE: (0.1, 0.9, 0.3), EXCLUDE: (1.0, 0.25, 0.25), LIMIT: (0.4, 0.7, 1.0)}


class Markers:
    """Reads and writes the markups of a lesion's record as voxels. A role is `INCLUDE`, `EXCLUDE` or `LIMIT`."""

    def __init__(self, record: Record, space: Space) -> None:
        self._record, self._space = record, space

    def node(self, role: str) -> Node:
        names = {INCLUDE: _("Include clicks"), EXCLUDE: _("Exclude clicks"), LIMIT: _("Limiting box")}
        className = ROI if role == LIMIT else "vtkMRMLMarkupsFiducialNode"
        return self._record.ensurePart(role, className, names[role], partial(self._setUp, role))

    @property
    def clickNodes(self) -> list[Node]:
        return list(filter(None, map(self._record.part, (INCLUDE, EXCLUDE))))

    def clicks(self, role: str) -> tuple[Index, ...]:
        """The clicked voxels, in order. The point that follows the mouse before a click is not one of them."""
        node = self._record.part(role)
        return tuple(self.voxelOf(node, n) for n in placedPoints(node)) if node else ()

    def voxelOf(self, node: Node, point: int) -> Index:
        return self._space.voxelAt(node.GetNthControlPointPositionWorld(point))

    def add(self, role: str, voxel: Index) -> None:
        self.node(role).AddControlPointWorld(self._space.toWorld(voxel))

    def setClicks(self, role: str, voxels: tuple[Index, ...]) -> None:
        """Points that are right already stay exactly where they were clicked."""
        while (present := self.clicks(role)) != voxels[: len(present)]:
            self.node(role).RemoveNthControlPoint(placedPoints(self.node(role))[-1])
        for voxel in voxels[len(present) :]:
            self.add(role, voxel)

    @property
    def limit(self) -> Box | None:
        """The voxels whose centres are in the limiting box."""
        return boxOf(node, self._space) if (node := self._record.part(LIMIT)) else None

    def setLimit(self, box: Box | None) -> None:
        if box is None:
            self._record.removePart(LIMIT)
        elif box != self.limit:
            setBox(self.node(LIMIT), box, self._space)

    def _setUp(self, role: str, node: Node) -> None:
        styleMarkup(node, self._space, COLOURS[role])
        display = node.GetDisplayNode()
        if role == LIMIT:
            setUpBox(node)
        else:
            display.SetGlyphScale(5)
            display.SetGlyphType(display.ThickCross2D if role == INCLUDE else display.Dash2D)


def styleMarkup(node: Node, space: Space, colour: tuple[float, ...]) -> None:
    """Put a new markup on the exam, in one colour and without labels."""
    space.adopt(node)
    display = node.GetDisplayNode()
    display.SetSelectedColor(colour)
    display.SetActiveColor(colour)
    display.PointLabelsVisibilityOff()
    display.PropertiesLabelVisibilityOff()


def placedPoints(node: Node) -> list[int]:
    points = range(node.GetNumberOfControlPoints())
    return [n for n in points if node.GetNthControlPointPositionStatus(n) == node.PositionDefined]

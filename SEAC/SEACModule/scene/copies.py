"""Outlines that are drawn once more, where the lesions' own segments cannot be."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from SEACLib.region import Region
from SEACModule.scene import layouts
from SEACModule.scene.nodes import Node
from SEACModule.scene.record import Record
from SEACModule.scene.segments import Colour, Segment, setUpSegmentation
from SEACModule.scene.volumes import Space


class Original(NamedTuple):
    name: str
    colour: Colour
    region: Region


class Copies:
    """A segmentation among a record's parts, for the slice view in the role ``view`` or else for all."""

    def __init__(self, record: Record, role: str, name: str, view: str | None = None) -> None:
        self._record, self._role, self._name, self._view = record, role, name, view
        self._drawn: dict[Any, tuple[Segment, object]] = {}

    def show(
        self, originals: Mapping[Any, Original], space: Space, change: Callable[[Region], Region] = Region.trimmed
    ) -> None:
        """``change`` puts a region on the grid of ``space``. Only what differs from the last time is drawn."""
        if not originals:
            self.clear()
            return

        def setUp(node: Node) -> None:
            setUpSegmentation(node, space)
            if self._view:
                node.GetDisplayNode().AddViewNodeID(layouts.viewId(self._view))
            self._drawn = {}

        node = self._record.ensurePart(self._role, "vtkMRMLSegmentationNode", self._name, setUp)
        for key in self._drawn.keys() - originals.keys():
            node.RemoveSegment(self._drawn.pop(key)[0].id)
        for key, (name, colour, region) in originals.items():
            segment, drawn = self._drawn.get(key, (None, None))
            if not (segment and segment.exists):
                segment, drawn = Segment.ensure(node, name, colour), None
            if drawn != (region, change):
                segment.write(change(region), space)
                self._drawn[key] = segment, (region, change)
            segment.vtkSegment.SetColor(colour)
            segment.vtkSegment.SetName(name)

    def clear(self) -> None:
        self._record.removePart(self._role)
        self._drawn = {}

"""Brings the records of a scene that an earlier release saved up to date, before anything else reads them."""

from __future__ import annotations

import uuid
from collections import defaultdict
from typing import Any

from SEACLib.io.segments import COLOUR
from SEACLib.stored.findings import first_release_finding
from SEACModule.scene.exam import expertsOf, segmentOf
from SEACModule.scene.i18n import _
from SEACModule.scene.images import sourceNodes
from SEACModule.scene.nodes import Node, nodesOf, removeNode, roleOf
from SEACModule.scene.record import SAVED_PARTS, SCENE, Record
from SEACModule.scene.saving import coded
from SEACModule.scene.segments import Segment
from SEACModule.scene.sources import SequenceSource, sourceOf


def upgradeScene(scene: Any) -> int:
    """Returns the number of outlines that the saved files lack."""
    records = [Record(node) for kind in ("exam", "lesion") for node in Record.find(scene, kind)]
    first = [record for record in records if record.get("version") == 1]
    lost = _fromVersion1(scene, first) if first else 0
    for record in records:
        if record.get("version") == 2:
            _fromVersion2(record)
        if record.get("version") < 4:
            _fromVersion3(record)
        record.set("version", SCENE.version)
    return lost


def _fromVersion3(record: Record) -> None:
    """Version 3 left no mark on outlines that it kept out of some views. It knew no pairs, and no erased voxels."""
    if (lesions := record.part("lesions")) and (display := lesions.GetDisplayNode()):
        display.RemoveAllViewNodeIDs()


def _fromVersion2(record: Record) -> None:
    """Version 2 listed how many phases preceded the contrast, and then those used. It knew no more of a `Phasing`."""
    if phasing := record.get("phasing"):
        record.set("phasing", {"preContrast": phasing[0], "phases": phasing[1:]})


def _fromVersion1(scene: Any, records: list[Record]) -> int:
    """Version 1 saved every part, and gave those of all exams and lesions the same names.

    In a scene that was saved as a folder, each may thus hold another's content. The records are right.
    """
    lost = _partSharedFiles(scene, records)
    for record in records:
        if outline := record.get("outline"):
            clicks = {key: outline[key] for key in ("include", "exclude", "limit")}
            finding = first_release_finding(str(uuid.uuid4()), "", clicks, outline["settings"], outline["doubts"])
            record.set("finding", finding | {"outline_sha256": outline["computed"]})
            record.set("settings", outline["settings"])
            record.node.UnsetParameter("outline")
        if record.get("sources"):
            record.set("framing", "as it is")
            _returnStrayPhase(record)
        for node in record.parts:
            if roleOf(node) in SAVED_PARTS:
                node.SetName(coded(node.GetName()))
            else:
                removeNode(node)
    return lost


def _returnStrayPhase(record: Record) -> None:
    """Hardening a transform moved the phase on view alone, and left the lesions with the others."""
    nodes = sourceNodes(record)
    if all(nodes) and isinstance(source := sourceOf(nodes), SequenceSource) and source.frame:
        grids = [grid for grid, _time in source.stamp()[:-1]]
        others = grids[: source.phase] + grids[source.phase + 1 :]
        stray = grids[source.phase]
        if len(set(others)) == 1 and stray.size == others[0].size and not stray.matches(others[0]):
            source.moveAll(others[0])


def _partSharedFiles(scene: Any, records: list[Record]) -> int:
    """Where the segmentations of several exams were saved to one file, leave its segments to the exam that has them.

    The lesions of the others have lost their outlines. They keep their clicks, on empty segments.
    """
    sharing: defaultdict[str | None, list[Node]] = defaultdict(list)
    for node in nodesOf(scene, "vtkMRMLSegmentationNode"):
        if roleOf(node) in SAVED_PARTS:
            sharing[_fileOf(node)].append(node)
    lesions = {segmentOf(record): record for record in records}
    claims, count = {*lesions, *(expert for record in records for expert in expertsOf(record))}, 0
    for nodes in (nodes for file, nodes in sharing.items() if file):
        owner = max(reversed(nodes), key=lambda node: len(claims.intersection(Segment.allOf(node))))
        for node in (node for node in nodes if node is not owner):
            node.GetSegmentation().RemoveAllSegments()
            lost = [segment for segment, record in lesions.items() if segment.node is node and record.get("outline")]
            for number, segment in enumerate(lost, 1):
                Segment.ensure(node, _("Lesion {number}").format(number=number), COLOUR, segment.id)
            count += len(lost)
    return count


def _fileOf(node: Node) -> str | None:
    storage = node.GetStorageNode()
    return storage and storage.GetFullNameFromFileName()

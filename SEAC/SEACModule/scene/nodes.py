"""Finding and removing nodes."""

from __future__ import annotations

from typing import Any

Node = Any
"""A node of the MRML scene. VTK's wrappers have no type information."""

PART_ATTRIBUTE = "SEAC.Part"


def nodesOf(scene: Any, className: str) -> list[Node]:
    return [scene.GetNthNodeByClass(n, className) for n in range(scene.GetNumberOfNodesByClass(className))]


def roleOf(node: Node) -> str | None:
    """The role of a node that this module made, or None for any other."""
    return node.GetAttribute(PART_ATTRIBUTE)


def isOverlay(node: Node) -> bool:
    """Whether slice views draw it over whichever image they show."""
    return node.IsA("vtkMRMLMarkupsNode") or node.IsA("vtkMRMLSegmentationNode")


def helpersOf(node: Node) -> list[Node]:
    """A node's display and storage nodes."""
    roles = ("display", "storage")
    found = (node.GetNthNodeReference(role, n) for role in roles for n in range(node.GetNumberOfNodeReferences(role)))
    return [helper for helper in found if helper]


def removeNode(node: Node) -> None:
    """Remove a node with its display and storage nodes."""
    scene = node.GetScene()
    for each in (node, *helpersOf(node)) if scene else ():
        if scene.IsNodePresent(each):
            scene.RemoveNode(each)

"""How exams and lesions are stored in a scene."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from SEACLib.stored import Format
from SEACModule.scene.i18n import _
from SEACModule.scene.nodes import PART_ATTRIBUTE, Node, isOverlay, nodesOf, removeNode, roleOf
from SEACModule.scene.saving import coded, leaveUnsaved

SCENE = Format("scene", 4, "")
"""Its upgrades act on nodes, and are in `upgrading`."""
SAVED_PARTS = ("lesions", "experts", "embedding")
"""The roles of the parts that are saved with a scene. All others are made again when it opens."""
_CLASS, _KIND, _PART = "vtkMRMLScriptedModuleNode", "SEAC.Record", "part."


class Record:
    """A hidden node that holds JSON values by name, and refers to other nodes by role.

    Its parts are the nodes that it owns. The user may delete any of them, so they are made when they are needed.
    """

    def __init__(self, node: Node) -> None:
        self.node = node
        SCENE.check(self.get("version", SCENE.version), _("This scene"))

    @classmethod
    def create(cls, scene: Any, kind: str) -> Record:
        record = cls(scene.AddNewNodeByClass(_CLASS, scene.GenerateUniqueName(f"SEAC {kind}")))
        record.node.SetAttribute(_KIND, kind)
        record.set("version", SCENE.version)
        return record

    @staticmethod
    def find(scene: Any, kind: str) -> list[Node]:
        return [node for node in nodesOf(scene, _CLASS) if node.GetAttribute(_KIND) == kind]

    def get(self, name: str, default: Any = None) -> Any:
        return json.loads(self.node.GetParameter(name)) if self.node.HasParameter(name) else default

    def set(self, name: str, value: Any) -> None:
        self.node.SetParameter(name, json.dumps(value))

    def linked(self, role: str) -> Node | None:
        return self.node.GetNodeReference(role)

    def link(self, role: str, node: Node | None) -> None:
        if self.linked(role) is not node:
            self.node.SetNodeReferenceID(role, node and node.GetID())

    @property
    def parts(self) -> list[Node]:
        """In the order to remove them in: Slicer logs an error if a volume on view loses its colour table."""
        roles = map(self.node.GetNthNodeReferenceRole, range(self.node.GetNumberOfNodeReferenceRoles()))
        parts = (node for role in roles if role.startswith(_PART) and (node := self.linked(role)))
        return sorted(parts, key=lambda node: node.IsA("vtkMRMLColorNode"))

    def part(self, role: str) -> Node | None:
        return self.linked(_PART + role)

    def ensurePart(
        self,
        role: str,
        className: str,
        name: str,
        setUp: Callable[[Node], object] | None = None,
        isHidden: bool = False,
    ) -> Node:
        """The part in this role. If there is none, it is made, given display nodes and passed to ``setUp``.

        Keep the user's words out of ``name``: Slicer makes a file name of it, and cannot reopen a scene with some.
        """
        if (node := self.part(role)) is None:
            isSaved, scene = role in SAVED_PARTS, self.node.GetScene()
            node = scene.CreateNodeByClass(className)
            node.UnRegister(None)
            node.SetName(coded(name) if isSaved else name)
            node.SetAttribute(PART_ATTRIBUTE, role)
            if isHidden:
                node.HideFromEditorsOn()
            scene.AddNode(node)
            if node.IsA("vtkMRMLDisplayableNode") and not isHidden:
                node.CreateDefaultDisplayNodes()
            if isOverlay(node) and self.get("isShown") is False:
                node.SetDisplayVisibility(False)
            if not isSaved:
                leaveUnsaved(node)
            self.link(_PART + role, node)
            if setUp:
                setUp(node)
        return node

    def showParts(self, isShown: bool) -> None:
        """Also those that are made later. Acts on a change only, so that the user can still hide and show them."""
        if isShown != self.get("isShown"):
            self.set("isShown", isShown)
            for node in filter(isOverlay, self.parts):
                node.SetDisplayVisibility(isShown)

    def removePart(self, role: str) -> None:
        if node := self.part(role):
            removeNode(node)

    def removeUnsavedParts(self) -> None:
        for node in self.parts:
            if roleOf(node) not in SAVED_PARTS:
                removeNode(node)

    def remove(self) -> None:
        for node in (*self.parts, self.node):
            removeNode(node)

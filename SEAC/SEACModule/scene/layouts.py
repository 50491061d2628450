"""The module's arrangements of views. This file is imported as Slicer starts, so it loads nothing heavy."""

from __future__ import annotations

from typing import Any
from xml.sax.saxutils import escape

from SEACModule.scene.i18n import _
from SEACModule.scene.nodes import Node, nodesOf

SIDE_BY_SIDE, METHODS, READING = 7321, 7322, 7323
VISITS = AFTER_EARLIER, BEFORE_LATER = 7324, 7325
"""The acquired plane with another visit beside it. The earlier of the two is on the left."""
TAG = "SEAC"
"""Begins the singleton tag of each of the module's views. The rest of the tag is the view's role."""
MIP, PLOT, SURFACE, BESIDE = "mip", "plot", "surface", "beside"
PLANES = ("exam", "across0", "across1")
"""The roles of the acquired plane and of the two planes across it."""


def methodLabels() -> dict[str, str]:
    return {"spectral": _("Spectral"), "pca": _("PCA"), "fcm": _("FCM"), "peak": _("Peak")}


def addLayouts(layoutNode: Node) -> None:
    labels = {"exam": "1", "across0": "2", "across1": "3", "preim": "P", "gradient": "G"}
    exam, *across, preim, gradient = (_view("Slice", role, label) for role, label in labels.items())
    plot, surface = _view("Plot", PLOT, _("Curves")), _view("", SURFACE, _("3D"))
    methods = [_view("Slice", name, label) for name, label in methodLabels().items()]
    beside = _view("Slice", BESIDE, "V")
    arrangements = {
        AFTER_EARLIER: _grid([[beside, exam]]),
        BEFORE_LATER: _grid([[exam, beside]]),
        READING: _grid([[_view("Slice", MIP, _("MIP")), exam, preim], [plot, *across]], firstWidth=700),
        SIDE_BY_SIDE: _grid([[exam, preim, gradient], [surface, plot]]),
        METHODS: _grid([methods[:2], methods[2:]]),
    }
    for layout, description in arrangements.items():
        if not layoutNode.IsLayoutDescription(layout):
            layoutNode.AddLayoutDescription(layout, description)


def layoutOf(scene: Any) -> int:
    node = scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    return node.GetViewArrangement() if node else 0  # Slicer can run without views


def setLayout(scene: Any, layout: int) -> None:
    if node := scene.GetFirstNodeByClass("vtkMRMLLayoutNode"):
        addLayouts(node)
        node.RemoveAllMaximizedViewNodes()
        node.SetViewArrangement(layout)


def toggleMaximised(view: Node) -> None:
    node = view.GetScene().GetFirstNodeByClass("vtkMRMLLayoutNode")
    (node.RemoveMaximizedViewNode if node.IsMaximizedViewNode(view) else node.AddMaximizedViewNode)(view)


def hasPlot(scene: Any) -> bool:
    node = scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    return bool(node) and "vtkMRMLPlotViewNode" in node.GetLayoutDescription(node.GetViewArrangement())


def sliceViews(scene: Any) -> list[tuple[Node, Node]]:
    """Each slice view with its layers, whether or not the layout has it."""
    layers = {node.GetLayoutName(): node for node in nodesOf(scene, "vtkMRMLSliceCompositeNode")}
    views = nodesOf(scene, "vtkMRMLSliceNode")
    return [(view, layers[view.GetLayoutName()]) for view in views if view.GetLayoutName() in layers]


def viewOf(scene: Any, role: str, className: str = "vtkMRMLSliceNode") -> Node | None:
    return scene.GetSingletonNode(TAG + role, className)


def viewId(role: str) -> str:
    """Of a slice view, which need not exist yet."""
    return f"vtkMRMLSliceNode{TAG}{role}"


def roleOfView(view: Node) -> str | None:
    """None for one of Slicer's own."""
    name = view.GetLayoutName()
    return name.removeprefix(TAG) if name.startswith(TAG) else None


def groupOf(role: str) -> int:
    """Views are linked within their group, which leaves Slicer's own views, the MIP and the other visit alone."""
    return {MIP: READING, BESIDE: AFTER_EARLIER}.get(role, METHODS if role in methodLabels() else SIDE_BY_SIDE)


def _grid(rows: list[list[str]], firstWidth: int = 500) -> str:
    return _layout("vertical", [_layout("horizontal", row, firstWidth) for row in rows], 500)


def _layout(direction: str, items: list[str], firstSize: int) -> str:
    cells = "".join(f'<item splitSize="{500 if n else firstSize}">{item}</item>' for n, item in enumerate(items))
    return f'<layout type="{direction}" split="true">{cells}</layout>'


def _view(kind: str, role: str, label: str) -> str:
    className = {"Slice": "vtkMRMLSliceNode", "Plot": "vtkMRMLPlotViewNode", "": "vtkMRMLViewNode"}[kind]
    properties = {"viewlabel": escape(label), "viewcolor": "#b9c4d0", "viewgroup": groupOf(role)}
    if kind == "Slice":
        properties["orientation"] = "Axial"
    tags = "".join(f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items())
    return f'<view class="{className}" singletontag="{TAG}{role}">{tags}</view>'

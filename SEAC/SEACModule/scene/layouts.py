"""The module's arrangements of views. This file is imported as Slicer starts, so it loads nothing heavy."""

from __future__ import annotations

from typing import Any
from xml.sax.saxutils import escape

import slicer

from SEACModule.scene.i18n import _

THREE_PLANES = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
THREE_PLANES_AND_PLOT = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpPlotView
SIDE_BY_SIDE, METHODS = 7321, 7322
TAG = "SEAC"
"""Begins the singleton tag of each of the module's views. The rest of the tag names the image that it shows."""


def methodLabels() -> dict[str, str]:
    return {"spectral": _("Spectral"), "pca": _("PCA"), "fcm": _("FCM"), "peak": _("Peak")}


def addLayouts(layoutNode: Any) -> None:
    images = [_view("Slice", name, name[0].upper(), SIDE_BY_SIDE) for name in ("exam", "preim", "gradient")]
    results = [_view("", "surface", _("3D"), SIDE_BY_SIDE), _view("Plot", "plot", _("Curves"), SIDE_BY_SIDE)]
    methods = [_view("Slice", name, label, METHODS) for name, label in methodLabels().items()]
    for layout, rows in {SIDE_BY_SIDE: (images, results), METHODS: (methods[:2], methods[2:])}.items():
        if not layoutNode.IsLayoutDescription(layout):
            layoutNode.AddLayoutDescription(layout, _layout("vertical", [_layout("horizontal", row) for row in rows]))


def _layout(direction: str, items: list[str]) -> str:
    cells = "".join(f'<item splitSize="500">{item}</item>' for item in items)
    return f'<layout type="{direction}" split="true">{cells}</layout>'


def _view(kind: str, name: str, label: str, group: int) -> str:
    """Each layout's views are a group, so that linking them leaves Slicer's own views alone."""
    className = {"Slice": "vtkMRMLSliceNode", "Plot": "vtkMRMLPlotViewNode", "": "vtkMRMLViewNode"}[kind]
    properties = {"viewlabel": escape(label), "viewcolor": "#b9c4d0", "viewgroup": group}
    if kind == "Slice":
        properties["orientation"] = "Axial"
    tags = "".join(f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items())
    return f'<view class="{className}" singletontag="{TAG}{name}">{tags}</view>'

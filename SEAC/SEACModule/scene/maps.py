"""The images that help to find a lesion, and how each is displayed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib import measurement
from SEACLib.geometry import Grid
from SEACLib.representations import ParametricImage
from SEACLib.series import Series
from SEACModule.scene.exam import Exam
from SEACModule.scene.i18n import _
from SEACModule.scene.record import Node
from SEACModule.scene.volumes import setVoxels, setWindow

_RAINBOW = "vtkMRMLColorTableNodeReverseRainbow"


@dataclass(frozen=True)
class Map:
    """``colourRange`` makes it an overlay, blue to red between these values and transparent under the first."""

    name: str
    compute: Callable[[Series], NDArray[Any]]
    colourRange: tuple[float, float] | None = None


MAPS = {
    "subtraction": Map(_("Subtraction"), measurement.subtraction),
    "mip": Map(_("Subtraction MIP"), measurement.subtraction_mip),
    "curveType": Map(_("Curve type"), measurement.curve_types, (1, 3)),
    "enhancement": Map(_("Percent enhancement"), measurement.percent_enhancement, (50, 250)),
    "ser": Map(_("SER"), measurement.signal_enhancement_ratio, (0.5, 1.75)),
}


def addMap(exam: Exam, role: str, voxels: NDArray[Any]) -> Node:
    """Make a computed map a part of the exam."""
    volume = exam.record.ensurePart(role, "vtkMRMLScalarVolumeNode", MAPS[role].name, exam.space.adopt)
    colourRange, display = MAPS[role].colourRange, volume.GetDisplayNode()
    setWindow(volume, *(colourRange or measurement.display_range(voxels)))
    if colourRange:
        display.SetAndObserveColorNodeID(_RAINBOW)
        display.InterpolateOff()
        display.SetThreshold(colourRange[0], np.finfo(np.float32).max)
        display.ApplyThresholdOn()
    if role == "curveType":
        colours = exam.record.ensurePart("curveColours", "vtkMRMLColorTableNode", MAPS[role].name, _fillCurveColours)
        display.SetAndObserveColorNodeID(colours.GetID())
        display.SetWindowLevelMinMax(0, len(measurement.CurveType) - 1)
    setVoxels(volume, voxels, _slab(exam.series.grid) if role == "mip" else exam.series.grid)
    return volume


def showParametricImage(exam: Exam, image: ParametricImage, role: str, name: str, isGradient: bool = False) -> Node:
    """Make the PrEIm or the tensor gradient a part of the exam."""
    className = "vtkMRMLScalarVolumeNode" if isGradient else "vtkMRMLVectorVolumeNode"
    volume = exam.record.ensurePart(role, className, name, exam.space.adopt)
    setWindow(volume, *(measurement.display_range(image.gradient) if isGradient else (0, 255)))
    setVoxels(volume, image.gradient if isGradient else image.preim, image.grid)
    return volume


def _slab(grid: Grid) -> Grid:
    """One slice as thick as the whole exam, so that a projection is seen at every depth."""
    depth = grid.size[2]
    spacing = (*grid.spacing[:2], grid.spacing[2] * depth)
    return Grid((*grid.size[:2], 1), spacing, tuple(grid.to_lps((0, 0, (depth - 1) / 2))), grid.direction)


def _fillCurveColours(table: Node) -> None:
    """Slicer scales a volume's window to 256 entries."""
    table.SetTypeToUser()
    table.SetNumberOfColors(256)
    for entry in range(256):
        kind = measurement.CurveType(round(entry / 255 * (len(measurement.CurveType) - 1)))
        colour = np.divide(measurement.CURVE_COLOURS.get(kind, (0, 0, 0)), 255)
        table.SetColor(entry, kind.name.lower(), *colour, 1.0)

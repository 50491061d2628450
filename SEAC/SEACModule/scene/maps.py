"""The images that help to find and to judge a lesion, and how each is displayed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib import measurement
from SEACLib.geometry import Grid, Mask
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.representations import ParametricImage
from SEACLib.series import Series
from SEACModule.scene import layouts
from SEACModule.scene.derived import Derived, Drawn
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.i18n import _
from SEACModule.scene.nodes import Node
from SEACModule.scene.tasks import Tasks
from SEACModule.scene.volumes import greyRange, setVoxels, setWindow

SUBTRACTION = "subtraction"
_BLUE, _GREEN, _RED = measurement.CURVE_COLOURS.values()
_ORANGE = (255, 140, 30)


@dataclass(frozen=True)
class ColourMap:
    """It has ``colours`` for some rising values, and is clear under the first."""

    name: str
    image: Callable[[Series], NDArray[Any]]
    colours: Mapping[Any, tuple[int, int, int]]
    needsLatePhase: bool = True

    def suits(self, surveyed: PreparedExam) -> bool:
        if not (hasBaseline(surveyed) and surveyed.scale.has_percentages):
            return False
        return not self.needsLatePhase or surveyed.timeline.late is not None


COLOUR_MAPS = {
    "curveType": ColourMap(_("Curve type"), measurement.curve_types, measurement.CURVE_COLOURS),
    "enhancement": ColourMap(
        _("Enhancement"), measurement.percent_enhancement, {50: _BLUE, 100: _GREEN, 150: _ORANGE, 250: _RED}, False
    ),
    "ser": ColourMap(
        _("SER"), measurement.signal_enhancement_ratio, {0.25: _BLUE, 1: _GREEN, 1.3: _ORANGE, 1.75: _RED}
    ),
}


@dataclass(frozen=True, eq=False)
class Rise:
    """A phase minus the baseline or, where there is none, an image as it is.

    Attributes:
        number: The phase's in the series, or None if the user has left it out.
        white: Of a subtraction, the same for all phases. None otherwise.
        isAligned: Whether any motion that is corrected at all is undone in it.
        inBreasts: The voxels that a MIP shows, if the anatomy is known.
    """

    number: int | None
    voxels: NDArray[Any]
    white: float | None = None
    isAligned: bool = False
    inBreasts: Mask | None = None

    def projectable(self) -> NDArray[Any]:
        """For a task, as it may copy the voxels."""
        return self.voxels if self.inBreasts is None else self.voxels * self.inBreasts

    def named(self, kind: str) -> str:
        if self.number is None:
            return _("{kind}, of an image left out").format(kind=kind)
        words = _("{kind}, phase {number}") if self.white else _("{kind} of image {number}")
        return words.format(kind=kind, number=self.number)


@dataclass(frozen=True, eq=False)
class Coloured:
    """The voxels of the colour map ``role`` that pass the threshold."""

    role: str
    voxels: NDArray[Any]


class Maps:
    """Computes what the views need in the background. Each image is the exam's part in the role that names it."""

    def __init__(self, exam: SceneExam, tasks: Tasks) -> None:
        self._exam, record = exam, exam.record
        self._early: Derived[Rise] = Derived(tasks, earlyRise)
        self._percent: Derived[NDArray[Any]] = Derived(tasks, _percentAboveNoise)
        self._whole: Derived[NDArray[Any]] = Derived(tasks, lambda series, role: COLOUR_MAPS[role].image(series))
        self.rise: Drawn[Rise] = Drawn(tasks, _rise, self._drawRise, record, [SUBTRACTION])
        self.coloured: Drawn[Coloured] = Drawn(tasks, _colour, self._drawColoured, record, colouredRoles(*COLOUR_MAPS))
        self._image: Drawn[ParametricImage] = Drawn(tasks, _withColours, self._drawImage, record, ["preim", "gradient"])

    def sync(self) -> None:
        exam, series, display = self._exam, self._exam.series, self._exam.display
        isWanted = display.shown == SUBTRACTION or layouts.layoutOf(exam.scene) == layouts.READING
        surveyed, number = (
            exam.preparing.surveyed if isWanted and exam.preparing.hasSoughtAnatomy else None,
            exam.images.shownNumber,
        )
        subtracts = surveyed is not None and hasBaseline(surveyed)
        self._early.update(*[series] * subtracts)
        if surveyed and (self._early.value or not subtracts):
            inputs = exam.images.original, exam.source.phase, number, self._early.value, not display.asAcquired
            self.rise.update(series, series, *inputs)
        else:
            self.rise.update(None)

        ready = exam.preparing.ready
        role = (
            display.shown
            if ready and display.shown in COLOUR_MAPS and COLOUR_MAPS[display.shown].suits(ready)
            else None
        )
        self._percent.update(*[series] * bool(role))
        self._whole.update(*(series, role) if role else ())
        if (percent := self._percent.value) is not None and (whole := self._whole.value) is not None:
            self.coloured.update((series, role), role, whole, percent, display.threshold)
        else:
            self.coloured.update(None)

        lesion = exam.lesion
        if lesion and (image := lesion.image):
            self._image.update(lesion, image)
        else:
            self._image.update(None)

    def _drawRise(self, rise: Rise) -> None:
        name = rise.named(_("Subtraction") if rise.white else _("Signal"))
        showGrey(self._exam, SUBTRACTION, name, rise.voxels, self._exam.series.grid, rise.white)

    def _drawColoured(self, coloured: Coloured) -> None:
        showColoured(self._exam, coloured.role, coloured, self._exam.series.grid)

    def _drawImage(self, image: ParametricImage) -> None:
        showPreim(self._exam, "preim", _("PrEIm"), image)
        showGrey(self._exam, "gradient", _("Tensor gradient"), image.gradient, image.grid, None)


def hasBaseline(surveyed: PreparedExam) -> bool:
    return surveyed.dynamic and not surveyed.problem


def showGrey(exam: SceneExam, role: str, name: str, voxels: NDArray[Any], grid: Grid, white: float | None) -> Node:
    """With a ``white``, the grey levels are set once and then left to the user."""
    isNew = not exam.record.part(role)
    volume = exam.record.ensurePart(role, "vtkMRMLScalarVolumeNode", name, exam.space.adopt)
    if isNew or white is None:
        setWindow(volume, *((0, white) if white else greyRange(voxels)))
    volume.SetName(name)
    setVoxels(volume, voxels, grid)
    return volume


def colouredRoles(*roles: str) -> list[str]:
    """Each volume has a colour table of its own, which must outlast it."""
    return [*roles, *(f"{role}Table" for role in roles)]


def showColoured(exam: SceneExam, role: str, coloured: Coloured, grid: Grid) -> Node:
    name, colours = COLOUR_MAPS[coloured.role].name, COLOUR_MAPS[coloured.role].colours

    def setUp(volume: Node) -> None:
        exam.space.adopt(volume)
        setWindow(volume, min(colours), max(colours))
        display = volume.GetDisplayNode()
        display.InterpolateOff()
        display.SetThreshold(min(colours), np.finfo(np.float32).max)
        display.ApplyThresholdOn()

    table = exam.record.ensurePart(f"{role}Table", "vtkMRMLColorTableNode", name, partial(_fillTable, colours))
    volume = exam.record.ensurePart(role, "vtkMRMLScalarVolumeNode", name, setUp)
    if volume.GetDisplayNode().GetColorNode() is not table:
        volume.GetDisplayNode().SetAndObserveColorNodeID(table.GetID())
    setVoxels(volume, coloured.voxels, grid)
    return volume


def showPreim(exam: SceneExam, role: str, name: str, image: ParametricImage) -> Node:
    volume = exam.record.ensurePart(role, "vtkMRMLVectorVolumeNode", name, exam.space.adopt)
    setWindow(volume, 0, 255)
    volume.SetName(name)
    setVoxels(volume, image.preim, image.grid)
    return volume


def earlyRise(series: Series) -> Rise:
    """Its white is that of the breasts, which the heart would outshine."""
    exam = prepare(series)
    inBreasts = measurement.in_breasts(series, np.ones(series.grid.shape, bool)) if exam.anatomy else None
    rise = Rise(exam.timeline.early_phase, measurement.subtraction(series), isAligned=True, inBreasts=inBreasts)
    return replace(rise, white=greyRange(rise.projectable())[1])


def _rise(series: Series, original: Series, phase: int, number: int | None, early: Rise | None, aligns: bool) -> Rise:
    """Of the source's ``phase``, which is the series' ``number``. The slider also shows those that are left out."""
    exam = prepare(series)
    if not early:
        return Rise(number, original.phases[phase])
    aligns = aligns and number in exam.phases
    if aligns and number == early.number:
        return early
    if number is None:
        voxels = np.nan_to_num(original.phases[phase] - exam.baseline(series.grid.box, aligned=False))
    else:
        voxels = measurement.subtraction(series, phase=number, aligned=aligns)
    return replace(early, number=number, voxels=voxels, isAligned=aligns)


def _percentAboveNoise(series: Series) -> NDArray[Any]:
    percent = measurement.percent_enhancement(series)
    percent *= measurement.above_noise(series)
    return percent.clip(0, 255, out=percent).astype(np.uint8)


def _colour(role: str, whole: NDArray[Any], percent: NDArray[Any], threshold: int) -> Coloured:
    return Coloured(role, whole * (percent >= threshold))


def _withColours(image: ParametricImage) -> ParametricImage:
    image.preim  # noqa: B018 - the image keeps it, so the main thread need not compute it
    return image


def _fillTable(colours: Mapping[Any, tuple[int, int, int]], table: Node) -> None:
    """Slicer scales a volume's window to 256 entries."""
    values = np.linspace(min(colours), max(colours), 256)
    channels = [np.interp(values, list(colours), channel) / 255 for channel in zip(*colours.values(), strict=True)]
    table.SetTypeToUser()
    table.SetNumberOfColors(len(values))
    for entry, (value, *colour) in enumerate(zip(values, *channels, strict=True)):
        table.SetColor(entry, f"{value:.3g}", *colour, 1.0)

"""What a click, a stroke or a lasso in a view does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from SEACLib.clicks import Intent, Stroke
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Floats, Grid, Index, as_index
from SEACLib.region import Region
from SEACLib.segmentation.corrections import heart_of
from SEACLib.segmentation.tuned import CORRECTION_MM
from SEACModule.scene import cameras, layouts
from SEACModule.scene.beside import Beside
from SEACModule.scene.breasts import Breasts
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.experts import Experts
from SEACModule.scene.framing import Framing
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.mip import Mip
from SEACModule.scene.nodes import Node
from SEACModule.scene.request import Request
from SEACModule.scene.segments import Segment, emptyRegion
from SEACModule.scene.status import Status
from SEACModule.scene.steps import Step
from SEACModule.scene.volumes import Space

STROKE_MM = 2.0
"""The width of a stroke."""
OVERRULED_MM = 3.0
"""A click overrules an earlier stroke of the other kind this far around it."""
NEAR_MM = 40.0
"""How far beyond the outline a lasso on the MIP reaches, and other segments are kept out of."""


class Pointing:
    """Turns points of a view, in the world, into a request of the current lesion."""

    def __init__(
        self,
        exam: SceneExam,
        status: Status,
        mip: Mip,
        framing: Framing,
        experts: Experts,
        breasts: Breasts,
        beside: Beside,
    ) -> None:
        self._exam, self._status, self._mip, self._framing, self._experts = exam, status, mip, framing, experts
        self._breasts, self._beside = breasts, beside
        self._retract: tuple[SceneLesion | None, Step | None, dict[str, list[float]]] | None = None
        self._retractNipple: Callable[[], object] | None = None
        self._begun: tuple[SceneLesion, SceneLesion] | None = None

    def voxelAt(self, view: Node, world: ArrayLike) -> Index | None:
        """The voxel that a view shows at a point; None beside the exam, and in the view of another visit."""
        if layouts.roleOfView(view) == layouts.BESIDE:
            return None
        if layouts.roleOfView(view) == layouts.MIP:
            return self._mip.voxelAt(world)
        voxel = self._exam.space.voxelAt(world)
        return voxel if voxel in self._exam.series.grid.box else None

    def click(self, view: Node, world: ArrayLike, excludes: bool) -> None:
        """Include or exclude what lies there. A click in another lesion goes to it, and a distant one starts one."""
        exam, voxel = self._exam, self.voxelAt(view, world)
        self._retract = self._retractNipple = None
        if layouts.roleOfView(view) == layouts.BESIDE:
            self._beside.turnThere(world)
            return
        if self._breasts.isPlacing:
            self._setNipple(view, world)
            return
        if voxel is None:
            return
        current, positions = exam.lesion, self._framing.positions()
        holders = [lesion for lesion in exam.lesions if lesion.region and voxel in lesion.region]
        if holders and current not in holders:
            self._framing.goTo(holders[0])
            self._status.tell(_("That is {name}.").format(name=holders[0].name))
            self._retract = current, None, positions
            return
        if layouts.roleOfView(view) == layouts.MIP:
            self._framing.lookAt(voxel)
        if bool(holders) != excludes:
            self._retract = current, None, positions
            if excludes:
                raise SEACError(_("Ctrl+click leaves a part out. Do that inside the outline."))
            return
        lesion = current or exam.addLesion()
        if lesion.site and _distanceMm(lesion.outline.extent, voxel) > CORRECTION_MM:
            self._begun = lesion, (lesion := exam.addLesion())
        before, request = lesion.history.present, lesion.asked
        around = _filled(exam.series.grid, exam.series.grid.around(Box.spanning(voxel), OVERRULED_MM))
        strokes = _overruled(request.strokes, Intent.INCLUDE if excludes else Intent.EXCLUDE, around)
        if excludes and voxel in request.include[:1]:
            raise SEACError(_("That is the lesion's first click. Drag it elsewhere, or delete the lesion."))
        include = tuple(each for each in request.include if each != voxel) + (voxel,) * (not excludes)
        exclude = tuple(each for each in request.exclude if each != voxel) + (voxel,) * excludes
        self._ask(lesion, replace(request, include=include, exclude=exclude, strokes=strokes))
        self._retract = current, before, positions

    def sync(self) -> None:
        """A distant click that found nothing leaves no lesion."""
        if self._begun and not self._begun[1].isOutlining:
            (earlier, begun), self._begun, exam = self._begun, None, self._exam
            if begun is exam.lesion and earlier in exam.lesions and not (begun.region or begun.history.future):
                exam.removeLesion(begun)
                exam.select(earlier)

    def retract(self) -> None:
        """Take back the last click without a trace, as it was the first half of a double click."""
        if retract := self._retract:
            self._retract = None
            self._restore(*retract)
        if retractNipple := self._retractNipple:
            self._retractNipple, self._breasts.isPlacing = None, True
            retractNipple()

    def stroke(self, view: Node, points: Sequence[ArrayLike], excludes: bool) -> None:
        """Include or exclude what a line passes over and, if it ends near its start, what it goes around.

        On the MIP it includes the voxels that are seen, and excludes those at every depth.
        """
        if self._breasts.isPlacing or layouts.roleOfView(view) == layouts.BESIDE:
            self.click(view, points[-1], excludes)
            return
        exam, grid, self._retract, self._retractNipple = self._exam, self._exam.series.grid, None, None
        lesion = exam.lesion
        if excludes and not (lesion and lesion.region):
            raise SEACError(_("Click inside the lesion first."))
        drawn = _drawnPoints(np.array(points, float), cameras.axesOf(view), min(grid.spacing) / 2)
        if layouts.roleOfView(view) != layouts.MIP:
            voxels = _voxels(exam.space, drawn)
        elif not ((space := self._mip.space) and (projection := self._mip.projection)):
            return
        elif excludes and lesion and lesion.region:
            voxels = projection.behind(_voxels(space, drawn), grid.around(lesion.region.box, NEAR_MM))
        else:
            seen = map(self._mip.brightest, map(as_index, np.argwhere(_voxels(space, drawn).mask)[:, ::-1]))
            voxels = _region(grid, np.reshape(list(filter(None, seen)), (-1, 3)))
        if (voxels := voxels.trimmed()).box.is_empty:
            return
        lesion = lesion or exam.addLesion()
        request = lesion.asked
        if excludes:
            if any(seed in voxels for seed in request.include[:1]):
                raise SEACError(_("That holds the lesion's first click. Drag the click elsewhere first."))
            request = replace(request, include=tuple(each for each in request.include if each not in voxels))
        else:
            include = request.include or (() if lesion.site else (heart_of(voxels, ()),))
            request = replace(request, include=include, exclude=tuple(e for e in request.exclude if e not in voxels))
        stroke = Stroke.of(Intent.EXCLUDE if excludes else Intent.INCLUDE, voxels)
        self._ask(lesion, replace(request, strokes=(*(each for each in request.strokes if each != stroke), stroke)))

    def setKeepingOut(self, lesion: SceneLesion, keepsOut: bool) -> None:
        """Keep the outline out of the other lesions and visible segments, as they are now and at each later click."""
        lesion.record.set("keepsOut", keepsOut)
        self._ask(lesion, lesion.asked)

    def _setNipple(self, view: Node, world: ArrayLike) -> None:
        if layouts.roleOfView(view) == layouts.MIP:
            raise SEACError(_("The MIP does not tell how deep a nipple lies. Click on it in a plane."))
        before = self._exam.series.nipples_lps
        self._breasts.setNipple(world)
        self._retractNipple = partial(self._exam.images.stateNipples, before)

    def _ask(self, lesion: SceneLesion, request: Request) -> None:
        strokes = [each for each in request.strokes if each.intent is not Intent.AVOID]
        seed = next(iter(request.include), None) or (lesion.anchor if lesion.site else None)
        if seed and lesion.record.get("keepsOut") and (others := self._others(lesion, seed)).voxel_count:
            strokes.append(Stroke.of(Intent.AVOID, others))
        if not lesion.site:
            self._framing.lookAtLesionOnceOutlined()
        lesion.ask(replace(request, strokes=tuple(strokes)))
        lesion.sync(isHeld=False)

    def _others(self, lesion: SceneLesion, seed: Index) -> Region:
        """A segment that holds the lesion's first click, such as that of the breast, is not one to keep out of."""
        exam, grid = self._exam, self._exam.series.grid
        experts = [expert for each in exam.lesions for expert in self._experts.of(each)]
        segments = [each for each in self._experts.candidates.values() if isinstance(each, Segment)]
        regions = [self._experts.read(each) for each in segments if each.isVisible and each not in experts]
        regions += [each.region for each in exam.lesions if each.region and each is not lesion]
        near = _filled(grid, grid.around(Box.spanning(seed) | lesion.finding.box, NEAR_MM))
        others = emptyRegion(grid)
        for region in (region for region in regions if seed not in region):
            others |= region & near
        return others

    def _restore(self, lesion: SceneLesion | None, step: Step | None, positions: dict[str, list[float]]) -> None:
        """A step that is not the lesion's is that of one which the click has added."""
        exam = self._exam
        owner = next((each for each in exam.lesions if step and each.finding.id == step.finding.id), None)
        if owner and step and owner is lesion:
            owner.returnTo(step)
        elif owner:
            exam.removeLesion(owner)
        if lesion and lesion in exam.lesions:
            exam.select(lesion)
        self._framing.restore(positions)
        self._status.dismiss()


def _distanceMm(region: Region, voxel: Index) -> float:
    steps = np.argwhere(region.inside)[:, ::-1] + region.box.start - voxel
    return float(np.linalg.norm(steps * region.grid.spacing, axis=1).min())


def _overruled(strokes: Sequence[Stroke], intent: Intent, around: Region) -> tuple[Stroke, ...]:
    left = (Stroke.of(intent, each.on(around.grid) - around) if each.intent is intent else each for each in strokes)
    return tuple(stroke for stroke in left if not stroke.box.is_empty)


def _drawnPoints(line: Floats, axes: Floats, stepMm: float) -> Floats:
    """Points of the world, a step apart, that fill a line in a plane and, if it is a loop, its inside."""
    flat = (line - line[0]) @ axes[:, :2]
    corner = flat.min(axis=0) - STROKE_MM
    pixels = [tuple(pixel) for pixel in (flat - corner) / stepMm]
    canvas = Image.new("1", tuple(np.ceil((np.ptp(flat, axis=0) + 2 * STROKE_MM) / stepMm).astype(int).tolist()))
    draw = ImageDraw.Draw(canvas)
    if len(line) > 2 and np.linalg.norm(flat[-1]) < np.ptp(flat, axis=0).max() / 3:
        draw.polygon(pixels, 1)
    else:
        draw.line(pixels, 1, round(STROKE_MM / stepMm), "curve")
    return line[0] + (np.argwhere(np.asarray(canvas))[:, ::-1] * stepMm + corner) @ axes[:, :2].T


def _voxels(space: Space, points: Floats) -> Region:
    """A warp is taken as it is at the first point."""
    if not len(points):
        return emptyRegion(space.grid)
    origin = space.toIjk(points[0])
    steps = np.array([space.toIjk(points[0] + axis) - origin for axis in np.eye(3)])
    return _region(space.grid, np.floor(origin + (points - points[0]) @ steps + 0.5))


def _region(grid: Grid, voxels: Floats) -> Region:
    inside = voxels[((voxels >= 0) & (voxels < grid.size)).all(axis=1)].astype(int)
    if not len(inside):
        return emptyRegion(grid)
    box = Box.spanning(inside)
    mask = np.zeros(box.shape, bool)
    mask[*(inside - box.start).T[::-1]] = True
    return Region(grid, box, mask)


def _filled(grid: Grid, box: Box) -> Region:
    return Region(grid, box, np.ones(box.shape, bool))

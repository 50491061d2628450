"""The subtraction's maximum intensity projection, with the colour map and the whole outline of every lesion."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from SEACLib.geometry import Box, Grid, Index
from SEACLib.measurement import Projection
from SEACLib.view import View
from SEACModule.scene import cameras, layouts
from SEACModule.scene.copies import Copies, Original
from SEACModule.scene.derived import Drawn
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.i18n import _
from SEACModule.scene.maps import Coloured, Maps, Rise, colouredRoles, showColoured, showGrey
from SEACModule.scene.nodes import Node
from SEACModule.scene.tasks import Tasks
from SEACModule.scene.volumes import Space

COLOURS, SHADOWS = "mipColours", "mipOutlines"
MOST_TURN = 90


@dataclass(frozen=True, eq=False)
class Projected:
    """The MIP of a `Rise`.

    Attributes:
        axes: The screen's right and up, in LPS.
        box: What the view is filled with at first.
        voxels: Those that the rays pass through.
    """

    projection: Projection
    axes: NDArray[Any]
    box: Box
    rise: Rise
    voxels: NDArray[Any]
    image: NDArray[Any]


class Mip:
    """It lies beside the exam in the world, where its view shows nothing else."""

    def __init__(self, exam: SceneExam, tasks: Tasks, maps: Maps) -> None:
        self._exam, self._maps = exam, maps
        self._grey: Drawn[Projected] = Drawn(tasks, _project, self._drawGrey, exam.record, [layouts.MIP])
        self._colours: Drawn[tuple[Coloured, Grid]] = Drawn(
            tasks, _colour, self._drawColours, exam.record, colouredRoles(COLOURS)
        )
        self._shadows = Copies(exam.record, SHADOWS, _("Lesions on the MIP"), layouts.MIP)

    @property
    def watched(self) -> list[Node]:
        return list(filter(None, [layouts.viewOf(self._exam.scene, layouts.MIP)]))

    @property
    def projection(self) -> Projection | None:
        return shown.projection if (shown := self._grey.shown) else None

    @property
    def space(self) -> Space | None:
        """Of its pixels."""
        return Space(projection.grid, self._exam.space.volume) if (projection := self.projection) else None

    def turn(self, degrees: float) -> None:
        self._exam.show(turn=round(min(max(degrees, -MOST_TURN), MOST_TURN)))

    def voxelAt(self, world: ArrayLike) -> Index | None:
        """The voxel of the exam that it shows at a point of its view."""
        if not (space := self.space):
            return None
        return self.brightest(space.voxelAt(world))

    def brightest(self, pixel: Index) -> Index | None:
        """None where the MIP shows nothing."""
        if not ((shown := self._grey.shown) and (voxel := shown.projection.brightest(shown.voxels, pixel))):
            return None
        return voxel if shown.rise.inBreasts is None or shown.rise.inBreasts[voxel[::-1]] else None

    def sync(self) -> None:
        exam, rise, coloured = self._exam, self._maps.rise.shown, self._maps.coloured.shown
        if rise and layouts.layoutOf(exam.scene) == layouts.READING:
            self._grey.update(exam.series, exam.series.grid, exam.breastsBox, rise, exam.display.turn)
        else:
            self._grey.update(None)
        if (shown := self._grey.shown) and coloured:
            self._colours.update((shown.projection.grid, coloured.role), shown, coloured)
        else:
            self._colours.update(None)
        self._drawShadows()
        if shown and (space := self.space) and (view := layouts.viewOf(exam.scene, layouts.MIP)):
            cameras.face(view, space, shown.axes, exam.space, shown.box)

    def _drawGrey(self, found: Projected) -> None:
        name = found.rise.named(_("Subtraction MIP") if found.rise.white else _("MIP"))
        showGrey(self._exam, layouts.MIP, name, found.image, found.projection.grid, found.rise.white)

    def _drawColours(self, found: tuple[Coloured, Grid]) -> None:
        showColoured(self._exam, COLOURS, *found)

    def _drawShadows(self) -> None:
        lesions = self._exam.lesions
        if (projection := self.projection) and (space := self.space):
            outlined = {each: Original(each.name, each.segment.colour, each.region) for each in lesions if each.region}
            self._shadows.show(outlined, space, projection.shadow)
        else:
            self._shadows.clear()


def _project(grid: Grid, box: Box, rise: Rise, degrees: int) -> Projected:
    """Unturned, it is seen as radiologists see the acquired plane. It turns about the screen's vertical."""
    right, down = (step / np.linalg.norm(step) for step in View.of_slice(grid, 0, 1).steps)
    inPlane = np.reshape(grid.direction, (3, 3)).T[:2]
    upright = int(np.abs(inPlane @ down).argmax())
    projection = Projection(grid, upright, degrees)
    ray, unturned = (
        np.reshape(each.grid.direction, (3, 3))[:, 2] for each in (projection, Projection(grid, upright, 0))
    )
    axes = np.array([np.cross(ray, down) * np.sign(np.cross(unturned, down) @ right), -down])
    voxels = rise.projectable()
    return Projected(projection, axes, box, rise, voxels, projection.maximum(voxels))


def _colour(shown: Projected, coloured: Coloured) -> tuple[Coloured, Grid]:
    image = shown.projection.at_maximum(coloured.voxels, shown.voxels, shown.image)
    return Coloured(coloured.role, image), shown.projection.grid

"""Where the slice and 3D views look."""

from __future__ import annotations

from itertools import product

import numpy as np
import slicer
from numpy.typing import ArrayLike

from SEACLib.geometry import Box, Floats, Index, as_index
from SEACModule.scene.nodes import Node
from SEACModule.scene.volumes import Space

ORIENTATIONS = ("Sagittal", "Coronal", "Axial")
_LETTERS = ("LR", "PA", "IS")


def middleOf(box: Box) -> Index:
    return as_index(np.add(box.start, box.stop) // 2)


def inVoxels(space: Space, mm: float) -> Floats:
    return np.ceil(mm / np.array(space.grid.spacing))


def acquiredOrientation(space: Space) -> str:
    origin, i, j = map(space.toWorld, ((0, 0, 0), (1, 0, 0), (0, 1, 0)))
    return ORIENTATIONS[np.abs(np.cross(i - origin, j - origin)).argmax()]


def sideLetters(view: Node) -> tuple[str, str]:
    """The patient's directions at the view's left and right. An oblique view gets two letters for each."""
    right = axesOf(view)[:, 0]
    axes = [axis for axis in np.argsort(-np.abs(right)) if abs(right[axis]) > 0.35]
    ends = ("".join(_LETTERS[axis][int(sign * right[axis] > 0)] for axis in axes) for sign in (-1, 1))
    return next(ends), next(ends)


def axesOf(view: Node) -> Floats:
    """The screen's right and up and the view's normal, as columns in the world."""
    return _pose(view)[:3, :3]


def align(view: Node, space: Space, orientation: str) -> None:
    """Turn a slice view to the voxel plane that is nearest to an anatomical one, and cut through the middle."""
    with slicer.util.NodeModify(view):
        view.SetOrientation(orientation)
        view.RotateToVolumePlane(space.volume)
        view.JumpSliceByCentering(*space.toWorld(middleOf(space.grid.box)))


def frameSlice(view: Node, space: Space, box: Box, voxel: Index | None) -> None:
    """Fill a slice view with a box, cut through a voxel or else where it is cut now."""
    corners, pose = _corners(space, box), _pose(view)
    centre, normal = corners.mean(axis=0), pose[:3, 2]
    through = pose[:3, 3] if voxel is None else space.toWorld(voxel)
    with slicer.util.NodeModify(view):
        view.SetXYZOrigin(0, 0, 0)
        view.JumpSliceByCentering(*centre + (through - centre) @ normal * normal)
        _fit(view, np.ptp(corners @ pose[:3, :2], axis=0))


def reveal(view: Node, world: Floats) -> None:
    view.JumpSliceByOffsetting(*world)
    x, y, *_ = np.linalg.solve(slicer.util.arrayFromVTKMatrix(view.GetXYToRAS()), (*world, 1))
    if not all(0.1 < along / size < 0.9 for along, size in zip((x, y), view.GetDimensions(), strict=False)):
        view.SetXYZOrigin(0, 0, 0)
        view.JumpSliceByCentering(*world)


def face(view: Node, image: Space, axes: ArrayLike, exam: Space, box: Box) -> None:
    """Keep a view on a projection of an exam, with these LPS ``axes`` as right and up.

    Whenever it has to turn, it is filled with this box of the exam. The user may zoom and pan it.
    """
    middle = np.subtract(image.grid.size, 1) / 2
    centre, origin = image.toWorld(middle), image.grid.to_lps(middle)
    right, up = (image.toWorld(image.grid.to_ijk(origin + axis)) - centre for axis in np.asarray(axes))
    wanted, pose = np.eye(4), _pose(view)
    wanted[:3, :3] = np.column_stack([right, up, np.cross(right, up)])
    wanted[:3, :3] /= np.linalg.norm(wanted[:3, :3], axis=0)
    wanted[:3, 3] = centre
    offset = (pose[:3, 3] - centre) @ wanted[:3, 2]
    if np.allclose(pose[:3, :3], wanted[:3, :3], atol=1e-3) and abs(offset) < 1:
        return
    aim = image.grid.to_ijk(exam.grid.cropped(box).corners.mean(axis=0))
    wanted[:3, 3] = image.toWorld(aim * (1, 1, 0))
    upright = np.abs(np.asarray(axes)[1] @ np.reshape(exam.grid.direction, (3, 3))[:, :2]).argmax()
    with slicer.util.NodeModify(view):
        view.SetXYZOrigin(0, 0, 0)
        slicer.util.updateVTKMatrixFromArray(view.GetSliceToRAS(), wanted)
        view.UpdateMatrices()
        _fit(view, np.multiply(box.size, exam.grid.spacing)[[1 - upright, upright]])


def centreOf(view: Node) -> Floats:
    """The point of the world in its middle."""
    return (_pose(view) @ (*view.GetXYZOrigin(), 1))[:3]


def mirror(view: Node, space: Space, ijk: Floats, leader: Node) -> None:
    """Centre a view on a place of an exam, as large as another view shows things, in the voxel plane nearest to its."""
    with slicer.util.NodeModify(view):
        align(view, space, ORIENTATIONS[np.abs(axesOf(leader)[:, 2]).argmax()])
        normal, centre = axesOf(view)[:, 2], space.toWorld(ijk)
        view.SetXYZOrigin(0, 0, 0)
        view.JumpSliceByCentering(*centre + (space.toWorld(np.round(ijk)) - centre) @ normal * normal)
        _fit(view, positionOf(leader)[19] * np.array(view.GetDimensions()[:2]))


def positionOf(view: Node) -> list[float]:
    return [*_pose(view).ravel().tolist(), *view.GetXYZOrigin(), view.GetFieldOfView()[0] / view.GetDimensions()[0]]


def isAt(view: Node, position: list[float], pixels: tuple[int, ...]) -> bool:
    """Whether a view is where it was. If it had other ``pixels`` then, Slicer has changed its zoom."""
    count = len(position) - (pixels != view.GetDimensions())
    return np.allclose(positionOf(view)[:count], position[:count], atol=1e-3)


def setPosition(view: Node, position: list[float]) -> None:
    with slicer.util.NodeModify(view):
        slicer.util.updateVTKMatrixFromArray(view.GetSliceToRAS(), np.reshape(position[:16], (4, 4)))
        view.SetXYZOrigin(*position[16:19])
        view.UpdateMatrices()
        _fit(view, position[19] * np.array(view.GetDimensions()[:2]))


def frameCamera(camera: Node, space: Space, box: Box) -> None:
    """Fill a 3D view with a box, from the side that it looks from already."""
    corners = _corners(space, box)
    centre, size = corners.mean(axis=0), np.ptp(corners, axis=0).max()
    away = np.subtract(camera.GetPosition(), camera.GetFocalPoint())
    distance = size / 2 / np.tan(np.radians(camera.GetViewAngle() / 2))
    camera.SetFocalPoint(centre)
    camera.SetPosition(centre + away / np.linalg.norm(away) * distance)
    camera.ResetClippingRange()


def _fit(view: Node, sizeMm: Floats) -> None:
    pixels = np.array(view.GetDimensions()[:2])
    view.SetFieldOfView(*pixels * (sizeMm / pixels).max(), view.GetFieldOfView()[2])


def _pose(view: Node) -> Floats:
    return slicer.util.arrayFromVTKMatrix(view.GetSliceToRAS())


def _corners(space: Space, box: Box) -> Floats:
    return np.array([space.toWorld(np.subtract(ends, 0.5)) for ends in product(*zip(box.start, box.stop, strict=True))])

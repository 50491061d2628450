"""Arrays and grids as VTK images and volume nodes, and back. Voxels are shared, not copied."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import ArrayLike, NDArray
from vtk.util.numpy_support import numpy_to_vtk, vtk_to_numpy

from SEACLib.errors import SEACError
from SEACLib.geometry import LPS_TO_RAS, Floats, Grid, Index, as_index
from SEACLib.measurement import display_range
from SEACModule.scene.i18n import _
from SEACModule.scene.nodes import Node


def voxelsOf(image: Any) -> NDArray[Any]:
    """A view shaped (k, j, i), or (k, j, i, component). It stays valid when the image is deleted."""
    scalars = vtk_to_numpy(image.GetPointData().GetScalars())
    return scalars.reshape(*image.GetDimensions()[::-1], *scalars.shape[1:])


def fillImage(image: Any, voxels: NDArray[Any]) -> Any:
    """Make ``image`` hold an array shaped (k, j, i) or (k, j, i, component), and return it."""
    voxels = np.require(voxels, voxels.dtype.newbyteorder("="), ["C", "W"])
    image.SetDimensions(voxels.shape[2::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(voxels.reshape(-1, *voxels.shape[3:])))
    return image


def ijkToRas(grid: Grid) -> Any:
    return slicer.util.vtkMatrixFromArray(LPS_TO_RAS @ grid.affine)


def gridFrom(image: Any, matrix: Any) -> Grid:
    """The grid of an image whose extent need not start at 0, from its IJK to RAS matrix."""
    return _grid(image.GetDimensions(), image.GetExtent()[::2], matrix.GetData())


@lru_cache
def _grid(size: Index, start: Index, elements: tuple[float, ...]) -> Grid:
    """Each tick asks for the grid of every phase."""
    affine = LPS_TO_RAS @ np.reshape(elements, (4, 4))
    affine[:, 3] = affine @ (*start, 1)
    return Grid.from_affine(size, affine)


def gridOf(volume: Node, frame: Node | None) -> Grid:
    """The grid of a volume in the coordinates of the node ``frame``, or of the world if that is None."""
    image = volume.GetImageData()
    if image is None or image.GetPointData().GetScalars() is None:
        raise SEACError(_("The volume “{name}” is empty. Choose another.").format(name=volume.GetName()))
    matrix = vtk.vtkMatrix4x4()
    volume.GetIJKToRASMatrix(matrix)
    if transform := transformBetween(volume, frame):
        linear = vtk.vtkTransform()
        if not slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(transform, linear):
            raise SEACError(
                _("The volume “{name}” is under a warping transform. Harden it first.").format(name=volume.GetName())
            )
        vtk.vtkMatrix4x4.Multiply4x4(linear.GetMatrix(), matrix, matrix)
    return gridFrom(image, matrix)


def transformBetween(source: Node, target: Node | None) -> Any:
    """The transform from one node's coordinates to another's, or None if they are the same."""
    parents = source.GetParentTransformNode(), target and target.GetParentTransformNode()
    if parents[0] is parents[1]:
        return None
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(*parents, transform)
    return transform


def worldPosition(node: Node, local: ArrayLike) -> Floats:
    world = [0.0] * 3
    node.TransformPointToWorld(local, world)
    return np.array(world)


def setVoxels(volume: Node, voxels: NDArray[Any], grid: Grid) -> None:
    """Bytes with several components are colours."""
    with slicer.util.NodeModify(volume):
        volume.SetIJKToRASMatrix(ijkToRas(grid))
        if voxels.ndim == 4 and voxels.dtype == np.uint8:
            volume.SetVoxelVectorType(volume.VoxelVectorTypeColorRGB)
        volume.SetAndObserveImageData(fillImage(vtk.vtkImageData(), voxels))


def greyRange(voxels: NDArray[Any]) -> tuple[float, float]:
    """A lesion can be a ten-thousandth of an exam and its brightest part, and must not be plain white."""
    return display_range(voxels, 99.999)


def setWindow(volume: Node, low: float, high: float) -> None:
    """Call this before `setVoxels`, to spare Slicer a histogram of them."""
    display = volume.GetDisplayNode()
    display.AutoWindowLevelOff()
    display.SetWindowLevelMinMax(low, high)


class Space:
    """Where the voxels of an exam are in the world: on ``grid``, under whatever transform ``volume`` is under."""

    def __init__(self, grid: Grid, volume: Node) -> None:
        self.grid, self.volume = grid, volume

    def toWorld(self, ijk: ArrayLike) -> Floats:
        return worldPosition(self.volume, self.toLocal(ijk))

    def toLocal(self, ijk: ArrayLike) -> Floats:
        """The RAS position for a node that is under the same transform."""
        return self.grid.to_lps(ijk) @ LPS_TO_RAS[:3, :3]

    def toIjk(self, world: ArrayLike) -> Floats:
        local = [0.0] * 3
        self.volume.TransformPointFromWorld(world, local)
        return self.grid.to_ijk(LPS_TO_RAS[:3, :3] @ local)

    def voxelAt(self, world: ArrayLike) -> Index:
        """The nearest one, which may lie beyond the grid."""
        return as_index(np.floor(self.toIjk(world) + 0.5))

    def adopt(self, node: Node) -> None:
        """Put a node under the same transform."""
        if node.IsA("vtkMRMLTransformableNode") and node.GetTransformNodeID() != self.volume.GetTransformNodeID():
            node.SetAndObserveTransformNodeID(self.volume.GetTransformNodeID())

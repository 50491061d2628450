"""Regions as segments, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import slicer
import vtk

from SEACLib.geometry import LPS_TO_RAS, Box, Grid
from SEACLib.io import resample_region
from SEACLib.region import Region
from SEACModule.scene.nodes import Node
from SEACModule.scene.volumes import Space, fillImage, gridFrom, ijkToRas, transformBetween, voxelsOf

_LABELMAP = slicer.vtkSegmentationConverter.GetBinaryLabelmapRepresentationName()
SURFACE = slicer.vtkSegmentationConverter.GetClosedSurfaceRepresentationName()
BEYOND_TAG = "SEAC.BeyondMl"
"""Holds the volume of an outline that lay beyond the exam, and so is not in its segment."""
Colour = Sequence[float]


def emptyRegion(grid: Grid) -> Region:
    return Region(grid, Box((0, 0, 0), (0, 0, 0)), np.zeros((0, 0, 0), bool))


def setUpSegmentation(node: Node, space: Space, *, fill: float = 0.0, lineWidth: int = 2) -> None:
    """Put a new segmentation on the exam's voxels, drawn as outlines that leave the image visible."""
    space.adopt(node)
    extent = [end for count in space.grid.size for end in (0, count - 1)]
    converter = slicer.vtkSegmentationConverter
    geometry = converter.SerializeImageGeometry(ijkToRas(space.grid), extent)
    node.GetSegmentation().SetConversionParameter(converter.GetReferenceImageGeometryParameterName(), geometry)
    display = node.GetDisplayNode()
    display.SetOpacity2DFill(fill)
    display.SetSliceIntersectionThickness(lineWidth)


def liesOn(node: Node, grid: Grid) -> bool:
    """Whether a node is a segmentation that is set up for these voxels."""
    if not node.IsA("vtkMRMLSegmentationNode"):
        return False
    converter, matrix = slicer.vtkSegmentationConverter, vtk.vtkMatrix4x4()
    geometry = node.GetSegmentation().GetConversionParameter(converter.GetReferenceImageGeometryParameterName())
    converter.DeserializeImageGeometry(geometry, matrix, [0] * 6)
    return np.allclose(slicer.util.arrayFromVTKMatrix(matrix), LPS_TO_RAS @ grid.affine, atol=1e-3)


@dataclass(frozen=True)
class Segment:
    """One segment of a segmentation node. Either may have been deleted: see `exists`."""

    node: Node
    id: str

    @classmethod
    def ensure(cls, node: Node, name: str, colour: Colour, id: str = "") -> Segment:
        """The segment with this ID, added if it is missing. Without an ID, a new one."""
        segmentation = node.GetSegmentation()
        if not segmentation.GetSegment(id):
            id = segmentation.AddEmptySegment(id, name, colour)
        return cls(node, id)

    @classmethod
    def allOf(cls, node: Node) -> list[Segment]:
        return [cls(node, id) for id in node.GetSegmentation().GetSegmentIDs()]

    @property
    def exists(self) -> bool:
        return bool(self.node and self.node.GetScene() and self.vtkSegment)

    @property
    def vtkSegment(self) -> Any:
        return self.node.GetSegmentation().GetSegment(self.id)

    @property
    def name(self) -> str:
        return self.vtkSegment.GetName()

    @property
    def colour(self) -> tuple[float, float, float]:
        return self.vtkSegment.GetColor()

    @property
    def isVisible(self) -> bool:
        display = self.node.GetDisplayNode()
        return bool(display and display.GetVisibility() and display.GetSegmentVisibility(self.id))

    @property
    def hasVoxels(self) -> bool:
        image = self.vtkSegment.GetRepresentation(_LABELMAP)
        if not image:
            return True  # it is held as a surface or as contours
        return not image.IsEmpty() and bool((voxelsOf(image) == self.vtkSegment.GetLabelValue()).any())

    def read(self, space: Space) -> Region:
        """The segment's voxels on the exam's grid, trimmed."""
        if not self.vtkSegment.GetRepresentation(_LABELMAP):
            self.node.CreateBinaryLabelmapRepresentation()
        image = self.vtkSegment.GetRepresentation(_LABELMAP)
        if transform := transformBetween(self.node, space.volume):
            image, original = slicer.vtkOrientedImageData(), image
            image.DeepCopy(original)
            slicer.vtkOrientedImageDataResample.TransformOrientedImage(image, transform)
        if not image or image.IsEmpty() or not image.GetPointData().GetScalars():
            return emptyRegion(space.grid)
        matrix = vtk.vtkMatrix4x4()
        image.GetImageToWorldMatrix(matrix)
        own = Region.from_mask(voxelsOf(image) == self.vtkSegment.GetLabelValue(), gridFrom(image, matrix))
        beyond = vtk.reference("0")
        self.vtkSegment.GetTag(BEYOND_TAG, beyond)
        return resample_region(replace(own, beyond_ml=float(str(beyond))), space.grid)

    def write(self, region: Region, space: Space) -> None:
        """Replace the segment's voxels, and no other segment's. The labelmap is no larger than the region."""
        segmentation = self.node.GetSegmentation()
        segmentation.SeparateSegmentLabelmap(self.id)
        box, inside = region.box, region.inside
        if box.is_empty:  # The views do not hear of a segment that is cleared, and a flat image has no surface.
            box, inside = Box((0, 0, 0), (2, 2, 2)), np.zeros((2, 2, 2), bool)
        image = fillImage(slicer.vtkOrientedImageData(), inside.astype(np.uint8))
        ends = zip(box.start, box.stop, strict=True)
        image.SetExtent([end for start, stop in ends for end in (start, stop - 1)])
        image.SetImageToWorldMatrix(ijkToRas(space.grid))
        if transform := transformBetween(space.volume, self.node):
            slicer.vtkOrientedImageDataResample.TransformOrientedImage(image, transform)
        slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(image, self.node, self.id)


class SegmentVoxels:
    """Reads and writes a segment, and gives the same region object for as long as its voxels stay the same."""

    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self._region: Region | None = None
        self._stamp: tuple[Any, ...] = ()

    def read(self, space: Space) -> Region:
        if self._region is None or self._stampNow(space) != self._stamp:
            old, new = self._region, self.segment.read(space)
            if old and (old.grid, old.box) == (new.grid, new.box) and np.array_equal(old.inside, new.inside):
                new = old
            self._region, self._stamp = new, self._stampNow(space)
        return self._region

    def write(self, region: Region, space: Space) -> None:
        if region is not self._region:
            self.segment.write(region, space)
            self._region, self._stamp = region, self._stampNow(space)

    def _stampNow(self, space: Space) -> tuple[Any, ...]:
        node, segment = self.segment.node, self.segment.vtkSegment
        source = segment.GetRepresentation(node.GetSegmentation().GetSourceRepresentationName())
        parents = node.GetParentTransformNode(), space.volume.GetParentTransformNode()
        moves = [] if parents[0] is parents[1] else [each and each.GetTransformToWorldMTime() for each in parents]
        return source and source.GetMTime(), segment.GetLabelValue(), space.grid, *moves

"""What the tests of the scene layer share. Their independent answers come from Slicer's own logic and from SEACLib."""

import numpy as np
import slicer
import vtk

from SEACLib.geometry import LPS_TO_RAS
from SEACLib.phantom import LesionSpec, make_exam

EXAM = make_exam(
    [LesionSpec("round", 13, offset_mm=(-14, 0, 0)), LesionSpec("round", 10, offset_mm=(14, 0, 0))],
    spacing=(1.1, 1.1, 1.6),
    phases=4,
    surround_mm=10,
    density=0.1,
)


def addLogics(scene):
    """What the application does for a scene: proxies of sequences, colours, layouts, layers for each slice view."""
    application = slicer.vtkSlicerApplicationLogic()
    application.SetMRMLScene(scene)
    logics = {
        "Colors": slicer.vtkSlicerColorLogic(),
        "Markups": slicer.vtkSlicerMarkupsLogic(),
        "Segmentations": slicer.vtkSlicerSegmentationsModuleLogic(),
        "Sequences": slicer.vtkSlicerSequencesLogic(),
    }
    for name, logic in logics.items():
        logic.SetMRMLApplicationLogic(application)
        application.SetModuleLogic(name, logic)
        logic.SetMRMLScene(scene)

    @vtk.calldata_type(vtk.VTK_OBJECT)
    def addLayers(scene, _event, node):
        if node.IsA("vtkMRMLSliceNode") and not scene.IsImporting():
            layers = slicer.vtkMRMLSliceCompositeNode()
            layers.SetLayoutName(node.GetLayoutName())
            scene.AddNode(layers)

    slicer.vtkMRMLSliceNode.AddDefaultSliceOrientationPresets(scene)
    scene.AddObserver(scene.NodeAddedEvent, addLayers)
    layout = slicer.vtkMRMLLayoutLogic()
    layout.SetMRMLScene(scene)
    layout.GetLayoutNode().SetViewArrangement(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
    return [application, *logics.values(), layout]


def click(workspace, voxel, role="include"):
    workspace.lesion.markers.add(role, voxel)
    workspace.settle()


def addVolume(scene, voxels, grid, name="Volume", className="vtkMRMLScalarVolumeNode"):
    volume = scene.AddNewNodeByClass(className, name)
    volume.SetIJKToRASMatrix(slicer.util.vtkMatrixFromArray(LPS_TO_RAS @ grid.affine))
    slicer.util.updateVolumeFromArray(volume, voxels)
    return volume


def addTransform(scene, degrees=25):
    matrix = vtk.vtkTransform()
    matrix.Translate(30, -12, 7)
    matrix.RotateWXYZ(degrees, 1, 2, 3)
    node = scene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    node.SetMatrixTransformToParent(matrix.GetMatrix())
    return node


def maskOf(segment, volume):
    """A segment on the voxels of a volume, as Slicer exports it."""
    image = slicer.vtkOrientedImageData()
    slicer.vtkSlicerSegmentationsModuleLogic.GenerateMergedLabelmapInReferenceGeometry(
        segment.node, volume, _strings([segment.id]), slicer.vtkSegmentation.EXTENT_REFERENCE_GEOMETRY, image
    )
    return np.array(vtk.util.numpy_support.vtk_to_numpy(image.GetPointData().GetScalars()), bool).reshape(
        image.GetDimensions()[::-1]
    )


def eraseSlice(lesion, k):
    """Edit the segment as the Segment Editor's tools do."""
    eraser = slicer.vtkOrientedImageData()
    lesion.segment.node.GetBinaryLabelmapRepresentation(lesion.segment.id, eraser)
    voxels = vtk.util.numpy_support.vtk_to_numpy(eraser.GetPointData().GetScalars())
    voxels.reshape(eraser.GetDimensions()[::-1])[k - eraser.GetExtent()[4]] = 0
    logic = slicer.vtkSlicerSegmentationsModuleLogic
    logic.SetBinaryLabelmapToSegment(eraser, lesion.segment.node, lesion.segment.id, logic.MODE_MERGE_MIN)


def layersOf(scene, view="Red"):
    """The names of a slice view's background and foreground."""
    layers = scene.GetSingletonNode(view, "vtkMRMLSliceCompositeNode")
    nodes = (scene.GetNodeByID(id or "") for id in (layers.GetBackgroundVolumeID(), layers.GetForegroundVolumeID()))
    return tuple(node and node.GetName() for node in nodes)


def reopen(workspace, path):
    """Save the scene as a bundle, close it and load it again."""
    assert workspace.scene.WriteToMRB(str(path))
    workspace.scene.Clear()
    workspace.settle()
    assert workspace.exam is None
    addBundle(workspace, path)


def addBundle(workspace, path):
    cache, manager = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
    cache.SetRemoteCacheDirectory(str(path.parent / "cache"))
    manager.SetCacheManager(cache)
    workspace.scene.SetDataIOManager(manager)
    messages = slicer.vtkMRMLMessageCollection()
    assert workspace.scene.ReadFromMRB(str(path), False, messages), messages.GetAllMessagesAsString()
    workspace.settle()


def _strings(values):
    array = vtk.vtkStringArray()
    for value in values:
        array.InsertNextValue(value)
    return array

"""What the tests of the scene layer share. Their independent answers come from Slicer's own logic and from SEACLib."""

import re
from dataclasses import replace

import numpy as np
import slicer
import vtk
from SEACModule.scene.nodes import nodesOf

from SEACLib.geometry import LPS_TO_RAS
from SEACLib.owner import Owner, text_digest
from SEACLib.phantom import LesionSpec, make_exam, make_pair, revisit
from SEACLib.series import Series

EXAM = make_exam(
    [LesionSpec("round", 13, offset_mm=(-14, 0, 0)), LesionSpec("round", 10, offset_mm=(14, 0, 0))],
    spacing=(1.1, 1.1, 1.6),
    phases=4,
    surround_mm=10,
    density=0.1,
)
OTHER = make_exam(
    [LesionSpec("round", 11, offset_mm=(0, -11, 0)), LesionSpec("round", 9, offset_mm=(0, 11, 0))],
    spacing=(1.3, 1.3, 2.0),
    phases=5,
    surround_mm=9,
    density=0.1,
)
"""Another patient."""
_MOVED = make_exam(LesionSpec("round", 13), spacing=(1.6, 1.6, 2.2), phases=4, surround_mm=24, motion_mm=3.5)
_BEFORE, *_AFTER = _MOVED.series.phases
_AGAIN = np.abs(_BEFORE + np.random.default_rng(0).normal(0, 5, _BEFORE.shape)).astype(_BEFORE.dtype)
_SUBTRACTED = np.maximum(_AFTER[0], _BEFORE) - _BEFORE
UNTIDY = replace(_MOVED, series=Series((*_AFTER, _SUBTRACTED, _AGAIN, _BEFORE), _MOVED.series.grid))
"""A patient who moved. Three phases after contrast come first, then a subtraction, and last two baselines."""
WHOLE = make_pair(
    [LesionSpec("round", 16, "persistent", 1.2, offset_mm=(-18, -5, -18))],
    [LesionSpec("round", 18, "washout", 1.8, offset_mm=(22, 0, 0))],
    spacing=(2.0, 2.0, 2.5),
    phases=3,
)
"""Both breasts and the heart. The lesion in the left one is the more suspicious."""
_SCAN = {"spacing": (1.6, 1.6, 2.2), "phases": 3, "surround_mm": 18, "density": 0.3}
_MASS, _FOCUS = LesionSpec("round", 20, offset_mm=(-16, 0, 0)), LesionSpec("round", 11, offset_mm=(20, 0, 0))
BEFORE = make_exam([_MASS, _FOCUS], **_SCAN)
AFTER = revisit(make_exam([replace(_MASS, diameter_mm=12), replace(_FOCUS, enhancement=0)], **_SCAN))
"""The patient of `BEFORE` at a later visit. Her mass has shrunk, and nothing enhances where her focus was."""


def ownedBy(patient, series):
    """As if it had been read from her DICOM files."""
    return replace(series, grid=replace(series.grid, owner=Owner(text_digest(patient), "", "", "", "")))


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


def viewOf(workspace, role):
    return workspace.scene.GetSingletonNode(f"SEAC{role}", "vtkMRMLSliceNode")


def point(workspace, voxel, excludes=False):
    """Click on a voxel in the acquired plane."""
    workspace.reading.pointing.click(viewOf(workspace, "exam"), workspace.exam.space.toWorld(voxel), excludes)
    workspace.settle()


def plotted(scene):
    """The title of the module's plot, and the x and y values of each of its lines by name."""
    chart = scene.GetSingletonNode("SEACplot", "vtkMRMLPlotViewNode").GetPlotChartNode()
    return chart.GetTitle(), {
        line.GetName(): [
            slicer.util.arrayFromTableColumn(line.GetTableNode(), column).copy()
            for column in (line.GetXColumnName(), line.GetYColumnName())
        ]
        for line in map(chart.GetNthPlotSeriesNode, range(chart.GetNumberOfPlotSeriesNodes()))
    }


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
    """A segment on the voxels of a volume, as Slicer exports it. Under a transform it may fail on an empty one."""
    own = segment.node.GetBinaryLabelmapInternalRepresentation(segment.id)
    if own and (own.IsEmpty() or not own.GetPointData().GetScalars() or not own.GetScalarRange()[1]):
        return np.zeros(volume.GetImageData().GetDimensions()[::-1], bool)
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
    return tuple(node and uncoded(node.GetName()) for node in nodes)


def uncoded(name):
    return re.sub(r" [2-9A-Z]{4}$", "", name)


def saveFolder(scene, path):
    """Save as .mrml by the rules of qSlicerSaveDataDialog: each visible node, if modified, to a file of its name.

    `Commit` writes the hidden ones, to a folder of their own.
    """
    scene.SetRootDirectory(str(path.parent))
    for node in nodesOf(scene, "vtkMRMLStorableNode"):
        if node.GetSaveWithScene() and not node.GetHideFromEditors() and node.AddDefaultStorageNode():
            if not (storage := node.GetStorageNode()):
                continue
            name = re.sub(r"[^A-Za-z0-9 \-_.()$!~#'%^{}]", "", node.GetName()).strip()
            file = str(path.parent / f"{name}.{storage.GetDefaultWriteFileExtension()}")
            if node.GetModifiedSinceRead() or storage.GetFileName() != file:
                storage.SetFileName(file)
                assert storage.WriteData(node)
    scene.SetURL(str(path))
    assert scene.Commit()


def reopen(workspace, path):
    """Save the scene as a bundle or a folder, close it and load it again."""
    if path.suffix == ".mrb":
        assert workspace.scene.WriteToMRB(str(path))
    else:
        saveFolder(workspace.scene, path)
    workspace.scene.Clear()
    workspace.settle()
    assert workspace.exam is None
    addScene(workspace, path)


def addScene(workspace, path):
    loadScene(workspace.scene, path)
    workspace.settle()


def loadScene(scene, path):
    cache, manager = slicer.vtkCacheManager(), slicer.vtkDataIOManager()
    cache.SetRemoteCacheDirectory(str(path.parent / "cache"))
    manager.SetCacheManager(cache)
    scene.SetDataIOManager(manager)
    messages = slicer.vtkMRMLMessageCollection()
    if path.suffix == ".mrb":
        assert scene.ReadFromMRB(str(path), False, messages), messages.GetAllMessagesAsString()
    else:
        scene.SetURL(str(path))
        assert scene.Import(messages), messages.GetAllMessagesAsString()


def _strings(values):
    array = vtk.vtkStringArray()
    for value in values:
        array.InsertNextValue(value)
    return array

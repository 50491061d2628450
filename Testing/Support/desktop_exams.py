"""Exams for the desktop tests, and what Slicer itself says of their outlines. Runs inside Slicer."""

from functools import cache

import slicer

from SEACLib.io import write_series
from SEACLib.phantom import LesionSpec, make_exam


@cache
def twoLesions():
    lesions = [LesionSpec("lobulated", 18, offset_mm=(-17, 0, 5)), LesionSpec("round", 11, offset_mm=(17, 0, 5))]
    return make_exam(lesions, spacing=(1.0, 1.0, 1.6), phases=4, surround_mm=14, density=0.2)


def openFiles(user, *paths, entry="Files"):
    with user.answering(" ".join(f'"{path}"' for path in paths) if len(paths) > 1 else paths[0]):
        user.pick("open", entry)


def openTwoLesions(user, folder):
    write_series(twoLesions().series, folder / "exam.seq.nrrd")
    openFiles(user, folder / "exam.seq.nrrd")
    return twoLesions()


def shownMask(user, segment=None):
    """A segment, by default the current lesion's, on the exam's voxels."""
    segment, volume = segment or user.workspace.lesion.segment, user.workspace.exam.source.frame
    return slicer.util.arrayFromSegmentBinaryLabelmap(segment.node, segment.id, volume) > 0


def layers(view="Red"):
    """The names of a slice view's background and foreground."""
    logic = slicer.app.layoutManager().sliceWidget(view).sliceLogic()
    nodes = (layer.GetVolumeNode() for layer in (logic.GetBackgroundLayer(), logic.GetForegroundLayer()))
    return tuple(node and node.GetName() for node in nodes)


def reopen(user, path):
    """Save the scene as a bundle, close it and load it again."""
    assert slicer.util.saveScene(str(path))
    slicer.mrmlScene.Clear()
    user.wait()
    assert user.workspace.exam is None
    slicer.util.loadScene(str(path))
    user.wait()

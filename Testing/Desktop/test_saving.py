"""Scenes go through Slicer's own save dialog."""

import hashlib

import numpy as np
import slicer
from desktop_exams import layers, openFiles, openTwoLesions, reopen, saveWithDialog, shownMask
from desktop_user import User

import SEACLib


def describe(user):
    """Every exam's voxels, and its lesions as the panel and the views show them."""
    found = []
    for exam in list(user.workspace.exams):
        user.pick("exam", exam.source.name)
        found.append((exam.series.digests, exam.series.times_s, layers()))
        for lesion in exam.lesions:
            user.goToLesion(lesion.name)
            outline = hashlib.sha256(shownMask(user)).hexdigest()
            clicks = lesion.markers.clicks("include"), lesion.markers.clicks("exclude")
            found.append((lesion.name, lesion.finding.id, clicks, outline, user.rows("findings")))
    return found


def outlineBoth(user, clicks):
    user.clickVoxel(clicks[0])
    user.type("N")
    user.clickVoxel(clicks[1])


def test_two_exams_of_two_lesions_come_back_in_both_formats(user: User, tmp_path):
    exam = openTwoLesions(user, tmp_path)
    outlineBoth(user, exam.clicks)
    user.press("curveType")
    openTwoLesions(user, tmp_path)
    user.slide("betaSlider", 0.8)
    outlineBoth(user, exam.clicks[::-1])
    for path in (tmp_path / "folder" / "scene.mrml", tmp_path / "bundle" / "scene.mrb"):
        path.parent.mkdir()
        saveWithDialog(user, path)
        user.slide("alphaSlider", 0.2 if path.suffix == ".mrb" else 0.9)
        user.slide("phase", 0.0 if path.suffix == ".mrb" else 1.0)
        before = describe(user)
        reopen(user, path)
        assert describe(user) == before
    hierarchy, items = slicer.mrmlScene.GetSubjectHierarchyNode(), []
    hierarchy.GetItemChildren(hierarchy.GetSceneItemID(), items)
    assert all(map(hierarchy.GetItemDataNode, items))


def test_the_sequence_toolbar_is_of_the_exam_on_view(user: User, tmp_path):
    openTwoLesions(user, tmp_path)
    openTwoLesions(user, tmp_path)
    reopen(user, tmp_path / "scene.mrb")
    toolbar = slicer.modules.sequences.toolBar()
    assert toolbar.activeBrowserNode() is user.workspace.exam.source.browser
    for exam in list(user.workspace.exams):
        user.pick("exam", exam.name)
        assert toolbar.activeBrowserNode() is exam.source.browser


def test_the_two_masses_of_a_real_exam_keep_their_volumes(user: User, real_data, tmp_path):
    openFiles(user, real_data / "exams" / "duke_153", entry="Folder")
    outlineBoth(user, clicks := [(86, 46, 48), (58, 82, 59)])
    reopen(user, tmp_path / "scene.mrml")
    series = SEACLib.read_series(real_data / "exams" / "duke_153")
    volumes = [lesion.region.volume_ml for lesion in user.workspace.exam.lesions]
    assert np.allclose(volumes, [SEACLib.segment(series, [click]).volume_ml for click in clicks])

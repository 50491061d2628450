"""Scenes as each version of the format wrote them, with generated voxels. They must always open: never renew them."""

import json

import pytest
from scenes import addScene, layersOf, loadScene, reopen, saveFolder
from SEACModule.scene import exports
from SEACModule.scene.images import Corrections
from SEACModule.scene.nodes import nodesOf, roleOf
from SEACModule.scene.record import Record
from stored import lay_out

from SEACLib.geometry import Box
from SEACLib.lesion import Doubt, FtvRule

pytestmark = pytest.mark.usefixtures("refusing_method")


def test_a_scene_opens_and_reports_with_its_lesion_clicks_settings_and_expert(workspace, tmp_path):
    addScene(workspace, lay_out(tmp_path) / "scene.mrb")
    (lesion,) = workspace.exam.lesions
    request = lesion.request
    assert workspace.exam.series.times_s == (0, 90, 450)
    assert (lesion.name, lesion.region.voxel_count, lesion.finding.origin == "edited") == ("Mass", 148, False)
    assert (request.include, request.exclude, request.settings.beta) == (((9, 9, 5),), ((2, 2, 2),), 3.2)
    assert list(workspace.reading.experts.references(lesion)) == ["Known outline"]
    exports.saveReport(workspace.reading, tmp_path / "report.html")
    workspace.settle()
    assert workspace.status.message == "Saved report.html."
    assert "0.999 mL" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_version_2_scene_opens_with_its_name_display_strokes_box_and_image(workspace, tmp_path):
    addScene(workspace, lay_out(tmp_path, 2) / "scene.mrb")
    exam, (lesion,) = workspace.exam, workspace.exam.lesions
    request, display = lesion.request, exam.display
    assert (exam.name, exam.series.times_s) == ("Left breast", (0, 80, 400))
    assert (display.shown, display.threshold, display.turn, display.showsDiameter) == ("curveType", 70, 20, True)
    assert (lesion.name, lesion.region.voxel_count, lesion.finding.origin) == ("Mass", 148, "computed")
    assert (request.include, request.exclude, request.settings.beta) == (((9, 9, 5),), ((2, 2, 2),), 3.2)
    assert (lesion.asked, request.limit) == (request, Box((1, 1, 1), (18, 18, 10)))
    assert [(each.intent, each.box) for each in request.strokes] == [("exclude", Box((15, 2, 5), (17, 5, 6)))]
    assert list(workspace.reading.experts.references(lesion)) == ["Known outline"]
    assert workspace.reading.measuring.current.size.volume_ml == pytest.approx(148 * 1.5 * 1.5 * 3 / 1000)
    assert (layersOf(workspace.scene, "SEACexam")[1], layersOf(workspace.scene, "SEACpreim")[1]) == (
        "Curve type",
        "PrEIm",
    )
    assert workspace.status.message == ""


def test_a_version_3_scene_opens_with_its_motion_switch_its_proposal_and_its_ftv_rule(workspace, tmp_path):
    addScene(workspace, lay_out(tmp_path, 3) / "scene.mrb")
    exam, (lesion,) = workspace.exam, workspace.exam.lesions
    assert (exam.series.times_s, exam.series.motion_correction, exam.display.showsFtv) == ((0, 80, 400), False, True)
    assert (lesion.name, lesion.region.voxel_count, lesion.isProposed) == ("Mass", 148, True)
    assert (lesion.finding.ftv, lesion.finding.doubts) == (FtvRule(Box((2, 2, 1), (17, 17, 10)), 80), ())
    assert workspace.reading.measuring.current.kinetics.ftv_ml == pytest.approx(136 * 1.5 * 1.5 * 3 / 1000)


def test_a_version_4_scene_opens_with_its_pair_of_visits_and_what_was_erased(workspace, tmp_path):
    addScene(workspace, lay_out(tmp_path, 4) / "scene.mrb")
    earlier, later = workspace.reading.changes.pair
    assert (earlier.title, later.title, later.lesion.finding.origin) == ("March: Mass", "June: Mass", "revised")
    assert workspace.reading.changes.course.change.volume_percent == pytest.approx(100 * (37 / 148 - 1))
    assert later.lesion.outline.lineage.bed.voxel_count == 148
    assert earlier.lesion.history.present.erased.on(earlier.exam.series.grid).voxel_count == 12
    assert layersOf(workspace.scene, "SEACbeside") == ("Early phase", None)


def test_outlines_that_version_3_kept_out_of_some_views_are_in_all_again(workspace, tmp_path):
    loadScene(workspace.scene, lay_out(tmp_path, 3) / "scene.mrb")
    display = Record(Record.find(workspace.scene, "exam")[0]).part("lesions").GetDisplayNode()
    display.AddViewNodeID("vtkMRMLSliceNodeRed")
    workspace.settle()
    assert display.GetViewNodeIDs() == ()


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_outline_is_doubted_only_once_the_phases_change(workspace, tmp_path, version):
    addScene(workspace, lay_out(tmp_path, version) / "scene.mrb")
    reopen(workspace, tmp_path / "again.mrb")
    exam, lesion = workspace.exam, workspace.lesion
    assert (exam.record.get("version"), lesion.record.get("version"), exam.series.motion_correction) == (4, 4, True)
    assert (lesion.region.voxel_count, lesion.finding.doubts, lesion.finding.ftv) == (148, (), FtvRule())
    exam.correct(Corrections(leave_out=(1,)))
    workspace.settle()
    assert (lesion.region.voxel_count, lesion.finding.doubts) == (148, (Doubt.OTHER_PHASES,))


def test_a_version_2_outline_of_other_phases_stays_doubted(workspace, tmp_path):
    loadScene(workspace.scene, lay_out(tmp_path, 2) / "scene.mrb")
    Record(Record.find(workspace.scene, "lesion")[0]).set("phasing", [1, 0, 2])
    workspace.settle()
    assert workspace.lesion.finding.doubts == (Doubt.OTHER_PHASES,)


@pytest.fixture
def twoExams(workspace, tmp_path):
    """The stored scene twice over, as version 1 would hold two exams. The workspace has not seen them yet."""
    scene, bundle = workspace.scene, lay_out(tmp_path / "stored") / "scene.mrb"
    loadScene(scene, bundle)
    loadScene(scene, bundle)
    record = Record(Record.find(scene, "lesion")[1])
    record.part("include").SetNthControlPointPosition(0, 100, 60, 0)
    record.set("outline", record.get("outline") | {"include": [[2, 2, 5]]})
    segmentation = record.linked("segmentation").GetSegmentation()
    segment = segmentation.GetSegment(record.get("segment"))
    segmentation.RemoveSegment(segment)
    segmentation.AddSegment(segment, "second")
    record.node.SetParameter("segment", json.dumps("second"))
    nodesOf(scene, "vtkMRMLSequenceNode")[1].SetName("Exam_1")
    return scene


def saveAndReopen(workspace, path):
    saveFolder(workspace.scene, path)
    workspace.scene.Clear()
    addScene(workspace, path)
    return [
        (lesion.markers.clicks("include"), lesion.region and lesion.region.voxel_count)
        for exam in workspace.exams
        for lesion in exam.lesions
    ]


def test_outlines_stand_where_version_1_saved_all_clicks_to_one_file(workspace, twoExams, tmp_path):
    next(node for node in nodesOf(twoExams, "vtkMRMLSegmentationNode") if roleOf(node) == "lesions").SetName("Mine")
    for _round in range(2):
        assert saveAndReopen(workspace, tmp_path / "scene.mrml") == [(((9, 9, 5),), 148), (((2, 2, 5),), 148)]


def test_no_exam_gets_the_outlines_of_another_that_version_1_saved_over_its_own(workspace, twoExams, tmp_path):
    assert saveAndReopen(workspace, tmp_path / "scene.mrml") == [(((9, 9, 5),), None), (((2, 2, 5),), 148)]
    assert "were overwritten" in workspace.status.message

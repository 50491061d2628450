import numpy as np
import pytest
from cohorts import edit_case, rerun, results, small_exam
from scenes import AFTER, BEFORE, EXAM, click, eraseSlice, layersOf, maskOf
from SEACModule.scene import layouts
from SEACModule.scene.segments import Segment

from SEACLib import Box, Region, SEACError
from SEACLib.io import read_region, write_series
from SEACLib.io.tables import write_table


@pytest.fixture
def reviewing(workspace, batch_folder):
    """At the case that failed, which is the worst."""
    workspace.reviewing.open(batch_folder, {})
    workspace.settle()
    return workspace.reviewing


def do(workspace, action, *arguments):
    action(*arguments)
    workspace.settle()


def shown(workspace):
    return maskOf(workspace.lesion.segment, workspace.exam.source.frame)


def stored(folder, number, name):
    return read_region(folder / f"c{number}" / name, small_exam(number).series.grid).mask


def test_a_case_comes_with_its_outline_clicks_and_reference(workspace, reviewing, batch_folder):
    assert reviewing.case.name == "c2"
    assert "outside the image" in reviewing.case.problem
    with pytest.raises(SEACError, match="no outline"):
        reviewing.accept()
    do(workspace, reviewing.go, "c0")
    assert np.array_equal(shown(workspace), stored(batch_folder, 0, "lesion.seg.nrrd"))
    assert workspace.lesion.markers.clicks("include") == (small_exam(0).click,)
    assert workspace.lesion.finding.origin == "computed"
    dice = workspace.reading.comparing.scores.withExperts["Reference"].dice
    assert dice == pytest.approx(results(batch_folder)["c0"].number("dice"))


def test_a_later_visit_of_which_nothing_remains_can_be_accepted(workspace, tmp_path):
    rows = []
    for visit, (exam, voxel) in enumerate(((BEFORE, BEFORE.clicks[1]), (AFTER, ("", "", ""))), 1):
        write_series(exam.series, tmp_path / f"{visit}.seq.nrrd")
        row = {"case": f"c{visit}", "series": f"{visit}.seq.nrrd", "patient": "P", "visit": visit}
        rows.append(row | dict(zip("ijk", voxel, strict=True)))
    write_table(tmp_path / "cases.csv", rows)
    rerun(tmp_path)
    do(workspace, workspace.reviewing.open, tmp_path / "out", {})
    do(workspace, workspace.reviewing.go, "c2")
    assert (workspace.lesion.finding.is_gone, workspace.reviewing.isCorrected) == (True, False)
    do(workspace, workspace.reviewing.accept)
    assert workspace.reviewing.verdicts["c2"] == "accepted"


def test_each_verdict_reaches_the_table_and_a_correction_is_saved_beside_the_original(
    workspace, reviewing, batch_folder
):
    original = (batch_folder / "c0" / "lesion.seg.nrrd").read_bytes()
    reviewing.note = "=no lesion"
    do(workspace, reviewing.reject)
    do(workspace, reviewing.go, "c0")
    do(workspace, eraseSlice, workspace.lesion, small_exam(0).click[2])
    mask = shown(workspace)
    do(workspace, reviewing.accept)
    assert reviewing.case.name == "c1"
    do(workspace, reviewing.accept)
    assert "Every case" in workspace.status.message
    rows = results(batch_folder)
    assert [(row["review"], row["review_note"]) for row in rows.values()] == [
        ("corrected", ""),
        ("accepted", ""),
        ("rejected", "=no lesion"),
    ]
    assert rows["c0"].number("volume_ml") == pytest.approx(mask.sum() * 3 / 1000)
    assert np.array_equal(stored(batch_folder, 0, "corrected.seg.nrrd"), mask)
    assert (batch_folder / "c0" / "lesion.seg.nrrd").read_bytes() == original


def test_a_review_resumes_and_undo_leads_from_a_correction_back_to_the_original(workspace, reviewing, batch_folder):
    do(workspace, click, workspace, small_exam(2).click)
    do(workspace, reviewing.accept)
    do(workspace, reviewing.go, "c0")
    do(workspace, eraseSlice, workspace.lesion, small_exam(0).click[2])
    mask = shown(workspace)
    do(workspace, reviewing.accept)
    do(workspace, reviewing.close)
    assert (reviewing.verdicts, list(workspace.exams)) == ({}, [])
    do(workspace, reviewing.open, batch_folder, {})
    assert (reviewing.case.name, reviewing.verdicts) == ("c1", {"c0": "corrected", "c1": None, "c2": "corrected"})
    do(workspace, reviewing.go, "c2")
    assert shown(workspace)[small_exam(2).click[::-1]]
    do(workspace, reviewing.go, "c0")
    assert np.array_equal(shown(workspace), mask)
    do(workspace, workspace.lesion.undo)
    do(workspace, reviewing.accept)
    assert results(batch_folder)["c0"]["review"] == "accepted"


def test_a_segment_added_by_hand_is_a_finding_of_the_correction(workspace, reviewing, batch_folder):
    do(workspace, reviewing.go, "c0")
    corner = np.zeros_like(mask := shown(workspace))
    corner[:2, :2, :2] = True
    added = Segment.ensure(workspace.lesion.segment.node, "Focus", (1, 0, 0))
    do(workspace, added.write, Region.from_mask(corner, workspace.exam.series.grid), workspace.exam.space)
    do(workspace, reviewing.accept)
    assert np.array_equal(stored(batch_folder, 0, "corrected.seg.nrrd"), mask)
    assert np.array_equal(stored(batch_folder, 0, "corrected-2.seg.nrrd"), corner)
    do(workspace, reviewing.go, "c0")
    assert [(each.name, each.origin) for each in reviewing.findings] == [("Lesion", "computed"), ("Focus", "drawn")]
    assert workspace.exam.lesion.markers.clicks("include") == (small_exam(0).click,)


def test_a_changed_ftv_is_saved_as_a_correction(workspace, reviewing, batch_folder):
    do(workspace, reviewing.go, "c0")
    before = results(batch_folder)["c0"].number("ftv_ml")
    workspace.lesion.setFtv(box=Box.spanning([small_exam(0).click]).grown((2, 2, 1)))
    workspace.settle()
    volume = workspace.reading.measuring.current.kinetics.ftv_ml
    do(workspace, reviewing.accept)
    assert before > results(batch_folder)["c0"].number("ftv_ml") == pytest.approx(volume)


def test_a_case_has_the_batchs_motion_switch_and_no_verdict_is_saved_on_another(workspace, batch_folder):
    edit_case(batch_folder.parent / "cases.csv", 0, motion_correction="no")
    rerun(batch_folder.parent)
    reviewing = workspace.reviewing
    do(workspace, reviewing.open, batch_folder, {})
    do(workspace, reviewing.go, "c0")
    assert not workspace.exam.series.motion_correction
    do(workspace, workspace.exam.setMotionCorrection, True)
    with pytest.raises(SEACError, match="batch's phases and motion"):
        reviewing.accept()
    do(workspace, reviewing.go, "c1")
    assert workspace.exam.series.motion_correction


def test_the_next_case_is_read_ahead(workspace, reviewing, batch_folder):
    following = list(reviewing.verdicts)[1]
    for path in (batch_folder.parent / "exams").glob("*.seq.nrrd"):
        path.unlink()
    do(workspace, reviewing.reject)
    assert (reviewing.case.name, workspace.exam.description) == (following, following)
    assert np.array_equal(workspace.exam.series.phases, small_exam(int(following[1:])).series.phases)


def test_the_users_views_are_kept_from_case_to_case(workspace, reviewing):
    workspace.exam.show(shown="enhancement", threshold=80, opacity=0.4, turn=20, showsDiameter=True)
    do(workspace, workspace.reading.framing.setLayout, layouts.SIDE_BY_SIDE)
    display = workspace.exam.display
    do(workspace, reviewing.go, "c0")
    assert (workspace.exam.display, layouts.layoutOf(workspace.scene)) == (display, layouts.SIDE_BY_SIDE)
    assert layersOf(workspace.scene, "SEACexam") == ("Case in review", "Enhancement")


def test_leaving_a_changed_case_asks_first(workspace, reviewing):
    do(workspace, click, workspace, small_exam(2).click)
    do(workspace, reviewing.step, 1)
    do(workspace, workspace.question.answers["Stay"])
    assert reviewing.case.name == "c2"
    assert workspace.lesion.region
    do(workspace, reviewing.step, -1)
    do(workspace, workspace.question.answers["Discard them"])
    assert (reviewing.case.name, workspace.question) == (list(reviewing.verdicts)[-1], None)


def test_a_change_made_while_the_next_case_is_read_is_not_lost(workspace, reviewing):
    do(workspace, reviewing.go, "c0")
    reviewing.go("c1")
    do(workspace, eraseSlice, workspace.lesion, small_exam(0).click[2])
    assert reviewing.case.name == "c0"
    assert "not saved" in workspace.question.text


def test_cases_leave_nothing_in_the_scene_and_the_users_own_exam_stays(workspace, lesion, batch_folder):
    reviewing, counts = workspace.reviewing, []
    do(workspace, reviewing.open, batch_folder, {})
    for _round in range(2):
        for name in reviewing.verdicts:
            do(workspace, reviewing.go, name)
        counts.append(workspace.scene.GetNumberOfNodes())
    assert counts[0] == counts[1]
    do(workspace, workspace.exams.open, lesion.images.source.nodes)
    assert not reviewing.canDecide
    assert lesion.region.mask[EXAM.click[::-1]]
    do(workspace, reviewing.go, reviewing.case.name)
    assert reviewing.canDecide


def test_a_case_whose_exam_is_missing_can_only_be_rejected(workspace, reviewing, batch_folder):
    (batch_folder.parent / "exams" / "Doe_1.seq.nrrd").unlink()
    do(workspace, reviewing.go, "c1")
    assert "Doe_1.seq.nrrd" in reviewing.case.problem
    assert (workspace.exam, reviewing.findings, reviewing.canDecide) == (None, [], True)
    do(workspace, reviewing.reject)
    assert results(batch_folder)["c1"]["review"] == "rejected"


def test_after_the_scene_is_closed_no_verdict_is_offered_until_a_case_is_shown_again(workspace, reviewing):
    reviewing.go("c0")
    do(workspace, workspace.scene.Clear)
    assert not reviewing.canDecide
    do(workspace, reviewing.step, 1)
    assert reviewing.canDecide


def test_a_case_list_that_is_not_beside_the_results_is_asked_for(workspace, batch_folder, tmp_path):
    (tmp_path / "far").mkdir()
    moved = batch_folder.rename(tmp_path / "far" / "out")
    do(workspace, workspace.reviewing.open, moved, {"List": lambda: [batch_folder.parent / "cases.csv"]})
    do(workspace, workspace.question.answers["List"])
    assert workspace.reviewing.case.name == "c2"


def test_a_folder_that_is_no_batch_is_refused(workspace, tmp_path):
    do(workspace, workspace.reviewing.open, tmp_path, {})
    assert "holds no batch.json" in workspace.status.message


def test_no_verdict_is_saved_on_another_nipple_or_an_unchecked_proposal(workspace, reviewing):
    do(workspace, reviewing.go, "c0")
    exam = workspace.exam
    do(workspace, exam.images.stateNipples, [tuple(exam.series.grid.to_lps((1, 1, 1)))])
    with pytest.raises(SEACError, match="the batch's nipples"):
        reviewing.accept()
    do(workspace, workspace.reading.breasts.resetNipples)
    do(workspace, exam.removeLesion, exam.lesion)
    do(workspace, workspace.reading.proposals.search)
    with pytest.raises(SEACError, match="Keep or dismiss"):
        reviewing.accept()

from dataclasses import replace

import numpy as np
import pytest
from scenes import AFTER, BEFORE, eraseSlice, layersOf, maskOf, ownedBy, point, reopen, viewOf
from SEACModule.scene import cameras, exports, layouts
from SEACModule.scene.images import Corrections
from SEACModule.scene.pairs import Sighting

from SEACLib.errors import SEACError
from SEACLib.lesion import Lesion


def addVisit(workspace, name, exam, truths=()):
    added = workspace.exams.add(exam.series, name)
    added.rename(name)
    for truth in truths:
        added.addFinding(Lesion.of(truth))
    workspace.settle()
    return added


@pytest.fixture
def visits(workspace):
    """The earlier one is the current exam, with both its lesions outlined."""
    later = addVisit(workspace, "June", AFTER)
    return addVisit(workspace, "March", BEFORE, BEFORE.truths), later


@pytest.fixture
def followed(workspace, visits):
    workspace.following.followAll(*visits)
    workspace.settle()
    return visits


def do(workspace, action, *arguments):
    action(*arguments)
    workspace.settle()


def volumePercent(workspace):
    """As the panel has it, which must be what Slicer counts in the two segments."""
    earlier, later = (
        maskOf(lesion.segment, exam.source.frame).sum() * exam.series.grid.voxel_ml
        for exam, lesion in workspace.reading.changes.pair
    )
    percent = workspace.reading.changes.course.change.volume_percent
    assert percent == pytest.approx(100 * (later / earlier - 1))
    return percent


def titles(workspace):
    return [tuple(each.title for each in paired) for paired in workspace.following.pairs]


def test_all_lesions_are_followed_corrected_saved_and_reported(workspace, followed, tmp_path):
    later = followed[1]
    mass, focus = later.lesions
    assert (workspace.exam, workspace.lesion) == (later, mass)
    assert (mass.region & AFTER.truth).voxel_count > 0.4 * (mass.region.voxel_count + AFTER.truth.voxel_count)
    assert volumePercent(workspace) == pytest.approx(100 * ((12 / 20) ** 3 - 1), abs=10)
    assert workspace.reading.changes.course.change.response == "partial response"
    assert "Lesion 2: no residual enhancement" in workspace.status.message
    with pytest.raises(SEACError, match="No lesion is left"):
        workspace.following.followAll(*followed)

    do(workspace, later.select, focus)
    assert (volumePercent(workspace), workspace.reading.changes.course.change.response) == (-100, "complete response")
    point(workspace, AFTER.clicks[1])
    assert (workspace.lesion, workspace.question, AFTER.clicks[1] in focus.region) == (focus, None, True)
    assert volumePercent(workspace) > -100
    do(workspace, focus.undo)
    assert volumePercent(workspace) == -100

    for name in ("scene.mrb", "scene.mrml"):
        reopen(workspace, tmp_path / name)
        assert titles(workspace) == [(f"March: Lesion {n}", f"June: Lesion {n}") for n in (1, 2)]
        assert (volumePercent(workspace), layersOf(workspace.scene, "SEACbeside")) == (-100, ("Early phase", None))
    do(workspace, exports.saveReport, workspace.reading, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8").lower()
    assert ("partial response" in page, "complete response" in page, "march" in page) == (True, True, False)


def test_no_figure_outlives_an_outline_a_phase_a_lesion_or_an_exam(workspace, visits):
    (earlier, later), first = visits, visits[0].lesions[0]
    workspace.following.follow(Sighting(earlier, first), later)
    do(workspace, earlier.select, first)
    assert (workspace.exam, later.lesion.segment.isVisible) == (earlier, False)  # as the user has moved on
    do(workspace, workspace.exams.open, later.source.nodes)
    do(workspace, workspace.reading.beside.show, True)
    before, bed = volumePercent(workspace), workspace.lesion.outline.lineage.bed
    for k in range(first.region.box.start[2], BEFORE.click[2]):
        eraseSlice(first, k)
    earlier.sync(isCurrent=False, isHeld=False)
    assert workspace.reading.changes.course is None
    workspace.settle()
    assert volumePercent(workspace) > before + 10
    assert workspace.lesion.outline.lineage.bed.volume_ml < 0.8 * bed.volume_ml
    do(workspace, first.undo)
    assert volumePercent(workspace) == before

    do(workspace, workspace.lesion.vanish)
    assert volumePercent(workspace) == -100
    do(workspace, workspace.lesion.undo)
    enhancement = workspace.reading.changes.course.visits[0].enhancement_percent
    earlier.correct(Corrections(leave_out=(1,)))
    assert workspace.reading.changes.course is None
    workspace.settle()
    assert workspace.reading.changes.course.visits[0].enhancement_percent != enhancement

    do(workspace, workspace.exams.remove, earlier)
    assert (workspace.reading.changes.course, workspace.lesion.region is None) == (None, False)
    assert layouts.layoutOf(workspace.scene) == layouts.READING


def test_the_views_keep_to_one_place_and_a_click_in_the_other_visit_only_turns_to_it(workspace, followed):
    (earlier, later), own, beside = followed, viewOf(workspace, "exam"), viewOf(workspace, "beside")
    own.JumpSliceByCentering(*later.space.toWorld(AFTER.clicks[1]))
    workspace.settle()
    assert cameras.centreOf(beside) == pytest.approx(earlier.space.toWorld(BEFORE.clicks[1]), abs=4)
    beside.JumpSliceByCentering(*earlier.space.toWorld(BEFORE.click))
    workspace.settle()
    assert cameras.centreOf(own) == pytest.approx(later.space.toWorld(AFTER.click), abs=4)
    assert not later.lesion.segment.node.GetDisplayNode().IsDisplayableInView(beside.GetID())

    asked = [each.lesion.asked for each in workspace.following.pairs.sightings]
    do(workspace, workspace.reading.pointing.click, beside, earlier.space.toWorld(BEFORE.clicks[1]), True)
    assert (workspace.exam, workspace.lesion) == (earlier, earlier.lesions[1])
    assert [each.lesion.asked for each in workspace.following.pairs.sightings] == asked
    assert cameras.centreOf(own) == pytest.approx(earlier.space.toWorld(BEFORE.click))
    captions = [workspace.reading.views.captions(view)["top"] for view in (own, beside)]
    assert captions == ["Earlier: March", "Later: June\nEarly phase"]
    assert layouts.layoutOf(workspace.scene) == layouts.BEFORE_LATER
    workspace.attention.isActive = False
    workspace.settle()
    assert layouts.layoutOf(workspace.scene) == layouts.READING


def test_lesions_are_paired_by_hand_and_unpaired_and_cancelled_work_leaves_nothing(workspace, visits):
    (earlier, later), following = visits, workspace.following
    first = Sighting(earlier, earlier.lesions[0])
    following.follow(first, later)
    do(workspace, workspace.tasks.cancel)
    assert (later.lesions, workspace.exam) == ([], earlier)

    second = Sighting(workspace.exams.open(later.source.nodes), later.addFinding(Lesion.of(AFTER.truth)))
    do(workspace, following.pair, first, second)
    assert volumePercent(workspace) == pytest.approx(100 * (AFTER.truth.volume_ml / BEFORE.truth.volume_ml - 1))
    with pytest.raises(SEACError, match="paired as the earlier exam"):
        following.followAll(later, earlier)
    do(workspace, following.unpair, second.lesion)
    assert (titles(workspace), workspace.reading.changes.course) == ([], None)
    do(workspace, second.lesion.undo)
    assert titles(workspace) == [("March: Lesion 1", "June: Lesion 1")]

    following.unpair(second.lesion)
    do(workspace, following.follow, first, later)
    assert (later.lesions, second.lesion.region.digest) == ([second.lesion], AFTER.truth.digest)
    assert titles(workspace) == [("March: Lesion 1", "June: Lesion 1")]


def test_exams_of_two_patients_are_refused_even_after_reopening(workspace, tmp_path):
    for name, exam in (("Anna", BEFORE), ("Berta", AFTER)):
        addVisit(workspace, name, replace(exam, series=ownedBy(name, exam.series)), exam.truths[:1])
    reopen(workspace, tmp_path / "scene.mrb")
    first, second = workspace.following.pairs.sightings
    with pytest.raises(SEACError, match="two patients"):
        workspace.following.follow(first, second.exam)
    with pytest.raises(SEACError, match="two patients"):
        workspace.following.pair(first, second)
    assert np.array_equal(second.lesion.region.mask, AFTER.truth.mask)

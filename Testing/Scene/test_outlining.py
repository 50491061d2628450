import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scenes import EXAM, click, eraseSlice, maskOf, point, reopen
from SEACModule.scene import exports, loading, playback
from SEACModule.scene.images import Corrections
from SEACModule.scene.segments import Segment, setUpSegmentation

import SEACLib
from SEACLib.errors import SEACError
from SEACLib.geometry import Box
from SEACLib.io import write_region
from SEACLib.io.tables import read_table
from SEACLib.lesion import Doubt, Lesion
from SEACLib.region import Region
from SEACLib.settings import Settings

FAT = (1, 1, 1)
K = EXAM.click[2]


def shown(lesion):
    return maskOf(lesion.segment, lesion.images.source.frame)


def expected(*include, **options):
    return SEACLib.segment(EXAM.series, include or [EXAM.click], **options).mask


def change(workspace, **settings):
    workspace.lesion.settings = replace(workspace.lesion.settings, **settings)
    workspace.settle()


def test_a_click_gives_the_librarys_outline_in_a_labelmap_no_larger_than_it(lesion):
    assert np.array_equal(shown(lesion), expected())
    labelmap = lesion.segment.node.GetBinaryLabelmapInternalRepresentation(lesion.segment.id)
    assert labelmap.GetDimensions() == Box.bounding(expected()).size
    assert lesion.finding.doubts == SEACLib.segment(EXAM.series, [EXAM.click]).doubts


def test_new_weights_reuse_the_embedding(workspace, lesion):
    channels = lesion.image.channels
    change(workspace, alpha=0.8, beta=3.2)
    assert np.array_equal(shown(lesion), expected(settings=Settings(alpha=0.8, beta=3.2)))
    assert lesion.image.channels is channels


def test_one_slice_is_outlined_on_request(workspace, lesion):
    change(workspace, single_slice=True)
    assert np.flatnonzero(shown(lesion).any(axis=(1, 2))).tolist() == [K] == [lesion.finding.slice]


def test_a_drag_gives_what_a_fresh_click_would_survives_fat_on_the_way_and_is_one_step_of_undo(workspace, lesion):
    node = lesion.markers.node("include")
    node.InvokeEvent(node.PointStartInteractionEvent)
    for voxel in (np.add(EXAM.click, 1), FAT, EXAM.clicks[1]):
        node.SetNthControlPointPositionWorld(0, lesion.images.space.toWorld(voxel))
        workspace.settle()
    node.InvokeEvent(node.PointEndInteractionEvent)
    workspace.settle()
    assert np.array_equal(shown(lesion), expected(EXAM.clicks[1]))
    assert workspace.status.message == ""
    lesion.undo()
    assert lesion.markers.clicks("include") == (EXAM.click,)


@pytest.mark.parametrize(("voxel", "cause"), [(FAT, "enhanc"), ((-5, 3, 3), "outside the image")])
def test_a_bad_first_click_is_explained_and_taken_back_and_the_next_works(workspace, exam, voxel, cause):
    exam.addLesion().markers.node("include")
    workspace.settle()
    count = workspace.scene.GetNumberOfNodes()
    click(workspace, voxel)
    assert cause in workspace.status.message
    assert (exam.lesion.region, exam.lesion.markers.clicks("include")) == (None, ())
    assert workspace.scene.GetNumberOfNodes() == count
    point(workspace, EXAM.click)
    assert np.array_equal(shown(exam.lesion), expected())


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (7.0, "constant")])
def test_nan_or_constant_data_is_explained(workspace, value, cause):
    exam = workspace.exams.add(replace(EXAM.series, phases=np.full((4, *EXAM.series.grid.shape), value, "f4")), "Bad")
    exam.addLesion()
    click(workspace, EXAM.click)
    assert cause in workspace.status.message
    assert exam.lesion.region is None


def test_the_point_that_follows_the_mouse_is_no_click(workspace, lesion):
    node = lesion.markers.node("exclude")
    node.AddControlPointWorld(lesion.images.space.toWorld(EXAM.click))
    node.ResetNthControlPointPosition(0)
    workspace.settle()
    assert (lesion.request.exclude, workspace.status.message) == ((), "")


def test_correcting_clicks_are_honoured_and_deleting_them_restores_the_outline(workspace, lesion):
    edge = (lesion.region.box.stop[0] - 2, *EXAM.click[1:])
    click(workspace, EXAM.clicks[1])
    click(workspace, edge, "exclude")
    assert np.array_equal(shown(lesion), expected(*EXAM.clicks, exclude=[edge]))
    assert (shown(lesion)[EXAM.clicks[1][::-1]], shown(lesion)[edge[::-1]]) == (True, False)
    lesion.markers.node("exclude").RemoveAllControlPoints()
    lesion.markers.node("include").RemoveNthControlPoint(1)
    workspace.settle()
    assert np.array_equal(shown(lesion), expected())
    lesion.markers.node("include").RemoveAllControlPoints()
    workspace.settle()
    assert not shown(lesion).any()


def test_the_limiting_box_starts_around_the_outline_and_cuts_it_when_shrunk(workspace, lesion):
    box = lesion.region.box
    lesion.setLimited(True)
    assert lesion.markers.limit == EXAM.series.grid.around(box, 5)
    lesion.markers.setLimit(limit := Box(box.start, (EXAM.click[0] + 2, *box.stop[1:])))
    workspace.settle()
    assert np.array_equal(shown(lesion), expected(limit=limit))
    assert not shown(lesion)[..., EXAM.click[0] + 2 :].any()
    lesion.markers.setLimit(Box(box.start, (EXAM.click[0] - 2, *box.stop[1:])))
    workspace.settle()
    assert "outside the limiting box" in workspace.status.message
    assert lesion.markers.limit == limit


def test_undo_and_redo_restore_clicks_settings_and_outline_together(workspace, lesion):
    def state():
        workspace.settle()
        return lesion.markers.clicks("include"), lesion.markers.limit, lesion.settings, shown(lesion).tobytes()

    states = [state()]
    for act in (
        lambda: click(workspace, EXAM.clicks[1]),
        lambda: change(workspace, beta=12.8),
        lambda: lesion.setLimited(True),
    ):
        act()
        states.append(state())
    for earlier in states[-2::-1]:
        lesion.undo()
        assert state() == earlier
    lesion.undo()
    assert (state()[0], lesion.region) == ((), None)
    for later in states:
        lesion.redo()
        assert state() == later


def test_cancelling_takes_the_request_back(workspace, lesion):
    lesion.markers.add("include", EXAM.clicks[1])
    lesion.sync(isHeld=False)
    workspace.tasks.cancel()
    workspace.settle()
    assert lesion.markers.clicks("include") == (EXAM.click,)
    assert np.array_equal(shown(lesion), expected())


def test_lesions_keep_their_own_names_clicks_and_settings(workspace, exam, lesion):
    second = exam.nextLesion()
    assert exam.nextLesion() is lesion, "an empty lesion is not followed by another"
    exam.select(second)
    click(workspace, EXAM.clicks[1])
    change(workspace, beta=3.2)
    workspace.exam.renameLesion(second, "Satellite")
    with pytest.raises(SEACError, match="name of its own"):
        exam.renameLesion(lesion, " Satellite ")
    exam.select(lesion)
    workspace.settle()
    assert [(each.name, each.settings.beta) for each in exam.lesions] == [
        ("Lesion 1", Settings().beta),
        ("Satellite", 3.2),
    ]
    assert np.array_equal(shown(lesion), expected())
    assert np.array_equal(shown(second), expected(EXAM.clicks[1], settings=Settings(beta=3.2)))
    assert [each.markers.node("include").GetDisplayVisibility() for each in exam.lesions] == [True, False]


def test_a_removed_lesion_leaves_no_node(workspace, exam, lesion, monkeypatch):
    monkeypatch.setattr(playback, "FRAME_S", np.inf)
    count = workspace.scene.GetNumberOfNodes()
    second = exam.addLesion()
    click(workspace, EXAM.clicks[1])
    second.setLimited(True)
    exam.removeLesion(second)
    workspace.settle()
    assert (exam.lesions, workspace.scene.GetNumberOfNodes()) == ([lesion], count)


def test_hand_edits_are_kept_unless_the_user_agrees_and_undo_brings_them_back(workspace, lesion):
    eraseSlice(lesion, K + 1)
    edited = shown(lesion)
    change(workspace, beta=3.2)
    assert np.array_equal(shown(lesion), edited)
    workspace.question.answers["Keep the edits"]()
    workspace.settle()
    assert (workspace.question, lesion.settings) == (None, Settings())
    assert np.array_equal(shown(lesion), edited)
    change(workspace, beta=3.2)
    workspace.question.answers["Replace them"]()
    workspace.settle()
    assert np.array_equal(shown(lesion), expected(settings=Settings(beta=3.2)))
    lesion.undo()
    assert np.array_equal(shown(lesion), edited)
    assert lesion.finding.origin == "edited"


def test_clicks_and_hand_edits_combine_and_a_deleted_click_is_taken_back_even_after_reopening(
    workspace, lesion, tmp_path
):
    eraseSlice(lesion, K + 1)
    edited = shown(lesion)
    click(workspace, EXAM.clicks[1])
    assert workspace.question is None
    assert np.array_equal(shown(lesion), edited | expected(EXAM.clicks[1]))
    id = lesion.finding.id
    reopen(workspace, tmp_path / "scene.mrml")
    workspace.lesion.markers.node("include").RemoveNthControlPoint(1)
    workspace.settle()
    assert np.array_equal(shown(workspace.lesion), edited)
    assert workspace.lesion.finding.id == id


def test_what_was_erased_by_hand_comes_back_only_for_a_click_in_it(workspace, exam, tmp_path):
    (i, j, _k), half = EXAM.click, EXAM.truths[0].mask.copy()
    half[:, j:] = False
    eraseSlice(exam.addFinding(Lesion.of(Region.from_mask(half, exam.series.grid))), K + 1)
    workspace.settle()
    reopen(workspace, tmp_path / "scene.mrb")
    click(workspace, (i, j + 2, K))
    assert shown(workspace.lesion)[K + 1, j:].any()
    assert not (shown(workspace.lesion) & half)[K + 1].any()
    click(workspace, (i, j - 2, K + 1))
    assert (shown(workspace.lesion) & half)[K + 1].sum() > 0.3 * half[K + 1].sum()


def test_new_weights_come_to_rest_on_a_drawn_outline_that_was_corrected_and_then_edited(workspace, exam):
    lesion = exam.addFinding(Lesion.of(EXAM.truths[0]))
    click(workspace, EXAM.clicks[1])
    eraseSlice(lesion, K + 1)
    workspace.settle()
    edited, lesion.settings = shown(lesion), Settings(beta=3.2)
    assert not all(workspace.tick() for _ in range(500))
    assert lesion.request == lesion.asked
    assert np.array_equal(shown(lesion), edited)


def test_a_segment_painted_among_the_lesions_is_a_finding(workspace, exam, lesion, tmp_path):
    Segment.ensure(lesion.segment.node, "Painted", (1, 0, 0)).write(EXAM.truths[1], exam.space)
    workspace.settle()
    exports.saveTable(workspace.reading, tmp_path / "table.csv")
    workspace.settle()
    volumes = {
        row["lesion"]: row.number("value")
        for row in read_table(tmp_path / "table.csv").rows
        if row["key"] == "volume_ml"
    }
    assert volumes == pytest.approx({"Lesion 1": lesion.region.volume_ml, "Painted": EXAM.truths[1].volume_ml})
    assert exam.lesion is lesion


def test_an_imported_outline_is_measured_as_it_is_and_a_click_corrects_it(workspace, exam, tmp_path):
    write_region(EXAM.truths[0] | EXAM.truths[1], tmp_path / "Doe.nii.gz")
    loading.loadFinding(workspace.reading, tmp_path / "Doe.nii.gz")
    workspace.settle()
    volume = EXAM.truths[0].volume_ml + EXAM.truths[1].volume_ml
    assert workspace.reading.measuring.current.size.volume_ml == pytest.approx(volume)
    click(workspace, EXAM.clicks[1], "exclude")
    assert np.array_equal(shown(exam.lesion), EXAM.truth.mask)
    assert (exam.lesion.name, exam.lesion.finding.origin) == ("Lesion 1", "drawn")


@pytest.mark.parametrize("way", ["undo", "cancel"])
def test_an_outline_of_other_phases_says_so_until_it_is_made_again(workspace, exam, lesion, way):
    exam.correct(Corrections(leave_out=(1,)))
    if way == "cancel":
        workspace.tasks.cancel()
    workspace.settle()
    if way == "undo":
        lesion.undo()
    assert np.array_equal(shown(lesion), expected())
    assert Doubt.OTHER_PHASES in lesion.finding.doubts
    lesion.outlineAgain()
    workspace.settle()
    assert Doubt.OTHER_PHASES not in lesion.finding.doubts


def test_an_edit_made_while_the_contour_runs_is_kept_too(workspace, lesion):
    lesion.settings = Settings(beta=3.2)
    lesion.sync(isHeld=False)
    eraseSlice(lesion, K + 1)
    workspace.settle()
    assert workspace.question
    assert not shown(lesion)[K + 1].any()


def test_a_users_own_segment_counts_as_drawn_by_hand_and_its_neighbours_are_untouched(workspace, exam):
    node = workspace.scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    node.CreateDefaultDisplayNodes()
    setUpSegmentation(node, exam.space)
    mine, neighbour = (Segment.ensure(node, name, (1, 0, 0)) for name in "ab")
    for segment, truth in zip((mine, neighbour), EXAM.truths, strict=True):
        segment.write(truth, exam.space)
    node.GetSegmentation().CollapseBinaryLabelmaps()
    lesion = exam.addLesion(mine)
    click(workspace, EXAM.clicks[1])
    assert np.array_equal(shown(lesion), EXAM.truth.mask | expected(EXAM.clicks[1]))
    lesion.outlineAgain()
    workspace.settle()
    assert np.array_equal(shown(lesion), expected(EXAM.clicks[1]))
    assert np.array_equal(maskOf(neighbour, exam.source.frame), EXAM.truths[1].mask)


def test_the_contour_is_stepped_and_replayed_without_touching_the_segment(workspace, exam, lesion, monkeypatch):
    def contour():
        return maskOf(Segment(workspace.scene.GetFirstNodeByName("Evolving contour"), "contour"), exam.source.frame)

    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(playback, "time", clock)
    states = list(SEACLib.Segmenter(EXAM.series).evolve(SEACLib.Clicks([EXAM.click]), Settings()))
    for state in states[:2]:
        workspace.reading.playback.step()
        workspace.settle()
        assert np.array_equal(contour(), state.mask)
        assert np.array_equal(shown(lesion), expected())
    workspace.reading.playback.play()
    positions = []
    while workspace.reading.playback.isMoving:
        clock.now += 2 * playback.FRAME_S
        workspace.tick()
        positions.append(workspace.reading.playback.position)
    assert positions == [*range(2, len(states)), None]
    assert not workspace.scene.GetFirstNodeByName("Evolving contour").GetDisplayVisibility()


def test_waiting_for_the_contour_redraws_nothing(workspace, lesion, monkeypatch):
    """In Slicer the contour's thread stands still for as long as the main thread draws."""
    released, refreshes = threading.Event(), []
    monkeypatch.setattr(playback, "FRAME_S", 0)
    monkeypatch.setattr(SEACLib.Segmenter, "evolve", lambda *_: released.wait() and [result])
    result, lesion.settings = lesion.finding, Settings(beta=3.2)
    for _ in range(3):
        workspace.tick()
    workspace.listeners.append(lambda: refreshes.append(1))
    isBusy = [workspace.tick() for _ in range(3)]
    released.set()
    assert (isBusy, refreshes) == ([True] * 3, [])

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from SEACLib import Box, Clicks, Region, Segmenter, Settings, segment
from SEACLib.evaluation import dice
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.segmentation import corrections


def two_foci(gap_mm):
    lesions = [LesionSpec(diameter_mm=18), LesionSpec(diameter_mm=10, offset_mm=(14 + gap_mm, 0, 0))]
    return make_exam(lesions, surround_mm=14)


def farthest(region, click):
    voxels = np.argwhere(region.mask)[:, ::-1]
    return tuple(voxels[np.linalg.norm((voxels - click) * region.grid.spacing, axis=1).argmax()])


@pytest.fixture(scope="module")
def exam():
    return two_foci(14)


@pytest.fixture(scope="module")
def segmenter(exam):
    return Segmenter(exam.series)


def test_an_include_click_adds_a_whole_second_focus_and_nothing_else(exam):
    first, both = segment(exam.series, exam.clicks[:1]), segment(exam.series, exam.clicks)
    assert not (first & exam.truths[1]).voxel_count
    assert not (first - both).voxel_count
    assert dice(both - first, exam.truths[1]) > 0.85


def test_an_exclude_click_removes_a_whole_focus_that_touches_the_lesion():
    exam = two_foci(0)
    both, first = segment(exam.series, exam.clicks[:1]), segment(exam.series, exam.clicks[:1], exam.clicks[1:])
    assert (both & exam.truths[1]).voxel_count > 0.8 * exam.truths[1].voxel_count
    assert (first & exam.truths[1]).voxel_count < 0.15 * exam.truths[1].voxel_count
    assert dice(first, exam.truths[0]) > 0.93


def test_an_exclude_click_removes_a_whole_vessel_and_leaves_the_mass():
    exam = make_exam(LesionSpec(diameter_mm=14, touching="vessel"))
    settings, here = Settings(single_slice=True), exam.series.grid.box.in_slice(exam.click[2])
    before = segment(exam.series, [exam.click], settings=settings)
    arm = before & exam.vessels
    tip = farthest(arm, exam.click)
    ends = [tip, farthest(arm, tip)]
    after = segment(exam.series, [exam.click], ends, settings=settings)
    assert (after & exam.vessels).voxel_count < 0.4 * arm.voxel_count
    assert (after & exam.truth).voxel_count > 0.97 * (before & exam.truth).on(here).sum()


def test_an_exclude_click_removes_a_lobe_of_a_tumour_that_is_judged_on_a_coarser_lattice():
    exam = make_exam([LesionSpec(diameter_mm=60), LesionSpec(diameter_mm=16, offset_mm=(37, 0, 0))], surround_mm=5)
    both, first = segment(exam.series, exam.clicks), segment(exam.series, exam.clicks[:1], exam.clicks[1:])
    assert np.prod(both.box.size) > corrections.MOST_SAMPLES
    assert (first & exam.truths[1]).voxel_count < 0.2 * (both & exam.truths[1]).voxel_count
    assert (first & exam.truths[0]).voxel_count > 0.99 * (both & exam.truths[0]).voxel_count


def test_a_click_that_is_already_right_changes_nothing(exam, segmenter):
    plain = segmenter.segment(Clicks(exam.clicks[:1]), Settings())
    agreed = segmenter.segment(Clicks([exam.click, np.add(exam.click, (3, 0, 0))], [(0, 0, 0)]), Settings())
    np.testing.assert_array_equal(agreed.mask, plain.mask)


@given(
    st.lists(
        st.tuples(*[st.integers(-12, 12)] * 2, st.integers(-7, 7)).filter(any), min_size=1, max_size=4, unique=True
    ),
    st.integers(0, 4),
    st.booleans(),
)
def test_every_click_is_honoured_and_its_removal_restores_the_result(exam, segmenter, offsets, included, single_slice):
    voxels, settings = np.add(exam.click, offsets).tolist(), Settings(single_slice=single_slice)
    before = segmenter.segment(Clicks([exam.click]), settings)
    clicks = Clicks([exam.click, *voxels[:included]], voxels[included:])
    corrected = segmenter.segment(clicks, settings)
    assert all(click in corrected for click in clicks.include)
    assert not any(click in corrected for click in clicks.exclude)
    np.testing.assert_array_equal(segmenter.segment(Clicks([exam.click]), settings).mask, before.mask)


@pytest.mark.parametrize("kind", ["include", "exclude"])
def test_a_click_at_the_margin_changes_only_its_neighbourhood(exam, segmenter, kind):
    before = segmenter.segment(Clicks([exam.click]), Settings())
    row = np.flatnonzero(before.mask[exam.click[2], :, exam.click[0]])
    click = (exam.click[0], row[0] - 2 if kind == "include" else row[1], exam.click[2])
    clicks = Clicks([exam.click, click]) if kind == "include" else Clicks([exam.click], [click])
    after = segmenter.segment(clicks, Settings())
    moved = Region.from_mask(before.mask != after.mask, before.grid)
    assert moved.voxel_count > 10
    assert np.linalg.norm(np.subtract(farthest(moved, click), click) * before.grid.spacing) < 10


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_limiting_box_cuts_the_outline_and_leaves_the_rest(exam, preset):
    settings, limit = Settings.from_preset(preset), Box((0, 0, 0), np.add(exam.click, (4, 99, 99)))
    free, limited = (segment(exam.series, [exam.click], limit=box, settings=settings) for box in (None, limit))
    assert limited.box & limit == limited.box != free.box
    assert (limited.on(limit) != free.on(limit)).sum() < 0.05 * limited.voxel_count

from dataclasses import replace

import numpy as np
import pytest

from SEACLib import Box, SEACError, Settings, read_series, segment
from SEACLib.evaluation import dice
from SEACLib.lesion import Doubt
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.preparation import motion_mm, prepare

CORRECTED = Settings(motion_correction=True)


@pytest.mark.parametrize(
    "options",
    [{}, {"spacing": (0.7, 0.7, 3)}, {"density": 0}, {"fat_suppression": False, "background": 1.0}],
    ids=["plain", "thick slices", "fatty", "glands that become as bright as fat"],
)
def test_the_shift_of_each_phase_is_found(options):
    exam = make_exam(motion_mm=4, phases=3, seed=2, **options)
    found = prepare(exam.series, exam.click, CORRECTED).shifts[:, ::-1] * exam.series.grid.spacing
    assert np.linalg.norm(found - exam.shifts_mm, axis=1).max() < 0.35


@pytest.mark.parametrize("lesion", [LesionSpec(diameter_mm=12), LesionSpec("lobulated", 20, "persistent")])
def test_correction_brings_dice_back_and_does_not_shrink_the_lesion(lesion):
    still, moving = (make_exam(lesion, motion_mm=mm, phases=4, seed=3) for mm in (0, 4))
    expected = segment(still.series, [still.click])
    assert dice(segment(moving.series, [moving.click]), still.truth) < dice(expected, still.truth) - 0.05
    for exam in (moving, still):
        found = segment(exam.series, [exam.click], settings=CORRECTED)
        assert dice(found, still.truth) >= dice(expected, still.truth) - 0.03
        assert found.volume_ml >= 0.97 * expected.volume_ml


@pytest.mark.parametrize("mm", [0, 4])
def test_motion_is_measured_and_reported_with_the_result(mm):
    exam = make_exam(motion_mm=mm)
    largest = np.linalg.norm(exam.shifts_mm[:, None] - exam.shifts_mm, axis=-1).max()
    assert motion_mm(exam.series, exam.truth.box) == pytest.approx(largest, abs=0.2)
    assert (Doubt.MOTION in segment(exam.series, [exam.click]).doubts) == bool(mm)


def test_a_window_has_the_values_that_the_whole_image_has_there():
    exam = make_exam(motion_mm=4, phases=3, surround_mm=10)
    prepared = prepare(exam.series, exam.click, replace(CORRECTED, bias_correction=True))
    box = Box((0, 7, 9), (20, 31, 10))
    assert prepared.curves(box) == pytest.approx(prepared.curves(exam.series.grid.box)[:, *box.slices], rel=1e-4)


@pytest.mark.parametrize("slices", [1, 2])
def test_a_shift_within_a_thin_slab_is_undone(slices):
    exam = make_exam(phases=2)
    still = exam.series.cropped(exam.series.grid.box.in_slice(exam.click[2]).grown((0, 0, 1)))
    still = still.cropped(Box((0, 0, 0), (*still.grid.size[:2], slices)))
    moved = replace(still, phases=(still.phases[0], np.roll(still.phases[1], (3, -2), axis=(1, 2))))
    assert prepare(moved, (*exam.click[:2], 0), CORRECTED).shifts[1] == pytest.approx((0, 3, -2), abs=0.3)


@pytest.mark.parametrize("deviation", [0, 10])
def test_phases_without_a_common_pattern_count_as_still(deviation):
    exam = make_exam(phases=2)
    noise = np.random.default_rng(0).normal(100, deviation, (2, *exam.series.grid.shape))
    series = replace(exam.series, phases=noise)
    assert motion_mm(series, exam.truth.box) == 0
    assert not prepare(series, exam.click, CORRECTED).shifts.any()


def test_contrasts_are_not_corrected():
    exam = make_exam(surround_mm=2)
    with pytest.raises(SEACError, match="dynamic exam only"):
        prepare(replace(exam.series, dynamic=False), exam.click, CORRECTED)


def test_alignment_makes_the_phases_of_a_real_exam_more_alike(real_data):
    series = read_series(real_data / "exams" / "duke_153")
    box = series.grid.around(Box.spanning((86, 46, 48)), 25)
    before, after = series.curves(box), prepare(series, (86, 46, 48), CORRECTED).curves(box)
    assert np.median(np.abs(after[1] - after[0])) < 0.85 * np.median(np.abs(before[1] - before[0]))

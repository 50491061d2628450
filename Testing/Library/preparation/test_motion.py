from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage
from threadpoolctl import threadpool_limits

from SEACLib import Box, Grid, prepare, read_series, segment
from SEACLib.lesion import Doubt
from SEACLib.measurement import measure
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.phantom.movement import Movement
from SEACLib.preparation.motion import Motion
from SEACLib.preparation.motion.lattice import Lattice
from SEACLib.preparation.motion.warp import Warp

PLATEAU = LesionSpec(kinetics="plateau")
KINDS = {
    "plain": (PLATEAU, {}),
    "large rim": (LesionSpec("rim", 40), {"surround_mm": 12}),
    "large, in fat": (LesionSpec("lobulated", 40), {"surround_mm": 12, "density": 0.1}),
    "no fat suppression": (PLATEAU, {"fat_suppression": False}),
    "at the skin": (LesionSpec(touching="skin"), {}),
    "at the chest wall": (LesionSpec("spiculated", touching="chest_wall"), {}),
    "noisy": (PLATEAU, {"noise": 0.2}),
    "thick slices": (PLATEAU, {"spacing": (0.8, 0.8, 4)}),
}
STILL_KINDS = KINDS | {
    "no noise": (PLATEAU, {"noise": 0}),
    "glands outshine fat": (PLATEAU, {"fat_suppression": False, "background": 2}),
    "all of it enhances": (LesionSpec("non_mass", 12, touching="skin"), {"density": 1, "background": 1, "noise": 0.15}),
}


def exam_of(kind, **motion):
    lesion, options = STILL_KINDS[kind]
    return make_exam(lesion, phases=3, **options, **motion)


def motion_of(phases, grid, is_undone=True):
    return Motion(dict(enumerate(phases)), grid, 1, is_undone=is_undone)


def shifts_at(motion, number, grid, ijk):
    """In mm along (i, j, k)."""
    return motion.tracks[number].at(Lattice.of(grid).position(ijk[:, ::-1]))[:, ::-1]


def voxels_of(region):
    return np.argwhere(region.mask)[:, ::-1]


def shifted(phase, grid, mm):
    return ndimage.shift(phase, np.divide(mm, grid.spacing)[::-1], mode="nearest")


def assert_untouched(phases, grid):
    motion = motion_of(phases, grid)
    for number, phase in enumerate(phases):
        assert np.array_equal(motion.aligned(number, grid.box), phase.astype(np.float32), equal_nan=True)
    assert motion.found_mm(grid.box) == 0
    return motion


@pytest.fixture(scope="module")
def still():
    return exam_of("plain")


@pytest.fixture(scope="module")
def bent():
    return exam_of("plain", motion_mm=4, bend_mm=3)


@pytest.mark.parametrize("kind", KINDS)
def test_the_known_bend_is_found_and_the_lesion_keeps_its_volume(kind):
    exam = exam_of(kind, motion_mm=8, bend_mm=4)
    grid, voxels = exam.series.grid, voxels_of(exam.truth)[::5]
    motion = motion_of(exam.series.phases, grid)
    for number in (0, 2):
        found = shifts_at(motion, number, grid, voxels)
        assert np.linalg.norm(found - exam.movements[number].at(grid.to_lps(voxels)), axis=1).mean() < 0.4
        strain = [
            shifts_at(motion, number, grid, voxels + step) - found for step in np.diag(0.1 / np.array(grid.spacing))
        ]
        assert np.linalg.det(np.eye(3) + 10 * np.stack(strain, axis=1)).mean() == pytest.approx(1, abs=0.05)
    assert not motion.is_doubtful(Box.spanning(exam.click))


@pytest.mark.parametrize("kind", STILL_KINDS)
def test_a_still_exam_is_untouched_and_so_is_a_slice_or_slab_of_it(kind):
    exam = exam_of(kind)
    whole, k = exam.series.grid.box, exam.click[2]
    assert not assert_untouched(exam.series.phases, exam.series.grid).is_doubtful(whole)
    for box in (whole.in_slice(k), whole.in_slice(k - 1) | whole.in_slice(k + 1)):
        series = exam.series.cropped(box)
        motion = assert_untouched(series.phases, series.grid)
        if kind != "glands outshine fat":  # there, so few voxels share no pattern that could show stillness
            assert not motion.is_doubtful(series.grid.box)


@pytest.mark.parametrize("size", [(40, 40, 30), (80, 80, 1), (40, 1, 40), (60, 1, 1), (3, 2, 1)])
def test_phases_without_a_common_pattern_are_untouched(size):
    grid = Grid(size)
    noise = np.random.default_rng(0).normal(size=(2, *grid.shape))
    for phases in ([*noise, np.zeros(grid.shape), np.full(grid.shape, np.nan)], [noise[0], np.full(grid.shape, 7)]):
        assert not assert_untouched(phases, grid).is_doubtful(grid.box)


def test_a_difference_that_only_brightens_is_enhancement(still):
    before, grid = still.series.phases[0], still.series.grid
    after = np.maximum(before, shifted(before, grid, (2, 0, 0)) + 20)
    assert_untouched([before, after], grid)


def test_the_figures_come_back_to_those_of_the_still_exam(still, bent):
    def figures(series):
        lesion = segment(series, [still.click])
        return lesion.doubts, (found := measure(series, lesion)).size.volume_ml, found.kinetics

    (_, right_ml, right), (doubts, ml, got) = figures(still.series), figures(bent.series)
    assert Doubt.MOTION not in doubts
    assert ml == pytest.approx(right_ml, rel=0.02)
    assert got.ftv_ml == pytest.approx(right.ftv_ml, rel=0.03)
    assert got.mean.initial_percent == pytest.approx(right.mean.initial_percent, rel=0.02)
    assert got.mean.delayed_percent == pytest.approx(right.mean.delayed_percent, abs=1.5)

    doubts, _, spoilt = figures(replace(bent.series, motion_correction=False))
    assert Doubt.MOTION in doubts
    assert spoilt.mean.initial_percent > 1.2 * right.mean.initial_percent
    assert spoilt.mean.delayed_percent < right.mean.delayed_percent - 5


@pytest.mark.parametrize("moved", [0, 2])
def test_only_the_phase_that_turned_is_resampled(still, moved):
    phases, grid = list(still.series.phases), still.series.grid
    phases[moved] = ndimage.rotate(phases[moved], 6, (1, 2), reshape=False, mode="nearest")
    motion, middle = motion_of(phases, grid), grid.around(Box.spanning(still.click), 16)
    assert np.array_equal(motion.aligned(2 - moved, grid.box), phases[2 - moved])
    right = still.series.phases[moved][middle.slices]
    assert np.std(motion.aligned(moved, middle) - right) < 0.25 * np.std(phases[moved][middle.slices] - right)
    assert f"in phase {moved}. This is undone." in motion.conclusion(motion.farthest_mm())


def test_each_breast_moves_its_own_way(still):
    """Three breasts, with 45 mm of air between them."""
    grid, shifts = still.series.grid, [(0, 5, 0), (0, -4, 3), (0, 0, 0)]
    air, width = np.zeros((*grid.shape[:2], 50)), grid.size[0] + 50
    early = np.dstack([still.series.phases[1], air] * 3)
    late = np.dstack([part for mm in shifts for part in (shifted(still.series.phases[2], grid, mm), air)])
    wide = replace(grid, size=early.shape[::-1])
    motion = motion_of([late, early], wide)
    clicks = np.array([np.add(still.click, (number * width, 0, 0)) for number in range(3)])
    assert shifts_at(motion, 0, wide, clicks) == pytest.approx(np.array(shifts), abs=0.3)


def test_the_heart_does_not_drag_the_breast():
    exam = make_exam(LesionSpec(offset_mm=(35, 30, 0)), spacing=(1.8, 1.8, 2), phases=3, surround_mm=None)
    _, early, late = exam.series.phases
    grid = exam.series.grid
    chest = grid.voxel_at(np.add(grid.to_lps(exam.click), (0, 45, 0)))[1]
    late = np.concatenate([late[:, :chest], shifted(late, grid, (6, 4, 0))[:, chest:]], axis=1)
    assert motion_of([late, early], grid).found_mm(exam.truth.box) < 0.3


@pytest.mark.parametrize("slices", [1, 3])
def test_a_slice_or_a_thin_slab_is_aligned_in_its_plane(still, slices):
    whole, k = still.series.grid.box, still.click[2]
    series = still.series.cropped(whole.in_slice(k) | whole.in_slice(k + slices - 1))
    before, early, _ = series.phases
    motion = motion_of([shifted(before, series.grid, (5, -3.3, 0)), early], series.grid)
    found = shifts_at(motion, 0, series.grid, np.array([[*still.click[:2], 0]]))
    assert found[0] == pytest.approx((5, -3.3, 0), abs=0.3)


def test_gain_and_offset_change_nothing(bent):
    grid, voxels = bent.series.grid, voxels_of(bent.truth)
    standardised = [(phase - phase.mean()) / (phase.std() * 100**n) for n, phase in enumerate(bent.series.phases)]
    plain, scaled = (shifts_at(motion_of(p, grid), 0, grid, voxels) for p in (bent.series.phases, standardised))
    assert scaled == pytest.approx(plain, abs=0.02)


def test_missing_values_neither_mislead_nor_spread(still):
    before, early, _ = still.series.phases
    grid = still.series.grid
    holed = shifted(before.astype(np.float32), grid, (3.3, 1.2, 0.7))
    holed[8:12, 10:20, 10:20] = np.nan
    motion = motion_of([holed, early], grid)
    assert shifts_at(motion, 0, grid, np.array([still.click]))[0] == pytest.approx((3.3, 1.2, 0.7), abs=0.3)
    gaps = np.isnan(motion.aligned(0, grid.box))
    assert gaps.sum() == pytest.approx(400, rel=0.15)
    exam = prepare(replace(still.series, phases=(holed, early), times_s=None))
    row = [exam.missing(Box.spanning((i, 14, 10))).item() for i in range(25)]
    assert row == gaps[10, 14, :25].tolist() != np.isnan(holed[10, 14, :25]).tolist()


def test_a_voxel_depends_on_neither_the_box_nor_the_order_nor_the_threads(bent):
    phases, grid = bent.series.phases, bent.series.grid
    with threadpool_limits(4):
        whole = motion_of(phases, grid).aligned(2, grid.box)
    random, motion = np.random.default_rng(0), motion_of(phases, grid)
    boxes = [Box.spanning(random.integers(grid.size, size=(count, 3))) for count in (1, 2, 4) * 20]
    assert not motion.is_known
    with ThreadPoolExecutor(4) as pool:
        before = pool.submit(motion.aligned, 0, grid.box)
        images = list(pool.map(lambda box: motion.aligned(2, box), boxes))
    assert before.result().min() >= 0
    assert motion.is_known
    for box, image in zip(boxes, images, strict=True):
        assert np.array_equal(image, whole[box.slices])
        image[:] = 0
        assert np.array_equal(motion.aligned(2, box), whole[box.slices])


def test_the_three_passes_agree_with_a_spline_in_three_dimensions():
    grid, random = Grid((50, 44, 30), (1, 1, 1.5)), np.random.default_rng(1)
    image, voxels = ndimage.gaussian_filter(random.normal(size=grid.shape), 1.5), Lattice.of(grid)
    nodes, movement = voxels.spaced(np.full(3, 3.0), 12.0), Movement.drawn(random, 3, 5)
    field = movement.at(nodes.position(np.indices(nodes.shape).T)).T
    index = np.indices(grid.shape).T
    right = ndimage.map_coordinates(image, (index + movement.at(voxels.position(index)) / voxels.step).T)
    inner = grid.box.grown(-10)
    assert np.std(Warp(image, voxels, nodes, field).read(inner) - right[inner.slices]) < 0.03 * image.std()


def test_resampling_leaves_a_small_lesion_its_height():
    """Half a voxel along each axis is the worst case, in which linear interpolation loses over a fifth."""
    grid = Grid((21, 21, 21))
    voxels, index = Lattice.of(grid), np.indices(grid.shape)
    right, moved = (np.exp(-np.square(index - centre).sum(axis=0) / (2 * 1.2**2)) for centre in (10, 10.5))
    aligned = Warp(moved, voxels, voxels, np.full(index.shape, 0.5)).read(grid.box)
    assert aligned == pytest.approx(right, abs=0.02)
    assert ndimage.shift(moved, -0.5, order=1).max() < 0.8


def test_motion_that_cannot_be_undone_is_doubtful(still):
    (before, early, late), grid = still.series.phases, still.series.grid
    for odd in (shifted(late, grid, (22, 0, 0)), np.roll(late, len(late) // 2, axis=0)):
        assert motion_of([before, early, odd], grid).is_doubtful(still.truth.box)


def test_tissue_that_left_the_image_is_doubtful(still):
    (_, early, late), grid = still.series.phases, still.series.grid
    motion = motion_of([shifted(late, grid, (5, 0, 0)), early], grid)
    assert motion.is_doubtful(Box.spanning((grid.size[0] - 2, *still.click[1:])))
    assert not motion.is_doubtful(still.truth.box)


def test_switched_off_it_reports_the_motion_and_leaves_it(still):
    (before, early, late), grid = still.series.phases, still.series.grid
    moved = shifted(late, grid, (0, 3, 0))
    motion = motion_of([moved, early, before, moved, moved, moved], grid, is_undone=False)
    assert np.array_equal(motion.aligned(0, grid.box), moved)
    assert not motion.is_known
    assert motion.found_mm(still.truth.box) == pytest.approx(3, abs=0.3)
    assert motion.is_doubtful(still.truth.box)
    assert motion.farthest_mm() == pytest.approx(3, abs=0.5)
    assert motion.farthest_mm(lambda voxel: False) == 0
    assert motion.conclusion(motion.farthest_mm()).endswith("mm in phases 0 and 3 to 5. Correction is switched off.")


def test_the_duke_exam_keeps_its_figures_when_it_is_bent(real_data):
    series, click = read_series(real_data / "exams" / "duke_153_whole"), (54, 31, 34)
    series = series.cropped(Box((0, 0, 0), (112, 112, 80)))
    random, phases = np.random.default_rng(0), list(series.phases)
    for number in (0, 4):
        phases[number] = Movement.drawn(random, 4, 3).applied(phases[number], series.grid)
    exams = series, replace(series, phases=phases)
    right, got = (measure(exam, segment(exam, [click])).kinetics for exam in exams)
    assert got.mean.initial_percent == pytest.approx(right.mean.initial_percent, rel=0.03)
    assert got.mean.delayed_percent == pytest.approx(right.mean.delayed_percent, abs=2)
    assert not any(prepare(exam).motion.is_doubtful(Box.spanning(click)) for exam in exams)

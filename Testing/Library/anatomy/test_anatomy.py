"""Generated exams, whose skin, wall, nipples and heart are known in closed form."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from whole_exams import changed, part_of, resampled, stored_as

from SEACLib import Box, Region, SEACError, prepare, segment
from SEACLib.anatomy.cubes import Cubes
from SEACLib.doubts import judged
from SEACLib.errors import NoLesionError
from SEACLib.io import adjust_series
from SEACLib.lesion import Doubt, Lesion
from SEACLib.measurement import measure_parenchyma, percent_enhancement, subtraction, subtraction_mip
from SEACLib.phantom import LesionSpec, make_exam, make_pair, nipples_of
from SEACLib.phantom import anatomy as model

SCAN = {"spacing": (1.5, 1.5, 2.0), "phases": 3}
HEART_LPS = (-10, 45, -10)


@pytest.fixture(scope="module")
def pair():
    return make_pair([LesionSpec(touching="chest_wall")], [LesionSpec(touching="skin")], **SCAN)


@pytest.fixture(scope="module")
def bright_fat():
    return make_pair(fat_suppression=False, **SCAN)


@cache
def depths(pair):
    """Under the skin and behind the wall, of each voxel."""
    grid = pair.series.grid
    x, y, z = np.moveaxis(grid.to_lps(np.moveaxis(np.indices(grid.shape)[::-1], 0, -1)), -1, 0)
    midline = grid.corners[:, 0].mean()
    x = midline - np.abs(x - midline) - model.ORIGIN_LPS[0]
    return model.skin_depth(x, y, z), model.chest_depth(x, y, z)


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def painted(series, lps, radius_mm):
    """With a ball that triples its signal, and that ball."""
    grid = series.grid
    inside = np.linalg.norm(grid.to_lps(np.moveaxis(np.indices(grid.shape)[::-1], 0, -1)) - lps, axis=-1) < radius_mm
    phases = tuple(np.where(inside, 600 if number else 200, phase) for number, phase in enumerate(series.phases))
    return replace(series, phases=phases), inside


@pytest.mark.parametrize("name", ["pair", "bright_fat"])
def test_breasts_skin_wall_and_nipples_are_where_they_were_drawn(name, request):
    exam = request.getfixturevalue(name)
    anatomy, box, (under_skin, behind_wall) = prepare(exam.series).anatomy, exam.series.grid.box, depths(exam)
    right, left = anatomy.breasts
    assert (right.side, left.side, anatomy.has_dark_fat) == ("right", "left", name == "pair")
    assert dice((right.region | left.region).mask, (under_skin > 0) & (behind_wall < 0)) > 0.95
    assert np.abs(anatomy.behind_wall_mm(box)[np.abs(behind_wall) < 0.5]).mean() < 2
    assert np.median(under_skin[anatomy.tissues["Skin"].mask]) == pytest.approx(1.5, abs=1.5)
    assert np.linalg.norm(np.subtract([right.nipple_lps, left.nipple_lps], nipples_of(exam)), axis=1).max() < 4


@pytest.mark.parametrize(("axes", "flips"), [((0, 1, 2), (0, 1)), ((1, 2, 0), (2,)), ((0, 2, 1), (0, 1, 2))])
def test_the_order_of_storage_changes_nothing(pair, axes, flips):
    own, other = (prepare(series).anatomy for series in (pair.series, stored_as(pair.series, axes, flips)))
    for first, second in zip(own.breasts, other.breasts, strict=True):
        assert first.side == second.side
        assert first.nipple_lps == pytest.approx(second.nipple_lps, abs=1)
        assert first.region.positions.mean(axis=0) == pytest.approx(second.region.positions.mean(axis=0), abs=0.3)


def test_cubes_keep_a_ramp_there_and_back(pair):
    grid = stored_as(pair.series, (2, 0, 1), (1,)).grid
    ramp = grid.to_lps(np.moveaxis(np.indices(grid.shape)[::-1], 0, -1)) @ (1, 2, -1)
    cubes, box = Cubes(grid, 3.0), grid.box.grown(-4)
    assert np.diag(cubes.grid.affine) == pytest.approx((3, 3, 3, 1))
    assert np.abs(cubes.on(cubes.means(ramp), box) - ramp[box.slices]).max() < (1.5 + 2 * 1.5 + 2) / 2  # half a voxel


def test_thick_oblique_slices_show_the_same_nipples(pair):
    anatomy = prepare(resampled(pair.series, (1.6, 1.6, 4), (5, 0, -6))).anatomy
    assert np.abs(np.subtract([breast.nipple_lps for breast in anatomy.breasts], nipples_of(pair))).max() < 4


def test_one_breast_has_the_side_of_the_scanner_and_none_without_a_position(pair):
    half = part_of(pair.series, (pair.series.grid.size[0] // 2, 0, 0), (999, 999, 999))
    assert [breast.side for breast in prepare(half).anatomy.breasts] == ["left"]
    lost = replace(pair.series, grid=replace(pair.series.grid, origin=(0, 0, 0)))
    assert [breast.side for breast in prepare(lost).anatomy.breasts] == [None, None]
    assert len(prepare(lost).anatomy.regions) == 2


def test_it_is_unknown_on_crops_slices_contrasts_noise_and_an_image_that_faces_backwards(pair):
    series, random = pair.series, np.random.default_rng(0)
    unknown = [
        make_exam(**SCAN).series,
        part_of(series, (0, 0, 0), (999, 78, 999)),
        series.cropped(series.grid.box.in_slice(30)),
        replace(series, dynamic=False),
        replace(series, grid=replace(series.grid, spacing=(1500, 1500, 2000))),
        adjust_series(changed(series, lambda phase: random.rayleigh(9, phase.shape)), pre_contrast=1),
        adjust_series(changed(series, np.ones_like), pre_contrast=1),
        changed(series, lambda phase: phase[:, ::-1]),
    ]
    for each in unknown:
        assert prepare(each).anatomy is None
        assert not prepare(each).off_limits(each.grid.box).any()


def test_a_click_in_the_heart_is_refused_and_an_outline_there_is_doubted(pair):
    click = pair.series.grid.voxel_at(HEART_LPS)
    with pytest.raises(NoLesionError, match="behind the chest wall"):
        segment(pair.series, [click])
    box = Box.spanning(click).grown(4)
    assert Doubt.NOT_BREAST_TISSUE in segment(pair.series, [click], limit=box).doubts
    drawn = Lesion.of(Region(pair.series.grid, box, np.ones(box.shape)))
    assert judged(pair.series, drawn).doubts == (Doubt.NOT_BREAST_TISSUE,)


@pytest.mark.parametrize("lps", [(-75, 0, 0), (-150, 34, 35), (-90, -102, 20)], ids=["muscle", "armpit", "skin"])
def test_a_cancer_in_the_muscle_the_armpit_or_the_skin_is_outlined_whole(pair, lps):
    series, ball = painted(make_pair(**SCAN).series, lps, 13)
    lesion = segment(series, [series.grid.voxel_at(lps)])
    assert lesion.mask[ball].mean() > 0.9
    assert Doubt.NOT_BREAST_TISSUE not in lesion.doubts


def test_maps_leave_out_heart_and_skin_and_keep_the_lesions(pair):
    series, (under_skin, behind_wall) = pair.series, depths(pair)
    percent, heart = percent_enhancement(series), Box.spanning(series.grid.voxel_at(HEART_LPS)).grown(2)
    assert subtraction(series, heart).min() > 100
    assert not subtraction_mip(series, heart).any()
    assert not percent[behind_wall > 27][subtraction(series)[behind_wall > 27] > 150].any()
    assert percent[(under_skin > 0) & (under_skin < model.SKIN_MM)].astype(bool).mean() < 0.1
    assert min(percent[truth.mask].astype(bool).mean() for truth in pair.truths) > 0.9


@pytest.mark.parametrize("fat_suppression", [True, False])
def test_glands_and_their_enhancement_follow_what_was_drawn(fat_suppression):
    """What a greater ``background`` adds to an exam is its glands."""
    options = SCAN | {"surround_mm": None, "fat_suppression": fat_suppression, "bias": 0}
    for density, background in ((0.2, 0.7), (0.6, 0.2)):
        series = make_exam([], density=density, background=background, **options).series
        clean = [make_exam([], density=density, background=each, noise=0, **options).series for each in (0, 1)]
        glands = clean[1].phases[1] - clean[0].phases[1] > model.GLAND_SIGNAL / 2
        (found,) = measure_parenchyma(series)
        assert found.gland_ml == pytest.approx(glands.sum() * series.grid.voxel_ml, rel=0.3)
        before, gained = clean[0].phases[0][glands], (clean[1].phases[1] - clean[0].phases[1])[glands]
        percent = 100 * np.median((clean[0].phases[1][glands] + background * gained) / before - 1)
        assert found.enhancement_percent == pytest.approx(percent, rel=0.2)


def test_findings_are_no_part_of_the_parenchyma(pair):
    every, normal = (measure_parenchyma(pair.series, findings)[0] for findings in ((), pair.truths))
    assert 1 < every.gland_ml - normal.gland_ml < 3 * pair.truth.volume_ml


def test_a_stated_nipple_wins_on_its_own_side(pair):
    exam = prepare(adjust_series(pair.series, nipples_lps=[(110, -95, 12)]))
    right, left = exam.anatomy.breasts
    assert left.nipple_lps == (110, -95, 12)
    assert right.nipple_lps == pytest.approx(nipples_of(pair)[0], abs=4)
    assert "left breast was set by the user" in exam.conclusions["Anatomy"]


@pytest.mark.parametrize("nipples", [[(0, 0, 900)], [(90, -99, 0), (95, -99, 0)], [(np.nan, 0, 0)]])
def test_an_impossible_nipple_is_refused(pair, nipples):
    with pytest.raises(SEACError):
        adjust_series(pair.series, nipples_lps=nipples)


def test_no_nipple_is_guessed_on_a_smooth_breast_or_a_cut_one(pair):
    under_skin = depths(pair)[0]
    smooth = changed(pair.series, lambda phase: np.where(under_skin > 0, phase, phase[:, :1]))
    for series in (smooth, part_of(pair.series, (0, 11, 0), (999, 999, 999))):
        assert [breast.nipple_lps for breast in prepare(series).anatomy.breasts] == [None, None]
        assert "No nipple" in prepare(series).conclusions["Anatomy"]


@pytest.mark.parametrize("density", [0.02, 0.95])
@pytest.mark.parametrize("fat_suppression", [True, False])
def test_suppression_of_fat_is_told_in_fatty_and_in_dense_breasts(fat_suppression, density):
    series = make_exam([], surround_mm=None, fat_suppression=fat_suppression, density=density, **SCAN).series
    assert prepare(series).anatomy.has_dark_fat == fat_suppression


def test_two_breasts_have_their_sides_wherever_the_table_stood(pair):
    shifted = replace(pair.series, grid=replace(pair.series.grid, origin=(40.2, -120.1, -60.3)))
    assert [breast.side for breast in prepare(shifted).anatomy.breasts] == ["right", "left"]


def test_the_nipple_of_a_breast_that_is_not_found_is_not_given_to_the_other(pair):
    cut = adjust_series(part_of(pair.series, (0, 0, 0), (180, 999, 999)), nipples_lps=[(88, -106, 0)])
    (right,) = prepare(cut).anatomy.breasts
    assert (right.side, right.stated_nipple_lps) == ("right", None)


def test_no_outline_leaks_into_the_heart():
    """A cancer at the wall, and a bridge that enhances as it does all the way to the heart."""
    series = make_pair(**SCAN).series
    for y, radius_mm in ((-8, 16), (10, 9), (22, 9), (34, 9)):
        series = painted(series, (-25, y, -10), radius_mm)[0]
    lesion = segment(series, [series.grid.voxel_at((-25, -8, -10))])
    assert lesion.volume_ml > 12
    assert lesion.positions[:, 1].max() < 35

import numpy as np
import pytest
from hard_exams import BY_CURVE, KINDS, hard_exam
from scipy import ndimage

from SEACLib import Grid, Region, Series, Settings, segment
from SEACLib.evaluation import dice
from SEACLib.lesion import Doubt
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.settings import REPRESENTATIONS


def dice_of(exam, click=None, **settings):
    return dice(segment(exam.series, [click or exam.click], settings=Settings(**settings)), exam.truth)


def voxels_of(mask):
    return [tuple(voxel) for voxel in np.argwhere(mask)[:, ::-1]]


@pytest.mark.parametrize("diameter", [10, 22])
@pytest.mark.parametrize("kind", KINDS)
def test_a_mass_is_outlined(kind, diameter):
    assert dice_of(hard_exam(kind, diameter, seed=diameter)) >= 0.85


@pytest.mark.parametrize("diameter", [12, 25, 60])
def test_a_rim_gives_the_same_mass_clicked_on_it_or_in_its_centre(diameter):
    exam = make_exam(LesionSpec("rim", diameter), surround_mm=10)
    early = ndimage.gaussian_filter(exam.series.phases[1] - exam.series.phases[0].astype(float), 1)
    on_rim = voxels_of(early == early[exam.truth.mask].max())[0]
    assert min(dice_of(exam), dice_of(exam, on_rim)) >= 0.85


@pytest.mark.parametrize(("diameter", "least_dice"), [(5, 0.7), (90, 0.95)])
def test_a_focus_and_a_large_tumour_are_found_whole(diameter, least_dice):
    exam = make_exam(LesionSpec(diameter_mm=diameter), surround_mm=10)
    lesion = segment(exam.series, [exam.click])
    assert (lesion & exam.truth).voxel_count >= 0.9 * exam.truth.voxel_count
    assert dice(lesion, exam.truth) >= least_dice


def test_non_mass_enhancement_is_outlined_with_its_clumps():
    assert dice_of(make_exam(LesionSpec("non_mass", 30))) >= 0.8


def test_a_click_at_the_edge_gives_the_same_lesion_as_one_in_the_middle():
    exam = make_exam(LesionSpec("lobulated", 24))
    middle = segment(exam.series, [exam.click])
    edge = voxels_of(exam.truth.mask & ~ndimage.binary_erosion(exam.truth.mask))
    for click in edge[:: len(edge) // 6]:
        lesion = segment(exam.series, [click])
        assert click in lesion
        assert dice(lesion, middle) > 0.97


def test_twenty_random_seeds_agree():
    exam = make_exam(LesionSpec("spiculated"))
    seeds = np.random.default_rng(0).choice(voxels_of(exam.truth.mask), 20)
    assert np.std([dice_of(exam, tuple(seed)) for seed in seeds]) < 0.02


@pytest.mark.parametrize("representation", REPRESENTATIONS)
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_each_representation_outlines_a_plain_mass_in_either_preset(preset, representation):
    exam = make_exam(LesionSpec(heterogeneity=0.05, texture=(0.03, 0.03)))
    lesion = segment(exam.series, [exam.click], settings=Settings.from_preset(preset, representation=representation))
    assert dice(lesion, exam.truth) > 0.85


def test_contrasts_are_outlined_without_any_enhancement_whatever_their_units():
    random, ball = np.random.default_rng(0), np.linalg.norm(np.indices((40, 40, 40)).T - 20, axis=-1) < 8
    darker = [
        scale * (1 - drop * ball + random.normal(0, 0.05, ball.shape)) for scale, drop in ((500, 0.3), (1e-3, 0.5))
    ]
    lesion = segment(Series(darker, Grid((40, 40, 40)), dynamic=False), [(20, 20, 20)])
    assert (lesion.mask != ball).sum() < 0.25 * ball.sum()


def balls(size, spacing, centre, *tissues):
    """A series of nested balls, each a radius in mm and a curve, and the innermost one."""
    distance = np.linalg.norm((np.indices(size).T - centre) * spacing, axis=-1)
    phases = np.zeros((len(tissues[0][1]), *distance.shape))
    for radius, curve in tissues:
        phases[:, distance <= radius] = np.array(curve)[:, None]
    return Series(phases, Grid(size, spacing)), distance <= radius


@pytest.mark.parametrize(
    ("size", "spacing", "centre", "tissues"),
    [
        ((66, 46, 9), (1, 1, 2), (16, 14, 6), [(99, (100, 105, 110)), (5, (100, 250, 210))]),
        ((50, 50, 25), (1, 1, 2), (25, 25, 12), [(99, (100, 105, 110)), (8, (100, 130, 130))]),
        ((90, 90, 21), (0.7, 0.7, 3), (45, 45, 10), [(99, (100,) * 3), (24, (100, 250, 290)), (8, (100, 250, 180))]),
    ],
    ids=["near the last slice", "faint but crisp", "washing out in a smooth gland"],
)
def test_a_plain_ball_is_outlined(size, spacing, centre, tissues):
    series, ball = balls(size, spacing, centre, *tissues)
    assert (segment(series, [centre]).mask != ball).sum() < 0.15 * ball.sum()


def mass_with_centre(radius_mm, curve, slices):
    """The series, the mass and its middle voxel."""
    size, spacing, centre = (56, 56, slices), (0.8, 0.8, 1.3), (28, 28, slices // 2)
    tissues = (99, (100, 105, 110)), (13, (100, 250, 230))
    series, _ = balls(size, spacing, centre, *tissues, (radius_mm, curve))
    noisy = series.phases + np.random.default_rng(0).normal(0, 4, (3, *series.grid.shape))
    return Series(noisy, series.grid), Region.from_mask(balls(size, spacing, centre, *tissues)[1], series.grid), centre


@pytest.mark.parametrize("slices", [1, 36])
@pytest.mark.parametrize("radius_mm", [3, 5])
@pytest.mark.parametrize("curve", [(100, 130, 126), (100, 160, 152), (100, 150, 230), (100, 190, 260)])
def test_a_click_in_a_centre_that_is_dim_or_fills_late_gives_the_whole_mass(curve, radius_mm, slices):
    series, mass, centre = mass_with_centre(radius_mm, curve, slices)
    lesion = segment(series, [centre])
    assert dice(lesion, mass) > 0.95
    assert lesion.doubts == ()


@pytest.mark.parametrize("slices", [1, 36])
def test_a_part_of_a_mass_with_a_curve_of_its_own_is_doubted_and_the_whole_mass_is_not(slices):
    series, mass, centre = mass_with_centre(4, (100, 250, 320), slices)
    assert Doubt.LARGER_AROUND in segment(series, [centre]).doubts
    whole = segment(series, [(centre[0] + 11, *centre[1:])])
    assert dice(whole, mass) > 0.95
    assert whole.doubts == ()


def test_a_lesion_that_starts_late_and_catches_up_is_no_dim_centre_of_its_gland():
    gland, lesion = (100, 200, 215, 220, 220, 220), (100, 100, 130, 220, 240, 240)
    series, ball = balls((60, 60, 30), (1, 1, 2), (30, 30, 15), (99, (100,) * 6), (24, gland), (8, lesion))
    noisy = series.phases + np.random.default_rng(0).normal(0, 4, (6, *ball.shape))
    series = Series(noisy, series.grid, times_s=(0, 30, 60, 90, 150, 400))
    assert (segment(series, [(30, 30, 15)]).mask != ball).sum() < 0.15 * ball.sum()


@pytest.mark.parametrize("kind", BY_CURVE)
def test_neither_gland_nor_a_vessel_is_taken_for_a_larger_mass(kind):
    exam = hard_exam(kind, 10, seed=10)
    assert Doubt.LARGER_AROUND not in segment(exam.series, [exam.click]).doubts


def test_a_clear_mass_raises_no_doubt():
    exam = make_exam()
    assert segment(exam.series, [exam.click]).doubts == ()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["Touching a vessel", "Washout in persistent gland", "Washout in plateau gland"])
def test_a_focus_beside_a_vessel_or_in_gland_is_outlined_or_doubted(kind, seed):
    exam = hard_exam(kind, 5, seed)
    lesion = segment(exam.series, [exam.click])
    assert dice(lesion, exam.truth) >= 0.7 or lesion.doubts


def test_a_doubt_goes_when_the_outline_is_corrected():
    exam = make_exam(LesionSpec(touching="vessel", vessel_mm=9), phases=2)
    assert Doubt.SPRAWLING in segment(exam.series, [exam.click]).doubts
    assert Doubt.SPRAWLING not in segment(exam.series, [exam.click], limit=exam.truth.box).doubts


def test_a_lesion_between_a_vessel_and_gland_is_told_from_both():
    z, y, x = np.indices((25, 60, 60)) - np.reshape((12, 30, 30), (3, 1, 1, 1))
    radius, phases = np.sqrt(x**2 + y**2 + (2 * z) ** 2), np.full((4, *x.shape), 100.0)
    tissues = (
        (radius < 24, (230, 305, 325)),
        (np.hypot(x - 13, 2 * z) < 4.5, (295, 235, 185)),
        (radius < 9, (230, 240, 230)),
    )
    for where, curve in tissues:
        phases[1:, where] = np.array(curve)[:, None]
    phases += np.random.default_rng(0).normal(0, 5, phases.shape)
    mask = segment(Series(phases, Grid((60, 60, 25), (1, 1, 2))), [(28, 31, 12)]).mask
    assert (mask != (radius < 9)).sum() < 0.15 * (radius < 9).sum()


def test_a_lesion_that_fades_out_has_a_weak_boundary():
    glow = np.exp(-np.square(np.indices((1, 120, 120)).T - (0, 60, 60)).sum(axis=-1).T / 2 / 14**2)
    series = Series([np.ones_like(glow), 1 + 2 * glow], Grid((120, 120, 1)))
    assert Doubt.WEAK_BOUNDARY in segment(series, [(60, 60, 0)]).doubts


def test_a_mass_that_enhances_later_than_a_gland_which_fills_the_image_is_found_whole():
    gland, mass = (100, 210, 220, 225), (100, 190, 220, 225)
    series, ball = balls((60, 60, 30), (1, 1, 2), (30, 30, 15), (99, gland), (15, mass))
    assert (segment(series, [(30, 30, 15)]).mask != ball).sum() < 0.15 * ball.sum()

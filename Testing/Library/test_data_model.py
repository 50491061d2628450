from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from SEACLib import Box, Grid, Region, SEACError, Series, Settings

OBLIQUE = Grid((9, 8, 7), (0.5, 0.7, 3), (10, -20, 30), Rotation.from_rotvec((0.3, -0.5, 1)).as_matrix())
PHASE = np.zeros(OBLIQUE.shape, np.int16)


def random_region(seed):
    random = np.random.default_rng(seed)
    box = Box.spanning(random.integers(0, OBLIQUE.size, (2, 3)))
    return Region(OBLIQUE, box, random.random(box.shape) < 0.5)


def test_positions_agree_with_simpleitk():
    image = sitk.Image(OBLIQUE.size, sitk.sitkUInt8)
    image.SetSpacing(OBLIQUE.spacing)
    image.SetOrigin(OBLIQUE.origin)
    image.SetDirection(OBLIQUE.direction)
    np.testing.assert_allclose(OBLIQUE.to_lps((1, 2, 3)), image.TransformIndexToPhysicalPoint((1, 2, 3)))
    assert OBLIQUE.voxel_at((11, -17, 41)) == image.TransformPhysicalPointToIndex((11, -17, 41))
    assert OBLIQUE.cropped(Box((1, 2, 3), (5, 5, 5))).origin == pytest.approx(image[1:5, 2:5, 3:5].GetOrigin())
    assert OBLIQUE.voxel_ml == pytest.approx(0.5 * 0.7 * 3 / 1000)


def test_grids_match_despite_rounding_but_not_half_a_voxel_apart():
    assert OBLIQUE.matches(Grid.from_affine(OBLIQUE.size, OBLIQUE.affine.round(4)))
    assert not OBLIQUE.matches(replace(OBLIQUE, origin=OBLIQUE.to_lps((0.5, 0, 0))))


@pytest.mark.parametrize(("most", "thicknesses"), [(1, [1] * 5), (35, [2, 2, 1]), (36, [3, 2]), (999, [5])])
def test_slabs_fill_a_box_with_whole_slices(most, thicknesses):
    box, voxels = Box((1, 2, 1), (5, 5, 6)), np.arange(PHASE.size).reshape(PHASE.shape)
    parts = [voxels[slab.slices] for slab in box.slabs(most)]
    assert list(map(len, parts)) == thicknesses
    assert np.array_equal(np.concatenate(parts), voxels[1:6, 2:5, 1:5])


@given(st.integers(0, 999), st.integers(0, 999))
def test_regions_combine_as_their_masks_do(one, other):
    a, b = random_region(one), random_region(other)
    for region, mask in ((a | b, a.mask | b.mask), (a & b, a.mask & b.mask), (a - b, a.mask & ~b.mask)):
        np.testing.assert_array_equal(region.trimmed().mask, mask)
    assert ((4, 3, 2) in a) == a.mask[2, 3, 4]


def test_a_series_keeps_its_arrays_and_counts_time_from_its_first_phase():
    series = Series([PHASE, PHASE], OBLIQUE, times_s=(100, 190))
    assert series.phases[0] is PHASE
    assert series.times_s == (0, 90)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Series([PHASE], OBLIQUE), "1 phase"),
        (lambda: Series([PHASE, PHASE[1:]], OBLIQUE), "same grid"),
        (lambda: Series([PHASE, PHASE], OBLIQUE, times_s=(5, 5)), "increasing"),
        (lambda: Series([PHASE, PHASE], OBLIQUE, pre_contrast=2), "pre-contrast"),
        (lambda: Grid((2, 2, 2), (1, 0, 1)), "no valid geometry"),
        (lambda: Settings(alpha=float("nan")), "alpha is nan"),
        (lambda: Settings(alpha=0, beta=0), "both 0"),
        (lambda: Settings.from_preset("fast"), "default, paper"),
    ],
)
def test_what_is_invalid_cannot_be_built(build, message):
    with pytest.raises(SEACError, match=message):
        build()

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from known_shapes import TURN, block, ellipsoid, painted
from scipy.spatial.transform import Rotation
from scipy.special import ellipe
from skimage.measure import find_contours

from SEACLib import Grid, Region, SEACError
from SEACLib.measurement import SHAPE_FEATURES, measure, shape_features
from SEACLib.measurement.shape import _largest_piece, _trace
from SEACLib.measurement.size import measure_size, summed_diameter_mm

SPACINGS = [(0.7, 0.7, 1.1), (0.7, 0.7, 2.0), (1.0, 1.0, 3.0)]
PLANE = Grid((200, 160, 1), (0.25, 0.3, 3))


def measured(region):
    return measure(painted(region.grid, (1, 2)), region)


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("radii", [(5, 5, 5), (20, 12, 8)])
@pytest.mark.parametrize("direction", [np.eye(3), TURN.T])
def test_an_ellipsoid_measures_its_true_size_on_any_grid(spacing, radii, direction):
    grid = Grid(np.ceil(46 / np.array(spacing)), spacing, (5, 6, 7), direction)
    size = measure_size(ellipsoid(grid, radii, TURN))
    assert size.volume_ml == pytest.approx(4 / 3 * math.pi * math.prod(radii) / 1000, rel=0.05)
    assert size.longest_diameter_mm == pytest.approx(2 * radii[0], abs=1)
    assert size.axes_mm == pytest.approx(2 * np.array(radii), abs=1)
    assert math.dist(*size.diameter_ends_lps) == pytest.approx(size.longest_diameter_mm)


def test_the_diameter_lies_along_the_long_axis_in_the_patient():
    size = measure_size(ellipsoid(Grid((60, 60, 60), origin=(9, 9, 9)), (25, 6, 6), TURN))
    along = np.subtract(*size.diameter_ends_lps) / size.longest_diameter_mm
    assert abs(along @ TURN[:, 0]) > 0.995
    assert np.mean(size.diameter_ends_lps, axis=0) == pytest.approx(size.centre_lps, abs=1)


def test_one_slice_has_its_area_and_in_plane_diameter():
    size = measure_size(ellipsoid(PLANE, (20, 10, 99)))
    assert (size.slices, size.largest_slice) == (1, 0)
    assert size.largest_area_mm2 == pytest.approx(math.pi * 200, rel=0.01)
    assert size.longest_diameter_mm == pytest.approx(40, abs=0.2)
    assert size.axes_mm == pytest.approx((40, 20, math.nan), abs=1.5 * PLANE.spacing[1], nan_ok=True)


@pytest.mark.parametrize(
    ("origin", "direction", "side"),
    [
        ((60, -80, 0), np.eye(3), "left"),
        ((60.4, 0, 0), np.eye(3), "left"),
        ((1, 0, 0), np.eye(3), None),
        ((60, 12, 3), np.eye(3), None),
        ((-1, -7, 0), np.diag([-1, -1, 1]), None),
        ((-90, 0, 0), np.eye(3), "right"),
        ((5, 0, 0), np.diag([-1, -1, 1]), "right"),
        ((-20, 0, 0), np.eye(3), None),
        ((0, 0, 0), np.eye(3), None),
    ],
)
def test_the_side_is_the_patients_and_is_not_guessed(origin, direction, side):
    assert measured(block(Grid((50, 4, 4), (1, 1, 1), origin, direction), (42, 1, 1), (45, 3, 3))).side == side


def test_one_voxel_has_a_size_but_no_shape():
    found = measured(block(Grid((3, 3, 3)), (0, 0, 0), (1, 1, 1)))
    assert found.size.volume_ml == pytest.approx(0.001)
    assert np.isnan(list(found.shape.values())).all()


def test_an_empty_outline_or_one_of_another_grid_is_refused():
    with pytest.raises(SEACError, match="empty"):
        measured(block(PLANE, (0, 0, 0), (0, 0, 0)))
    with pytest.raises(SEACError, match="grid"):
        measure(painted(Grid((3, 3, 3)), (1, 2)), block(PLANE, (0, 0, 0), (1, 1, 1)))


@pytest.mark.parametrize(("a", "b"), [(15, 15), (20, 10)])
def test_an_ellipse_has_the_shape_features_of_its_formula(a, b):
    angle = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    ratio, arc = np.hypot(np.cos(angle), b / a * np.sin(angle)), np.hypot(a * np.sin(angle), b * np.cos(angle))
    mean = np.average(ratio, weights=arc)
    deviation = np.average((ratio - mean) ** 2, weights=arc) ** 0.5
    found = shape_features(ellipsoid(PLANE, (a, b, 99)))
    assert tuple(found) == SHAPE_FEATURES
    assert list(found.values())[:4] == pytest.approx([b / a, mean, deviation, deviation**2], abs=0.02)
    assert found["compactness"] == pytest.approx((4 * a * ellipe(1 - (b / a) ** 2)) ** 2 / (np.pi * a * b), rel=0.04)


def test_spicules_raise_compactness_and_smoothness():
    y, x = np.indices((81, 81)) - 40
    disc, star = (
        shape_features(
            Region.from_mask([np.hypot(x, y) < 20 + depth * np.cos(12 * np.arctan2(y, x))], Grid((81, 81, 1)))
        )
        for depth in (0, 6)
    )
    assert star["compactness"] > 4 * disc["compactness"]
    assert star["smoothness"] > 2 * disc["smoothness"]


def test_holes_and_specks_do_not_change_the_shape():
    whole = ellipsoid(PLANE, (15, 10, 99))
    mask = whole.mask & ~ellipsoid(PLANE, (5, 5, 99)).mask
    mask[0, :2, :2] = True
    assert shape_features(Region.from_mask(mask, PLANE)) == pytest.approx(shape_features(whole))


@given(arrays(bool, (7, 8)).filter(np.any))
def test_the_traced_boundary_is_that_of_marching_squares(plane):
    piece = _largest_piece(np.pad(plane, 1))
    [expected] = find_contours(piece, 0.5, fully_connected="high")
    traced = _trace(piece)
    assert sorted(traced.tolist()) == sorted(expected[1:].tolist())
    assert np.linalg.norm(traced - np.roll(traced, 1, axis=0), axis=1).max() <= 1


@pytest.mark.parametrize("degrees", [0, 20, 45, 110])
@pytest.mark.parametrize("spacing", [(0.7, 0.7, 2), (0.5, 0.9, 3)])
def test_the_diameters_in_the_plane_are_those_of_the_widest_section(spacing, degrees):
    grid = Grid((80, 70, 31), spacing, direction=TURN)
    turn = TURN @ Rotation.from_euler("z", degrees, degrees=True).as_matrix()
    size = measure_size(ellipsoid(grid, (15, 8, 25), turn))
    assert (size.in_plane_diameter_mm, size.perpendicular_mm) == pytest.approx((30, 16), abs=1)
    assert size.longest_diameter_mm > 47
    long, across = np.subtract(*size.in_plane_ends_lps), np.subtract(*size.perpendicular_ends_lps)
    assert long @ across == pytest.approx(0, abs=1e-6)
    slices = grid.to_ijk([*size.in_plane_ends_lps, *size.perpendicular_ends_lps])[:, 2]
    assert slices == pytest.approx(size.in_plane_slice)


def test_two_masses_are_two_foci_and_the_diameters_are_the_larger_ones():
    grid = Grid((70, 30, 30))
    large, small = ellipsoid(grid, (10, 10, 10)), block(grid, (62, 13, 13), (66, 17, 17))
    alone, both = measure_size(large), measure_size(large | small)
    assert (alone.foci, alone.extent_mm) == (1, alone.longest_diameter_mm)
    assert (both.foci, both.largest_focus_ml, both.extent_mm) == pytest.approx((2, large.volume_ml, 41), rel=0.02)
    for name in ("longest_diameter_mm", "in_plane_diameter_mm", "perpendicular_mm", "axes_mm"):
        assert getattr(both, name) == pytest.approx(getattr(alone, name))


@given(arrays(bool, (3, 4, 5)).filter(np.any))
def test_the_lengths_of_any_outline_are_in_order(mask):
    size = measure_size(Region.from_mask(mask, Grid((5, 4, 3), (0.6, 0.9, 2), direction=TURN)))
    lengths = [0, size.perpendicular_mm, size.in_plane_diameter_mm, size.longest_diameter_mm, size.extent_mm]
    assert np.diff(lengths).min() > -1e-9


def test_the_diameters_of_fragments_are_added_but_breaking_up_is_no_growth():
    y, x = np.indices((100, 100)) - 50
    whole = np.hypot(x, y) <= 20
    quarters, remnants = whole & (abs(x) > 1) & (abs(y) > 1), np.hypot(abs(x) - 15, y) <= 4
    grid = Grid((100, 100, 1))
    diameters = [summed_diameter_mm(Region.from_mask(each[None], grid)) for each in (whole, quarters, remnants)]
    np.testing.assert_allclose(diameters, (40, 40, 8 + 8), atol=1.1)

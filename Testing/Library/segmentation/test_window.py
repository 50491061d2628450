import numpy as np
import pytest
from scipy import ndimage

from SEACLib import Box, Grid
from SEACLib.segmentation import window as windows
from SEACLib.segmentation.morphology import depth, filled
from SEACLib.segmentation.window import Window

GRID = Grid((40, 36, 20), (0.7, 0.8, 2.0), (5, -3, 9), (0, 1, 0, 0, 0, 1, 1, 0, 0))


def reader(image):
    return lambda box: image[box.slices][None].astype(np.float32)


def test_reading_slab_by_slab_is_a_gaussian_filter(monkeypatch):
    monkeypatch.setattr(windows, "SLAB_VOXELS", 4000)
    image, box = np.random.default_rng(0).random(GRID.shape), Box((10, 10, 5), (30, 26, 15))
    expected = ndimage.gaussian_filter(image, 1.5 / np.array(GRID.sampling))[box.slices]
    np.testing.assert_allclose(Window.over(GRID, GRID.box, box).read(reader(image), 1.5)[0], expected, atol=0.01)


def test_samples_lie_where_the_windows_grid_says():
    position = GRID.to_lps(np.indices(GRID.size).T) @ (1, 2, 3)
    window = Window.around(GRID, GRID.box, (20, 18, 10), reach_mm=5, step_mm=1.3)
    expected = window.grid.to_lps(np.indices(window.grid.size).T) @ (1, 2, 3)
    np.testing.assert_allclose(window.read(reader(position), 2)[0], expected, atol=0.03)
    voxels = Window.over(GRID, GRID.box, Box((16, 15, 9), (25, 22, 12)))
    np.testing.assert_allclose(window.onto(voxels, expected), position[voxels.box.slices], atol=1e-3)


def test_too_many_voxels_are_sampled_more_coarsely_where_they_are_finest():
    window = Window.over(GRID, GRID.box, GRID.box, most_samples=10_000)
    assert np.prod(window.shape) <= 10_000
    assert window.shape[0] == 20
    assert window.box == GRID.box


@pytest.mark.parametrize(("click", "is_cut"), [((20, 18, 10), True), ((1, 18, 10), False)])
def test_the_exams_own_edge_does_not_cut_a_lesion(click, is_cut):
    window = Window.around(GRID, GRID.box, click, 5, 1)
    mask = np.zeros(window.shape, bool)
    mask[5, 5, 0] = True
    assert window.faces_cutting(mask).any() == is_cut


def test_a_hollow_with_a_gap_is_filled_but_a_tube_is_not():
    box = np.pad(np.zeros((5, 5, 5), bool), 1, constant_values=True)
    box[0, 3, 3] = False
    assert filled(box)[1:-1, 1:-1, 1:-1].sum() == 125 - 5
    box[[0, -1], 1:-1, 1:-1] = False
    np.testing.assert_array_equal(filled(box), box)


def test_a_single_slice_is_as_deep_as_it_is_wide():
    assert depth(np.ones((1, 9, 9), bool), (0.1, 2, 2), (False, True, True)).max() == 10

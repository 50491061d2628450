from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation

from SEACLib import Grid, Region, SEACError, Series
from SEACLib.io import (
    AmbiguousSegmentError,
    array_to_sitk,
    region_from_sitk,
    region_to_sitk,
    series_from_sitk,
    series_to_sitk,
    write_series,
)

TURN = Rotation.from_rotvec((0.3, -0.5, 1)).as_matrix()
GRIDS = {
    "oblique": Grid((7, 6, 5), (0.7, 0.9, 3.3), (10.1, -20.2, 30.3), TURN),
    "flipped": Grid((7, 6, 5), (0.7, 0.9, 3.3), (10.1, -20.2, 30.3), np.diag([1, 1, -1])),
    "one slice": Grid((7, 3, 1), (0.7, 0.9, 3.3), (10.1, -20.2, 30.3), TURN * (-1, 1, 1)),
}
GRID = GRIDS["oblique"]
FORMS = ("list", "4d", "vector")


def voxels(grid=GRID):
    return np.random.default_rng(0).integers(0, 999, (3, *grid.shape), np.int16)


def placed(array, grid=GRID):
    """By SimpleITK alone."""
    image = sitk.GetImageFromArray(array, isVector=False)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(grid.direction)
    return image


def in_form(images, form):
    return {"list": list, "4d": lambda each: sitk.JoinSeries(each, 0, 90), "vector": sitk.Compose}[form](images)


def facts(image):
    geometry = image.GetSize(), image.GetSpacing()[:3], image.GetOrigin(), image.GetDirection()
    return *geometry, image.GetPixelID(), sitk.Hash(image)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_voxels_and_geometry_go_both_ways_to_the_last_bit_and_no_time_is_invented(grid, form):
    theirs = in_form([placed(phase, grid) for phase in voxels(grid)], form)
    series = series_from_sitk(theirs)
    assert (series.grid, series.times_s, series.phases[0].dtype) == (grid, None, np.int16)
    assert np.array_equal(series.phases, voxels(grid))
    ours = series_to_sitk(series, form)
    pairs = zip(ours, theirs, strict=True) if form == "list" else [(ours, theirs)]
    assert all(facts(one) == facts(other) for one, other in pairs)
    assert series_from_sitk(ours).times_s is None


@pytest.mark.parametrize("form", FORMS)
def test_known_times_come_back_and_given_ones_overrule_them(form):
    images = series_to_sitk(Series(voxels(), GRID, (0, 70, 400), pre_contrast=2), form)
    assert (series_from_sitk(images).times_s, series_from_sitk(images).pre_contrast) == ((0, 70, 400), 2)
    assert series_from_sitk(images, times_s=[5, 6, 8]).times_s == (0, 1, 3)


def test_times_do_not_stay_with_phases_that_were_picked_or_reordered():
    images = series_to_sitk(Series(voxels(), GRID, (0, 70, 400)))
    assert [series_from_sitk(each).times_s for each in (images[::-1], images[:2], images[1:])] == [None] * 3


def test_a_sequence_that_simpleitk_read_has_its_times(tmp_path):
    write_series(Series(voxels(), GRID, (0, 70, 400)), tmp_path / "exam.seq.nrrd")
    series = series_from_sitk(sitk.ReadImage(tmp_path / "exam.seq.nrrd"))
    assert (series.times_s, series.grid.matches(GRID)) == ((0, 70, 400), True)
    assert np.array_equal(series.phases, voxels())


@pytest.mark.parametrize("form", ["list", "vector"])
def test_2d_images_are_one_slice_in_their_plane(form):
    planes = [sitk.GetImageFromArray(phase[0]) for phase in voxels()]
    for plane in planes:
        plane.SetSpacing((0.5, 0.8))
        plane.SetOrigin((3, 4))
        plane.SetDirection((0, -1, 1, 0))
    series = series_from_sitk(in_form(planes, form))
    assert np.array_equal(series.phases, voxels()[:, :1])
    assert series.grid.to_lps((2, 5, 0)) == pytest.approx([*planes[0].TransformIndexToPhysicalPoint((2, 5)), 0])
    assert np.array_equal(region_from_sitk(planes[0] > 500, series.grid).mask, series.phases[0] > 500)


def test_contrasts_may_differ_in_their_grids():
    fine = placed(voxels()[0])
    series = series_from_sitk([sitk.Shrink(fine, (2, 2, 1)), fine], contrasts=True)
    assert (series.grid, series.dynamic) == (GRID, False)


def test_a_series_outlives_its_images_and_is_not_changed_with_them():
    images = [placed(phase) for phase in voxels()]
    series = series_from_sitk(images)
    images[0] += 1
    del images
    assert np.array_equal(series.phases, voxels())


@pytest.mark.parametrize("grid", GRIDS.values(), ids=GRIDS)
def test_a_region_lies_where_simpleitk_measures_it_and_comes_back_flipped_or_cropped(grid):
    mask = voxels(grid)[0] > 600
    mask[..., 0] = False
    region = Region.from_mask(mask, grid)
    image, shapes = region_to_sitk(region), sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(image)
    assert shapes.GetCentroid(1) == pytest.approx(region.positions.mean(axis=0))
    assert shapes.GetPhysicalSize(1) == pytest.approx(1000 * region.volume_ml)
    assert region_from_sitk(image).grid == grid
    for other in (image, sitk.DICOMOrient(image, "IRA"), image[1:] * 255):
        assert np.array_equal(region_from_sitk(other, grid).mask, mask)


def test_one_of_several_labels_must_be_chosen():
    labels = placed(voxels()[0] % 3)
    assert np.array_equal(region_from_sitk(labels, segment=2).mask, voxels()[0] % 3 == 2)
    with pytest.raises(AmbiguousSegmentError, match="1; 2"):
        region_from_sitk(labels)


@pytest.mark.parametrize("dtype", [">i2", "float16"])
def test_arrays_of_types_that_simpleitk_lacks_keep_their_values(dtype):
    assert np.array_equal(sitk.GetArrayFromImage(array_to_sitk(voxels()[0].astype(dtype), GRID)), voxels()[0])


IMAGE = placed(voxels()[0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: series_from_sitk(IMAGE), "1 phase"),
        (lambda: series_from_sitk([]), "0 phase"),
        (lambda: series_from_sitk([IMAGE, placed(voxels()[1], replace(GRID, origin=(0, 0, 9)))]), "1 is shifted"),
        (lambda: series_from_sitk([IMAGE, IMAGE], times_s=[0, 1, 2]), "one for each phase"),
        (lambda: series_from_sitk(sitk.Image([2] * 4, sitk.sitkVectorUInt8, 2)), "several axes"),
        (lambda: series_from_sitk(sitk.Image([2] * 4, sitk.sitkComplexFloat32)), "Cast it"),
        (lambda: region_from_sitk(sitk.Image([2] * 3, sitk.sitkLabelUInt8)), "Cast it"),
        (lambda: series_to_sitk(Series(voxels(), GRID), "stack"), "'list', '4d' or 'vector'"),
        (lambda: region_from_sitk(IMAGE), "not a labelmap"),
        (lambda: region_from_sitk(sitk.GetImageFromArray(voxels()[0] // 500), GRID), "lost its geometry"),
        (lambda: region_from_sitk(sitk.Image(7, 6, sitk.sitkUInt8) + 1, GRID), "which slice"),
        (lambda: region_from_sitk(placed(voxels()[0] // 500, replace(GRID, origin=(99, 9, 9))), GRID), "not overlap"),
        (lambda: array_to_sitk(voxels()[0].T, GRID), "own grid"),
    ],
)
def test_what_would_be_misread_is_refused(call, cause):
    with pytest.raises(SEACError, match=cause):
        call()

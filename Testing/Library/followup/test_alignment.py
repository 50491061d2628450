from dataclasses import replace

import numpy as np
import pytest
from visits import MASS, alignment_to, first, later, scan
from whole_exams import changed, stored_as

from SEACLib import Box, Grid, Lesion, Region, SEACError, Series, follow
from SEACLib.followup import AlignmentError, align
from SEACLib.followup.pattern import positions_of
from SEACLib.owner import Owner

SERIES, FINDING = first()


def error_mm(alignment, truth):
    return np.linalg.norm(alignment.to_later(FINDING.positions) - truth, axis=1).max()


@pytest.mark.parametrize("name", ["smaller", "larger", "gone"])
def test_the_tumours_place_is_found_whatever_has_become_of_the_tumour(name):
    alignment, posture = alignment_to(name), later(name)[1]
    assert error_mm(alignment, posture.later(FINDING.positions)) < 1.5
    assert alignment.carried(FINDING).volume_ml == pytest.approx(FINDING.volume_ml, rel=0.1)


def test_positions_map_both_ways_however_far_away():
    alignment, points = alignment_to("smaller"), np.random.default_rng(0).normal(SERIES.grid.origin, 80, (4, 5, 3))
    np.testing.assert_allclose(alignment.to_earlier(alignment.to_later(points)), points, atol=0.05)


def test_another_origin_storage_and_fat_signal_make_no_difference():
    bright = stored_as(scan([MASS], 29, fat_suppression=False, spacing=(1, 2.5, 1)).series, (2, 0, 1), (0,))
    far = replace(bright, grid=replace(bright.grid, origin=np.add(bright.grid.origin, (250, -100, 400))))
    assert error_mm(align(SERIES, FINDING, far), np.add(FINDING.positions, (250, -100, 400))) < 1.5


def test_of_two_like_breasts_without_a_pattern_it_takes_the_same_one():
    grid = Grid((60, 30, 22), (3, 3, 3), (-88.3, -70.2, -31.1))

    def exam(shift):
        at = positions_of(grid) - shift
        body = (at[..., 1] > 0) | (np.linalg.norm((np.abs(at) - (42, 0, 0)) / (1, 2, 1), axis=-1) < 26)
        mass = np.linalg.norm(at - (-45, -25, 2), axis=-1) < 8
        noise = np.random.default_rng(shift[0]).normal(0, 6, (2, *grid.shape))
        return Series(np.abs(noise + np.array([200 * body, 220 * body + 250 * mass])), grid), Region.from_mask(
            mass, grid
        )

    (earlier, mass), (moved, truth) = exam((0, 0, 0)), exam((15, 9, -3))
    assert (follow(earlier, mass, moved) & truth).volume_ml > 0.9 * truth.volume_ml


@pytest.mark.parametrize("other", ["patient", "breast"])
def test_other_tissue_is_refused(other):
    series = scan([MASS], 26, seed=1).series if other == "patient" else changed(SERIES, lambda phase: phase[..., ::-1])
    with pytest.raises(AlignmentError, match="another patient or breast"):
        align(SERIES, FINDING, series)


@pytest.mark.parametrize("lack", ["cut off", "zeros"])
def test_a_place_that_the_later_image_lacks_is_no_complete_response(lack):
    series, k = later("gone")[0].series, alignment_to("gone").carried(FINDING).largest_slice() + 2
    if lack == "zeros":
        series = changed(series, lambda phase: phase * (np.arange(len(phase)) < k)[:, None, None])
    else:
        series = series.cropped(Box((0, 0, 0), (*series.grid.size[:2], k)))
    with pytest.raises(AlignmentError, match="outside the later image"):
        follow(SERIES, FINDING, series, replace(alignment_to("gone"), grid=series.grid))


def test_a_single_slice_cannot_be_aligned():
    with pytest.raises(AlignmentError, match="too few slices"):
        align(SERIES, FINDING, SERIES.cropped(SERIES.grid.box.in_slice(5)))


@pytest.mark.parametrize(("patient", "day", "message"), [("b", 200, "two patients"), ("a", 58, "42 days after")])
def test_dicom_tells_two_patients_and_the_wrong_order(patient, day, message):
    def owned(patient, day):
        return replace(SERIES, grid=replace(SERIES.grid, owner=Owner(patient, "", "", "", "", day)))

    with pytest.raises(SEACError, match=message):
        follow(owned("a", 100), FINDING, owned(patient, day))


def test_nothing_cannot_be_followed():
    with pytest.raises(SEACError, match="nothing to follow"):
        align(SERIES, Lesion.of(FINDING - FINDING), SERIES)

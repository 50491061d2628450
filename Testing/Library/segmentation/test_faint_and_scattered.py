"""Clicks on little or faint tissue: clumps of a non-mass area, foci, vessels."""

import numpy as np
import pytest
from hard_exams import STIPPLED_MASS, hard_exam, stippled_exam

from SEACLib import Box, Grid, Region, Series, correct, segment
from SEACLib.errors import NoLesionError
from SEACLib.evaluation import dice
from SEACLib.lesion import Doubt


@pytest.mark.parametrize(("clump_mm", "count"), [(3.5, 45), (5, 30)])
def test_a_click_on_any_clump_outlines_the_whole_non_mass_area(clump_mm, count):
    series, clumps, centres = stippled_exam(0, clump_mm=clump_mm, count=count)
    for centre in centres[:3]:
        area = segment(series, [centre])
        assert dice(area, clumps) > 0.8
        assert Doubt.SMALLER_WITHIN in area.doubts


def test_a_non_mass_area_and_the_mass_at_its_end_are_two_findings():
    series, clumps, centres = stippled_exam(0, mass=True)
    area, mass = (segment(series, [click]) for click in (centres[0], STIPPLED_MASS))
    assert dice(area, clumps) > 0.8
    assert mass.volume_ml == pytest.approx(4 / 3 * np.pi * 0.8**3, rel=0.15)
    assert not (area & mass).voxel_count


def test_clumps_all_over_the_breast_are_no_area():
    series, _, centres = stippled_exam(0, count=400, everywhere=True)
    assert segment(series, centres[:1]).volume_ml < 0.1


@pytest.mark.parametrize("kind", ["Washout in persistent gland", "Persistent in plateau gland"])
def test_a_focus_does_not_sink_into_the_gland(kind):
    exam = hard_exam(kind, 5, 300)
    assert dice(segment(exam.series, [exam.click]), exam.truth) > 0.8


def slice_with(*tissues, noise=3):
    """Each is a condition on x and y in mm, and a gain."""
    y, x = np.indices((80, 140))
    gain = np.maximum.reduce([gain * where(x, y) for where, gain in tissues])[None]
    before, after = np.random.default_rng(0).normal(100, noise, (2, *gain.shape))
    return Series([before, after + 100 * gain], Grid((140, 80, 1)))


def mass(x, y):
    return np.hypot(x - 100, y - 40) < 16


def test_a_click_on_a_faint_vessel_does_not_give_the_mass_that_it_feeds():
    series = slice_with((mass, 3), (lambda x, y: (abs(y - 40) < 1.5) & (x < 100), 0.8))
    vessel = segment(series, [(50, 40, 0)])
    assert (100, 40, 0) not in vessel
    assert vessel.box.size[1] <= 7
    assert Doubt.SPRAWLING in vessel.doubts


def test_an_include_click_far_from_the_outline_adds_no_fat():
    series = slice_with((mass, 3), (lambda x, y: np.hypot(x - 30, y - 40) < 4, 0.3))
    before = segment(series, [(100, 40, 0)])
    added = correct(series, before, [(30, 40, 0)]) - before
    assert added.voxel_count == pytest.approx(np.pi * 4**2, rel=0.3)


def test_wide_tissue_is_refused_unless_it_clearly_enhances_more_than_normal_gland():
    normal, abnormal = (slice_with((lambda x, y: abs(y - 40) < 20, gain), noise=10) for gain in (0.4, 0.7))
    assert segment(abnormal, [(70, 40, 0)]).voxel_count == pytest.approx(39 * 140, rel=0.05)
    with pytest.raises(NoLesionError):
        segment(normal, [(70, 40, 0)])


def test_a_limiting_box_gives_the_clumps_within_it():
    series, clumps, centres = stippled_exam(0)
    limit = series.grid.around(Box.spanning(centres[0]), 13)
    within = Region(series.grid, limit, clumps.on(limit))
    assert dice(segment(series, centres[:1], limit=limit), within) > 0.8

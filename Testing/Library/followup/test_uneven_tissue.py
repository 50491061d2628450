"""Following where the tumour or the gland enhances unevenly. Both visits lie alike, so the truth is exact."""

from functools import cache

import numpy as np
import pytest
from scipy import ndimage

from SEACLib import Grid, Lesion, Region, Series, follow
from SEACLib.evaluation import dice
from SEACLib.followup import align
from SEACLib.lesion import Doubt

GRID = Grid((56, 56, 38), (1, 1, 1.5))
PLACES = (np.indices(GRID.size).T - np.array(GRID.size) // 2) * GRID.spacing


def ball(radius_mm, x=0):
    return np.linalg.norm(PLACES - (x, 0, 0), axis=-1) < radius_mm


def mottle(seed, mm):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=GRID.shape), mm / np.array(GRID.sampling))
    return field / field.std()


def visit(enhancement):
    baseline = 100 + 10 * mottle(0, 2)
    noise = np.random.default_rng(1).normal(0, 2, GRID.shape)
    return Series([baseline, baseline * (1 + enhancement) + noise], GRID)


@cache
def alignment():
    series = visit(0.1 + ball(12))
    return align(series, Lesion.of(Region.from_mask(ball(12), GRID)), series)


def followed(before, after):
    return follow(visit(before), Region.from_mask(ball(12), GRID), visit(after), alignment())


@pytest.mark.parametrize("nodule", [3.5, 2.5, 0])
def test_a_bright_nodule_that_fades_leaves_the_size_of_its_tumour_alone(nodule):
    tumour = 0.1 + ball(12)
    found = followed(tumour + 3.5 * ball(6), tumour + nodule * ball(7.5))
    assert found.voxel_count == pytest.approx(ball(12).sum(), rel=0.2)


def test_a_dead_centre_stays_when_the_gap_in_its_rim_widens():
    def rim(gap_mm):
        return 0.1 + 1.5 * (ball(12) & ~ball(9) & ~ball(gap_mm, 12))

    assert followed(rim(5), rim(7)).mask[ball(6)].all()


def test_a_bright_focus_in_mottled_gland_is_no_complete_response():
    gland = (0.3 + 0.15 * mottle(2, 3)).clip(0)
    before, focus = np.where(ball(12), 1.3, gland), ball(3, 3)
    found = followed(before, np.where(focus, 1.2, np.where(ball(12), 0.3, gland)))
    assert dice(found, Region.from_mask(focus, GRID)) > 0.8
    assert Doubt.WEAK_BOUNDARY in found.doubts
    assert followed(before, gland).is_gone


def test_what_was_faint_before_does_not_make_a_remnant_of_a_trace():
    assert followed(0.1 + 0.3 * ball(12), 0.1 + 0.12 * ball(6)).is_gone

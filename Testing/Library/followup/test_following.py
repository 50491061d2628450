from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np
import pytest
from scipy import ndimage
from visits import alignment_to, first, followed, later

from SEACLib import Box, Lesion, Region, correct, follow, read_series, segment
from SEACLib.evaluation import dice
from SEACLib.followup import pair
from SEACLib.lesion import Doubt
from SEACLib.measurement import measure
from SEACLib.stored import finding_record, restore_finding

SERIES, FINDING = first()


def percent(later, earlier):
    return 100 * (later.volume_ml / earlier.volume_ml - 1)


def generous(region, margin_mm):
    away_mm = ndimage.distance_transform_edt(~region.mask, region.grid.sampling)
    return Lesion.of(Region.from_mask(away_mm <= margin_mm, region.grid))


@pytest.mark.parametrize("name", ["smaller", "faint", "pieces", "larger"])
def test_what_remains_is_outlined(name):
    found, truth = followed(name), reduce(or_, later(name)[0].truths)
    assert dice(found, truth) >= 0.8
    assert percent(found, FINDING) == pytest.approx(percent(truth, FINDING), abs=10)
    assert (found.name, found.track, found.origin) == ("Mass", FINDING.id, "followed")
    assert found.id != FINDING.id


def test_a_vessel_in_the_bed_is_no_remnant():
    exam, found = later("gone")[0], followed("gone")
    assert (exam.vessels & found.site).volume_ml > 0.02
    assert found.is_gone
    size = measure(exam.series, found).size
    assert (size.volume_ml, size.in_plane_diameter_mm, size.foci) == (0, 0, 0)
    stored = restore_finding(finding_record(found), found)
    assert (stored.is_gone, stored.track, stored.site.digest) == (True, FINDING.id, found.site.digest)


@pytest.mark.parametrize("drawn", ["true", "generous", "half", "one slice"])
def test_the_same_exam_gives_the_same_outline_however_that_was_drawn(drawn):
    box, k = FINDING.box, FINDING.largest_slice()
    part = Box(box.start, (*box.stop[:2], k)) if drawn == "half" else box.in_slice(k)
    outlines = {"true": FINDING, "generous": generous(FINDING, 2.5)}
    finding = outlines.get(drawn) or Lesion.of(Region(SERIES.grid, part, FINDING.on(part)))
    finding = replace(finding, single_slice=drawn == "one slice")
    assert dice(follow(SERIES, finding, SERIES), finding) > 0.99


def test_a_generous_outline_does_not_overstate_the_response():
    exam, drawn = later("smaller")[0], generous(FINDING, 2.5)
    found = follow(SERIES, drawn, exam.series, alignment_to("smaller"))
    assert percent(exam.truth, drawn) < percent(exam.truth, FINDING) - 10
    assert percent(found, drawn) == pytest.approx(percent(exam.truth, FINDING), abs=6)


def test_a_click_denies_a_faint_remnant_and_another_brings_it_back():
    exam, found = later("faint")[0], followed("faint")
    denied = correct(exam.series, found, exclude=[exam.click])
    assert denied.is_gone
    mended = correct(exam.series, denied.redrawn(denied), [exam.click])
    assert dice(mended, exam.truth) >= 0.8
    assert (mended.track, mended.origin) == (FINDING.id, "revised")


def test_a_pair_keeps_the_later_outline_and_takes_the_earlier_rule():
    drawn = Lesion.of(later("smaller")[0].truth)
    earlier = FINDING.with_ftv(box=FINDING.box, enhancement_percent=50)
    paired = pair(earlier, drawn, alignment_to("smaller"))
    assert (paired.id, paired.digest, paired.track) == (drawn.id, drawn.digest, FINDING.id)
    assert paired.ftv.enhancement_percent == 50
    np.testing.assert_allclose(paired.ftv_box.size, FINDING.box.size, atol=1)
    assert not (drawn.box & paired.ftv_box).is_empty


def test_an_alignment_that_leads_elsewhere_counts_as_none():
    grid, corner = later("smaller")[0].series.grid, Box((0, 0, 0), (3, 3, 2))
    paired = pair(FINDING, Region(grid, corner, np.ones(corner.shape)), alignment_to("smaller"))
    assert (paired.lineage.is_aligned, paired.extent.box) == (False, corner)


def test_a_bed_that_enhances_like_all_around_it_is_not_cleared_without_a_doubt():
    series = later("gone")[0].series
    even = replace(series, phases=(series.phases[0], *(1.3 * series.phases[0] for _ in series.phases[1:])))
    found = follow(SERIES, FINDING, even, alignment_to("gone"))
    assert found.is_gone
    assert Doubt.BED_ENHANCES in found.doubts
    assert Doubt.BED_ENHANCES not in followed("gone").doubts
    assert Doubt.BED_ENHANCES not in correct(even, found, [later("gone")[0].click]).doubts


def test_a_non_mass_area_that_has_not_changed_is_followed_whole(real_data):
    series = read_series(real_data / "exams/duke_153")
    area = segment(series, [(62, 115, 55)])
    assert dice(follow(series, area, series), area) > 0.99

import math
from dataclasses import replace

import pytest
from visits import first

from SEACLib.followup import Course, Visit

VISIT = replace(Visit.of(*first()), is_by_hand=False)


def course(*diameters, **last):
    visits = [replace(VISIT, diameter_mm=mm, volume_ml=mm**3 / 2000, foci=int(mm > 0)) for mm in diameters]
    return Course([*visits[:-1], replace(visits[-1], **last)])


@pytest.mark.parametrize(
    ("diameters", "response"),
    [
        ((30, 0), "complete"),
        ((30, 21), "partial"),
        ((30, 21.1), "stable"),
        ((30, 35.9), "stable"),
        ((30, 36), "progressive"),
        ((15, 19.5), "stable"),  # 30 % more, but under 5 mm
        ((40, 32, 27), "partial"),  # from the baseline, though neither step is 30 %
        ((40, 10, 14), "partial"),
        ((40, 10, 13, 15), "progressive"),  # from the nadir, though far under the baseline
        ((40, 0, 3), "progressive"),
        ((40, 0, 0), "complete"),
    ],
)
def test_recist(diameters, response):
    assert course(*diameters).change.response.startswith(response)


def test_changes_are_of_the_earlier_value_and_none_is_of_nothing():
    first, second, third = course(40, 20, 0, 10).changes
    assert (first.diameter_percent, first.volume_percent, first.ftv_percent, first.caveats) == (-50, -87.5, 0, {})
    assert second.volume_percent == -100
    assert math.isnan(third.volume_percent)
    assert course(40, 20, 0, 10).since_baseline.diameter_percent == -75


def test_an_exam_that_shows_a_part_gives_no_size_and_no_response():
    change = course(40, 20, is_whole=False).change
    assert math.isnan(change.volume_percent)
    assert change.response is None
    assert course(40, 0, is_one_slice=True).change.response is None
    assert "does not show all" in change.caveats["volume_percent"][0]


@pytest.mark.parametrize(
    ("difference", "words", "affected"),
    [
        ({"normal": (1, 0, 0)}, "axial, then sagittal", {"diameter", "response"}),
        ({"spacing": (1.2, 1.2, 4)}, "then 1.2 × 1.2 × 4 mm", {"diameter", "volume", "ftv", "response"}),
        ({"early_s": 30}, "then 30 s", {"volume", "enhancement"}),
        ({"early_s": None}, "cannot be compared", {"volume", "ftv", "enhancement"}),
        ({"ftv_percents": (50, 60)}, "then 50 and 60 %", {"ftv"}),
        ({"technique": {"field (T)": 3}}, "field (T) was 1.5, then 3", {"ftv", "enhancement"}),
    ],
)
def test_a_protocols_difference_is_named_beside_the_figures_that_it_affects(difference, words, affected):
    protocol = replace(VISIT.protocol, technique={"field (T)": 1.5})
    visits = [replace(VISIT, protocol=each) for each in (protocol, replace(protocol, **difference))]
    caveats = Course(visits).change.caveats
    assert {field.removesuffix("_percent") for field in caveats} == affected
    assert all(words in text for (text,) in caveats.values())

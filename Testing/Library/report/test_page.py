import csv
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import pairwise

import pytest
from known_shapes import block, painted

from SEACLib import Box, Clicks, Grid, Settings, prepare
from SEACLib.lesion import Doubt, Lesion, Origin
from SEACLib.report import Entry, render_report, write_measurements

GRID = Grid((40, 30, 12), origin=(20, -60, 0))
LESION = block(GRID, (10, 10, 1), (20, 20, 11))
HALF = block(GRID, (10, 10, 1), (15, 20, 11))
SERIES = painted(GRID, (100, 100, 100), (LESION, (100, 250, 200)), description="Doe^Jane")


class Page(HTMLParser):
    def __init__(self, series, *entries, label=""):
        super().__init__()
        self.html, self.tags, self.links, self.text = render_report(series, entries, label), set(), [], ""
        self.starts = [0]
        self.feed(self.html)

    @property
    def parts(self):
        """The text of the first page, and that of each finding."""
        return [self.text[start:stop] for start, stop in pairwise([*self.starts, None])]

    def handle_starttag(self, tag, attributes):
        self.starts += [len(self.text)] * (tag == "article")
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href") and value[0] != "#"]

    def handle_data(self, data):
        if self.lasttag != "style":
            self.text = " ".join([*self.text.split(), *data.split()])


def test_the_report_holds_every_lesion_with_its_measurements_settings_and_doubts():
    clicks = Clicks([(12, 12, 5)], [(30, 12, 5)], Box((1, 2, 0), (31, 22, 12)))
    first = replace(Lesion.of(LESION, "Index"), settings=Settings(alpha=3.2), clicks=clicks, origin=Origin.EDITED)
    second = replace(Lesion.of(HALF, "Satellite"), doubts=(Doubt.UNSTABLE,))
    page = Page(SERIES, Entry.of(SERIES, first), Entry.of(SERIES, second))
    summary, index, satellite = page.parts
    assert "2 Satellite Left side 10 × 10 ×" in summary
    assert Doubt.UNSTABLE.value in summary
    for words in ("Volume 1.00 mL", "Side left", "washout kinetics", "Peak SER 1.50", "alpha: 3.2", "(30, 12, 5)"):
        assert words in index
    assert "Edited by hand" in index
    assert "times unknown" in summary
    assert "Volume 0.500 mL" in satellite
    assert Doubt.UNSTABLE.value in satellite
    assert Doubt.UNSTABLE.value not in index


def test_the_report_says_what_was_concluded_and_how_the_ftv_was_taken():
    lesion = Lesion.of(LESION).with_ftv(box=Box((2, 3, 4), (30, 23, 9)), enhancement_percent=55)
    text = Page(SERIES, Entry.of(SERIES, lesion)).text
    assert all(conclusion in text for conclusion in prepare(SERIES).conclusions.values())
    assert "Functional tumour volume 0.500 mL" in text
    assert "In 28 × 20 × 5 voxels from (2, 3, 4). A voxel counts from 55 % enhancement" in text


def test_several_experts_are_compared_with_the_outline_and_with_each_other():
    page = Page(SERIES, Entry.of(SERIES, LESION, references={"First": HALF, "Second": LESION}))
    assert "First Second Dice 0.667 1.000" in page.text
    assert "First and Second 0.667" in page.text


def test_an_outline_of_one_slice_is_compared_in_that_slice_even_after_editing():
    plane = block(GRID, (10, 10, 4), (20, 20, 5))
    edited = replace(Lesion.of(block(GRID, (10, 10, 4), (15, 20, 5))), single_slice=True).redrawn(plane)
    assert Entry.of(SERIES, edited, references={"Expert": LESION}).comparison.dice == 1
    assert Entry.of(SERIES, plane, references={"Expert": LESION}).comparison.dice == pytest.approx(2 / 11)


def test_the_report_loads_nothing_and_names_no_patient():
    page = Page(SERIES, Entry.of(SERIES, LESION))
    assert {link.partition(",")[0] for link in page.links} == {"data:image/png;base64"}
    assert not re.search(r"url\(|@import|Doe\^|/data/Doe", page.html)


def test_names_and_the_label_stay_text_on_the_page():
    name = '"><script>alert(1)</script>{{ 7 * 7 }}'
    page = Page(SERIES, Entry.of(SERIES, LESION, name, {name: HALF, "Other": LESION}))
    assert "script" not in page.tags
    assert page.text.count(name) == 5
    page = Page(SERIES, Entry.of(SERIES, LESION), label=f"</style>{name}")
    assert "script" not in page.tags
    assert [part.count(f"</style>{name}") for part in page.parts] == [1, 1]


@pytest.mark.parametrize("series", [SERIES, replace(SERIES, dynamic=False), SERIES.cropped(GRID.box.in_slice(5))])
def test_a_report_without_findings_excludes_nothing(series):
    (text,) = Page(series).parts
    assert "No finding is listed. That excludes nothing" in text
    assert "no BI-RADS category" in text


def test_proposals_are_called_unchecked_and_other_findings_are_not():
    kept, proposed = Entry.of(SERIES, LESION, "Kept"), Entry.of(SERIES, HALF, "Other", is_proposed=True)
    assert ["nobody has checked" in part for part in Page(SERIES, kept, proposed).parts] == [True, False, True]
    assert "Other proposed" in Page(SERIES, kept, proposed).text
    assert "nobody has checked" not in Page(SERIES, kept).text


@pytest.mark.parametrize(
    ("series", "said", "unsaid"),
    [
        (replace(SERIES, dynamic=False), "Mean of contrast 1 250.0", "enhancement"),
        (replace(SERIES, phases=SERIES.phases[:2], times_s=(0, 95)), "Peak SER n/a", "washout"),
        (painted(GRID, (0, 0, 0), (LESION, (0, 90, 80))), "Peak enhancement n/a", "fast"),
    ],
)
def test_what_an_exam_cannot_tell_is_not_reported(series, said, unsaid):
    text = Page(series, Entry.of(series, LESION)).text
    for conclusion in prepare(series).conclusions.values():
        text = text.replace(conclusion, "")
    assert said in text
    assert unsaid not in text.replace("Washout share n/a", "").lower()
    assert not re.search(r"\b(nan|None)\b", text)


def test_a_crop_has_no_clock_and_no_breast_tissue_and_says_why():
    page = Page(SERIES, Entry.of(SERIES, LESION))
    assert "It is not measured, as the image shows no whole breast." in page.text
    assert "No clock position. The image shows no whole breast" in page.text
    assert "svg" not in page.tags
    assert "o'clock" not in page.text


def test_the_csv_has_a_line_for_each_figure_and_no_formula(tmp_path):
    write_measurements(tmp_path / "table.csv", [Entry.of(SERIES, HALF, "=1+1", {"@expert": LESION})])
    lines = list(csv.reader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert lines[0] == ["lesion", "reference", "measure", "value", "unit", "key"]
    assert ["'=1+1", "'@expert", "Volume error", "-50.0", "%", "volume_error_percent"] in lines
    assert ["'=1+1", "'@expert", "Dice", str(2 / 3), "", "dice"] in lines
    assert [(line[0], float(line[3])) for line in lines if line[5] == "volume_ml"] == [("'=1+1", pytest.approx(0.5))]

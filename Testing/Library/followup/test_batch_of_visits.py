import pytest
from cohorts import decide, edit_case, rerun, results
from visits import first, later

from SEACLib import Box, Region
from SEACLib.cohort.schedule import appointments
from SEACLib.io import write_region, write_series
from SEACLib.io.tables import read_table, write_table


def plans(visits):
    return appointments([(visit, "P", "", visit) for visit in visits])


@pytest.mark.parametrize(
    "visits",
    [
        "1|2.0|10",
        "T0|t1|T 2|T10",
        "V1|visit 2|3rd",
        "pre|mid|post",
        "Baseline|early|inter-regimen|pre-surgery",
        "baseline|day 10|week 3|3 months|end",
        "day -7|day 2",
        "C1D8|C2D1",
        "pre|post1|post2",
        "2023-12-31|2024-01-05 00:00:00|20240301",
        "05.12.2023|04.01.2024|2 Mar 2024",
        "3/1/2024|1/2/2024|13/2/2024",
        "1/13/24|2/1/24",
    ],
)
def test_visits_are_ordered_as_people_mean_them(visits):
    order = visits.split("|")
    assert plans(order[::-1])[order[-1]].earlier == tuple(order[:-1])


@pytest.mark.parametrize(
    ("visits", "problem"),
    [
        ("01/02/2024|02/01/2024", "day or with the month"),
        ("2024-01-05|post", "others are not"),
        ("cycle 2|week 3", "not clear"),
        ("this|that", "not clear"),
        ("T1|t 1", "same visit"),
    ],
)
def test_an_order_is_not_guessed(visits, problem):
    assert all(problem in plan.problem and "2024" not in plan.label for plan in plans(visits.split("|")).values())


def test_a_batch_keeps_its_table_of_changes_current(tmp_path):
    def changes():
        return {row["case"]: row for row in read_table(tmp_path / "out/changes.csv").rows}

    (series, finding), smaller = first(), later("smaller")[0]
    write_region(finding, tmp_path / "mass.nii.gz")
    for name, each in (("a", series), ("b", later("gone")[0].series), ("c", smaller.series)):
        write_series(each, tmp_path / f"{name}.seq.nrrd")
    rows = (("c", "2024-06-01", smaller.click, ""), ("a", "2024-03-01", "", "mass.nii.gz"), ("b", "2024-04-01", "", ""))
    write_table(
        tmp_path / "cases.csv",
        [
            {"case": name, "Patient": "P", "Visit": day, "series": f"{name}.seq.nrrd", "mask": mask}
            | dict(zip("ijk", click, strict=False))
            for name, day, click, mask in rows
        ],
    )
    rerun(tmp_path)
    table, volume = changes(), results(tmp_path / "out")["c"].number("volume_ml")
    assert [(row["visit"], row["earlier_case"], row["response"]) for row in table.values()] == [
        ("day 31", "a", "complete response"),
        ("day 92", "b", "progressive disease"),
    ]
    assert (table["b"].number("volume_percent"), table["c"]["track"]) == (-100, finding.id)
    assert table["c"].number("baseline_volume_percent") == pytest.approx(100 * (volume / finding.volume_ml - 1))
    assert "2024-" not in (tmp_path / "out/results.csv").read_text(encoding="utf-8")
    assert rerun(tmp_path).kept == 3

    part = Box(finding.box.start, (*finding.box.stop[:2], finding.box.stop[2] - 3))
    decide(tmp_path, "a", "corrected", less := Region(series.grid, part, finding.on(part)))
    assert changes()["c"].number("baseline_volume_percent") == pytest.approx(100 * (volume / less.volume_ml - 1))
    assert "Run the batch again" in changes()["b"]["remarks"]
    decide(tmp_path, "b", "rejected")
    assert (changes()["b"]["error"], changes()["c"]["earlier_case"]) == ("Its outline was rejected.", "a")
    assert changes()["c"]["response"] == "partial response"

    edit_case(tmp_path / "cases.csv", 1, mask="absent.nii.gz")
    decide(tmp_path, "a", "rejected")
    rerun(tmp_path)
    assert changes()["c"]["error"] == "The first visit has no outline."
    assert not (tmp_path / "out/c/change.json").exists()
    assert "no outline to follow" in results(tmp_path / "out")["b"]["error"]

import json
import re
import shutil
from dataclasses import replace

import pydicom
import pytest
from dicom_files import save, scan
from visits import first, later

from SEACLib.cli.main import main
from SEACLib.io import write_region, write_series
from SEACLib.results import read_record, read_result, write_result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The first result was made with times that its file lacks, and has been followed to where nothing remains."""
    folder, (series, finding) = tmp_path_factory.mktemp("visits"), first()
    write_series(replace(series, times_s=None), folder / "Doe 1.seq.nrrd")
    write_result(folder / "1", replace(series, stated=frozenset({"times_s"})), finding)
    for number, name in ((2, "gone"), (3, "smaller")):
        write_series(later(name)[0].series, folder / f"Doe {number}.seq.nrrd")
    assert follow(folder, 1, 2, "2") == 0
    return folder


def follow(folder, earlier, later, out, *options, result=None):
    exams = "--earlier", folder / f"Doe {earlier}.seq.nrrd", "--later", folder / f"Doe {later}.seq.nrrd"
    return main(list(map(str, ("follow", folder / str(result or earlier), *exams, "--out", folder / out, *options))))


def change(folder):
    return json.loads((folder / "change.json").read_bytes())


def test_no_residual_enhancement_is_a_result(folder):
    found = change(folder / "2")
    assert (found["volume_percent"], found["diameter_percent"], found["enhancement_percent"]) == (-100, -100, None)
    assert (found["response"], found["no_residual_enhancement"]) == ("complete response", True)
    ftv = [read_record(folder / each)["figures"]["ftv_ml"] for each in "12"]
    assert found["ftv_percent"] == pytest.approx(100 * (ftv[1] / ftv[0] - 1))
    assert not any("times" in text for texts in found["caveats"].values() for text in texts)
    assert read_record(folder / "2")["files"] == ["change.json", "lesion.seg.nrrd", "overview.png"]


def test_a_lesion_that_regrows_has_progressed_and_its_report_shows_all_visits(folder, capsys):
    assert follow(folder, 2, 3, "3", "--report") == 0
    found, truth = change(folder / "3"), 100 * (later("smaller")[0].truth.volume_ml / first()[1].volume_ml - 1)
    assert (found["volume_percent"], found["response"], found["track"]) == (None, "progressive disease", first()[1].id)
    assert found["since_baseline"]["volume_percent"] == pytest.approx(truth, abs=10)
    assert re.search(r"RECIST 1.1 +progressive disease", capsys.readouterr().out)
    page = (folder / "3/report.html").read_text(encoding="utf-8")
    assert re.findall(r"<tr><th>(Visit \d)</th>.*<td>(.*)</td></tr>", page) == [
        ("Visit 1", "n/a"),
        ("Visit 2", "complete response"),
        ("Visit 3", "progressive disease"),
    ]
    assert page.count('alt="MIP through the lesion"') == 2
    assert not any(b"Doe " in file.read_bytes() for file in (folder / "3").iterdir())


def test_two_findings_are_paired_by_hand(folder):
    write_region(truth := later("smaller")[0].truth, folder / "drawn.nii.gz")
    assert follow(folder, 1, 3, "paired", "--mask", folder / "drawn.nii.gz") == 0
    assert change(folder / "paired")["volume_percent"] == pytest.approx(
        100 * (truth.volume_ml / first()[1].volume_ml - 1)
    )


def test_a_result_that_is_replaced_loses_its_change(folder):
    shutil.copytree(folder / "2", folder / "again")
    options = "--mask", folder / "2", "--ijk", *later("gone")[0].click, "--out", folder / "again", "--overwrite"
    assert main(list(map(str, ("measure", folder / "Doe 2.seq.nrrd", *options)))) == 0
    assert not (folder / "again/change.json").exists()
    assert (read_result(folder / "again").track, read_result(folder / "again").is_gone) == (first()[1].id, False)


@pytest.mark.parametrize(
    ("earlier", "out", "result", "message"),
    [(2, "x", 1, "result of another exam"), (1, "1", 1, "would be lost"), (1, "x", 9, "There is no")],
)
def test_a_wrong_result_is_refused(folder, capsys, earlier, out, result, message):
    assert follow(folder, earlier, 3, out, "--overwrite", result=result) == 1
    assert message in capsys.readouterr().err
    assert not (folder / "x").exists()


def test_dicom_gives_days_and_settings_and_one_tracking_uid_but_no_date(tmp_path, capsys):
    series, finding = first()
    box = series.grid.around(finding.box, 2)
    write_region(finding, tmp_path / "mass.nii.gz")
    for name, day, angle in (("a", "20240105", 10), ("b", "20240216", 20)):
        part = series.cropped(box)
        save(tmp_path / name, scan(part.phases, grid=part.grid, StudyDate=day, FlipAngle=angle))
    a, b, mask, one, two = (str(tmp_path / name) for name in ("a", "b", "mass.nii.gz", "1", "2"))
    assert main(["follow", mask, "--earlier", b, "--later", a, "--out", two]) == 1
    assert "42 days after the later one" in capsys.readouterr().err
    assert main(["measure", a, "--mask", mask, "--out", one, "--dicom-seg"]) == 0
    assert main(["follow", one, "--earlier", a, "--later", b, "--out", two, "--nothing-remains", "--dicom-sr"]) == 0
    found = change(tmp_path / "2")
    assert ([visit["day"] for visit in found["visits"]], found["volume_percent"]) == ([0, 42], -100)
    assert "The flip angle (°) was 10, then 20." in found["caveats"]["ftv_percent"]
    assert len({pydicom.dcmread(f"{each}/lesion.dcm").SegmentSequence[0].TrackingUID for each in (one, two)}) == 1

import json

import pytest
from dicom_files import OBLIQUE, random_phases, save, scan

from SEACLib.cli.main import main


@pytest.fixture
def study(tmp_path):
    save(tmp_path, scan(random_phases()) + scan(random_phases(2), 9, "test", times=None))
    return str(tmp_path)


def test_json_holds_the_geometry_and_the_corrected_phases(study, capsys):
    assert main(["info", study, "--json", "--choose", "5", "--leave-out", "3", "--last-pre-contrast", "1"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["size"], facts["phases"], facts["pre_contrast"]) == ([7, 6, 4], 3, 2)
    assert (facts["times_s"], facts["time_source"]) == ([0, 95, 185], "AcquisitionTime")
    assert facts["spacing"] + facts["origin"] == pytest.approx(OBLIQUE.spacing + OBLIQUE.origin)


def test_text_names_the_series_and_times_that_are_unknown_or_set(study, capsys):
    main(["info", study, "--choose", "test"])
    assert "series 9 (test)" in (text := capsys.readouterr().out)
    assert "unknown" in text
    main(["info", study, "--choose", "test", "--times", "10", "100"])
    assert "90.0 s  post-contrast" in capsys.readouterr().out


def test_several_series_are_listed_in_two_lines(study, capsys):
    assert main(["info", study]) == 1
    assert capsys.readouterr().err.splitlines() == [
        "seac: There are 2 dynamic series. Choose one (--choose):",
        "series 5 (ax dyn): 7 × 6 × 4 × 4; series 9 (test): 7 × 6 × 4 × 2",
    ]

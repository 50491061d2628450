import os
import re
import shutil

import numpy as np
import pytest
from cohorts import edit_case, rerun, results, small_exam, stamps, write_cohort
from PIL import Image

from SEACLib import SEACError, Settings, features, segment
from SEACLib.cli.main import main
from SEACLib.cohort import Workers, read_cases, run_batch
from SEACLib.io import read_region, write_region, write_series
from SEACLib.io.tables import read_table, write_table
from SEACLib.report.planes import REFERENCE


@pytest.fixture
def case_list(tmp_path):
    return write_cohort(tmp_path, 2)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def batch(case_list, *args, **options):
    return run_batch(read_cases(case_list), case_list.parent / "out", *args, workers=Workers(1), **options)


def test_each_case_gets_the_outline_of_its_click_whatever_its_reference(case_list, out):
    edit_case(case_list, 1, reference="exams/Doe_0.nii.gz", reference_box="0 0 0 3 3 3")
    batch(case_list)
    for number, row in enumerate(results(out).values()):
        exam = small_exam(number)
        expected = segment(exam.series, [exam.click])
        assert np.array_equal(read_region(out / row["case"] / "lesion.seg.nrrd").mask, expected.mask)
        assert row.number("volume_ml") == pytest.approx(expected.mask.sum() * 0.003)
        assert row["spiculated"] == str(number)
    mask, truth = read_region(out / "c0" / "lesion.seg.nrrd").mask, small_exam(0).truth.mask
    assert results(out)["c0"].number("dice") == pytest.approx(2 * (mask & truth).sum() / (mask.sum() + truth.sum()))
    assert results(out)["c1"]["leak"] == "1"


def test_a_case_without_a_click_is_clicked_in_its_reference(case_list, out):
    edit_case(case_list, 0, i="", j="", k="")
    batch(case_list)
    assert [row["click_source"] for row in results(out).values()] == ["reference", "list"]
    assert results(out)["c0"].number("dice") > 0.8


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"series": "exams/Doe_9.nrrd"}, "no file or folder named [series]"),
        ({"reference": "exams/Doe_0.seq.nrrd"}, "is an image, not a labelmap"),
        ({"i": "900"}, "outside the image"),
        ({"i": "left"}, "'left' in column 'i' is not a number"),
    ],
)
def test_a_failed_case_is_recorded_without_its_source_and_the_rest_go_on(case_list, out, capsys, cells, reason):
    edit_case(case_list, 0, **cells)
    assert main(["batch", str(case_list), "--out", str(out), "--jobs", "1"]) == 1
    assert [row["status"] for row in results(out).values()] == ["failed", "ok"]
    assert reason in results(out)["c0"]["error"]
    assert "c0 failed: " in capsys.readouterr().err
    assert not (out / "c0").exists()
    for file in filter(os.path.isfile, out.rglob("*")):
        assert b"Doe_" not in file.read_bytes()
        assert str(out.parent).encode() not in file.read_bytes()


def test_only_a_case_whose_input_or_settings_changed_is_done_again(case_list, out):
    def redone(*args, **options):
        before = stamps(out)
        batch(case_list, *args, **options)
        return sorted(name for name, stamp in stamps(out).items() if stamp != before.get(name))

    exams = case_list.parent / "exams"
    assert redone() == ["c0", "c1"]
    shutil.copy(exams / "Doe_0.seq.nrrd", exams / "copy.seq.nrrd")
    edit_case(case_list, 0, series="exams/copy.seq.nrrd", spiculated="unsure")
    assert redone() == []
    assert results(out)["c0"]["spiculated"] == "unsure"
    edit_case(case_list, 1, i=small_exam(1).click[0] + 1)
    assert redone() == ["c1"]
    write_series(small_exam(3).series, exams / "copy.seq.nrrd")
    assert redone() == ["c0"]
    write_region(small_exam(4).truth, exams / "Doe_1.nii.gz")
    assert redone() == ["c1"]
    (out / "c0" / "result.json").unlink()
    assert redone() == ["c0"]
    assert redone(Settings(alpha=3)) == ["c0", "c1"]


def test_an_exam_that_is_out_of_reach_for_a_while_costs_no_result(case_list, out):
    batch(case_list)
    exams = (case_list.parent / "exams").rename(case_list.parent / "away")
    batch(case_list)
    assert [(row["status"], row["volume_ml"]) for row in results(out).values()] == [("failed", "")] * 2
    exams.rename(case_list.parent / "exams")
    assert batch(case_list).kept == 2


def test_an_interrupted_run_says_which_cases_are_still_to_do(case_list, out):
    def interrupt(case, failure):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch(case_list, progress=interrupt)
    assert [row["status"] for row in results(out).values()] == ["ok", "pending"]


def test_the_papers_preset_gives_the_papers_descriptors(case_list, out):
    run_batch(read_cases(case_list)[:1], out, Settings.from_preset("paper"), descriptors="largest", workers=Workers(1))
    [row] = results(out).values()
    assert (row["descriptor_definition"], "signal_initial" in row) == ("2.0", False)
    assert all(row[column] for column in features.CATALOGUES["paper"].columns if not column.endswith("c3"))


def test_descriptors_join_the_table_and_no_listed_column_passes_for_a_result(case_list, out):
    edit_case(case_list, 0, **{"Status": "alive", features.COLUMNS[0]: "7"})
    batch(case_list, descriptors="largest")
    row, exam = results(out)["c0"], small_exam(0)
    expected = features.describe(exam.series, segment(exam.series, [exam.click])).values
    assert {column: row.number(column) for column in expected} == pytest.approx(expected, nan_ok=True)
    assert (row["status"], row["listed_Status"], row[f"listed_{features.COLUMNS[0]}"]) == ("ok", "alive", "7")


def test_the_contact_sheet_shows_the_worst_first_and_names_stay_text(tmp_path, out):
    case_list = write_cohort(tmp_path, 3)
    edit_case(case_list, 0, case="a&b #1")
    edit_case(case_list, 1, reference="exams/Doe_2.nii.gz")
    edit_case(case_list, 2, k="-1")
    batch(case_list)
    sheet = (out / "index.html").read_text()
    assert re.findall("<b>(.*)</b><br>", sheet) == ["c2", "c1", "a&amp;b #1"]
    assert re.findall('src="(.*?)"', sheet) == ["./c1/tile.png", "./a%26b%20%231/tile.png"]
    assert (out / "a&b #1" / "tile.png").exists()


@pytest.mark.parametrize("single_slice", [False, True])
def test_a_tile_has_the_reference_box_and_a_volume_or_for_one_slice_an_area(tmp_path, out, single_slice):
    case_list, box = write_cohort(tmp_path, 1), small_exam(0).truth.box
    edit_case(case_list, 0, reference="", reference_box=" ".join(map(str, (*box.start, *box.stop))))
    rerun(tmp_path, Settings(single_slice=single_slice))
    row, tile = results(out)["c0"], np.asarray(Image.open(out / "c0" / "tile.png"))
    assert tile.shape[1] // tile.shape[0] == (1 if single_slice else 3)
    assert (tile == REFERENCE).all(axis=-1).any()
    amount = f"{row.number('largest_area_mm2'):.0f} mm²" if single_slice else f"{row.number('volume_ml'):.2f} mL"
    assert re.findall(r"[\d.]+ (?:mL|mm²)", (out / "index.html").read_text("utf-8")) == [amount]


@pytest.mark.parametrize("file", ["results.csv", "c1/lesion.seg.nrrd"])
def test_files_that_no_batch_wrote_are_replaced_only_if_asked(case_list, out, file):
    (out / "c1").mkdir(parents=True)
    (out / file).write_text("mine")
    with pytest.raises(SEACError, match="already holds"):
        batch(case_list)
    assert [path.read_text() for path in out.rglob("*.*")] == ["mine"]
    batch(case_list, overwrite=True)
    assert results(out)["c1"]["status"] == "ok"


def test_a_case_folder_that_links_elsewhere_or_is_named_like_the_table_is_refused(case_list, out):
    out.mkdir()
    (out / "c0").symlink_to(case_list.parent / "exams")
    for name in ("c0", "Results.csv"):
        edit_case(case_list, 0, case=name)
        with pytest.raises(SEACError, match="cannot be the folder of a case"):
            batch(case_list)


def test_a_folder_from_a_newer_release_is_refused(case_list, out):
    out.mkdir()
    (out / "batch.json").write_text('{"format_version": 5}')
    with pytest.raises(SEACError, match="newer SEAC"):
        batch(case_list)


def test_a_case_has_several_findings_with_their_own_clicks_or_masks(case_list, out):
    exam, row = small_exam(0), read_table(case_list).rows[0]
    edge = (exam.click[0] + 5, *exam.click[1:])
    rows = [row | {"finding": "cut", "exclude_ijk": "{}, {}, {}".format(*edge)}, row | {"finding": "expert's"}]
    rows[1]["mask"] = row["reference"]
    write_table(case_list, rows)
    batch(case_list, report=True, extras=["nifti"])
    cut, expert = read_table(out / "results.csv").rows
    assert np.array_equal(
        read_region(out / "c0/cut/lesion.nii.gz").mask, segment(exam.series, [exam.click], [edge]).mask
    )
    assert (expert["case"], expert["origin"], expert["i"], expert.number("dice")) == ("c0", "drawn", "", 1)
    assert expert.number("volume_ml") == exam.truth.volume_ml
    assert (cut["side"], cut["phases"], cut["spacing_k_mm"], cut["mean_delayed"]) == ("right", "4", "3.0", "washout")
    assert (out / "c0/expert's/report.html").exists()


def test_no_column_carries_a_patients_identity_and_patients_can_still_be_told_apart(case_list, out):
    columns = ["PatientName", "Patient ID", "MRN", "last_name", "DOB", "PatientBirthDate", "AccessionNumber"]
    columns += ["Study date", "dicom_path", "SeriesInstanceUID", "E-mail"]
    for number in range(2):
        edit_case(case_list, number, **dict.fromkeys(columns, "Secret"), path_CR="1", age="50", patient="p7")
    assert "PatientName" in batch(case_list).notes[-1]
    assert not [file for file in out.rglob("*.*") if b"Secret" in file.read_bytes()]
    assert [(row["Patient ID"], row["path_CR"], row["patient"]) for row in results(out).values()] == [
        ("c0", "1", "p7")
    ] * 2

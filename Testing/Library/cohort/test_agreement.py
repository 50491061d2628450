import numpy as np
import pytest
from cohorts import edit_case, results, small_exam
from known_shapes import block

from SEACLib import Region, SEACError
from SEACLib.cli.main import main
from SEACLib.cohort import Review, read_cases
from SEACLib.cohort.agreement import patient_of
from SEACLib.io import write_region
from SEACLib.io.tables import read_table, write_table


def review_of(batch_folder):
    return Review(batch_folder, batch_folder.parent / "cases.csv")


def sizes(agreement, first, second, measure):
    rows = (row for row in agreement.sizes if (row["first"], row["second"], row["measure"]) == (first, second, measure))
    return {row["case"]: (row["first_value"], row["second_value"]) for row in rows}


def remarked(agreement, words):
    return next(names for remark, names in agreement.remarks.items() if words in remark)


def add_reader(batch_folder, number, outline, column="reference_2"):
    write_region(outline, batch_folder.parent / f"Doe_{column}_{number}.seg.nrrd")
    edit_case(batch_folder.parent / "cases.csv", number, **{column: f"Doe_{column}_{number}.seg.nrrd"})


def test_the_command_compares_readers_also_where_seac_failed_and_names_no_file(batch_folder, tmp_path, capsys):
    for number in range(3):
        add_reader(batch_folder, number, block(small_exam(number).series.grid, (0, 0, 0), (10 + 3 * number, 10, 4)))
    command = ["agreement", str(batch_folder), "--out", str(tmp_path / "sizes")]
    assert main(command) == 0
    rows = {
        (row["first"], row["second"], row["measure"]): row for row in read_table(tmp_path / "sizes/agreement.csv").rows
    }
    readers, own = rows["Reference", "Reference 2", "volume_ml"], rows["SEAC", "Reference", "volume_ml"]
    assert readers.number("bias") == pytest.approx(np.mean([small_exam(n).truth.volume_ml for n in range(3)]) - 1.56)
    assert (readers["patients"], own["patients"], own["icc"]) == ("3", "2", "")
    assert f"volume, 3 patients: ICC {readers.number('icc'):.3f}" in capsys.readouterr().out
    page = (tmp_path / "sizes/agreement.html").read_text("utf-8")
    assert all(words in page for words in ("ICC(2,1)", "Too few", "only readers are compared. 1 case: c2."))
    assert page.count("<img") == len(list(tmp_path.glob("sizes/*.png"))) == 3
    assert not any(b"Doe" in path.read_bytes() for path in tmp_path.glob("sizes/*.csv"))
    assert "Doe_" not in page
    assert "reference_2" not in read_cases(tmp_path / "cases.csv")[0].carried


def test_an_accepted_outline_is_no_reading_and_a_rejected_one_is_still_seacs(batch_folder):
    review, truth = review_of(batch_folder), small_exam(1).truth
    review.accept("c0")
    review.correct("c1", review.series("c1"), truth)
    automatic = {name: row.number("automatic_ml") for name, row in results(batch_folder).items()}
    agreement = review.agreement()
    assert sizes(agreement, "SEAC", "Reviewer's correction", "volume_ml") == {
        "c1": pytest.approx((automatic["c1"], truth.volume_ml))
    }
    assert "Not an independent reading" in agreement.rows[2]["caveat"]
    assert remarked(agreement, "no second reading") == ["c0"]
    assert sizes(agreement, "Reviewed outline", "Reference", "volume_ml").keys() == {"c0", "c1"}
    review.reject("c1")
    agreement = review.agreement()
    assert sizes(agreement, "SEAC", "Reference", "volume_ml")["c1"] == pytest.approx((automatic["c1"], truth.volume_ml))
    assert sizes(agreement, "Reviewed outline", "Reference", "volume_ml").keys() == {"c0"}


def test_a_reader_who_drew_one_slice_is_compared_in_it_and_one_who_saw_nothing_has_no_size(batch_folder):
    exam, grid = small_exam(0), small_exam(1).series.grid
    k = exam.click[2] + 1
    add_reader(batch_folder, 0, block(exam.series.grid, (0, 0, k), (13, 1, k + 1)))
    add_reader(batch_folder, 1, Region.from_mask(np.zeros(grid.shape), grid))
    agreement = review_of(batch_folder).agreement()
    pair = "Reference", "Reference 2"
    assert sizes(agreement, *pair, "slice_area_mm2") == {"c0": (exam.truth.mask[k].sum(), 13)}
    assert sizes(agreement, *pair, "slice_diameter_mm")["c0"][1] == pytest.approx(12.5)
    assert sizes(agreement, *pair, "volume_ml") == {"c1": pytest.approx((small_exam(1).truth.volume_ml, 0))}


def test_a_reference_that_is_lost_or_is_seacs_own_outline_is_named_and_left_out(batch_folder, tmp_path):
    edit_case(tmp_path / "cases.csv", 0, reference_3="out/c0/lesion.seg.nrrd")
    edit_case(tmp_path / "cases.csv", 1, reference_3="lost.nrrd")
    agreement = review_of(batch_folder).agreement()
    assert [(pair.first, pair.second) for pair in agreement.pairs] == [("SEAC", "Reference")]
    assert (remarked(agreement, "SEAC's own"), remarked(agreement, "cannot be read")) == (["c0"], ["c1"])
    for number in range(3):
        edit_case(tmp_path / "cases.csv", number, reference="", reference_3="")
    with pytest.raises(SEACError, match="List a reference"):
        review_of(batch_folder).agreement()


@pytest.mark.parametrize("column", ["patient", "PatientID", "series"])
def test_cases_are_of_one_patient_by_a_column_or_by_their_exam(tmp_path, column):
    rows = [{"case": name, "series": f"{name}.nrrd", column: cell} for name, cell in zip("abc", "xxy", strict=True)]
    write_table(tmp_path / "cases.csv", rows)
    a, b, c = map(patient_of, read_cases(tmp_path / "cases.csv"))
    assert a == b != c

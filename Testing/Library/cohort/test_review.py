import numpy as np
import pytest
from cohorts import edit_case, results, small_exam

from SEACLib import SEACError, Settings, features
from SEACLib.cohort import Review, Verdict, Workers, read_cases, run_batch
from SEACLib.io import write_series


def batch(folder, *args, **options):
    run_batch(read_cases(folder / "cases.csv"), folder / "out", *args, workers=Workers(1), **options)
    return Review(folder / "out", folder / "cases.csv")


@pytest.fixture
def review(batch_folder):
    return Review(batch_folder, Review.find_case_list(batch_folder))


def test_a_review_starts_at_the_worst_case_and_resumes_where_it_stopped(review, tmp_path):
    failed, worse, better = review.names
    assert review.next_open() == failed == "c2"
    assert review.row(worse)["dice"] < review.row(better)["dice"]
    review.reject(failed, "=no lesion")
    review.accept(better)
    later = Review(tmp_path / "out", tmp_path / "cases.csv")
    assert later.next_open() == later.next_open(after=better) == worse
    later.reject(worse)
    assert later.next_open() is None
    table = results(tmp_path / "out")
    assert [table[name]["review"] for name in review.names] == ["rejected", "rejected", "accepted"]
    assert table[failed]["review_note"] == "=no lesion"
    assert (table[worse]["volume_ml"], table[better]["volume_ml"]) == ("", table[better]["automatic_ml"])


def test_a_correction_lies_beside_the_original_and_gives_the_table_its_measures(review, tmp_path):
    automatic, before = (tmp_path / "out/c1/lesion.seg.nrrd").read_bytes(), results(tmp_path / "out")["c1"]
    series, truth = review.series("c1"), small_exam(1).truth
    review.correct("c1", series, truth)
    after = results(tmp_path / "out")["c1"]
    assert (tmp_path / "out/c1/lesion.seg.nrrd").read_bytes() == automatic
    assert np.array_equal(review.outline("c1", series.grid).mask, truth.mask)
    assert after.number("volume_ml") == pytest.approx(truth.volume_ml)
    assert (after["review"], after["automatic_ml"], after["dice"]) == ("corrected", before["volume_ml"], before["dice"])


def test_a_failed_case_can_be_drawn_but_not_accepted(review, tmp_path):
    series = review.series("c2")
    assert review.outline("c2", series.grid) is None
    with pytest.raises(SEACError, match="no outline to accept"):
        review.accept("c2")
    review.correct("c2", series, review.reference("c2", series.grid))
    assert results(tmp_path / "out")["c2"].number("volume_ml") == pytest.approx(small_exam(2).truth.volume_ml)


def test_a_later_batch_keeps_corrections_and_reopens_only_outlines_that_changed(review, tmp_path):
    exam = small_exam(1)
    review.accept("c0")
    review.correct("c1", review.series("c1"), exam.truth)
    assert batch(tmp_path, descriptors="largest").verdict("c0") is Verdict.ACCEPTED
    row, expected = results(tmp_path / "out")["c1"], features.describe(exam.series, exam.truth).values
    assert {column: row.number(column) for column in expected} == pytest.approx(expected, nan_ok=True)
    later = batch(tmp_path, Settings(single_slice=True))
    assert (later.verdict("c0"), later.verdict("c1")) == (None, Verdict.CORRECTED)


def test_another_exam_or_another_list_is_refused(review, tmp_path):
    write_series(small_exam(3).series, tmp_path / "exams/Doe_0.seq.nrrd")
    with pytest.raises(SEACError, match="not the one that was outlined"):
        review.series("c0")
    with pytest.raises(SEACError, match="not on the exam"):
        review.correct("c0", small_exam(3).series, small_exam(3).truth)
    edit_case(tmp_path / "cases.csv", 1, case="other")
    assert Review.find_case_list(tmp_path / "out") is None
    with pytest.raises(SEACError, match="has no case 'c1'"):
        Review(tmp_path / "out", tmp_path / "cases.csv")

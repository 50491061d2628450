import json
import shutil

import numpy as np
import pytest
from cohorts import edit_case, small_exam, write_cohort
from scipy import stats

from SEACLib import SEACError, Settings, segment
from SEACLib.cli.main import main
from SEACLib.cohort import read_cases
from SEACLib.cohort.study import run_study
from SEACLib.cohort.study.scores import Scores
from SEACLib.cohort.study.tables import paired_test
from SEACLib.io.tables import read_table


def study(folder, *options):
    small = ["--weights", "6.4", "--seeds", "2", "--jobs", "1"]
    return main(["study", str(folder / "cases.csv"), "--out", str(folder / "out"), *small, *options])


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    """Six usable cases, one that fails and one without a reference."""
    folder = tmp_path_factory.mktemp("study")
    case_list = write_cohort(folder, 8)
    edit_case(case_list, 6, series="exams/Doe_lost.nrrd")
    edit_case(case_list, 7, reference="")
    assert study(folder, "--label", "Spiculated") == 1
    return folder


def row_of(folder, table, method):
    return next(row for row in read_table(folder / "out" / f"{table}.csv").rows if row["method"] == method)


@pytest.mark.parametrize(
    ("table", "method", "settings"),
    [
        ("region", "PCA", Settings.from_preset("paper", representation="pca", alpha=1, beta=0)),
        ("hybrid", "Spectral embedding", Settings.from_preset("paper", alpha=6.4, beta=6.4)),
        ("presets", "Default preset", Settings(single_slice=True)),
    ],
)
def test_a_row_is_the_mean_dice_of_outlines_with_its_settings(studied, table, method, settings):
    dice = []
    for exam in map(small_exam, range(6)):
        ours, truth = segment(exam.series, [exam.click], settings=settings).mask, exam.truth.mask[exam.click[2]]
        dice.append(2 * (ours[exam.click[2]] & truth).sum() / (ours.sum() + truth.sum()))
    row = row_of(studied, table, method)
    assert (row.number("dice"), row.number("dice_sd")) == pytest.approx((np.mean(dice), np.std(dice, ddof=1)))


def test_the_spread_over_seeds_is_that_of_the_trials(studied):
    trials = read_table(studied / "out" / "trials.csv").rows
    dice = [row.number("dice") for row in trials if (row["experiment"], row["method"]) == ("seed", "paper")]
    expected = np.reshape(dice, (6, 2)).std(axis=1, ddof=1).mean()
    assert row_of(studied, "seeds", "Paper preset").number("dice_spread") == pytest.approx(expected)


def test_the_shapes_of_the_references_tell_spiculated_from_round(studied):
    assert row_of(studied, "shape_svm", "Reference").number("auc") > 0.9


def test_the_sizes_that_are_compared_are_of_the_whole_lesion(studied):
    volumes = [
        (segment(exam.series, [exam.click]).volume_ml, exam.truth.volume_ml) for exam in map(small_exam, range(6))
    ]
    row = read_table(studied / "out" / "agreement.csv").rows[0]
    assert (row["first"], row["second"], row["measure"], row["patients"]) == ("SEAC", "Reference", "volume_ml", "6")
    assert row.number("bias") == pytest.approx(-np.diff(volumes).mean())
    assert f"{row.number('icc'):.3f}" in (studied / "out" / "study.html").read_text("utf-8")


def test_the_page_has_every_table_and_says_what_was_left_out(studied):
    page = (studied / "out" / "study.html").read_text()
    assert all(f"(Table {number})" in page for number in ("III", "IV", "V", "VI", "VII"))
    assert page.count("<figcaption>Default preset: ") == 6
    assert "c6 failed" in page
    assert "left out: 1." in page
    assert "Doe_" not in page


def test_a_second_run_keeps_the_trials_and_no_table_that_it_did_not_make(studied, tmp_path):
    shutil.copytree(studied, tmp_path, dirs_exist_ok=True)
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "out" / "trials").iterdir()}
    old = tmp_path / "out" / "trials" / "c0.json"
    old.write_text(
        json.dumps({key: json.loads(old.read_text())[key] for key in ("recipe", "trials")} | {"format_version": 1})
    )
    study(tmp_path)
    assert (tmp_path / "out/agreement.csv").read_bytes() == (studied / "out/agreement.csv").read_bytes()
    assert not (tmp_path / "out" / "shape_svm.csv").exists()
    assert len(before) == 6
    assert [path for path in before if path.stat().st_mtime_ns != before[path]] == [old], "version 1 had no sizes"


def test_a_patient_is_scored_with_the_weights_that_suit_the_others():
    dice = {"a1": (1.0, 0.0), "a2": (0.8, 0.2), "b": (0.5, 0.6), "c": (0.4, 0.7)}
    trials = [[{"experiment": "grid", "method": "pca", "dice": value} for value in pair] for pair in dice.values()]
    scores = Scores([name[0] for name in dice], trials)
    assert scores.of_patients("hybrid", "pca", "dice").ravel() == pytest.approx([0.1, 0.5, 0.4])


def test_the_paired_test_is_students_over_the_patients_with_both_values():
    first, second = np.array([0.8, 0.7, 0.9, 0.6, np.nan]), np.array([0.7, 0.7, 0.6, 0.5, 0.1])
    found = paired_test(first, second)
    assert (found["patients"], found["p"]) == (4, pytest.approx(stats.ttest_rel(first[:4], second[:4]).pvalue))
    assert np.isnan(paired_test(second, second)["p"])


@pytest.mark.parametrize(
    ("count", "label", "cause"), [(1, None, "needs 2"), (4, "grade", "no column 'grade'"), (4, "spiculated", "needs 3")]
)
def test_a_cohort_that_cannot_be_studied_is_refused_before_any_work(tmp_path, count, label, cause):
    with pytest.raises(SEACError, match=cause):
        run_study(read_cases(write_cohort(tmp_path, count)), tmp_path / "out", label=label)
    assert not (tmp_path / "out").exists()


def test_a_folder_of_other_files_is_refused(tmp_path):
    with pytest.raises(SEACError, match="holds other files"):
        run_study(read_cases(write_cohort(tmp_path, 2)), tmp_path)

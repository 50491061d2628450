"""Files as version 1 of each format wrote them, from a generated exam. They must always open: never renew them."""

import shutil
from pathlib import Path

import pytest

from SEACLib import read_series
from SEACLib.classification import load_model
from SEACLib.cohort import Review, Verdict
from SEACLib.results import read_result, series_hash

STORED = Path(__file__).parents[1] / "Stored" / "1"


def test_a_result_opens_and_still_matches_its_exam():
    result = read_result(STORED / "batch" / "mass")
    assert (result.clicks.include, result.settings.alpha) == (((9, 9, 5),), 1.6)
    assert result.input_hash == series_hash(read_series(STORED / "exam.seq.nrrd"))


def test_a_reviewed_batch_opens_with_its_verdict_and_both_outlines(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    review = Review(tmp_path / "batch", tmp_path / "cases.csv")
    grid = review.series("mass").grid
    assert (review.verdict("mass"), review.row("mass")["review_note"]) == (Verdict.CORRECTED, "too tight")
    assert (review.outline("mass", grid).voxel_count, review.automatic_outline("mass", grid).voxel_count) == (136, 149)


def test_a_model_gives_the_score_that_it_gave():
    values = {"kinetic_haralick_entropy_c0": 1, "peak_grey_range_5": 2}
    assert load_model(STORED / "model.json").score(values) == pytest.approx(0.742436918)

"""Files as version 1 of each format wrote them, with generated voxels. They must always open: never renew them."""

import pytest
from stored import lay_out

from SEACLib import read_series
from SEACLib.classification import load_model
from SEACLib.cohort import Review, Verdict
from SEACLib.results import read_result, series_hash


@pytest.fixture
def stored(tmp_path):
    return lay_out(tmp_path)


def test_a_result_opens_and_still_matches_its_exam(stored):
    result = read_result(stored / "batch" / "mass")
    assert (result.clicks.include, result.settings.alpha) == (((9, 9, 5),), 1.6)
    assert result.input_hash == series_hash(read_series(stored / "exam.seq.nrrd"))


def test_a_reviewed_batch_opens_with_its_verdict_and_both_outlines(stored):
    review = Review(stored / "batch", stored / "cases.csv")
    grid = review.series("mass").grid
    assert (review.verdict("mass"), review.row("mass")["review_note"]) == (Verdict.CORRECTED, "too tight")
    assert (review.outline("mass", grid).voxel_count, review.automatic_outline("mass", grid).voxel_count) == (136, 149)


def test_a_model_gives_the_score_that_it_gave(stored):
    values = {"kinetic_haralick_entropy_c0": 1, "peak_grey_range_5": 2}
    assert load_model(stored / "model.json").score(values) == pytest.approx(0.742436918)

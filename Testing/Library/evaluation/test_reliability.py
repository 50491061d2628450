import numpy as np
import pytest
from scipy import stats

from SEACLib import SEACError
from SEACLib.evaluation import icc, limits_of_agreement

JUDGES = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
"""Table 2 of Shrout and Fleiss (1979): six targets by four judges."""
WRIGHT = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
MINI = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]
"""The peak flows of Bland and Altman (1986), by two meters."""


def test_the_icc_is_that_of_shrout_and_fleiss():
    assert round(icc(JUDGES).value, 2) == 0.29
    assert icc(JUDGES) == pytest.approx((0.28976, 0.01879, 0.76108), abs=1e-5), "as pingouin 0.7 gives it"


@pytest.mark.parametrize(("lesions", "raters"), [(5, 2), (40, 2), (12, 3)])
def test_the_icc_and_its_interval_are_pingouins(lesions, raters, monkeypatch):
    pingouin = pytest.importorskip("pingouin", reason="needs pingouin: pip install '.[peers]'")
    from pandas import DataFrame

    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    random = np.random.default_rng(lesions)
    ratings = random.lognormal(size=(lesions, 1)) + random.normal(np.arange(raters) / 4, 0.4, (lesions, raters))
    table = DataFrame([(*place, value) for place, value in np.ndenumerate(ratings)], columns=list("trv"))
    theirs = pingouin.intraclass_corr(table, "t", "r", "v").iloc[1]
    assert icc(DataFrame(ratings)) == pytest.approx((theirs["ICC"], *theirs["CI95"]))


def test_the_limits_are_those_of_bland_and_altman():
    differences = np.subtract(WRIGHT, MINI)
    limits = limits_of_agreement(differences)
    deviation = (limits.upper.value - limits.lower.value) / 2 / 1.96
    assert (round(limits.bias.value, 1), round(deviation, 1)) == (-2.1, 38.8)
    assert limits.bias[1:] == pytest.approx(tuple(stats.ttest_1samp(differences, 0).confidence_interval()))
    samples = np.random.default_rng(0).standard_normal((40_000, 17))
    simulated = np.percentile((1.96 - samples.mean(axis=1)) / samples.std(axis=1, ddof=1), [2.5, 97.5])
    assert limits.upper[1:] == pytest.approx(differences.mean() + deviation * simulated, abs=0.02 * deviation)
    assert np.negative(limits.lower) == pytest.approx(np.take(limits_of_agreement(-differences).upper, [0, 2, 1]))


def test_rows_that_repeat_a_lesion_add_nothing():
    rows = [0, 0, 0, 0, 1, 2, 3, 3, 4, 5]
    assert icc(JUDGES[rows], rows) == pytest.approx(icc(JUDGES))
    assert limits_of_agreement(JUDGES[rows, 0], rows).upper == pytest.approx(limits_of_agreement(JUDGES[:, 0]).upper)


def test_with_several_lesions_of_a_patient_limits_are_of_single_lesions_and_intervals_hold():
    random, patients = np.random.default_rng(0), np.repeat(range(12), [1, 2, 3, 20] * 3)

    def drawn(between, within):
        return random.normal(0, between, 12)[patients] + random.normal(0, within, len(patients))

    variances, held = [], []
    for _ in range(400):
        ratings = drawn(2, 2)[:, None] + np.transpose([drawn(1, 1), drawn(1, 1)])
        limits, reliability = limits_of_agreement(np.diff(ratings), patients), icc(ratings, patients)
        variances.append(((limits.upper.value - limits.bias.value) / 1.96) ** 2)
        truths = (limits.bias, 0), (limits.upper, 1.96 * 2), (reliability, 8 / (8 + 2))
        held.append([each.low < truth < each.high for each, truth in truths])
    assert np.mean(variances) == pytest.approx(4, rel=0.05)
    assert min(np.mean(held, axis=0)) > 0.93


def test_too_few_patients_or_no_variation_give_no_figure_and_equal_ratings_give_one():
    few = [0, 0, 0, 1, 1, 1]
    assert np.isnan([icc(JUDGES, few), limits_of_agreement(JUDGES[:, 0], few).bias, icc(np.ones((5, 2)))]).all()
    assert np.isnan([icc(np.ones((0, 2))), limits_of_agreement([1]).upper]).all()
    assert icc(0.1 * JUDGES[:, [0, 0]]) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize(
    ("ratings", "patients", "cause"),
    [([1, 2, 3], None, "a row for each"), ([[1, np.nan]] * 3, None, "missing"), (JUDGES, [1, 2], "patient of each")],
)
def test_ratings_that_are_not_whole_are_refused(ratings, patients, cause):
    with pytest.raises(SEACError, match=cause):
        icc(ratings, patients)

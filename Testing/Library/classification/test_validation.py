import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import load_breast_cancer
from sklearn.manifold import spectral_embedding
from sklearn.metrics import accuracy_score, pairwise_distances, recall_score, roc_auc_score
from sklearn.preprocessing import scale

from SEACLib import SEACError
from SEACLib.classification.figures import Validation
from SEACLib.classification.plots import graph_embedding
from SEACLib.classification.validation import cross_validate, deal_folds, train
from SEACLib.features import DESCRIPTORS, describe
from SEACLib.phantom import LesionSpec, make_exam


@pytest.mark.parametrize(("classifier", "target"), [("svm", 0.99), ("tree", 0.98)])
def test_real_benign_and_malignant_cases_are_told_apart(classifier, target):
    rows, benign = load_breast_cancer(return_X_y=True)
    assert cross_validate(rows, benign == 0, range(len(rows)), classifier=classifier, repeats=2).aucs.min() >= target


@pytest.mark.parametrize("classifier", ["svm", "tree"])
def test_noise_with_two_near_identical_rows_for_each_patient_scores_as_chance(classifier):
    random, patients = np.random.default_rng(0), np.repeat(np.arange(120), 2)
    noise = random.normal(size=(120, 300))[patients] + random.normal(0, 0.01, (240, 300))
    honest, leaking = (
        cross_validate(noise, patients % 2, names, classifier=classifier, repeats=1) for names in (patients, range(240))
    )
    assert honest.aucs[0] == pytest.approx(0.5, abs=0.12)
    assert leaking.aucs[0] > 0.85


def test_phantoms_that_differ_in_how_texture_changes_are_parted_by_textural_kinetics_and_not_by_signal():
    fading = np.arange(40) % 2 == 1
    lesions = [LesionSpec(diameter_mm=14, texture=(0.3, 0.05) if fades else (0.05, 0.3)) for fades in fading]
    exams = [make_exam(lesion, spacing=(0.8, 0.8, 3), surround_mm=8, seed=seed) for seed, lesion in enumerate(lesions)]
    rows = [describe(exam.series, exam.truth).values for exam in exams]

    def auc(family):
        columns = [column for each in DESCRIPTORS if each.family.endswith(family) for column in each.columns]
        table = [[row[column] for column in columns] for row in rows]
        return cross_validate(table, fading, range(40), repeats=2).figures()["auc"]

    assert auc("textural kinetics").value > 0.95
    assert auc("signal kinetics").low < 0.5 < auc("signal kinetics").high


def test_leaving_one_patient_out_trains_on_the_others_alone():
    random, patients = np.random.default_rng(0), np.repeat(np.arange(8), 2)
    table, positive = random.normal(size=(16, 6)), patients % 2 == 1
    table[[0, 5], [0, 3]] = np.nan
    table[1] *= 100
    found = cross_validate(table, positive, patients, folds=None, select=2).scores
    assert found.shape == (1, 16)
    assert found[0, :2] == pytest.approx(train(table[2:], positive[2:], "svm", 2).predict_proba(table[:2])[:, 1])


@given(st.lists(st.integers(1, 4), min_size=6, max_size=40), st.integers(2, 12), st.integers(0, 99))
def test_every_patient_is_in_one_fold_and_each_class_is_spread_evenly(rows_of_each, count, seed):
    patients = np.repeat(np.arange(len(rows_of_each)), rows_of_each)
    positive = patients % 3 == 0
    folds = deal_folds(positive, patients, count, seed)
    assert sorted(patient for rows in folds for patient in set(patients[rows])) == list(range(len(rows_of_each)))
    assert np.ptp([len(set(patients[rows & positive])) for rows in folds]) <= 1


def test_too_few_patients_are_refused_however_many_rows_they_have():
    with pytest.raises(SEACError, match="One class has 2 patients"):
        cross_validate(np.eye(20), np.arange(20) < 8, np.arange(20) // 4)


def test_the_figures_are_scikit_learns_even_with_ties():
    random = np.random.default_rng(0)
    positive = random.random(90) < 0.3
    scores = np.round(0.2 * positive + 0.8 * random.random((3, 90)), 1)
    expected = {
        "auc": [roc_auc_score(positive, each) for each in scores],
        "accuracy": [accuracy_score(positive, each > 0.5) for each in scores],
        "sensitivity": [recall_score(positive, each > 0.5) for each in scores],
        "specificity": [recall_score(~positive, each <= 0.5) for each in scores],
    }
    found = Validation(positive, np.arange(90), scores).figures()
    assert {name: found[name].value for name in found} == pytest.approx({k: np.mean(v) for k, v in expected.items()})


def test_the_interval_is_scipys_bootstrap_and_copies_of_a_patients_row_do_not_narrow_it():
    positive = np.arange(80) % 2 == 1
    scores = np.random.default_rng(0).normal(positive)

    def auc(first, second, axis):
        return stats.mannwhitneyu(first, second, axis=axis).statistic / 40**2

    samples = scores[positive], scores[~positive]
    expected = stats.bootstrap(samples, auc, n_resamples=2000, method="percentile", random_state=0).confidence_interval
    for copies in (1, 5):
        patients = np.repeat(np.arange(80), copies)
        found = Validation(positive[patients], patients, scores[np.newaxis, patients]).figures()["auc"]
        assert (found.low, found.high) == pytest.approx(expected, abs=0.015)


def test_a_faultless_record_of_few_patients_gets_the_exact_binomial_interval():
    positive = np.arange(12) < 5
    found = Validation(positive, np.arange(12), positive[np.newaxis] * 1.0).figures()["sensitivity"]
    assert (found.low, found.high) == pytest.approx(stats.binomtest(5, 5).proportion_ci())


def test_the_operating_point_is_nearest_to_the_perfect_corner():
    positive = np.array([0, 0, 0, 1, 0, 1, 1], bool)
    point = Validation(positive, np.arange(7), np.arange(7)[np.newaxis] / 10).operating_point()
    assert point == pytest.approx((0.3, 1, 0.75))


def test_the_graph_embedding_is_scikit_learns_laplacian_eigenmap():
    table = np.random.default_rng(0).normal(size=(50, 4)) @ np.tri(4)
    distances = pairwise_distances(scale(table))
    affinity = np.exp(-distances / distances[np.triu_indices(50, 1)].mean())
    expected = spectral_embedding(affinity, n_components=3, random_state=0)
    # scikit-learn leaves a row's affinity to itself out of its degree.
    assert np.abs(np.corrcoef(graph_embedding(table).T, expected.T).diagonal(3)).min() > 0.99

"""Cross-validation in which nothing of a held-out patient reaches the classifier."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from SEACLib.classification.estimators import MarginSVM, ProbabilisticBoostingTree
from SEACLib.classification.figures import Validation
from SEACLib.errors import SEACError
from SEACLib.geometry import Floats, Mask

CLASSIFIERS = {"svm": MarginSVM, "tree": ProbabilisticBoostingTree}
FEWEST_PATIENTS = 3
SELECT = 30


def cross_validate(
    features: ArrayLike,
    positive: ArrayLike,
    patients: ArrayLike,
    *,
    classifier: str = "svm",
    folds: int | None = 10,
    repeats: int = 10,
    select: int = SELECT,
    seed: int = 0,
) -> Validation:
    """Score every row with a classifier that was trained on the other folds' patients.

    Args:
        features: (row, column); NaN is a missing value.
        positive: Each row's class.
        patients: Each row's patient, by any name.
        folds: None leaves out one patient at a time, once.
        select: The most columns that the classifier gets.
    """
    table, labels = np.asarray(features, float), np.asarray(positive, bool)
    patient = np.unique(patients, return_inverse=True)[1]
    fewest = min(len(np.unique(patient[labels == side])) for side in (False, True))
    if fewest < FEWEST_PATIENTS:
        raise SEACError(f"One class has {fewest} patients. Cross-validation needs at least {FEWEST_PATIENTS} in each.")
    scores = np.empty((repeats if folds else 1, len(labels)))
    for repeat, found in enumerate(scores):
        for held in deal_folds(labels, patient, folds, seed, repeat):
            found[held] = train(table[~held], labels[~held], classifier, select).predict_proba(table[held])[:, 1]
    return Validation(labels, patient, scores)


def deal_folds(positive: Mask, patients: NDArray[np.intp], folds: int | None, seed: int, repeat: int = 0) -> list[Mask]:
    """The rows of each fold. Patients are shuffled, sorted by class and dealt like cards, so each has its share."""
    shares = np.bincount(patients, positive) / np.bincount(patients)
    order = np.lexsort([np.random.default_rng([seed, repeat]).random(len(shares)), shares])
    dealt = np.argsort(order)[patients] % (folds or len(shares))
    return [dealt == fold for fold in np.unique(dealt)]


def train(features: Floats, positive: Mask, classifier: str, select: int) -> Pipeline:
    """Fill gaps with the median, standardise, keep the columns that part the classes best, and classify."""
    selection = SelectKBest(_separation, k=min(select, features.shape[1]))
    return make_pipeline(*preparation(), selection, CLASSIFIERS[classifier]()).fit(features, positive)


def preparation() -> tuple[SimpleImputer, StandardScaler]:
    return SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()


def _separation(standardised: Floats, positive: Mask) -> Floats:
    """The gap between the class means. It ranks columns as the F test does, and is 0 for a constant one."""
    return np.abs(standardised[positive].mean(axis=0) - standardised[~positive].mean(axis=0))

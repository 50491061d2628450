"""The paper's comparisons: of single descriptors, of families and of pairs.

Each descriptor and pair is cross-validated, but the best of many is partly the luckiest: its figures are too high.
A family's figures are honest, as the choice among its columns is made inside the folds.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from sklearn.pipeline import make_pipeline
from tqdm import tqdm

from SEACLib.classification.experiment import Experiment
from SEACLib.classification.figures import Estimate, Validation
from SEACLib.classification.validation import CLASSIFIERS, deal_folds, preparation
from SEACLib.features import COLUMNS, DESCRIPTORS, Descriptor

OTHER = "other"
"""The family of a column that is not one of SEAC's."""


@dataclass(frozen=True)
class Trial:
    """One or two descriptors, and how well they classify."""

    descriptors: tuple[Descriptor, ...]
    figures: Mapping[str, Estimate]

    @property
    def name(self) -> str:
        return " + ".join(descriptor.name for descriptor in self.descriptors)

    @property
    def family(self) -> str:
        return " + ".join(descriptor.family for descriptor in self.descriptors)


def descriptors_among(columns: Sequence[str]) -> list[Descriptor]:
    """SEAC's descriptors, each with those of its columns that are present, and one for every other column."""
    ours = (replace(each, columns=tuple(filter(columns.__contains__, each.columns))) for each in DESCRIPTORS)
    others = (Descriptor(column, OTHER, (column,)) for column in columns if column not in COLUMNS)
    return [descriptor for descriptor in (*ours, *others) if descriptor.columns]


def validate_families(experiment: Experiment) -> dict[str, Validation]:
    """Each family on its own, or nothing if there is only one."""
    families: dict[str, list[str]] = {}
    for descriptor in descriptors_among(experiment.dataset.columns):
        families.setdefault(descriptor.family, []).extend(descriptor.columns)
    return {family: experiment.validate(columns) for family, columns in families.items() if len(families) > 1}


def rank_singles(experiment: Experiment) -> list[Trial]:
    return _rank(experiment, combinations(descriptors_among(experiment.dataset.columns), 1), "Descriptors")


def best_of_each_family(singles: Sequence[Trial]) -> dict[str, Trial]:
    return {trial.family: trial for trial in reversed(singles)}


def rank_pairs(experiment: Experiment, singles: Sequence[Trial], leaders: int) -> list[Trial]:
    """All pairs among the first ``leaders`` of the ranked descriptors and the best of each family."""
    chosen = dict.fromkeys(
        trial.descriptors[0] for trial in (*singles[:leaders], *best_of_each_family(singles).values())
    )
    return _rank(experiment, combinations(chosen, 2), "Pairs")


def _rank(experiment: Experiment, candidates: Iterable[tuple[Descriptor, ...]], title: str) -> list[Trial]:
    """Highest AUC first, on the folds of the first repeat. Each fold is imputed and scaled once for all."""
    data, patients = experiment.dataset, experiment.headline.patients
    columns = {each: data.positions(column for one in each for column in one.columns) for each in candidates}
    scores = {each: np.empty((1, len(patients))) for each in columns}
    classifier = CLASSIFIERS[experiment.classifier]()
    folds = deal_folds(data.positive, patients, experiment.folds, experiment.seed)
    for held in tqdm(folds if columns else [], title, unit=" folds", delay=1, leave=False, disable=None):
        scaled = make_pipeline(*preparation()).fit(data.features[~held]).transform(data.features)
        for each, positions in columns.items():
            part = scaled[:, positions]
            scores[each][0, held] = classifier.fit(part[~held], data.positive[~held]).predict_proba(part[held])[:, 1]
    trials = [Trial(each, Validation(data.positive, patients, found).figures()) for each, found in scores.items()]
    return sorted(trials, key=lambda trial: -trial.figures["auc"].value)

"""The paper's Table VI: how well the six features of shape classify, on each method's outlines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from SEACLib.classification.labels import folded, two_classes
from SEACLib.classification.validation import FEWEST_PATIENTS, cross_validate
from SEACLib.cohort.agreement import patient_of
from SEACLib.cohort.cases import Case
from SEACLib.cohort.study.scores import Scores
from SEACLib.cohort.study.tables import StudyTable
from SEACLib.cohort.study.trials import PRESETS, REPRESENTATIONS
from SEACLib.errors import SEACError
from SEACLib.io.tables import MISSING, column_key
from SEACLib.measurement import SHAPE_FEATURES

_OUTLINES = {
    **{title: ("hybrid", method) for method, title in REPRESENTATIONS.items()},
    PRESETS["default"]: ("preset", "default"),
    "Reference": ("reference", "reference"),
}


@dataclass(frozen=True)
class Labels:
    """For each case that has a label, by name, whether it is of the class that ``target`` describes."""

    target: str
    positive: dict[str, bool]

    @classmethod
    def read(cls, cases: Sequence[Case], label: str, positive: str | None) -> Labels:
        column = next((name for name in cases[0].carried if column_key(name) == column_key(label)), None)
        if column is None:
            raise SEACError(f"The case list has no column {label!r}. Give the column that holds the classes.")
        labelled = [case for case in cases if folded(case.row[column]) not in MISSING]
        chosen = two_classes([case.row for case in labelled], column, positive)[1]
        labels = cls(f"{column} = {chosen}", {case.name: folded(case.row[column]) == chosen for case in labelled})
        if problem := labels.shortage(cases):
            raise SEACError(f"{problem} Add patients, or leave the label out.")
        return labels

    def shortage(self, cases: Sequence[Case]) -> str | None:
        """Why these cases are too few to classify, if they are."""
        fewest = min(
            len({patient_of(case) for case in cases if self.positive.get(case.name) is side}) for side in (False, True)
        )
        if fewest >= FEWEST_PATIENTS:
            return None
        return f"One class has {fewest} patients with a reference, and the shape SVM needs {FEWEST_PATIENTS} in each."


def shape_table(scores: Scores, cases: Sequence[Case], labels: Labels) -> StudyTable:
    title = "Classification by shape (Table VI)"
    if problem := labels.shortage(cases):
        return StudyTable("shape_svm", title, f"Too many cases failed. {problem}", [])
    used = [number for number, case in enumerate(cases) if case.name in labels.positive]
    positive = [labels.positive[cases[number].name] for number in used]
    rows = []
    for name, outlines in _OUTLINES.items():
        shapes = np.hstack([scores.of_cases(*outlines, feature) for feature in SHAPE_FEATURES])
        validation = cross_validate(shapes[used], positive, scores.patients[used])
        auc, low, high = validation.figures()["auc"]
        rows.append({"method": name, "auc": auc, "auc_sd": validation.aucs.std(ddof=1), "low": low, "high": high})
    note = (
        f"An RBF SVM for {labels.target}, in ten repeats of tenfold cross-validation with each patient in one fold. "
        "The deviation is over the repeats, as in the paper; the 95 % interval is over patients."
    )
    return StudyTable("shape_svm", title, note, rows)

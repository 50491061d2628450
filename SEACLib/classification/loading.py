"""Reading a model's file, of this version or an earlier one."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from SEACLib.arguments import checked
from SEACLib.classification.definitions import defining
from SEACLib.classification.model import FORMAT, VERSION, Model, Provenance, Span
from SEACLib.classification.precedents import Precedents, UnfamiliarError
from SEACLib.classification.rules import KernelRule, LinearRule, Rule, Stumps, TreeRule, class_scores
from SEACLib.classification.scorer import Input, Scorer
from SEACLib.stored import Format, Json


def _from_version_1(stored: Json, _folder: Path) -> Json:
    """It had two classes, called a row positive above 0.5, and kept nothing of its training rows."""
    known = stored["provenance"]
    classes = {known["negative"]: known["rows"] - known["positive_rows"], known["positive"]: known["positive_rows"]}
    return stored | {
        "provenance": known | {"classes": classes, "exams": [], "remarks": []},
        "scorer": {"inputs": stored["inputs"], "rules": [stored["rule"]]},
        "threshold": 0.5,
        "definitions": dict.fromkeys(defining(each["column"] for each in stored["inputs"]), 1),
        "precedents": None,
        "baselines": {},
    }


MODEL = Format("model", VERSION, "Give the model.json that 'seac classify' wrote.", {1: _from_version_1}, key="version")


@checked
def load_model(path: str | PathLike[str]) -> Model:
    """Read the model.json that `seac classify` wrote."""
    with MODEL.opened(Path(path)) as stored:
        if stored["format"] != FORMAT:
            raise ValueError("it is another kind of file")
        exams = [_built(Span, each) for each in stored["provenance"]["exams"]]
        provenance = _built(Provenance, stored["provenance"], exams=exams)
        model = Model(
            provenance,
            _scorer(stored["scorer"], provenance.classifier),
            float(stored["threshold"]),
            {column: list(known) for column, known in stored["conditions"].items()},
            {column: int(number) for column, number in stored["definitions"].items()},
            stored["precedents"] and _with_arrays(Precedents, stored["precedents"]),
            {name: _scorer(each, "linear") for name, each in stored["baselines"].items()},
        )
        _try(model)
        return model


def _try(model: Model) -> None:
    """A damaged model is to fail now, and not on a patient."""
    count = len(model.classes)
    for scorer in (model.scorer, *model.baselines.values()):
        scores = class_scores(scorer.rules, np.array([[each.standardise(each.fill or 0) for each in scorer.inputs]]))
        if not (str(model.provenance) and scorer.inputs and scores.shape == (1, count) and scores.min() >= 0):
            raise ValueError("the model gives no score")
    if known := model.precedents:
        with suppress(UnfamiliarError):
            known.check(dict.fromkeys(known.columns, 0.0))
        if known.scores.shape != (len(known.labels), count) or set(known.labels) != set(range(count)):
            raise ValueError("the training rows are not of its classes")
    model.cautions({span.column: 0.0 for span in model.provenance.exams})


def _scorer(stored: Json, classifier: str) -> Scorer:
    return Scorer([_built(Input, each) for each in stored["inputs"]], [_rule(r, classifier) for r in stored["rules"]])


def _rule(stored: Json, classifier: str) -> Rule:
    if classifier != "tree":
        return _with_arrays({"svm": KernelRule, "linear": LinearRule}[classifier], stored)
    branches = tuple(_rule(branch, classifier) for branch in stored["branches"])
    return _built(TreeRule, stored, stumps=stored["stumps"] and _built(Stumps, stored["stumps"]), branches=branches)


def _with_arrays(kind: Any, stored: Json) -> Any:
    """Lists of numbers become arrays."""
    lists = {key: np.array(value) for key, value in stored.items() if isinstance(value, list) and key != "columns"}
    return _built(kind, stored, **lists)


def _built(kind: Any, stored: Json, **made: Any) -> Any:
    return kind(**{each.name: (stored | made)[each.name] for each in fields(kind)})

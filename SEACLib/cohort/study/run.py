"""Runs the trials of every case, and writes the study's folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from SEACLib import __version__
from SEACLib.cohort.cases import Case
from SEACLib.cohort.failures import Failure, Progress, attempt_all
from SEACLib.cohort.records import digest, input_digest, read_record, write_record
from SEACLib.cohort.study.labels import Labels, shape_table
from SEACLib.cohort.study.plots import plot_dice, plot_weights
from SEACLib.cohort.study.scores import Scores
from SEACLib.cohort.study.tables import Table, grid_rows, make_tables
from SEACLib.cohort.study.trials import MEASURES, PRESETS, Design, Trial, run_trials
from SEACLib.cohort.workers import Workers
from SEACLib.errors import SEACError
from SEACLib.io.folders import Writer, check_folder, write_folder
from SEACLib.io.tables import write_table
from SEACLib.measurement import SHAPE_FEATURES
from SEACLib.report import render_page

PAGE, _MARK, _TRIALS = "study.html", "study.json", "trials"
_TRIAL_COLUMNS = ("case", "experiment", "method", "alpha", "beta", *MEASURES, *SHAPE_FEATURES)


@dataclass(frozen=True)
class StudyResult:
    """The tables, the reason of each case that failed, and how many cases have no reference and were left out."""

    tables: list[Table]
    failures: dict[str, str]
    without_reference: int


def run_study(
    cases: Sequence[Case],
    out: str | Path,
    design: Design | None = None,
    *,
    label: str | None = None,
    positive: str | None = None,
    workers: Workers | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> StudyResult:
    """Study the cases that have a reference. Trials that ``out`` holds for the same input and design are kept.

    Args:
        label: A column of two classes, for the shape SVM. ``positive`` names the class to find.
        overwrite: Do every case again, and replace files that no study wrote.
    """
    out, design, usable = Path(out).absolute(), design or Design(), with_reference(cases)
    _check_patients(usable)
    labels = Labels.read(usable, label, positive) if label else None
    if read_record(out / _MARK) is None:
        check_folder(out, (), overwrite)
        if not overwrite and any(out.glob("[!.]*")):
            raise SEACError(f"{out} holds other files. Choose an empty folder, or allow it with --overwrite.")
        out.mkdir(parents=True, exist_ok=True)
        write_record(out / _MARK, {})
    (out / _TRIALS).mkdir(exist_ok=True)

    outcomes = attempt_all(partial(_ensure_trials, out, design, overwrite), usable, workers or Workers(), progress)
    failures = dict(sorted((case.name, found.reason) for case, found in outcomes if isinstance(found, Failure)))
    done = [case for case in usable if case.name not in failures]
    _check_patients(done)
    scores = Scores([case.patient for case in done], (_stored_trials(out, case) for case in done))
    tables = make_tables(scores, design) + ([shape_table(scores, done, labels)] if labels else [])
    result = StudyResult(tables, failures, len(cases) - len(usable))
    write_folder(out, _writers(out, design, done, scores, result), stale=["shape_svm.csv"])
    return result


def with_reference(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.paths("reference")]


def _check_patients(cases: Sequence[Case]) -> None:
    count = len({case.patient for case in cases})
    if count < 2:
        raise SEACError(
            f"The study can use {count} of the patients, and needs 2 to choose weights on one and score another.\n"
            "Give cases whose exam and reference can be read."
        )


def _ensure_trials(out: Path, design: Design, overwrite: bool, case: Case) -> None:
    recipe = digest(__version__, design, case.instructions, input_digest(case))
    path = _trials_path(out, case)
    if overwrite or (read_record(path) or {}).get("recipe") != recipe:
        write_record(path, {"recipe": recipe, "trials": run_trials(case, design)})


def _trials_path(out: Path, case: Case) -> Path:
    return out / _TRIALS / f"{case.name}.json"


def _stored_trials(out: Path, case: Case) -> list[Trial]:
    record = read_record(_trials_path(out, case))
    if record is None:
        raise SEACError(f"The trials of {case.name} did not arrive in {out}. Give a folder that all workers share.")
    return record["trials"]


def _writers(out: Path, design: Design, cases: list[Case], scores: Scores, result: StudyResult) -> dict[str, Writer]:
    def trial_rows() -> Iterator[Trial]:
        return ({"case": case.name, **trial} for case in cases for trial in _stored_trials(out, case))

    figures = {"dice.png": plot_dice(scores), "weights.png": plot_weights(scores, design)}
    counts = {"cases": len(cases), "patients": len(set(scores.patients))}
    page = render_page(
        "study.html", result=result, figures=figures, preset=PRESETS[design.preset], headings=MEASURES, **counts
    )
    return {
        **{f"{table.name}.csv": partial(write_table, rows=table.rows) for table in result.tables if table.rows},
        **{name: figure.save for name, figure in figures.items()},
        "grid.csv": partial(write_table, rows=grid_rows(scores, design)),
        "trials.csv": partial(write_table, rows=trial_rows(), columns=_TRIAL_COLUMNS),
        _MARK: partial(
            write_record, content={"seac_version": __version__, "design": design, **counts, "failures": result.failures}
        ),
        PAGE: lambda path: path.write_bytes(page.encode()),
    }

"""Runs the trials of every case, and writes the study's folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from SEACLib import __version__
from SEACLib.arguments import checked
from SEACLib.cohort.agreement import Agreement, Readings, patient_of, plots_in
from SEACLib.cohort.cases import REFERENCES, Case
from SEACLib.cohort.failures import Failure, Progress, attempt_all
from SEACLib.cohort.records import STUDY, digest, files_digest
from SEACLib.cohort.study.examples import examples
from SEACLib.cohort.study.labels import Labels, shape_table
from SEACLib.cohort.study.plots import plot_dice, plot_weights
from SEACLib.cohort.study.scores import Scores
from SEACLib.cohort.study.tables import StudyTable, grid_rows, make_tables
from SEACLib.cohort.study.trials import MEASURES, PRESETS, Design, Trial, run_trials
from SEACLib.cohort.workers import Workers
from SEACLib.errors import SEACError
from SEACLib.io.tables import encode_table
from SEACLib.io.writing import Content, check_folder, sole_writer, write_file, write_folder
from SEACLib.measurement import SHAPE_FEATURES
from SEACLib.report import render_page
from SEACLib.segmentation import METHOD_VERSION
from SEACLib.stored import DamagedError, Json
from SEACLib.view import png

PAGE, _MARK, _TRIALS = "study.html", "study.json", "trials"
_TRIAL_COLUMNS = ("case", "experiment", "method", "alpha", "beta", *MEASURES, *SHAPE_FEATURES)


@dataclass(frozen=True)
class StudyResult:
    """The tables, the reason of each case that failed, and how many cases have no reference and were left out."""

    tables: list[StudyTable]
    failures: dict[str, str]
    without_reference: int
    agreement: Agreement


@checked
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
    check_folder(out, (), overwrite)
    if not (overwrite or (out / _MARK).exists() or (out / _TRIALS).is_dir()) and any(out.glob("[!.]*")):
        raise SEACError(f"{out} holds other files. Choose an empty folder, or allow it with --overwrite.")
    (out / _TRIALS).mkdir(parents=True, exist_ok=True)
    with sole_writer(out):
        with suppress(DamagedError, FileNotFoundError), STUDY.opened(out / _MARK):
            pass  # which refuses the folder of a newer release
        tasks = [(case, None if overwrite else _stored(out, case).get("recipe")) for case in usable]
        failures = {}
        for case, found in attempt_all(partial(_new_trials, design), tasks, workers or Workers()):
            if isinstance(found, Failure):
                failures[case.key] = found.reason
            elif found:
                _trials_path(out, case).parent.mkdir(exist_ok=True)
                write_file(_trials_path(out, case), STUDY.encoded(found))
            if progress:
                progress(case, found if isinstance(found, Failure) else None)
        done = [case for case in usable if case.key not in failures]
        _check_patients(done)
        scores = Scores(list(map(patient_of, done)), (_stored(out, case)["trials"] for case in done))
        tables = make_tables(scores, design) + ([shape_table(scores, done, labels)] if labels else [])
        agreement = Agreement((case, _stored(out, case)["readings"]) for case in done)
        result = StudyResult(tables, dict(sorted(failures.items())), len(cases) - len(usable), agreement)
        write_folder(out, _files(out, design, done, scores, result), stale=["shape_svm.csv", *plots_in(out)])
    return result


def with_reference(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.paths("reference")]


def _check_patients(cases: Sequence[Case]) -> None:
    count = len(set(map(patient_of, cases)))
    if count < 2:
        raise SEACError(
            f"The study can use {count} of the patients, and needs 2 to choose weights on one and score another.\n"
            "Give cases whose exam and reference can be read."
        )


def _new_trials(design: Design, case: Case, stored_recipe: str | None) -> Json | None:
    files = [files_digest(case.files(column)) for column in ("series", *REFERENCES)]
    segments = [case.row.get(f"{column}_segment", "") for column in REFERENCES]
    recipe = digest(__version__, METHOD_VERSION, design, case.instructions, case.pointers, files, segments)
    if recipe == stored_recipe:
        return None
    trials, readings = run_trials(case, design)
    return {"recipe": recipe, "trials": trials, "readings": readings}


def _trials_path(out: Path, case: Case) -> Path:
    return out / _TRIALS / f"{case.key}.json"


def _stored(out: Path, case: Case) -> Json:
    """Empty if the record is missing or damaged, or has no sizes yet, so that the case is done again."""
    with suppress(DamagedError, FileNotFoundError), STUDY.opened(_trials_path(out, case)) as record:
        if readings := record["readings"]:
            sizes = Readings(readings["sizes"], readings["remarks"])
            return {"recipe": record["recipe"], "trials": list(record["trials"]), "readings": sizes}
    return {}


def _files(out: Path, design: Design, cases: list[Case], scores: Scores, result: StudyResult) -> dict[str, Content]:
    def trial_rows() -> Iterator[Trial]:
        return ({"case": case.key, **trial} for case in cases for trial in _stored(out, case)["trials"])

    figures = {"dice.png": plot_dice(scores), "weights.png": plot_weights(scores, design)}
    counts = {"cases": len(cases), "patients": len(set(scores.patients))}
    shown = {"figures": figures, "examples": examples(cases, scores, design)}
    page = render_page("study.html", result=result, preset=PRESETS[design.preset], headings=MEASURES, **shown, **counts)
    return {
        **{f"{table.name}.csv": encode_table(table.rows) for table in result.tables if table.rows},
        **{name: png(figure, compress_level=6) for name, figure in figures.items()},
        **result.agreement.files(),
        "grid.csv": encode_table(grid_rows(scores, design)),
        "trials.csv": encode_table(trial_rows(), _TRIAL_COLUMNS),
        _MARK: STUDY.encoded({"seac_version": __version__, "design": design, **counts, "failures": result.failures}),
        PAGE: page.encode(),
    }

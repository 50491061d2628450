"""Outlines every case of a cohort. This process alone writes to the folder, whoever does the work."""

from __future__ import annotations

import re
import time
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from SEACLib.arguments import checked
from SEACLib.cohort.case_folder import CaseRecord
from SEACLib.cohort.cases import Case
from SEACLib.cohort.changes import CHANGES
from SEACLib.cohort.decisions import Decision, Verdict
from SEACLib.cohort.failures import Failure, Progress, attempt_all
from SEACLib.cohort.folder import FAILED, OK, PENDING, BatchFolder, Listing
from SEACLib.cohort.job import Earlier, Job, Outcome
from SEACLib.cohort.prior import Prior
from SEACLib.cohort.records import MANIFEST
from SEACLib.cohort.renaming import follow_renamed, stored_decisions
from SEACLib.cohort.summary import SHEET, TABLE, Summary
from SEACLib.cohort.workers import Workers
from SEACLib.errors import SEACError
from SEACLib.features import Recipe
from SEACLib.figures import FIGURES_VERSION
from SEACLib.io import ExamOptions
from SEACLib.io.writing import EARLIER, check_folder, recover, sole_writer, write_file, write_folder
from SEACLib.lesion import Origin
from SEACLib.results import RECORD, Outputs, read_record, read_result, stale_files
from SEACLib.results.folder import CASE_RECORD
from SEACLib.settings import Settings
from SEACLib.stored import DamagedError, Json
from SEACLib.stored.findings import restore_ftv
from SEACLib.stored.measures import VERSION_KEY

_PUBLISH_EVERY_S = 10


@dataclass(frozen=True)
class BatchResult:
    """What became of the listed cases.

    Attributes:
        rows: Their rows of ``results.csv`` without descriptors, worst first.
        kept: How many were right as an earlier run left them.
        notes: What became of reviews, damaged records and other lists' rows, in sentences.
    """

    rows: list[Json]
    kept: int
    notes: list[str]


@checked
def run_batch(
    cases: Sequence[Case],
    out: str | Path,
    settings: Settings | None = None,
    *,
    descriptors: str | None = None,
    report: bool = False,
    extras: Collection[str] = (),
    workers: Workers | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> BatchResult:
    """Give each case a folder in ``out``, unless it has one from the same input and settings, and sum them up.

    Args:
        descriptors: Also describe each lesion's "largest" slice, or "all" its slices, by the settings' preset.
        report: This and ``extras`` are those of `Outputs`.
        overwrite: Do every case again, and replace results that no batch wrote. Reviews stand all the same.
    """
    settings = settings or Settings()
    recipe = Recipe(settings.preset, descriptors == "all") if descriptors else None
    out, job = Path(out).absolute(), Job(settings, Outputs(report, extras), recipe)
    _check_target(out, cases, job, overwrite)
    out.mkdir(parents=True, exist_ok=True)
    with sole_writer(out):
        return _Run(out, cases, job, workers or Workers(), overwrite).run(progress or (lambda case, failure: None))


class _Run:
    """Until a case is done the table calls it pending, so that no kill leaves a figure that its folder has lost."""

    def __init__(self, out: Path, cases: Sequence[Case], job: Job, workers: Workers, overwrite: bool) -> None:
        self._out, self._cases, self._job, self._workers, self._overwrite = out, cases, job, workers, overwrite
        self._notes: list[str] = []
        self._by_key = {case.key: case for case in cases}
        self._batch = self._listed()
        self._published = 0.0

    def run(self, progress: Progress) -> BatchResult:
        """First visits come first, then second ones, and so on: each is followed from what the one before has left."""
        self._summary, kept = Summary(self._batch), 0
        try:
            for number in sorted(set(map(_visits_before, self._cases))):
                kept += self._run_round([case for case in self._cases if _visits_before(case) == number], progress)
        except BaseException:
            with suppress(SEACError):  # the first error is the cause
                self._publish()
            raise
        self._publish()
        listed = [key for key in self._summary.worst_first() if self._batch.cases[key].is_listed]
        return BatchResult([self._summary.rows[key] for key in listed], kept, self._account())

    def _run_round(self, cases: Sequence[Case], progress: Progress) -> int:
        """Return how many of them were right as they were."""
        with ThreadPoolExecutor(self._workers.jobs) as pool:
            current = list(pool.map(self._is_current, cases))
        kept = {case.key for case, is_current in zip(cases, current, strict=True) if is_current}
        for key in kept:
            self._batch.cases[key].status = OK
            self._summary.update(key)
        self._job = replace(self._job, with_aliases=len(kept) < len(cases) and self._holds_version_1())
        self._publish()
        for case in cases:
            if case.key in kept:
                progress(case, None)
        self._work([case for case in cases if case.key not in kept], progress)
        standings = {case.key: self._batch.standing(case.key) for case in self._cases}
        heirs = set(follow_renamed(self._batch, standings, self._cases[0].source))
        for key in heirs:
            self._batch.cases[key].status = PENDING
        if heirs or len(self._summary.rows) != len(self._batch.cases):
            self._summary = Summary(self._batch)
            self._publish()
        self._work([case for case in self._cases if case.key in heirs], lambda case, failure: None)
        return len(kept - heirs)

    def _prior(self, case: Case) -> Prior | None:
        if not (visits := self._summary.changes.before(case.key)):
            return None
        key = list(visits)[-1]
        standing, folder = self._batch.standing(key), self._out / key
        decision, subject = standing.decision, standing.subject
        lesion = decision.lesions(folder)[0] if decision and decision.findings else read_result(folder)
        return Prior(self._by_key[key], lesion, tuple(visits.values()), subject.exam["sha256"] if subject else "")

    def _listed(self) -> BatchFolder:
        """The cases of the list, after those of earlier runs that it lacks and whose folders are still there."""
        earlier: dict[str, Listing] = {}
        if (self._out / MANIFEST).exists():
            try:
                earlier = BatchFolder.open(self._out).cases
            except DamagedError:
                self._notes.append(f"{MANIFEST} was damaged. Run any other list of this folder again for its rows.")
        listed = {
            case.key: Listing(
                case.name,
                case.finding,
                case.carried,
                case.source,
                True,
                self._job.descriptors,
                _storable(case.options),
                appointment=case.appointment,
            )
            for case in self._cases
        }
        others = {
            key: replace(listing, is_listed=False)
            for key, listing in earlier.items()
            if key not in listed and (listing.status != OK or (self._out / key).is_dir())
        }
        for key in (*others, *listed):
            recover(self._out / key)
        if any(each.appointment for each in earlier.values()):
            (self._out / CHANGES).unlink(missing_ok=True)  # It is written again if there still are visits.
        return BatchFolder(self._out, others | listed)

    def _holds_version_1(self) -> bool:
        others = (self._batch.standing(key).subject for key, each in self._batch.cases.items() if not each.is_listed)
        exams = [*(each.exam for each in others if each), *(each.exam for _, each in stored_decisions(self._out))]
        return any(exam and exam["phase_sha256"] is None for exam in exams)

    def _is_current(self, case: Case) -> bool:
        folder = self._out / case.key
        try:
            record, decision = CaseRecord.read(folder), Decision.read(folder)
            result, prior = record.result(folder), self._prior(case)
            if decision:
                decision.check_files(folder)
            return (
                not self._overwrite
                and all((folder / file).is_file() for file in result["files"])
                and self._job.has_exported(result, decision)
                and (record.outlining == self._job.outlining(case, prior) or _is_held(record, result, decision))
                and (decision is None or decision.basis == record.basis)
                and record.basis == self._job.basis(case, prior)
            )
        except (SEACError, OSError):
            return False

    def _work(self, cases: Sequence[Case], progress: Progress) -> None:
        tasks = []
        for case in cases:
            try:
                tasks.append((case, replace(self._earlier(case), prior=self._prior(case))))
            except (SEACError, OSError) as error:
                progress(case, self._finish(case, Failure.of(error, case)))
        for case, outcome in attempt_all(self._job.run, tasks, self._workers):
            progress(case, self._finish(case, outcome))
            if time.monotonic() - self._published > _PUBLISH_EVERY_S:
                with suppress(SEACError):  # such as a table that is open in Excel: the last try will tell
                    self._publish()

    def _earlier(self, case: Case) -> Earlier:
        folder, found = self._out / case.key, Earlier()
        try:
            if stored := Decision.read(folder):
                lesions, (decision, files) = stored.lesions(folder), stored.copied(folder)
                if decision != stored:  # Its outline was edited, or is the automatic one that is about to be replaced.
                    write_folder(folder, files)
                found = Earlier(decision=decision, decided=lesions)
        except DamagedError as error:
            self._notes.append(f"{case.key}: {error}")
        if not ((folder / RECORD).exists() or (folder / CASE_RECORD).exists()):
            return found
        try:
            record, result = CaseRecord.read(folder), read_record(folder)
            found = replace(found, record=record, id=result["id"], ftv=restore_ftv(result["ftv"]))
            lesion = read_result(folder)
            is_edited = _is_edited(result) or result["outline_sha256"] not in (None, lesion.digest)
            if is_edited and not (self._overwrite or lesion.site.box.is_empty):
                return replace(found, edited=lesion)
        except DamagedError as error:
            self._notes.append(f"{case.key} was done again: {str(error).partition('. ')[0]}.")
        return found

    def _finish(self, case: Case, outcome: Outcome | Failure) -> Failure | None:
        """Done means that the result is in its folder."""
        listing, folder = self._batch.cases[case.key], self._out / case.key
        failure = outcome if isinstance(outcome, Failure) else outcome.failure
        subject = outcome.subject if isinstance(outcome, Outcome) else None
        if isinstance(outcome, Outcome) and outcome.files:
            try:
                write_folder(folder, outcome.files, () if failure else stale_files(folder))
            except SEACError as error:
                failure, subject = Failure(str(error), str(error)), None
        listing.status, listing.error = (FAILED, failure.reason) if failure else (OK, None)
        listing.subject = subject if failure else None
        self._summary.update(case.key)
        return failure

    def _publish(self) -> None:
        self._published = time.monotonic()
        for name, content in (self._summary.files() | {MANIFEST: self._batch.encoded()}).items():
            write_file(self._out / name, content)

    def _account(self) -> list[str]:
        """What became of people's work."""
        notes, standing, held = list(self._notes), 0, []
        for case in self._cases:
            folder, now = self._out / case.key, self._batch.standing(case.key)
            standing += now.decision is not None
            with suppress(SEACError, OSError):
                if (decision := Decision.read(folder)) and now.subject and not decision.is_about(now.subject.exam):
                    notes.append(
                        f"{case.key}: its review ({decision.verdict}) no longer fits, as it was of another exam or of "
                        "an outline that is gone. Its files are kept. Review the case again."
                    )
            if now.record and now.record.outlining != self._job.outlining(case, self._prior(case)):
                held.append(case.key)
        if standing:
            notes.append(f"Review decisions kept: {standing}.")
        if held:
            notes.append(
                f"Outlines that a person accepted or edited were kept, and not made with these settings and clicks: "
                f"{_some(held)}."
            )
        if others := [key for key, listing in self._batch.cases.items() if not listing.is_listed]:
            notes.append(f"Rows of earlier runs stay until their folders are deleted: {_some(others)}.")
        rows = self._summary.rows
        if dated := [key for key, row in rows.items() if row[VERSION_KEY] not in (None, FIGURES_VERSION)]:
            notes.append(
                f"Rows whose {VERSION_KEY} is under {FIGURES_VERSION} keep the figures of an earlier SEAC. Run their "
                f"list again before you pool them with the others: {_some(dated)}."
            )
        if unordered := [case.key for case in self._cases if case.appointment and case.appointment.problem]:
            notes.append(
                f"Visits that could not be put in order have no change. {CHANGES} says why: {_some(unordered)}."
            )
        if left_out := self._cases[0].identifying:
            notes.append(f"Columns that may identify a patient were not copied: {', '.join(left_out)}.")
        return notes


def _visits_before(case: Case) -> int:
    return len(case.appointment.earlier) if case.appointment else 0


def _is_held(record: CaseRecord, result: Json, decision: Decision | None) -> bool:
    """Whether the outline is a person's to change."""
    is_accepted = decision and decision.verdict is Verdict.ACCEPTED and decision.is_about(record.subject.exam)
    return bool(is_accepted) or _is_edited(result)


def _is_edited(result: Json) -> bool:
    """By hand. A followed outline that the list's clicks have revised keeps the drawing that they were applied to."""
    return result["origin"] == Origin.EDITED or (result["origin"] == Origin.REVISED and not result["drawing"])


def _storable(options: ExamOptions) -> ExamOptions:
    """A series' name may identify a patient, so a choice is kept only if it is by numbers."""
    return options if re.fullmatch(r"[\d,\s-]{0,40}", options.choose or "") else replace(options, choose=None)


def _some(keys: Sequence[str]) -> str:
    return ", ".join(keys[:5]) + (f" and {len(keys) - 5} more" if len(keys) > 5 else "")


def _check_target(out: Path, cases: Sequence[Case], job: Job, overwrite: bool) -> None:
    """A batch replaces only what a batch wrote, and only inside its folder."""
    if not cases:
        raise SEACError("There are no cases. List at least one.")
    tables = (TABLE, SHEET, *([CHANGES] if any(case.appointment for case in cases) else []))
    check_folder(out, tables, overwrite or (out / MANIFEST).exists() or (out / EARLIER).exists())
    known: Collection[str] = ()
    with suppress(DamagedError):
        known = BatchFolder.open(out).cases if (out / MANIFEST).exists() else ()
    for case in cases:
        folder = out / case.key
        if case.name.casefold() in (MANIFEST, *tables, EARLIER) or any(
            each.is_symlink() for each in (folder, out / case.name)
        ):
            raise SEACError(f"{case.row.place}: {folder} cannot be the folder of a case. Rename the case.")
        is_own = case.key in known or (folder / CASE_RECORD).exists() or (folder / EARLIER).exists()
        check_folder(folder, (RECORD, *job.outputs.files), overwrite or is_own)

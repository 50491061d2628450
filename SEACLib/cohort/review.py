"""Stepping through a batch's cases to accept, correct or reject each."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

from SEACLib.arguments import checked
from SEACLib.cohort.agreement import Agreement, Readings
from SEACLib.cohort.case_folder import Subject
from SEACLib.cohort.cases import Case, read_cases
from SEACLib.cohort.decisions import Decision, Verdict, decision_files, set_aside
from SEACLib.cohort.folder import PENDING, BatchFolder, Standing
from SEACLib.cohort.records import MANIFEST, REVIEW_RECORD
from SEACLib.cohort.summary import TABLE, Summary
from SEACLib.doubts import judged
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io import AmbiguousSeriesError, read_series
from SEACLib.io.regions import encode_region, place_lesion
from SEACLib.io.writing import EARLIER, BusyError, Content, sole_writer, write_folder
from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.results import OUTLINE, read_result, stale_files
from SEACLib.results.pacs import dicom_files
from SEACLib.series import Series
from SEACLib.stored import Json, exam_record, is_same_exam
from SEACLib.stored.exams import restore_grid
from SEACLib.stored.findings import FINDING_KEYS

LARGE_TABLE_BYTES = 4_000_000
"""A larger table is not written with each verdict, but when none has come for `QUIET_S`."""
QUIET_S = 0.5

_Files = dict[str, bytes]


@checked
class Review:
    """A batch's folder, open for review. Each decision is saved at once, so opening it again resumes.

    Results do not say where the exams are, as paths can name patients. So a review also needs the batch's
    ``case_list``, which `find_case_list` looks for. It follows what other programs write to the folder.
    """

    def __init__(self, folder: str | Path, case_list: str | Path) -> None:
        self._path, self._cases = Path(folder), {case.key: case for case in read_cases(case_list)}
        self._mutex, self._timer = threading.RLock(), threading.Timer(0, lambda: None)
        self._shown: dict[str, str] = {}
        self._batch: BatchFolder
        self._summary: Summary
        if (self._path / EARLIER).exists():
            with suppress(BusyError), sole_writer(self._path):
                pass
        self._load()
        if not self._cases.keys() & self._batch.cases.keys():
            name = next(iter(self._batch.cases), "")
            raise SEACError(f"{Path(case_list).name} has no case {name!r}. Choose the list that the batch ran on.")
        decided = (self._path / key / REVIEW_RECORD for key, row in self._summary.rows.items() if row["review"])
        self._is_behind = any(_stamp(record) > _stamp(self._path / TABLE) for record in decided)

    @staticmethod
    def find_case_list(folder: str | Path) -> Path | None:
        """The list of the last run, in the batch's folder or beside it, or the MAMA-MIA download that holds it."""
        folder = Path(folder).absolute()
        keys = [key for key, listing in BatchFolder.open(folder).cases.items() if listing.is_listed]
        for candidate in (*sorted(folder.glob("*.csv")), *sorted(folder.parent.glob("*.csv")), folder.parent):
            with suppress(SEACError, OSError):
                if candidate != folder / TABLE and [case.key for case in read_cases(candidate)] == keys:
                    return candidate
        return None

    @property
    def names(self) -> list[str]:
        """The cases of the list that the batch has reached, worst first. One of several findings is "case/finding"."""
        self._follow()
        return list(self._names)

    def row(self, name: str) -> Json:
        """The case's cells of ``results.csv``, such as status, error, doubts and dice, without its descriptors."""
        self._follow()
        if name not in self._summary.rows or name not in self._cases:
            raise SEACError(f"The batch and its list have no case {name!r}. Choose one of its names.")
        return self._summary.rows[name]

    def verdict(self, name: str) -> Verdict | None:
        return Verdict(verdict) if (verdict := self.row(name)["review"]) else None

    def next_open(self, after: str | None = None) -> str | None:
        """The first case without a verdict, from the one that follows ``after`` and round to it."""
        names = self.names
        start = names.index(after) + 1 if after in names else 0
        return next((name for name in names[start:] + names[:start] if not self._summary.rows[name]["review"]), None)

    def series(self, name: str, read_ahead: Series | None = None) -> Series:
        """Read the exam, unless that was done ahead, and make sure that it is the one that was outlined."""
        subject = self._standing(name).subject
        for series in [read_ahead] if read_ahead else self._exams(name, is_known=subject is not None):
            if not subject or is_same_exam(subject.exam, series):
                return series
        raise SEACError(
            f"The exam of {name} is not the one that was outlined.\n"
            "Run the batch again or, if its folder holds several series, name it in the column series_choice."
        )

    def lesions(self, name: str, grid: Grid) -> list[Lesion]:
        """The findings that its verdict was about, with the reviewer's clicks, or else the automatic one."""
        decision, automatic = self._standing(name).decision, self.automatic_outline(name, grid)
        if decision and decision.findings:
            return [place_lesion(each, grid, Path(name)) for each in decision.lesions(self._path / name)]
        return [automatic] if automatic else []

    def outline(self, name: str, grid: Grid) -> Region | None:
        """All of `lesions` as one."""
        regions: list[Region] = [*self.lesions(name, grid)]
        return reduce(or_, regions) if regions else None

    def automatic_outline(self, name: str, grid: Grid) -> Lesion | None:
        """None if the case failed."""
        if not self._standing(name).result:
            return None
        lesion = read_result(self._path / name)
        self._shown[name] = lesion.digest
        return place_lesion(lesion, grid, Path(name))

    def reference(self, name: str, grid: Grid) -> Region | None:
        return self._cases[name].read_reference(grid)

    def accept(self, name: str, note: str = "") -> None:
        """The automatic outline is right. No later batch replaces it."""

        def decide(standing: Standing) -> tuple[Decision, _Files]:
            if not standing.result:
                raise SEACError(f"{name} failed, so there is no outline to accept. Draw one, or reject the case.")
            return _decision(Verdict.ACCEPTED, note, standing, self._automatic(name, standing)).copied(
                self._path / name
            )

        self._save(name, decide)

    def reject(self, name: str, note: str = "") -> None:
        """The case is not to be used: the table loses its measures."""

        def decide(standing: Standing) -> tuple[Decision, _Files]:
            findings = (standing.decision and standing.decision.findings) or self._automatic(name, standing)
            unmeasured: list[Json] = [each | {"cells": {}} for each in findings]
            return _decision(Verdict.REJECTED, note, standing, unmeasured).copied(self._path / name)

        self._save(name, decide)

    def correct(self, name: str, series: Series, outline: Region | Sequence[Region], note: str = "") -> None:
        """Save a better outline of ``self.series(name)`` beside the automatic one. The table takes its measures.

        A `Lesion` is saved with its clicks. Of several, the first is the listed finding, and each other gets a row.
        """
        first, *added = [outline] if isinstance(outline, Region) else outline

        def decide(standing: Standing) -> tuple[Decision, _Files]:
            if standing.subject and not is_same_exam(standing.subject.exam, series):
                raise SEACError(f"The correction is not on the exam of {name}. Open the case again.")
            lesions = [Lesion.of(first), *map(Lesion.of, added)]
            if standing.result:
                automatic = read_result(self._path / name)
                is_finding = isinstance(first, Lesion)
                same = replace(lesions[0], id=automatic.id, lineage=automatic.lineage)
                lesions[0] = same if is_finding else automatic.redrawn(first)
            lesions = [judged(series, lesion) for lesion in lesions]
            decision = _decision(Verdict.CORRECTED, note, standing, [])
            decision = decision.measured(series, lesions, self._batch.cases[name].descriptors)
            decision = replace(decision, exam=decision.exam or exam_record(series))
            files = (each["file"] for each in decision.findings)
            pairs = zip(files, lesions, strict=True)
            return decision.with_outlines({file: encode_region(lesion, file) for file, lesion in pairs})

        self._save(name, decide)

    def agreement(self, progress: Callable[[float], object] | None = None) -> Agreement:
        """How well the sizes agree between SEAC, the list's references and the reviewer, as the verdicts stand now.

        It reads every outline and no exam. ``progress`` is told the share that is done, and may raise to cancel.
        """
        self._follow()
        cases, readings = [case for key, case in self._cases.items() if key in self._batch.cases], []
        for done, case in enumerate(cases):
            if progress:
                progress(done / len(cases))
            readings.append((case, self._readings_of(case)))
        if not (agreement := Agreement(readings)).sizes:
            problem = f" {next(iter(agreement.remarks))}." if agreement.remarks else ""
            raise SEACError(f"No lesion has two outlines to compare.{problem}\nList a reference for each case.")
        return agreement

    def flush(self) -> None:
        """Bring a large table up to date now. That also happens by itself, before the program ends."""
        with self._mutex:
            self._timer.cancel()
            if self._is_behind:
                with suppress(BusyError), sole_writer(self._path):  # a batch writes the table itself
                    self._follow()
                    write_folder(self._path, self._summary.files())
                    self._stamps, self._is_behind = self._stamps_now(), False

    def _readings_of(self, case: Case) -> Readings:
        """A rejected outline is still SEAC's. Of the reviewer's findings, only the listed one has a counterpart."""
        standing, folder = self._standing(case.key), self._path / case.key
        if standing.status == PENDING or not standing.subject:
            return Readings([], ["The batch has not reached the case or could not read its exam, so it is left out"])
        grid, decision = restore_grid(standing.subject.exam), standing.decision
        automatic = read_result(folder) if standing.result else None
        reviewed = decision.lesions(folder)[:1] if decision and decision.verdict is not Verdict.REJECTED else []
        return Readings.of(case, grid, automatic, *reviewed)

    def _exams(self, name: str, is_known: bool) -> Iterator[Series]:
        """The exam with the batch's options and then, as no series' name is stored, each other series beside it."""
        case = replace(self._cases[name], options=self._batch.cases[name].options)
        try:
            yield case.read_series()
        except AmbiguousSeriesError:
            if not is_known:
                raise
        paths = case.paths("series")
        try:
            read_series(paths, choose="")  # which is a part of every name, so that a refusal lists them all
        except AmbiguousSeriesError as error:
            for choice in error.choices:
                with suppress(SEACError):
                    yield replace(case.exam_options, choose=choice).read(paths)

    def _automatic(self, name: str, standing: Standing) -> list[Json]:
        if not ((result := standing.result) and standing.record):
            return []
        if name in self._shown and result["outline_sha256"] not in (None, self._shown[name]):
            raise SEACError(f"A batch has outlined {name} again since it was shown. Open the case again.")
        finding = {key: result[key] for key in FINDING_KEYS}
        return [{"file": OUTLINE, "finding": finding, "cells": standing.record.cells | result["figures"]}]

    def _save(self, name: str, decide: Callable[[Standing], tuple[Decision, _Files]]) -> None:
        """The decision and a small table are written together, or neither is."""
        with self._mutex, sole_writer(self._path):
            self._timer.cancel()
            standing, folder = self._standing(name), self._path / name
            if standing.status == PENDING:
                raise SEACError(f"The batch was interrupted before {name}. Run it again first.")
            decision, own = decide(standing)
            # A correction stays until there is another, in case its verdict was changed by mistake.
            stale = decision_files(folder, Verdict.ACCEPTED, Verdict.REJECTED, decision.verdict)
            if not standing.decision:
                own, stale = set_aside(folder) | own, decision_files(folder)
            if {each.verdict for each in (decision, standing.decision) if each} != {Verdict.ACCEPTED}:
                stale += dicom_files(stale_files(folder))  # of another outline: the next batch writes them anew
            files: dict[str, Content] = {f"{name}/{file}": content for file, content in own.items()}
            try:
                if decision.exam and not standing.subject:
                    standing = replace(standing, subject=Subject(decision.exam, None, []))
                    self._batch.cases[name].subject = standing.subject
                    files[MANIFEST] = self._batch.encoded()
                error = self._batch.cases[name].error if standing.result else standing.error
                self._summary.update(name, replace(standing, decision=decision, error=error))
                is_large = self._summary.size > LARGE_TABLE_BYTES
                write_folder(
                    self._path,
                    files | ({} if is_large else self._summary.files()),
                    [f"{name}/{each}" for each in stale],
                )
                self._stamps, self._is_behind = self._stamps_now(), is_large
            except BaseException:
                self._stamps = []  # what is held may not be what was written
                raise
            finally:
                if self._is_behind:
                    self._timer = threading.Timer(QUIET_S, self._flush_unasked)
                    self._timer.daemon = False
                    self._timer.start()

    def _flush_unasked(self) -> None:
        try:
            self.flush()
        except SEACError as error:
            logging.getLogger(__name__).warning("The verdicts are saved, but not yet in the table. %s", error)

    def _standing(self, name: str) -> Standing:
        self.row(name)
        return self._batch.standing(name)

    def _follow(self) -> None:
        with self._mutex:
            if self._stamps != self._stamps_now():
                self._load()

    def _load(self) -> None:
        self._stamps, self._batch = self._stamps_now(), BatchFolder.open(self._path)
        self._summary = Summary(self._batch)
        reached = (key for key in self._summary.worst_first() if self._summary.rows[key]["status"] != PENDING)
        self._names = [key for key in reached if key in self._cases]

    def _stamps_now(self) -> list[tuple[int, int]]:
        return [_stamp(self._path / name) for name in (MANIFEST, TABLE)]


def _decision(verdict: Verdict, note: str, standing: Standing, findings: Sequence[Json]) -> Decision:
    subject, record = standing.subject, standing.record
    known = (subject.exam, subject.anchor) if subject else (standing.decision and standing.decision.exam, None)
    return Decision(verdict, note, known[0] or None, known[1], record.basis if record else None, findings)


def _stamp(path: Path) -> tuple[int, int]:
    """Changes whenever the file is replaced."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_ino
    return 0, 0

"""The folder of a batch. ``batch.json`` lists its cases, and each case's own folder holds its result and review.

``results.csv`` and the contact sheet are derived from those.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from pathlib import Path, PurePosixPath

from SEACLib.cohort import columns
from SEACLib.cohort.case_folder import CaseRecord, Subject
from SEACLib.cohort.decisions import Decision, Verdict
from SEACLib.cohort.records import BATCH, MANIFEST
from SEACLib.cohort.schedule import Appointment
from SEACLib.errors import SEACError
from SEACLib.features import Recipe
from SEACLib.io import ExamOptions
from SEACLib.results import OUTLINE
from SEACLib.stored import Json

PENDING, OK, FAILED = "pending", "ok", "failed"


@dataclass
class Listing:
    """A finding of a case, as a list gave it and as the last run left it.

    Attributes:
        source: Tells the lists apart that have run in the folder. None for any.
        is_listed: It was in the list of the last run.
        descriptors: How its lesions are described, if they are.
        options: The `ExamOptions` that were given for all cases, by which a review reads the exam again.
        subject: Of a case that failed, if its exam could be read. Any other has that in its own folder.
        appointment: Its place among the visits of its finding, if the list gives one.
    """

    case: str
    finding: str
    carried: dict[str, str]
    source: str | None
    is_listed: bool
    descriptors: Recipe | None
    options: ExamOptions
    status: str = PENDING
    error: str | None = None
    subject: Subject | None = None
    appointment: Appointment | None = None


@dataclass(frozen=True)
class Standing:
    """What a case's folder holds now.

    Attributes:
        record: This and ``result`` are None unless the automatic outline is finished and whole.
        decision: None unless there is one, and it is about this exam.
    """

    status: str
    error: str | None
    subject: Subject | None
    record: CaseRecord | None
    result: Json | None
    decision: Decision | None


@dataclass
class BatchFolder:
    """``cases`` are by their folders' paths, which are their names in a review."""

    path: Path
    cases: dict[str, Listing]

    @classmethod
    def open(cls, path: Path) -> BatchFolder:
        if not (path / MANIFEST).is_file():
            raise SEACError(f"{path} holds no {MANIFEST}. Choose the folder that 'seac batch' wrote to.")
        with BATCH.opened(path / MANIFEST) as manifest:
            cases = {key: _listing(listing) for key, listing in manifest["cases"].items()}
            if any(
                PurePosixPath(key).is_absolute() or {"\\", ":"} & set(key) or ".." in key.split("/") for key in cases
            ):
                raise ValueError("a case lies outside the folder")
            return cls(path, cases)

    def encoded(self) -> bytes:
        return BATCH.encoded({"cases": {key: asdict(listing) for key, listing in self.cases.items()}})

    def standing(self, key: str) -> Standing:
        listing, folder = self.cases[key], self.path / key
        status, error, subject, record, result = listing.status, listing.error, listing.subject, None, None
        if status == OK:
            try:
                found = CaseRecord.read(folder)
                result, record, subject = found.result(folder), found, found.subject
            except SEACError as damage:
                status, error = FAILED, str(damage)
        try:
            if decision := Decision.read(folder):
                decision.check_files(folder)
        except (SEACError, OSError) as damage:
            decision, error = None, error or f"Its review cannot be read: {getattr(damage, 'strerror', damage)}"
        stands = decision and decision.is_about(subject.exam if subject else None)
        return Standing(status, error, subject, record, result, decision if stands else None)

    def rows(self, key: str, standing: Standing) -> list[Json]:
        """The case's row, then one for each finding that its reviewer added.

        Measures and doubts are of the outline that the review left, and scores of the automatic one.
        """
        listing, subject, decision = self.cases[key], standing.subject, standing.decision
        row: Json = {"case": listing.case, "finding": listing.finding, "status": standing.status}
        row["error"] = standing.error
        if decision:
            row |= {"review": decision.verdict.value, "review_note": decision.note}
        if subject is None:
            return [row]
        row |= columns.exam_cells(subject.exam)
        automatic, findings = {}, []
        if (result := standing.result) and standing.record:
            cells = standing.record.cells | result["figures"]
            automatic = {key: cells.get(key) for key in (*"ijk", "click_source", *columns.SCORES, *columns.BOX_SCORES)}
            automatic["automatic_ml"] = cells["volume_ml"]
            findings = [{"file": OUTLINE, "finding": result, "cells": cells}]
            if decision and decision.verdict is Verdict.REJECTED:
                automatic |= columns.making_cells(result, None)
        if decision:
            findings = [] if decision.verdict is Verdict.REJECTED else list(decision.findings)
        if not findings:
            return [row | automatic]
        row["status"] = OK
        first, *added = (
            each["cells"] | columns.making_cells(each["finding"], f"{key}/{each['file']}") for each in findings
        )
        named = (
            cells | row | {"finding": each["finding"]["name"]} for cells, each in zip(added, findings[1:], strict=True)
        )
        return [first | row | automatic, *named]


def _listing(record: Json) -> Listing:
    known = {key: record[key] for key in ("case", "finding", "source", "is_listed", "status", "error")}
    known["descriptors"] = (recipe := record["descriptors"]) and Recipe(recipe["preset"], recipe["all_slices"])
    subject = record["subject"] and Subject.restored(record["subject"])
    options = ExamOptions(**{field.name: record["options"][field.name] for field in fields(ExamOptions)})
    if plan := record["appointment"]:
        earlier = tuple(map(str, plan["earlier"]))
        known["appointment"] = Appointment(plan["patient"], plan["label"], plan["day"], earlier, plan["problem"])
    return Listing(**known, carried=dict(record["carried"]), options=options, subject=subject)

"""The formats of a cohort's records, and the digests that tie them to their input."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from SEACLib.cohort.identifiers import without_identifiers
from SEACLib.errors import SEACError
from SEACLib.features.catalogue import SLICES_COLUMN
from SEACLib.io import ExamOptions
from SEACLib.io.images import ImageFile
from SEACLib.lesion import lasting_id
from SEACLib.results import OUTLINE, RECORD, read_record
from SEACLib.results.folder import CASE_RECORD
from SEACLib.stored import DamagedError, Format, Json, as_json
from SEACLib.stored.exams import grid_record
from SEACLib.stored.findings import FINDING, FINDING_KEYS, first_release_finding
from SEACLib.stored.measures import DEFINITION_COLUMN, VERSION_KEY, from_first_figures

MANIFEST, REVIEW_RECORD = "batch.json", "review.json"


def digest(*values: Any) -> str:
    return hashlib.sha256(as_json(values).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(files: Iterable[Path]) -> str:
    """Of their bytes: copying a cohort changes nothing, and changing a voxel does."""
    return digest([file_digest(file) for file in files if file.is_file()])


def bytes_digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def check_files(folder: Path, digests: Mapping[str, str | None], remedy: str) -> None:
    """Raise unless these files are there, and have their digests if those are known."""
    for name, expected in digests.items():
        if not (folder / name).is_file():
            raise DamagedError(f"{name} is missing. {remedy}")
        if expected and file_digest(folder / name) != expected:
            raise DamagedError(f"{name} has changed since it was written. {remedy}")


def _batch_from_version_1(record: Json, folder: Path) -> Json:
    listings = record["cases"]
    carried = without_identifiers([listing["carried"] for listing in listings.values()], list(listings))
    cases = {}
    for (name, listing), cells in zip(listings.items(), carried, strict=True):
        case = {"case": name, "finding": "", "carried": cells, "source": None, "is_listed": True}
        case |= {"descriptors": record["descriptors"], "status": "pending", "error": listing["error"], "subject": None}
        with suppress(SEACError, OSError):
            if listing["error"]:
                case["status"] = "failed"
                with DECISION.opened(folder / name / REVIEW_RECORD) as decision:
                    exam = (
                        read_record(folder / name)["input"] if (folder / name / RECORD).exists() else decision["exam"]
                    )
                    case["subject"] = exam and {"exam": exam, "anchor": None, "aliases": []}
            else:
                with CASE.opened(folder / name / CASE_RECORD) as done:
                    case["status"] = "ok" if done["outlining"] == listing["recipe"] else "pending"
        cases[name] = case
    return {"cases": cases}


def _case_from_version_1(record: Json, folder: Path) -> Json:
    result, cells = read_record(folder), record["cells"]
    subject = {"exam": result["input"], "anchor": "{i} {j} {k}".format(**cells), "aliases": []}
    upgraded = {"outlining": record["recipe"], "basis": record["input"], "subject": subject}
    upgraded["files"] = dict.fromkeys((RECORD, OUTLINE))
    return upgraded | {"cells": cells | record["measures"]}


def _decision_from_version_1(record: Json, folder: Path) -> Json:
    """Version 1 kept no copy of an accepted or rejected outline, and no clicks of a corrected one."""
    result, anchor, cells = None, None, {}
    with suppress(SEACError, OSError):
        if (found := read_record(folder))["input"]["phase_sha256"] is None:
            result = found
            with CASE.opened(folder / CASE_RECORD) as case:
                anchor, cells = case["subject"]["anchor"], case["cells"] | result["figures"]

    def about(file: str, cells: Json, exam_hash: str | None, **changes: str) -> Json:
        if result:
            exam, finding = result["input"], {key: result[key] for key in FINDING_KEYS} | changes
        else:
            exam = grid_record(ImageFile.open(folder / file).grid) | {"sha256": "", "phase_sha256": None}
            finding = first_release_finding(lasting_id(file_digest(folder / file)), "Lesion", None, None, [])
        findings = [{"file": file, "finding": finding, "cells": cells}]
        return {"exam": exam | {"sha256": exam_hash or exam["sha256"]}, "findings": findings}

    upgraded = {"verdict": record["verdict"], "note": record["note"], "anchor": anchor, "basis": None, "files": {}}
    outline = file_digest(folder / OUTLINE) if (folder / OUTLINE).exists() else None
    if record["verdict"] == "corrected":
        return upgraded | about("corrected.seg.nrrd", record["measures"], record["exam"], origin="edited")
    if record["outline"] == outline:
        return upgraded | (about(OUTLINE, cells, None) if outline else {"exam": None, "findings": []})
    # The outline that it was about has been replaced, so it is of an exam that matches none.
    return upgraded | {"exam": {"sha256": "", "phase_sha256": None, "size": None}, "findings": []}


def _batch_from_version_2(record: Json, _folder: Path) -> Json:
    """It had no options for the exams, and only the paper's descriptors."""

    def upgraded(listing: Json) -> Json:
        recipe = (slices := listing["descriptors"]) and {"preset": "paper", "all_slices": slices == "all"}
        return listing | {"options": asdict(ExamOptions()), "descriptors": recipe}

    return {"cases": {key: upgraded(listing) for key, listing in record["cases"].items()}}


def _batch_from_version_3(record: Json, _folder: Path) -> Json:
    return {"cases": {key: listing | {"appointment": None} for key, listing in record["cases"].items()}}


def _case_from_version_2(record: Json, _folder: Path) -> Json:
    return record | {"cells": _marked(record["cells"])}


def _decision_from_version_2(record: Json, _folder: Path) -> Json:
    findings = []
    for each in record["findings"]:
        with FINDING.opened(each["finding"], REVIEW_RECORD) as finding:
            findings.append(each | {"finding": finding, "cells": each["cells"] and _marked(each["cells"])})
    return record | {"findings": findings}


def _marked(cells: Json) -> Json:
    """Cells up to version 2, with the definitions that they were taken by. Those were of unaligned phases."""
    if VERSION_KEY in cells:  # A review of version 1 takes them from an upgraded result.
        return cells
    described = {DEFINITION_COLUMN: 1} if SLICES_COLUMN in cells else {}
    return from_first_figures(cells) | {VERSION_KEY: 1, "motion_correction": False} | described


_RUN_AGAIN = "Run the batch again."
BATCH = Format("batch", 4, _RUN_AGAIN, {1: _batch_from_version_1, 2: _batch_from_version_2, 3: _batch_from_version_3})
CASE = Format("record of a case", 3, _RUN_AGAIN, {1: _case_from_version_1, 2: _case_from_version_2})
DECISION = Format(
    "review", 3, "Restore it, or review the case again.", {1: _decision_from_version_1, 2: _decision_from_version_2}
)
STUDY = Format("study", 2, "Run the study again.", {1: lambda record, _: record | {"readings": None}})

"""What a reviewer decided about a case. It is kept in the case's folder, and no batch deletes it."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Any

from SEACLib.cohort.figures import measures
from SEACLib.cohort.records import file_digest, read_record, write_record
from SEACLib.io import read_region, write_region
from SEACLib.region import Region
from SEACLib.report import Entry
from SEACLib.results import OUTLINE, RECORD, read_result, series_hash
from SEACLib.series import Series

DECISION, CORRECTION = "review.json", "corrected.seg.nrrd"


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    REJECTED = "rejected"


def read_decision(folder: Path) -> dict[str, Any] | None:
    """The decision, if it still holds: a correction for the same exam, any other verdict for the same outline."""
    decision = read_record(folder / DECISION)
    if decision is None:
        return None
    if decision["verdict"] == Verdict.CORRECTED:
        holds = not (folder / RECORD).exists() or decision["exam"] == read_result(folder).input_hash
    else:
        holds = decision["outline"] == _outline_digest(folder)
    return decision if holds else None


def save_verdict(folder: Path, verdict: Verdict, note: str) -> None:
    folder.mkdir(exist_ok=True)
    write_record(folder / DECISION, {"verdict": verdict, "note": note, "outline": _outline_digest(folder)})


def save_correction(folder: Path, series: Series, region: Region, note: str, descriptors: str | None) -> None:
    decision = _measured({"verdict": Verdict.CORRECTED, "note": note}, series, region, descriptors)
    folder.mkdir(exist_ok=True)
    write_region(region, folder / CORRECTION, name="Corrected lesion")
    write_record(folder / DECISION, decision)


def measure_correction_again(folder: Path, series: Series, descriptors: str | None) -> None:
    """A later batch may ask for descriptors that were not taken when the correction was saved."""
    decision = read_record(folder / DECISION)
    if decision and decision["verdict"] == Verdict.CORRECTED and decision["exam"] == series_hash(series):
        region = read_region(folder / CORRECTION, series.grid)
        write_record(folder / DECISION, _measured(decision, series, region, descriptors))


def _measured(decision: dict[str, Any], series: Series, region: Region, descriptors: str | None) -> dict[str, Any]:
    return decision | {"exam": series_hash(series), "measures": measures(series, Entry.of(series, region), descriptors)}


def _outline_digest(folder: Path) -> str | None:
    return file_digest(folder / OUTLINE) if (folder / OUTLINE).exists() else None

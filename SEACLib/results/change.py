"""``change.json``: how a finding has changed, and all its visits so far. It holds no date, only days between visits."""

from __future__ import annotations

import math
from dataclasses import fields, replace
from pathlib import Path

from SEACLib import __version__, figures
from SEACLib.arguments import checked
from SEACLib.doubts import judged
from SEACLib.errors import SEACError
from SEACLib.followup import Course, Visit
from SEACLib.followup.protocol import ScanProtocol
from SEACLib.io.options import adjust_series
from SEACLib.lesion import Lesion
from SEACLib.results.record import DICOM_SEG, LABELMAP, OUTLINE, RECORD, RESULT, read_outline, read_record
from SEACLib.series import Series
from SEACLib.stored import Format, Json, is_same_exam, plain

CHANGE_RECORD = "change.json"
CHANGE = Format("change", 1, "Restore it, or follow the lesion again.")
_VISIT_KEYS = tuple(field.name for field in fields(Visit) if field.name != "shown")
_NUMBERS = tuple(figure.path for figure in figures.VISIT)


def encode_change(course: Course) -> bytes:
    visits = [visit_record(replace(visit, day=day)) for visit, day in zip(course.visits, course.days, strict=True)]
    return CHANGE.encoded(
        {
            "seac_version": __version__,
            "track": course.visits[-1].track,
            **plain(course.change),
            "no_residual_enhancement": not course.visits[-1].foci,
            "since_baseline": course.since_baseline,
            "visits": visits,
        }
    )


def visit_record(visit: Visit) -> Json:
    return plain({key: getattr(visit, key) for key in _VISIT_KEYS})


def restore_visit(record: Json) -> Visit:
    protocol: Json = {field.name: record["protocol"][field.name] for field in fields(ScanProtocol)}
    protocol |= {key: tuple(each) for key, each in protocol.items() if isinstance(each, list)}
    known: Json = {key: record[key] for key in _VISIT_KEYS} | {"protocol": ScanProtocol(**protocol)}
    known |= {key: math.nan if record[key] is None else float(record[key]) for key in _NUMBERS}
    return Visit(**known)


@checked
def read_finding(path: str | Path, series: Series, segment: str | None = None) -> tuple[Series, Lesion]:
    """An exam, and the finding in a result of it or in any outline's file.

    The exam gets what the user had said of it for that result: its phases, their times, and whether to align them.
    """
    folder = _result_at(Path(path))
    if folder:
        with RESULT.opened(read_record(folder), RECORD) as record:
            if not is_same_exam(record["input"], series):
                raise SEACError(f"{path} is a result of another exam. Give the exam that it was made on.")
            series = _as_recorded(series, record)
    lesion = read_outline(folder or path, series.grid, segment=segment)
    if not lesion.site.voxel_count:
        raise SEACError(f"The outline in {Path(path).name} is empty. Check that it is the right file and segment.")
    return series, judged(series, lesion)


@checked
def read_visits(path: str | Path, series: Series, finding: Lesion) -> list[Visit]:
    """Those of the finding that `read_finding` gave, oldest first. The last is its own, and is measured again."""
    visit, folder = Visit.of(series, finding), _result_at(Path(path))
    if not (folder and (folder / CHANGE_RECORD).is_file()):
        return [visit]
    with CHANGE.opened(folder / CHANGE_RECORD) as change:
        *before, same = map(restore_visit, change["visits"])
        if same.finding != finding.id:
            return [visit]
        shift = None if visit.day is None or same.day is None else visit.day - same.day
        shifted = [
            replace(each, day=None if shift is None or each.day is None else each.day + shift) for each in before
        ]
    return [*shifted, replace(visit, label=same.label)]


def _result_at(path: Path) -> Path | None:
    """The folder of a result, from itself or one of its files."""
    folder = path.parent if path.name in (RECORD, CHANGE_RECORD, OUTLINE, LABELMAP, DICOM_SEG) else path
    return folder if (folder / RECORD).is_file() else None


def _as_recorded(series: Series, record: Json) -> Series:
    exam, prepared = record["input"], record["prepared"] or {}
    kept = exam["phase_sha256"] or series.digests
    if left_out := [number for number, digest in enumerate(series.digests) if digest not in kept]:
        series = adjust_series(series, leave_out=left_out)
    stated = {fact: exam[fact] for fact in ("times_s", "pre_contrast") if fact in exam["stated"]}
    fitting = stated if exam["phases"] == len(series.phases) else {}
    return adjust_series(series, motion_correction=prepared.get("motion_correction", True), **fitting)

"""``result.json``: a finding, its exam and its figures. It names neither the patient nor the source."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from SEACLib import __version__, figures
from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io import read_lesion, read_region
from SEACLib.io.regions import place_lesion
from SEACLib.lesion import Lesion, lasting_id
from SEACLib.preparation import prepare
from SEACLib.report import Entry
from SEACLib.segmentation import METHOD_VERSION, tuned
from SEACLib.series import Series
from SEACLib.stored import DamagedError, Format, Json, exam_record, finding_record, restore_finding
from SEACLib.stored.findings import FINDING, first_release_finding
from SEACLib.stored.measures import VERSION_KEY, from_first_figures

RECORD, OUTLINE = "result.json", "lesion.seg.nrrd"
LABELMAP, DICOM_SEG = "lesion.nii.gz", "lesion.dcm"


def _from_version_1(record: Json, _folder: Path) -> Json:
    id = lasting_id(record["input"]["sha256"], record["clicks"])
    finding = first_release_finding(id, record["name"], record["clicks"], record["settings"], record["doubts"])
    exam = record["input"] | {"phase_sha256": None, "stated": []}
    return record | finding | {"input": exam, "figures": _figures(record["measurements"], record["comparison"])}


def _from_version_2(record: Json, _folder: Path) -> Json:
    measurements, known = record["measurements"], from_first_figures(record["figures"])
    parts = {part: measurements[part] and from_first_figures(measurements[part]) for part in ("size", "kinetics")}
    absent = dict.fromkeys(_figures(measurements, record["comparison"]))
    return record | {
        "prepared": None,
        "constants": None,
        VERSION_KEY: 1,
        "figures": absent | known,
        "measurements": measurements | parts | {"location": None},
    }


def _from_version_3(record: Json, _folder: Path) -> Json:
    with FINDING.opened(record, RECORD) as finding:
        return finding


_UPGRADES = {1: _from_version_1, 2: _from_version_2, 3: _from_version_3}
RESULT = Format("result", 4, "Restore it, or outline the lesion again.", _UPGRADES)


def make_record(series: Series, entry: Entry, files: Iterable[str]) -> Json:
    """The content of ``result.json``, in JSON's own types."""
    return RESULT.stamped(
        {
            "seac_version": __version__,
            **finding_record(entry.lesion),
            "constants": tuned.table() if entry.lesion.method_version == METHOD_VERSION else None,
            "input": exam_record(series),
            "prepared": prepare(series).facts,
            VERSION_KEY: figures.FIGURES_VERSION,
            "figures": _figures(entry.measurements, entry.comparison),
            "measurements": entry.measurements,
            "comparison": entry.comparison,
            "files": sorted(files),
        }
    )


@checked
def read_record(folder: str | Path) -> Json:
    """The content of a folder's ``result.json``, in the present format."""
    path = Path(folder, RECORD)
    if not path.is_file():
        raise SEACError(f"{folder} holds no {RECORD}. Give a folder that SEAC wrote a result to.")
    with RESULT.opened(path) as record:
        if not {"input", "figures", "files", "id"} <= set(record):
            raise ValueError("keys are missing")
        return record


@checked
def read_result(folder: str | Path) -> Lesion:
    """The finding in a result folder, as it was stored."""
    record = read_record(folder)
    try:
        return restore_finding(record, read_region(Path(folder, OUTLINE)), RECORD)
    except SEACError as error:
        raise DamagedError(str(error)) from error


@checked
def read_outline(path: str | Path, grid: Grid | None = None, *, segment: str | None = None) -> Lesion:
    """The finding in any file of an outline, or in a result folder.

    A result's outline, in any of its formats, has the clicks and settings of that result.
    """
    path = Path(path)
    if (path / RECORD).is_file():
        path /= OUTLINE
    lesion = read_lesion(path, grid, segment=segment)
    if path.name in (OUTLINE, LABELMAP, DICOM_SEG) and (path.parent / RECORD).is_file():
        with suppress(DamagedError):
            if path.name in read_record(path.parent)["files"]:
                stored = place_lesion(read_result(path.parent), lesion.grid, path)
                return stored if stored.digest == lesion.digest else lesion
    return lesion


def _figures(measurements: object, comparison: object) -> dict[str, figures.Value]:
    compared = figures.read(figures.COMPARISON, comparison) if comparison else []
    return figures.values(measurements) | {each.figure.key: each.value for each in compared}

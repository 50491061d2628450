"""``result.json``: what was outlined, how, and what it measures. It names neither the patient nor the source."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from SEACLib import __version__
from SEACLib.clicks import Clicks
from SEACLib.errors import SEACError
from SEACLib.geometry import Box
from SEACLib.lesion import Doubt
from SEACLib.report import Entry
from SEACLib.series import Series
from SEACLib.settings import Settings

RECORD = "result.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class StoredResult:
    """What it takes to outline a lesion again, and the whole ``record`` as `write_result` returned it."""

    clicks: Clicks
    settings: Settings
    doubts: tuple[Doubt, ...]
    input_hash: str
    record: dict[str, Any]


def read_result(folder: str | Path) -> StoredResult:
    """Read the ``result.json`` of a result folder."""
    path = Path(folder, RECORD)
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise SEACError(f"{path} is from a newer SEAC (format {record['format_version']}). Update SEAC to open it.")
        clicks = record["clicks"]
        return StoredResult(
            Clicks(clicks["include"], clicks["exclude"], clicks["limit"] and Box(**clicks["limit"])),
            Settings(**record["settings"]),
            tuple(Doubt[name.upper()] for name in record["doubts"]),
            record["input"]["sha256"],
            record,
        )
    except SEACError:
        raise
    except FileNotFoundError:
        raise SEACError(f"{folder} holds no {RECORD}. Give a folder that SEAC wrote a result to.") from None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SEACError(f"{path} is damaged or is not a SEAC result. Outline the lesion again.") from error


def make_record(series: Series, entry: Entry, files: list[str]) -> dict[str, Any]:
    """The content of ``result.json``, in JSON's own types."""
    record = {
        "format_version": FORMAT_VERSION,
        "seac_version": __version__,
        "name": entry.name,
        "input": {"sha256": series_hash(series), "time_source": series.time_source, **_acquisition(series)},
        "clicks": entry.clicks,
        "settings": entry.settings,
        "doubts": [doubt.name.lower() for doubt in entry.doubts],
        "measurements": entry.measurements,
        "comparison": next(iter(entry.comparisons.values()), None),
        "files": sorted(files),
    }
    return _plain(record)


def series_hash(series: Series) -> str:
    """The SHA-256 of the voxels as stored, their geometry and their timing. Names and paths are no part of it."""
    digest = hashlib.sha256(json.dumps(_acquisition(series)).encode())
    for phase in series.phases:
        digest.update(phase.dtype.str.encode())
        for plane in phase:
            digest.update(np.ascontiguousarray(plane).data)
    return digest.hexdigest()


def as_json(value: Any) -> str:
    """Strict JSON of nested dataclasses and containers, with null for NaN."""
    return json.dumps(_plain(value), indent=2, allow_nan=False)


def _acquisition(series: Series) -> dict[str, Any]:
    timing = {"times_s": series.times_s, "pre_contrast": series.pre_contrast, "dynamic": series.dynamic}
    return asdict(series.grid) | {"phases": len(series.phases)} | timing


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

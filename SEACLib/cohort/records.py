"""The small JSON files in which a cohort's folder keeps its state, and the digests that tie them to their input."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from SEACLib.cohort.cases import Case
from SEACLib.errors import SEACError
from SEACLib.io import atomic_write
from SEACLib.results import as_json

FORMAT_VERSION = 1


def read_record(path: Path) -> dict[str, Any] | None:
    """None if there is no such file."""
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        newer = record["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise SEACError(f"{path.name} is damaged or was not written by SEAC. Restore or delete it.") from None
    if newer:
        raise SEACError(f"{path.name} is from a newer SEAC (format {record['format_version']}). Update SEAC.")
    return record


def write_record(path: Path, content: Mapping[str, Any]) -> None:
    with atomic_write(path) as temporary:
        temporary.write_bytes(as_json({"format_version": FORMAT_VERSION, **content}).encode())


def digest(*values: Any) -> str:
    return hashlib.sha256(as_json(values).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def input_digest(case: Case) -> str:
    """Of the bytes of a case's files: copying a cohort changes nothing, and changing a voxel does."""
    return digest(
        *([file_digest(file) for file in case.files(column) if file.is_file()] for column in ("series", "reference"))
    )

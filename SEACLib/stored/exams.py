"""Which exam something was found in. An exam is known by its voxels and its grid, not by its files or its timing."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator

import numpy as np

from SEACLib.geometry import Grid
from SEACLib.series import Series
from SEACLib.stored.formats import Json, plain

_GRID_KEYS = ("size", "spacing", "origin", "direction")
_FIRST_RELEASE_KEYS = (*_GRID_KEYS, "phases", "times_s", "pre_contrast", "dynamic")
_STORED_TYPES = ("<i2", "<u2", "<f4", "|u1", "<i4", "<f8")


def exam_record(series: Series) -> Json:
    """It names neither the patient nor the source."""
    digests = {"sha256": hashlib.sha256("".join(sorted(series.digests)).encode()).hexdigest()}
    return plain(digests | {"phase_sha256": series.digests} | _facts(series) | {"stated": sorted(series.stated)})


def grid_record(grid: Grid) -> Json:
    return {key: getattr(grid, key) for key in _GRID_KEYS}


def restore_grid(record: Json) -> Grid:
    return Grid(*(record[key] for key in _GRID_KEYS))


def is_same_exam(record: Json, series: Series) -> bool:
    """It is still the same in another file format or number type, with other times, or with phases left out."""
    if not restore_grid(record).matches(series.grid):
        return False
    if record["phase_sha256"] is not None:
        stored, own = set(record["phase_sha256"]), set(series.digests)
        return stored <= own or own <= stored
    if "phases" not in record:  # Version 1 kept no more of a case that had failed.
        return True
    return record["sha256"] in first_release_hashes(series, record)


def first_release_hashes(series: Series, record: Json | None = None) -> Iterator[str]:
    """Version 1 hashed the timing and the number type with the voxels. These are the hashes that it may have had.

    ``record`` gives the timing that it was stored with. Without one, only the series' own type is tried.
    """
    facts = {key: (record or _facts(series))[key] for key in _FIRST_RELEASE_KEYS}
    headers = dict.fromkeys(json.dumps(facts | {"times_s": times}) for times in (facts["times_s"], None))
    for stored_type in (None, *(_STORED_TYPES if record else ())):
        for header in headers:
            digest = hashlib.sha256(header.encode())
            for phase in series.phases:
                digest.update((stored_type or phase.dtype.str).encode())
                for plane in phase:
                    with np.errstate(invalid="ignore"):
                        digest.update(np.ascontiguousarray(plane, stored_type).data)
            yield digest.hexdigest()


def _facts(series: Series) -> Json:
    timing = {name: getattr(series, name) for name in ("times_s", "time_source", "pre_contrast", "dynamic")}
    return grid_record(series.grid) | {"phases": len(series.phases)} | timing

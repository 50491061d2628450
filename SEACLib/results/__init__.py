"""The folder that holds one result."""

from SEACLib.results.change import read_finding, read_visits
from SEACLib.results.folder import (
    EXTRAS,
    FILES,
    OVERVIEW,
    Outputs,
    check_free,
    encode_result,
    save_result,
    stale_files,
    write_result,
)
from SEACLib.results.record import OUTLINE, RECORD, read_outline, read_record, read_result

__all__ = [
    "EXTRAS",
    "FILES",
    "OUTLINE",
    "OVERVIEW",
    "RECORD",
    "Outputs",
    "check_free",
    "encode_result",
    "read_finding",
    "read_outline",
    "read_record",
    "read_result",
    "read_visits",
    "save_result",
    "stale_files",
    "write_result",
]

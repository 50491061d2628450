"""The folder that holds one result."""

from SEACLib.results.folder import EXTRAS, OUTLINE, OVERVIEW, check_free, write_result
from SEACLib.results.record import RECORD, StoredResult, as_json, read_result, series_hash

__all__ = [
    "EXTRAS",
    "OUTLINE",
    "OVERVIEW",
    "RECORD",
    "StoredResult",
    "as_json",
    "check_free",
    "read_result",
    "series_hash",
    "write_result",
]

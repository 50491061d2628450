"""The figures of lesions as CSV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from SEACLib import figures
from SEACLib.arguments import checked
from SEACLib.io.tables import encode_table
from SEACLib.io.writing import write_file
from SEACLib.report.entry import Entry

_COLUMNS = ("lesion", "reference", "measure", "value", "unit", "key")


@checked
def write_measurements(path: str | Path, entries: Iterable[Entry]) -> None:
    """Save the measurements and comparisons, one unrounded figure a line."""
    write_file(path, encode_measurements(entries))


@checked
def encode_measurements(entries: Iterable[Entry]) -> bytes:
    return b"".join(encode_table((line for entry in entries for line in _lines(entry)), _COLUMNS))


def _lines(entry: Entry) -> Iterator[dict[str, object]]:
    change = figures.read(figures.CHANGE, entry.course.change) if entry.course else []
    own = "", chain(*figures.sections(entry.measurements).values(), change)
    compared = ((name, figures.read(figures.COMPARISON, found)) for name, found in entry.comparisons.items())
    for reference, readings in (own, *compared):
        for each in readings:
            cells = entry.lesion.name, reference, each.label, each.value, each.figure.unit, each.figure.key
            yield dict(zip(_COLUMNS, cells, strict=True))

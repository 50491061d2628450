"""The table and the contact sheet of a batch. A change to one case costs the work of that case alone."""

from __future__ import annotations

from itertools import chain
from typing import Any

from SEACLib import figures
from SEACLib.cohort.case_folder import TILE
from SEACLib.cohort.changes import CHANGES, ChangeTable
from SEACLib.cohort.columns import COLUMNS
from SEACLib.cohort.folder import FAILED, OK, PENDING, BatchFolder, Standing
from SEACLib.cohort.identifiers import tells_patients_apart
from SEACLib.features.catalogue import CATALOGUES, ROW_COLUMNS
from SEACLib.io.tables import column_key, encode_line, encode_table
from SEACLib.io.writing import Content
from SEACLib.report import render_page
from SEACLib.results import OVERVIEW
from SEACLib.stored import Json

TABLE, SHEET = "results.csv", "index.html"
_BRIEF = ("case", "finding", *COLUMNS)
_OWN = frozenset(map(column_key, (*_BRIEF, *ROW_COLUMNS)))


class Summary:
    """Holds each case's lines and tile as they are written.

    Attributes:
        rows: Each case's own row, without its descriptors and the cells that are carried from the list.
    """

    def __init__(self, batch: BatchFolder) -> None:
        self._batch, self._carried = batch, _carried_names(batch)
        presets = sorted({listing.descriptors.preset for listing in batch.cases.values() if listing.descriptors})
        descriptors = dict.fromkeys(column for preset in presets for column in CATALOGUES[preset].row_columns)
        self._columns = ("case", "finding", *dict.fromkeys(self._carried.values()), *COLUMNS, *descriptors)
        self.rows: dict[str, Json] = {}
        self.changes = ChangeTable(batch)
        self._lines: dict[str, bytes] = {}
        self._tiles: dict[str, str] = {}
        for key in batch.cases:
            self.update(key)

    @property
    def size(self) -> int:
        """The bytes of the table."""
        return sum(map(len, self._lines.values()))

    def update(self, key: str, standing: Standing | None = None) -> None:
        """Take a case as it is on the disk, or as it is about to be."""
        standing = standing or self._batch.standing(key)
        first, *added = self._batch.rows(key, standing)
        self.changes.update(key, standing)
        carried = self._batch.cases[key].carried.items()
        listed = {self._carried[column]: cell for column, cell in carried}
        # A label in the list is of the listed finding. It says nothing of one that a reviewer added.
        patient = {column: cell for column, cell in listed.items() if tells_patients_apart(column)}
        rows = (first | listed, *(row | patient for row in added))
        self._lines[key] = b"".join(encode_line(map(row.get, self._columns)) for row in rows)
        self.rows[key] = brief = {column: first.get(column) for column in _BRIEF}
        pictures = {"tile": TILE, "overview": OVERVIEW} if standing.result else None
        amount = figures.amount(standing.result["measurements"]).text if standing.result else ""
        self._tiles[key] = render_page("tile.html", key=key, row=brief, pictures=pictures, amount=amount)

    def worst_first(self) -> list[str]:
        return sorted(self.rows, key=lambda key: _quality(self.rows[key]))

    def files(self) -> dict[str, Content]:
        tiles = "\n".join(map(self._tiles.__getitem__, self.worst_first()))
        sheet = render_page("sheet.html", count=len(self.rows), tiles=tiles, table=TABLE)
        table = chain(encode_table([], self._columns), list(self._lines.values()))
        return {SHEET: sheet.encode(), TABLE: table, **({CHANGES: self.changes.encoded()} if self.changes else {})}


def _quality(row: Json) -> tuple[Any, ...]:
    """Sorts the worst first: failures, then leaks and misses, then by Dice or box overlap, then by doubts."""
    agreement = next((row[column] for column in ("dice", "box_overlap") if row[column] is not None), 1.0)
    if row["leak"] or row["miss"]:
        agreement -= 1
    status = FAILED if row["error"] else row["status"]
    return (FAILED, OK, PENDING).index(status), agreement, -len((row["doubts"] or "").split())


def _carried_names(batch: BatchFolder) -> dict[str, str]:
    """One name for a column however the lists spell it. One that is named like a result's gets a prefix."""
    listed = dict.fromkeys(column for listing in batch.cases.values() for column in listing.carried)
    keys = {column_key(column): column for column in reversed(listed)}
    names = {}
    for column in listed:
        name = spelt = keys[column_key(column)]
        while column_key(name) in _OWN or (name != spelt and column_key(name) in keys):
            name = f"listed_{name}"
        names[column] = name
    return names

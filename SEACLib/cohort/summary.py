"""The table and the contact sheet of a batch. Both are written without holding more than one whole row."""

from __future__ import annotations

from typing import Any

from SEACLib.cohort.figures import BOX_SCORES, MEASURES, SCORES
from SEACLib.cohort.folder import SHEET, TABLE, TILE, BatchFolder
from SEACLib.features.catalogue import ROW_COLUMNS
from SEACLib.io import atomic_write
from SEACLib.io.tables import column_key, write_table
from SEACLib.report import render_page
from SEACLib.results import OVERVIEW

_STATE = ("status", "error", "i", "j", "k", "click_source", "doubts", "review", "review_note", "automatic_ml")
_FIGURES = (*MEASURES, *SCORES, *BOX_SCORES)
_OWN = frozenset(map(column_key, (*_STATE, *_FIGURES, *ROW_COLUMNS)))


def write_summary(batch: BatchFolder) -> list[dict[str, Any]]:
    """Write both, and return each case's row without its descriptors, worst first."""
    carried = _carried_names(batch)
    brief = []

    def row(name: str) -> dict[str, Any]:
        cells = batch.row(name)
        brief.append({column: cells.get(column) for column in ("case", *_STATE, *_FIGURES)})
        return cells | {carried[column]: cell for column, cell in batch.cases[name].carried.items()}

    columns = ("case", *carried.values(), *_STATE, *_FIGURES, *(ROW_COLUMNS if batch.descriptors else ()))
    write_table(batch.path / TABLE, map(row, batch.cases), columns)
    brief.sort(key=quality)
    with atomic_write(batch.path / SHEET) as path:
        path.write_bytes(render_page("sheet.html", rows=brief, tile=TILE, overview=OVERVIEW, table=TABLE).encode())
    return brief


def quality(row: dict[str, Any]) -> tuple[Any, ...]:
    """Sorts the worst first: failures, then leaks and misses, then by Dice or box overlap, then by doubts."""
    agreement = next((row[column] for column in ("dice", "box_overlap") if row.get(column) is not None), 1.0)
    if row.get("leak") or row.get("miss"):
        agreement -= 1
    return ("failed", "ok", "pending").index(row["status"]), agreement, -len((row.get("doubts") or "").split())


def _carried_names(batch: BatchFolder) -> dict[str, str]:
    """A column of the case list that is named like one of the results gets a prefix."""
    listed = list(next(iter(batch.cases.values())).carried)
    names = {}
    for column in listed:
        name = column
        while column_key(name) in _OWN or (name != column and name in listed):
            name = f"listed_{name}"
        names[column] = name
    return names

"""Clicks from Slicer's markups files and tables of control points."""

from __future__ import annotations

import csv
import json
import math
import re
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from pathlib import Path

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Vector, as_vector, flip_ras
from SEACLib.io.checks import read_small
from SEACLib.io.names import words
from SEACLib.io.tables import read_table

MAX_MEGABYTES = 8
_EXCLUDING = {"exclude", "excluded", "background", "outside"}
_SYSTEMS = {"0": "RAS", "RAS": "RAS", "1": "LPS", "LPS": "LPS"}
_MILLIMETRES = {"mm": 1.0, "um": 0.001}
_IS_PLACED = dict.fromkeys(("", "2", "defined"), True)
_IS_PLACED |= dict.fromkeys(("0", "undefined", "1", "preview", "3", "missing"), False)
_FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"


@checked
def read_points(path: str | Path, *, needs_include: bool = True) -> tuple[list[Vector], list[Vector]]:
    """The LPS positions to include and to exclude, from a .mrk.json or .fcsv file, or a table as Slicer exports it.

    A point is excluded if its label says so: 'exclude', 'background', 'outside' or, as its first word, 'negative'.
    """
    path = Path(path)
    content = read_small(path, MAX_MEGABYTES, "Give a list of points.")
    text = TextIOWrapper(BytesIO(content), "utf-8-sig", errors="replace").read()
    parse = {".json": _markups_points, ".fcsv": _fcsv_points}.get(path.suffix.lower())
    try:
        points = list(parse(text) if parse else _table_points(path))
    except SEACError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise SEACError(f"Cannot read the points in {path.name}: {cause}.\nSave them again from Slicer.") from error
    include = [position for label, position in points if not _excludes(label)]
    if not (include or (points and not needs_include)):
        raise SEACError(f"{path.name} holds no point to include. Place one inside the lesion.")
    return include, [position for label, position in points if _excludes(label)]


def _excludes(label: str) -> bool:
    """A lesion may well be labelled 'triple negative'."""
    named = words(label)
    return named[:1] == ["negative"] or not _EXCLUDING.isdisjoint(named)


def _markups_points(text: str) -> Iterator[tuple[str, Vector]]:
    for markup in json.loads(text)["markups"]:
        if markup.get("type") in ("ROI", "Plane"):  # their point is a centre, not a click
            continue
        unit = markup.get("coordinateUnits", "mm")
        scale = _MILLIMETRES[unit if isinstance(unit, str) else unit[0]]
        for point in markup.get("controlPoints", []):
            if _IS_PLACED[point.get("positionStatus", "").strip().lower()]:
                position = [float(value) * scale for value in point["position"]]
                yield point.get("label") or "", _lps(position, markup.get("coordinateSystem", "LPS"))


def _fcsv_points(text: str) -> Iterator[tuple[str, Vector]]:
    header = {key.lower(): value for key, value in re.findall(r"(?m)^#\s*(\w+)\s*=\s*(.*?)[,\s]*$", text)}
    columns = [name.strip().lower() for name in header.get("columns", _FCSV_COLUMNS).split(",")]
    for row in csv.reader(line for line in text.splitlines() if line.strip(", \t") and not line.startswith("#")):
        cells = dict(zip(columns, row, strict=False))
        status, *_ = [*row[len(columns) :], ""]  # Slicer 5 adds it without naming it
        if status.strip() not in _IS_PLACED or any(row[len(columns) + 2 :]):
            raise ValueError("a line has more cells than there are columns")
        if _IS_PLACED[status.strip()]:
            position = [float(cells[axis]) for axis in "xyz"]
            yield cells.get("label", ""), _lps(position, header["coordinatesystem"])


def _table_points(path: Path) -> Iterator[tuple[str, Vector]]:
    table = read_table(path, optional=("label", "defined", *"lpras"))
    systems = [system for system in ("LPS", "RAS") if set(system.lower()) <= set(table.columns)]
    if len(systems) != 1:
        raise SEACError(f"The points in {path.name} may be LPS or RAS. Name their columns either l, p, s or r, a, s.")
    for row in table.rows:
        if row.get("defined", "").lower() != "false" and row.number("defined") != 0:
            yield row.get("label", ""), _lps([row.number(axis) for axis in systems[0].lower()], systems[0])


def _lps(position: list[float], system: str) -> Vector:
    if len(position) != 3 or not all(map(math.isfinite, position)):
        raise ValueError(f"{position} is not a position")
    return flip_ras(position) if _SYSTEMS[system.strip().upper()] == "RAS" else as_vector(position)

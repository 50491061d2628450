"""Tables, read as people and spreadsheets save them, and written so that a spreadsheet runs none of their text."""

from __future__ import annotations

import codecs
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.io import numerals
from SEACLib.io.checks import read_small
from SEACLib.io.numerals import NUMBER, QUANTITY
from SEACLib.io.workbooks import CellValue, Lines, read_sheets
from SEACLib.io.writing import write_file

MAX_MEGABYTES, MAX_LINES, MAX_CELLS = 64, 200_000, 4_000_000
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
"""What stands for a missing value, in lower case."""

_SUMMARIES = ("total", "grand_total", "sum", "average", "mean", "median")
_WORKBOOKS, _OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")
_MOST_TITLE_LINES, _SAMPLE_CHARACTERS = 20, 1 << 20
_FORMULA = re.compile(r"'*\s*[-+=@]")

_Record = tuple[int, list[str]]
"""The number of a line, and its cells."""


class Row(dict[str, str]):
    """The text of each column, without the spaces around it. ``place`` names the file and line, for messages."""

    def __init__(self, cells: Iterable[tuple[str, str]], place: str) -> None:
        super().__init__(cells)
        self.place = place

    def number(self, column: str) -> float:
        """A cell as a finite number, or NaN if it is missing."""
        text = self.get(column, "").replace("−", "-")
        if text.lower() in MISSING:
            return math.nan
        if not NUMBER.fullmatch(text) or math.isinf(float(text)):
            raise SEACError(f"{self.place}: {text!r} in column {column!r} is not a number. Write it like -1234.5.")
        return float(text)


@dataclass(frozen=True)
class Table:
    """Every row has every column."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def quantities(rows: Sequence[Row], column: str) -> list[float]:
    """Each row's `Row.number` in a column whose cells may all carry the same unit, as in '12 mm'."""
    found = {text: QUANTITY.fullmatch(text) for row in rows if (text := row.get(column, "")).lower() not in MISSING}
    units = {(match["unit"] or "").strip().casefold() for match in found.values() if match}
    if len(units - {""}) > 1:
        raise SEACError(f"Column {column!r} has several units ({', '.join(sorted(units - {''})[:4])}). Use one.")
    if units and "" not in units:
        bare = {text: match["number"] for text, match in found.items() if match}
        rows = [Row([(column, bare.get(row[column], row[column]))], row.place) for row in rows]
    return [row.number(column) for row in rows]


def read_table(path: str | Path, required: Sequence[str] = (), optional: Sequence[str] = ()) -> Table:
    """Read an .xlsx workbook, or UTF-8 text separated by commas, semicolons or tabs, with at least one row.

    The columns named in ``required`` and ``optional`` are found in any letter case, with spaces for underscores, and
    take the spelling given here. Titles above the header, empty rows and columns, and an unnamed first column of row
    numbers are skipped. Decimal commas become points.
    """
    path = Path(path)
    if not (records := _records(path, required, optional)):
        raise SEACError(f"{path.name} is empty. Give a table with a header and rows.")
    start = _header_position(path, records, required)
    spelling = {_loose_key(name): name for name in optional} | {column_key(n): n for n in (*optional, *required)}
    header = [spelling.get(column_key(name)) or spelling.get(_loose_key(name), name) for name in records[start][1]]
    columns = tuple(filter(None, header))
    [(name, count)] = Counter(map(column_key, columns)).most_common(1)
    if count > 1:
        raise SEACError(f"{path.name} has {count} columns named {name!r}. Give each column its own name.")

    rows, width = [], max(len(header), min((len(cells) for _, cells in records[start + 1 :]), default=0))
    for line, cells in records[start + 1 :]:
        place = f"{path.name}, line {line}"
        _check_row(cells, header, place)
        if len(cells) > width:
            raise SEACError(f"{place} has more cells than the others. Put quotation marks around one with a comma.")
        padded = cells + [""] * len(header)
        rows.append(Row(((name, str(cell)) for name, cell in zip(header, padded, strict=False) if name), place))
    if not rows:
        raise SEACError(f"{path.name} has no rows below its header. Add at least one.")
    return Table(columns, tuple(rows))


@checked
def write_table(path: str | Path, rows: Iterable[Mapping[str, object]], columns: Iterable[str] | None = None) -> None:
    write_file(path, encode_table(rows, columns))


def encode_table(rows: Iterable[Mapping[str, object]], columns: Iterable[str] | None = None) -> Iterator[bytes]:
    """UTF-8 with the mark by which Excel knows it. None, NaN and absent cells are empty, and truth values 1 and 0.

    The columns are by default those of all rows, in the order of their first appearance. If they are given, only one
    row is held at a time.
    """
    if columns is None:
        rows = list(rows)
        columns = (name for row in rows for name in row)
    names = list(dict.fromkeys(columns))
    yield codecs.BOM_UTF8 + encode_line(names)
    for row in rows:
        yield encode_line(map(row.get, names))


def encode_line(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(map(_written, cells))
    return line.getvalue().encode(errors="replace")


def column_key(name: str) -> str:
    """What the spellings of one column's name have in common."""
    return "_".join(name.casefold().split())


def _loose_key(name: str) -> str:
    """An optional column that was typed as 'times (s)' must not be taken to be absent."""
    return column_key(re.sub(r"[-()\[\]:]", " ", name))


def _check_row(cells: list[str], header: list[str], place: str) -> None:
    label = next(filter(None, cells))
    if len(cells) == 1 < len(header) or column_key(label).rstrip(":") in _SUMMARIES:
        raise SEACError(f"{place}: {label!r} starts a note or a summary, not a row of data. Delete the line.")
    for position, cell in enumerate(cells[1:], 1):
        if cell and not any(header[position : position + 1]):
            raise SEACError(f"{place}: {cell!r} is in column {position + 1}, which has no name. Name or clear it.")


def _written(value: object) -> str:
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return ""
    text = str(int(value) if isinstance(value, bool | np.bool_) else value)
    return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def _unescaped(cell: str) -> str:
    if isinstance(cell, CellValue):
        return cell
    return (cell.removeprefix("'") if _FORMULA.match(cell) else cell).replace("\0", "").strip()


def _records(path: Path, required: Sequence[str], optional: Sequence[str]) -> list[_Record]:
    """The lines that hold anything. Of a workbook, those of the one sheet that names most of the columns."""
    content = read_small(path, MAX_MEGABYTES, "Split the table.")
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise SEACError(f"Cannot read {path.suffix} files. Save {path.name} as .xlsx or 'CSV UTF-8'.")
    if path.suffix.lower() not in _WORKBOOKS:
        return _text_records(content, path)
    sheets = {name: _filled(lines) for name, lines in read_sheets(content, path).items()}

    wanted = set(map(column_key, required or optional))

    def fit(records: list[_Record]) -> int:
        return max((len(wanted & {*map(column_key, cells)}) for _, cells in records[:_MOST_TITLE_LINES]), default=0)

    best = max(map(fit, sheets.values()), default=0)
    fitting = [name for name, records in sheets.items() if fit(records) == best]
    if len(fitting) > 1 and best >= len(required):
        raise SEACError(f"{path.name} has the table on several sheets ({', '.join(fitting)}). Hide all but one.")
    records = sheets[fitting[0]] if fitting else []
    texts = [(line, ["" if isinstance(cell, CellValue) else cell for cell in cells]) for line, cells in records]
    _check_decimal_marks(path, texts, "Convert the cell from text to a number.")
    return records


def _filled(lines: Lines) -> list[_Record]:
    return [(line, cells) for line, raw in lines if any(cells := [_unescaped(cell) for cell in raw])]


def _text_records(content: bytes, path: Path) -> list[_Record]:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise SEACError(f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8' or .xlsx.") from None
    lines = re.sub(r'"[^"]*"', "", text[:_SAMPLE_CHARACTERS]).split("\n")
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    _check_extent(path, text.count("\n"), text.count(separator))
    reader = csv.reader(
        (line[0] for line in re.finditer(".*\n?", text)), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        records = _filled((reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise SEACError(f"{path.name}, line {reader.line_num}: {error}. Check its quotation marks.") from None
    _check_extent(path, len(records), len(records) * max((len(cells) for _, cells in records), default=0))
    with_commas = (cell for _, cells in records for cell in cells if "," in cell)
    if numerals.GROUPED.search(text) and (separator != "," or "," in numerals.shown_marks(with_commas)):
        remedy = "Save the table as .xlsx, or with commas between its cells and no separators of thousands."
        _check_decimal_marks(path, records, remedy)
    if separator != ",":  # between commas, a quoted "2,3" may as well be a list
        for _, cells in records:
            cells[:] = [numerals.with_decimal_point(cell) if "," in cell else cell for cell in cells]
    return records


def _check_extent(path: Path, lines: int, cells: int) -> None:
    if lines > MAX_LINES or cells > MAX_CELLS:
        raise SEACError(f"{path.name} has over {MAX_LINES:,} lines or {MAX_CELLS:,} cells. Split the table.")


def _check_decimal_marks(path: Path, records: list[_Record], remedy: str) -> None:
    """For a table that may be from a land where 1.046 is a thousand and 1,046 is one."""
    marks = numerals.shown_marks(cell for _, cells in records for cell in cells)
    for column in zip_longest(*(cells for _, cells in records), fillvalue=""):
        if number := numerals.ambiguous(column, marks):
            line = next(line for (line, _), cell in zip(records, column, strict=True) if number in cell)
            whole, decimal = re.sub("[.,]", "", number), number.replace(",", ".")
            raise SEACError(
                f"{path.name}, line {line}: {number!r} is ambiguous. It may be {whole} or {decimal}.\n{remedy}"
            )


def _header_position(path: Path, records: list[_Record], required: Sequence[str]) -> int:
    """The first record that is too full to be a title, and names the required columns."""
    filled = [sum(map(bool, cells)) for _, cells in records]
    half = max(filled) / 2
    candidates = [position for position, count in enumerate(filled) if count > half]

    def missing(position: int) -> list[str]:
        present = set(map(column_key, records[position][1]))
        return [name for name in required if column_key(name) not in present]

    best = min(candidates, key=lambda position: len(missing(position)))
    if missing(best):
        names = " or ".join(map(repr, missing(best)))
        raise SEACError(f"{path.name} has no column {names}. Name it in the header (line {records[best][0]}).")
    return best

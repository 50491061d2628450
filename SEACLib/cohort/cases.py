"""The cases of a cohort, from a case list or a MAMA-MIA download."""

from __future__ import annotations

import glob
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from SEACLib.arguments import checked
from SEACLib.clicks import Clicks
from SEACLib.cohort.identifiers import is_identifying, without_identifiers
from SEACLib.cohort.mama_mia import mama_mia_rows, mama_mia_times
from SEACLib.cohort.records import digest
from SEACLib.cohort.schedule import Appointment, appointments
from SEACLib.cohort.seeds import deepest_voxel
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid, Index, as_index
from SEACLib.io import ExamOptions, read_region
from SEACLib.io.clocks import UNKNOWN, Timing
from SEACLib.io.containers import files_in, stored_at
from SEACLib.io.sidecars import sidecars_of
from SEACLib.io.tables import MISSING, Row, read_table
from SEACLib.lesion import FTV_LIMITS, Lesion
from SEACLib.region import Region
from SEACLib.results import read_outline
from SEACLib.series import Series

REFERENCES = ("reference", *(f"reference_{number}" for number in range(2, 10)))
"""The columns of readers' outlines. The first scores SEAC's, and the others count for the agreement of sizes alone."""
INPUT_COLUMNS = (
    *("case", "finding", "series", "i", "j", "k", "include_ijk", "exclude_ijk"),
    *("series_choice", "contrasts", "times_s", "leave_out", "last_pre_contrast", "motion_correction"),
    "nipples_lps",
    *("ftv_box", *(f"ftv_{name}" for name in FTV_LIMITS)),
    *(column + ending for column in ("mask", *REFERENCES) for ending in ("", "_segment")),
)
"""These are never carried through to the results, as the paths and series names among them can name a patient."""

_UNSAFE_NAME = re.compile(r'^\.|\.$|[<>:"/\\|?*\x00-\x1f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_OWN_NAME = re.compile(r"set-aside|seac-earlier|.*\.(json|nrrd|png|html|csv|gz|dcm)", re.IGNORECASE)
_LONGEST_NAME_BYTES = 200
_VISIT_COLUMNS = ("patient", "finding", "visit")
_SWITCH = dict.fromkeys(("1", "yes", "true", "on"), True) | dict.fromkeys(("0", "no", "false", "off"), False)


@checked
@dataclass(frozen=True)
class Case:
    """A row of a case list, whose paths start at ``folder``. Cells are read when needed: a bad one fails one case.

    Attributes:
        key: The path of its results: its name or, if other rows have that too, "name/finding".
        source: Tells its list from others, and does not say where that is.
        carried: The cells that go on to the results.
        options: How every exam of the list is read, where its own cells say nothing.
        ftv: The same for the fields of its `FtvRule`.
        timing: What the table of its collection says of its phases.
        appointment: Its place among the visits of its finding, if it has a patient and a visit.
    """

    row: Row
    folder: Path
    key: str
    source: str
    carried: dict[str, str]
    options: ExamOptions = field(default_factory=ExamOptions)
    ftv: Mapping[str, Any] = field(default_factory=dict)
    timing: Timing = UNKNOWN
    appointment: Appointment | None = None

    @property
    def name(self) -> str:
        return _text(self.row, "case")

    @property
    def finding(self) -> str:
        return _text(self.row, "finding")

    @property
    def patient(self) -> str:
        """Without one, a case is its own patient."""
        return unicodedata.normalize("NFC", self.row.get("patient") or self.name).casefold()

    @property
    def identifying(self) -> list[str]:
        """The columns whose cells are not carried because they may identify the patient."""
        return [column for column in self.row if column not in INPUT_COLUMNS and is_identifying(column)]

    @property
    def exam_options(self) -> ExamOptions:
        """Those of the list, changed by each cell that is filled in."""
        last = self._phases("last_pre_contrast")
        if len(last) > 1:
            raise SEACError(f"{self.row.place}: last_pre_contrast has {len(last)} numbers. Give one.")
        if len(nipples := self._numbers("nipples_lps")) % 3:
            raise SEACError(f"{self.row.place}: nipples_lps has {len(nipples)} numbers. Give three for each nipple.")
        cells: dict[str, Any] = {
            "nipples_lps": [nipples[first : first + 3] for first in range(0, len(nipples), 3)] or None,
            "choose": self.row.get("series_choice") or None,
            "contrasts": self._switch("contrasts"),
            "times_s": self._numbers("times_s") or None,
            "leave_out": () if self.row.get("leave_out", "").lower() == "none" else self._phases("leave_out") or None,
            "last_pre_contrast": last[0] if last else None,
            "motion_correction": self._switch("motion_correction"),
        }
        return replace(self.options, **{name: value for name, value in cells.items() if value is not None})

    @property
    def ftv_changes(self) -> dict[str, Any]:
        """The fields of its `FtvRule` that its cells or the list's options give."""
        numbers = {name: self.row.number(f"ftv_{name}") for name in FTV_LIMITS}
        box = {"box": found} if (found := self._box("ftv_box")) else {}
        return {**self.ftv, **box} | {name: number for name, number in numbers.items() if not math.isnan(number)}

    @property
    def instructions(self) -> list[object]:
        """How to read, measure and score it, but for the paths: where a file lies makes no difference."""
        scoring = (self.row.get(each, "") for each in ("reference_segment", "reference_box"))
        return [self.exam_options, sorted(self.ftv_changes.items()), *scoring, *(self.timing[0] or ())]

    @property
    def pointers(self) -> list[str]:
        """The cells that say what to outline."""
        click = (re.sub(r"\.0*$", "", self.row.get(axis, "")) for axis in "ijk")
        return [*click, *(self.row.get(each, "") for each in ("include_ijk", "exclude_ijk", "mask_segment"))]

    @property
    def listed_click(self) -> Index | None:
        numbers = [self.row.number(axis) for axis in "ijk"]
        return None if all(map(math.isnan, numbers)) else as_index(numbers)

    @property
    def is_followed(self) -> bool:
        """Whether it is a later visit whose row points at nothing."""
        is_pointed = self.paths("mask") or any(_is_filled(self.row.get(axis, "")) for axis in "ijk")
        return bool(self.appointment and self.appointment.earlier and not is_pointed)

    @property
    def reference_box(self) -> Box | None:
        return self._box("reference_box")

    def paths(self, column: str) -> list[Path]:
        """The paths in a cell, which separates several with "|". They may be written as on Windows."""
        names = filter(None, map(str.strip, self.row.get(column, "").replace("\\", "/").split("|")))
        return [self.folder / name for name in names]

    def files(self, column: str) -> list[Path]:
        """The files at those paths. A header such as ``exam.hdr`` comes with its voxels, ``exam.img``."""
        found: list[Path] = []
        for path in self.paths(column):
            detached = path.suffix.lower() in (".hdr", ".img", ".mhd", ".nhdr")
            found += sorted(path.parent.glob(f"{glob.escape(path.stem)}.*")) if detached else files_in(stored_at(path))
            found += filter(Path.is_file, sidecars_of(path))
        return found

    def read_series(self) -> Series:
        return self.exam_options.read(self.paths("series"), timing=self.timing)

    def read_reference(self, grid: Grid) -> Region | None:
        path = self._only_path("reference")
        return read_region(path, grid, segment=self.row.get("reference_segment") or None) if path else None

    def read_finding(self, column: str, grid: Grid) -> Lesion | None:
        """The outline in a column, with any history that its file holds."""
        path = self._only_path(column)
        return read_outline(path, grid, segment=self.row.get(f"{column}_segment") or None) if path else None

    def read_mask(self, grid: Grid) -> Lesion | None:
        """The outline to measure, in place of one from a click."""
        if not (mask := self.read_finding("mask", grid)):
            return None
        if mask.site.box.is_empty:
            raise SEACError(f"{self.row.place}: the mask is empty. Check that it is the right file and segment.")
        return mask

    def clicks(self, *first: Index) -> Clicks:
        """These, and the listed clicks that correct the outline."""
        return Clicks((*first, *self._voxels("include_ijk")), self._voxels("exclude_ijk"))

    def click(self, reference: Region | None) -> Index | None:
        """The listed click, or else the deepest voxel of any reference."""
        return self.listed_click or (None if reference is None else deepest_voxel(reference))

    def _only_path(self, column: str) -> Path | None:
        if len(paths := self.paths(column)) > 1:
            raise SEACError(f"{self.row.place}: there are {len(paths)} {column}s. Give one.")
        return next(iter(paths), None)

    def _voxels(self, column: str) -> tuple[Index, ...]:
        cell = self.row.get(column, "")
        numbers = [] if cell.lower() in MISSING else re.findall(r"[^\s|,;()\[\]]+", cell)
        if len(numbers) % 3 or not all(map(str.isdecimal, numbers)):
            raise SEACError(
                f"{self.row.place}: {cell!r} in column {column!r} is no list of voxels like 86 46 48 | 9 5 7."
            )
        return tuple(as_index(numbers[start : start + 3]) for start in range(0, len(numbers), 3))

    def _numbers(self, column: str) -> list[float]:
        cell = self.row.get(column, "")
        words = [] if cell.lower() in MISSING else cell.split()
        return [Row([(column, word)], self.row.place).number(column) for word in words]

    def _phases(self, column: str) -> list[int]:
        numbers = self._numbers(column)
        if not all(number.is_integer() and number >= 0 for number in numbers):
            raise SEACError(f"{self.row.place}: {self.row[column]!r} in column {column!r} is no phase. Count from 0.")
        return list(map(int, numbers))

    def _box(self, column: str) -> Box | None:
        corners = self._numbers(column)
        if len(corners) not in (0, 6):
            raise SEACError(f"{self.row.place}: {column} has {len(corners)} numbers. Give i0 j0 k0 i1 j1 k1.")
        return Box.spanning(corners) if corners else None

    def _switch(self, column: str) -> bool | None:
        cell = self.row.get(column, "")
        word = cell.lower().removesuffix(".0")
        if word not in _SWITCH and word not in MISSING:
            raise SEACError(f"{self.row.place}: {cell!r} in column {column!r} is no switch. Write yes or no.")
        return _SWITCH.get(word)


@checked
def read_cases(
    source: str | Path, options: ExamOptions | None = None, ftv: Mapping[str, Any] | None = None
) -> list[Case]:
    """Read a case list, or a folder laid out as MAMA-MIA is. Each name is fit to name a folder of its own.

    ``options``, and the fields of an `FtvRule` in ``ftv``, hold for every case whose own cells do not say otherwise.
    """
    source = Path(source).absolute()
    if source.is_dir():
        rows, times = mama_mia_rows(source), mama_mia_times(source)
    else:
        table = read_table(source, ("case", "series"), (*INPUT_COLUMNS, "patient", "visit", "reference_box"))
        if 0 < len(set("ijk") & set(table.columns)) < 3:
            raise SEACError(f"{source.name} has no clicks, only a part of each. Give all of the columns i, j and k.")
        rows, times = list(table.rows), {}
    names = [_text(row, "case") for row in rows]
    listed = [{column: cell for column, cell in row.items() if column not in INPUT_COLUMNS} for row in rows]
    folder, name = source if source.is_dir() else source.parent, digest(source.name)[:8]
    keys, cases = _keys(rows), []
    visits = [(key, *(_text(row, each) for each in _VISIT_COLUMNS)) for key, row in zip(keys, rows, strict=True)]
    plans = appointments([(key, who, what, when) for key, who, what, when in visits if who and _is_filled(when)])
    for row, key, carried in zip(rows, keys, without_identifiers(listed, names), strict=True):
        plan, timing = plans.get(key), times.get(key.casefold(), UNKNOWN)
        cells = carried | ({"visit": plan.label} if plan else {})
        cases.append(Case(row, folder, key, name, cells, options or ExamOptions(), ftv or {}, timing, plan))
    return cases


def _is_filled(cell: str) -> bool:
    return cell.lower() not in MISSING


def _keys(rows: list[Row]) -> list[str]:
    counts = Counter(_text(row, "case").casefold() for row in rows)
    firsts: dict[str, Row] = {}
    keys: dict[str, tuple[str, Row]] = {}
    for row in rows:
        name, place = _text(row, "case"), row.place
        if not (name and row["series"]):
            raise SEACError(f"{place}: the {'series' if name else 'case'} is empty. Fill it in, or delete the line.")
        parts = [name, _text(row, "finding")] if counts[name.casefold()] > 1 and row.get("finding") else [name]
        for part in parts:
            is_own = part is not name and _OWN_NAME.fullmatch(part)
            if is_own or _UNSAFE_NAME.search(part) or len(part.encode()) > _LONGEST_NAME_BYTES:
                raise SEACError(f"{place}: {part!r} cannot name a folder of results. Use letters, digits, '-' and '_'.")
        key, first = "/".join(parts), firsts.setdefault(name.casefold(), row)
        twin = keys.setdefault(key.casefold(), (key, row))[1]
        if twin is not row or _text(first, "case") != name or first["series"] != row["series"]:
            raise SEACError(
                f"{place}: the case {name!r} is also at {(first if twin is row else twin).place}. Give each its own "
                "name or, for several findings in one exam, give each row its own name in a column finding."
            )
    return [key for key, _ in keys.values()]


def _text(row: Row, column: str) -> str:
    return unicodedata.normalize("NFC", row.get(column, ""))

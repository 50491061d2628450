"""The cases of a cohort, from a case list or a MAMA-MIA download."""

from __future__ import annotations

import glob
import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from SEACLib.cohort.seeds import deepest_voxel
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid, Index, as_index
from SEACLib.io import adjust_series, read_region, read_series
from SEACLib.io.exams import files_in
from SEACLib.io.tables import Row, read_table
from SEACLib.region import Region
from SEACLib.series import Series

INPUT_COLUMNS = ("case", "series", "series_choice", "times_s", "i", "j", "k", "reference", "reference_segment")
"""These are never carried through to the results, as the paths and series names among them can name a patient."""

_UNSAFE_NAME = re.compile(r'^\.|\.$|[<>:"/\\|?*\x00-\x1f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_LONGEST_NAME_BYTES = 200


@dataclass(frozen=True)
class Case:
    """A row of a case list, whose paths start at ``folder``. Cells are read when needed: a bad one fails one case."""

    row: Row
    folder: Path

    @property
    def name(self) -> str:
        return unicodedata.normalize("NFC", self.row["case"])

    @property
    def patient(self) -> str:
        """Without one, a case is its own patient."""
        return unicodedata.normalize("NFC", self.row.get("patient") or self.name).casefold()

    @property
    def carried(self) -> dict[str, str]:
        return {column: cell for column, cell in self.row.items() if column not in INPUT_COLUMNS}

    @property
    def instructions(self) -> list[object]:
        """The cells that a result depends on, but for the paths: where a file lies makes no difference."""
        cells = (
            self.row.get(column, "") for column in ("series_choice", "times_s", "reference_segment", "reference_box")
        )
        return [*cells, *(re.sub(r"\.0*$", "", self.row.get(axis, "")) for axis in "ijk")]

    @property
    def listed_click(self) -> Index | None:
        numbers = [self.row.number(axis) for axis in "ijk"]
        return None if all(map(math.isnan, numbers)) else as_index(numbers)

    @property
    def reference_box(self) -> Box | None:
        corners = self._numbers("reference_box")
        if len(corners) not in (0, 6):
            raise SEACError(f"{self.row.place}: reference_box has {len(corners)} numbers. Give i0 j0 k0 i1 j1 k1.")
        return Box.spanning(corners) if corners else None

    def paths(self, column: str) -> list[Path]:
        """The paths in a cell, which separates several with "|". They may be written as on Windows."""
        names = filter(None, map(str.strip, self.row.get(column, "").replace("\\", "/").split("|")))
        return [self.folder / name for name in names]

    def files(self, column: str) -> list[Path]:
        """The files at those paths. A header such as ``exam.hdr`` comes with its voxels, ``exam.img``."""
        found: list[Path] = []
        for path in self.paths(column):
            detached = path.suffix.lower() in (".hdr", ".img", ".mhd", ".nhdr")
            found += sorted(path.parent.glob(f"{glob.escape(path.stem)}.*")) if detached else files_in(path)
        return found

    def read_series(self) -> Series:
        series = read_series(self.paths("series"), choose=self.row.get("series_choice") or None)
        times = self._numbers("times_s")
        return adjust_series(series, times_s=times) if times else series

    def read_reference(self, grid: Grid) -> Region | None:
        paths = self.paths("reference")
        if len(paths) > 1:
            raise SEACError(f"{self.row.place}: there are {len(paths)} references. Give one.")
        return read_region(paths[0], grid, segment=self.row.get("reference_segment") or None) if paths else None

    def click(self, reference: Region | None) -> Index:
        """The listed click, or else the deepest voxel of the reference."""
        if click := self.listed_click:
            return click
        if reference is None:
            raise SEACError(f"{self.row.place}: there is no click. Fill in i, j and k, or give a reference.")
        return deepest_voxel(reference)

    def _numbers(self, column: str) -> list[float]:
        words = self.row.get(column, "").split()
        return [Row([(column, word)], self.row.place).number(column) for word in words]


def read_cases(source: str | Path) -> list[Case]:
    """Read a CSV case list, or a folder laid out as MAMA-MIA is. Each name is fit to name a folder of its own."""
    source = Path(source).absolute()
    if source.is_dir():
        cases = [Case(row, source) for row in _mama_mia_rows(source)]
    else:
        table = read_table(source, ("case", "series"), (*INPUT_COLUMNS, "patient", "reference_box"))
        if "reference" not in table.columns and not set("ijk") <= set(table.columns):
            raise SEACError(f"{source.name} has no clicks. Add the columns i, j and k, or a column reference.")
        cases = [Case(row, source.parent) for row in table.rows]
    seen: dict[str, Case] = {}
    for case in cases:
        name, place = case.name, case.row.place
        if not (name and case.row["series"]):
            raise SEACError(f"{place}: the {'series' if name else 'case'} is empty. Fill it in, or delete the line.")
        if _UNSAFE_NAME.search(name) or len(name.encode()) > _LONGEST_NAME_BYTES:
            raise SEACError(f"{place}: {name!r} cannot name a folder of results. Use letters, digits, '-' and '_'.")
        if (first := seen.setdefault(name.casefold(), case)) is not case:
            raise SEACError(f"{place}: the case {name!r} is also at {first.row.place}. Give each its own name.")
    return cases


def _mama_mia_rows(root: Path) -> list[Row]:
    """``images/NAME/`` holds a file for each phase, and ``segmentations/expert/name.nii.gz`` the reference."""
    exams = sorted(path.name for path in root.glob("images/*/"))
    masks = {path.name.partition(".nii")[0].casefold(): path.name for path in root.glob("segmentations/expert/*.nii*")}
    if not (exams and masks):
        raise SEACError(f"{root.name} lacks MAMA-MIA's images/ and segmentations/expert/. Give a CSV list of cases.")
    rows = []
    for name in exams:
        mask = masks.get(name.casefold(), f"{name}.nii.gz")
        cells = {"case": name, "series": f"images/{name}", "reference": f"segmentations/expert/{mask}"}
        rows.append(Row(cells.items(), f"images/{name}"))
    return rows

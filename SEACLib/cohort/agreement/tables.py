"""The readings of a whole cohort, as tables, plots and a page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from SEACLib.arguments import checked
from SEACLib.cohort.agreement.readings import (
    CORRECTION,
    EDITED,
    MASK,
    MEASURES,
    READERS,
    REVIEWED,
    SEAC,
    Readings,
    patient_of,
)
from SEACLib.cohort.agreement.sizes import RatedSizes
from SEACLib.cohort.cases import Case
from SEACLib.io.tables import encode_table
from SEACLib.io.writing import Content, check_folder, sole_writer, write_folder
from SEACLib.report import render_page
from SEACLib.stored import Json
from SEACLib.view import png

PAGE, _TABLE, _SIZES = "agreement.html", "agreement.csv", "agreement-sizes.csv"
_PLOT = "agreement-{}-and-{}.png"
_RATERS = (SEAC, MASK, EDITED, *READERS.values(), REVIEWED, CORRECTION)
_CAVEATS = {
    EDITED: "These are SEAC's outlines as a person edited them in their folders.",
    REVIEWED: "These are the outlines that the reviewer accepted or corrected: SEAC's work and a person's together. "
    "Rejected cases are missing, which flatters them.",
    CORRECTION: "Not an independent reading: the reviewer started from the outline, and only those that were changed "
    "count. It shows how large the corrections were.",
}


@dataclass(frozen=True)
class RaterPair:
    """Two raters, and each size that both gave."""

    first: str
    second: str
    sizes: list[RatedSizes]

    @property
    def caveat(self) -> str:
        return " ".join(_CAVEATS[rater] for rater in (self.first, self.second) if rater in _CAVEATS)

    @property
    def file(self) -> str:
        """That of its `plot`."""
        return _PLOT.format(*(rater.lower().replace("'", "").replace(" ", "-") for rater in (self.first, self.second)))

    @cached_property
    def plot(self) -> Image.Image:
        from SEACLib.cohort.agreement.plots import plot_agreement

        return plot_agreement(self.first, self.second, self.sizes)


@checked
class Agreement:
    """How well a cohort's sizes agree between SEAC and each reader, and between readers.

    Attributes:
        sizes: A row for each lesion, pair of raters and measure.
        remarks: The names of the cases that each applies to.
    """

    def __init__(self, readings: Iterable[tuple[Case, Readings]]) -> None:
        self.sizes: list[Json] = []
        self.remarks: dict[str, list[str]] = {}
        patients: dict[str, int] = {}
        for case, each in readings:
            known = {"case": case.key, "patient_number": patients.setdefault(patient_of(case), len(patients) + 1)}
            columns = "first", "second", "measure", "first_value", "second_value"
            self.sizes += [known | dict(zip(columns, size, strict=True)) for size in each.sizes]
            for remark in each.remarks:
                self.remarks.setdefault(remark, []).append(case.key)

    @cached_property
    def pairs(self) -> list[RaterPair]:
        rows: dict[tuple[str, str], dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
        for row in self.sizes:
            rows[row["first"], row["second"]][row["measure"]].append(row)
        return [
            RaterPair(
                *raters, [_rated(measure, rows[raters][measure]) for measure in MEASURES if measure in rows[raters]]
            )
            for raters in sorted(rows, key=lambda raters: list(map(_RATERS.index, raters)))
        ]

    @property
    def rows(self) -> list[Json]:
        """Those of ``agreement.csv``: one for each pair of raters and measure."""
        return [
            {"first": pair.first, "second": pair.second, **size.cells, "caveat": pair.caveat}
            for pair in self.pairs
            for size in pair.sizes
        ]

    def page(self) -> str:
        """HTML that holds its plots."""
        return render_page("agreement.html", agreement=self)

    def files(self) -> dict[str, Content]:
        """The tables and the plots, by their names."""
        files: dict[str, Content] = {pair.file: png(pair.plot, compress_level=6) for pair in self.pairs}
        return files | {_SIZES: encode_table(self.sizes), _TABLE: encode_table(self.rows)}

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the `files` and the `page`. Other files may be in the folder."""
        folder = Path(folder)
        files = self.files() | {PAGE: self.page().encode()}
        check_folder(folder, files, overwrite)
        folder.mkdir(parents=True, exist_ok=True)
        with sole_writer(folder):
            write_folder(folder, files, plots_in(folder) if overwrite else ())


def plots_in(folder: Path) -> list[str]:
    """Those that are there from before, of raters that may be gone."""
    return [path.name for path in folder.glob(_PLOT.format("*", "*"))]


def _rated(measure: str, rows: list[Json]) -> RatedSizes:
    values = np.array([(row["first_value"], row["second_value"]) for row in rows])
    return RatedSizes(measure, values, [row["patient_number"] for row in rows])

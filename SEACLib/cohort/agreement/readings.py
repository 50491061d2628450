"""One lesion's sizes by each pair of raters, and why any pair is missing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, product

from SEACLib.cohort.cases import REFERENCES, Case
from SEACLib.cohort.identifiers import tells_patients_apart
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.lesion import Lesion, Origin
from SEACLib.measurement.size import measure_size
from SEACLib.region import Region

SEAC, REVIEWED, CORRECTION = "SEAC", "Reviewed outline", "Reviewer's correction"
MASK, EDITED = "Listed mask", "Edited outline"
READERS = {column: column.capitalize().replace("_", " ") for column in REFERENCES}
MEASURES = {
    "volume_ml": ("Volume", "mL"),
    "longest_diameter_mm": ("Longest diameter", "mm"),
    "slice_area_mm2": ("Area in one slice", "mm²"),
    "slice_diameter_mm": ("Diameter in one slice", "mm"),
}
"""The label and unit of each. A pair of outlines has the first two or, if either is of a single slice, the others."""
NO_OUTLINE = "SEAC gave no outline, so only readers are compared"

_RATERS = {Origin.DRAWN: MASK, Origin.EDITED: EDITED, Origin.REVISED: EDITED}
"""Whose an outline is by its origin, unless it is SEAC's alone."""


@dataclass(frozen=True)
class Readings:
    """Of one case.

    Attributes:
        sizes: The first rater, the second, a key of `MEASURES`, and the first's and the second's value.
        remarks: What was left out, and what else to mind, in words that are the same for every case.
    """

    sizes: list[tuple[str, str, str, float, float]]
    remarks: list[str]

    @classmethod
    def of(cls, case: Case, grid: Grid, automatic: Lesion | None, reviewed: Lesion | None = None) -> Readings:
        """``reviewed`` is the outline that a reviewer accepted, or made of the ``automatic`` one."""
        readers, remarks = _readers(case, grid)
        own = {_RATERS.get(automatic.origin, SEAC): automatic} if automatic else {}
        later = {REVIEWED: reviewed} if reviewed else {}
        pairs = [*product((own | later).items(), readers.items()), *combinations(readers.items(), 2)]
        if not automatic:
            remarks.append(NO_OUTLINE)
        elif reviewed and reviewed.digest == automatic.digest:
            remarks.append(
                "The reviewer left the outline as it was. That is no second reading, so it is not compared with itself"
            )
        elif reviewed:
            pairs += product(own.items(), [(CORRECTION, reviewed)])
        if SEAC in own and readers and not (case.listed_click or case.paths("mask")):
            remarks.append("SEAC's click was taken from the reference, which favours their agreement")
        sizes = [
            (first, second, measure, *values)
            for (first, one), (second, other) in pairs
            for measure, values in _paired(one, other).items()
        ]
        return cls(sizes, remarks)


def patient_of(case: Case) -> str:
    """The same for all cases of a patient, as far as a column or else a shared exam tells. It is not for outputs."""
    named = (cell.casefold() for column, cell in case.carried.items() if cell and tells_patients_apart(column))
    return case.patient if case.row.get("patient") else next(named, f"|{case.row['series']}")


def _readers(case: Case, grid: Grid) -> tuple[dict[str, Lesion], list[str]]:
    readers, remarks = {}, []
    for column in filter(case.paths, REFERENCES):
        outline = None
        with suppress(SEACError, OSError):
            outline = case.read_finding(column, grid)
        if not outline:
            remarks.append(f"The outline in the column {column} cannot be read on the exam ('seac compare' tells why)")
        elif outline.origin not in _RATERS:
            remarks.append(f"The outline in the column {column} is SEAC's own, and so no reader's")
        else:
            readers[READERS[column]] = outline
    return readers, remarks


def _paired(one: Lesion, other: Lesion) -> dict[str, tuple[float, float]]:
    """An outline of a single slice is measured there, and one of several is then cut to that slice."""
    slices = [k for k in map(_only_slice, (one, other)) if k is not None]
    first, second = (_in_slice(one, slices[0]), _in_slice(other, slices[-1])) if slices else map(_whole, (one, other))
    return {measure: (first[measure], second[measure]) for measure in first}


def _only_slice(outline: Lesion) -> int | None:
    """SEAC records whether it kept to one slice. A reader's file does not, so its voxels must tell."""
    box = outline.trimmed().box
    if outline.grid.size[2] == 1:
        return 0
    return box.start[2] if outline.origin is Origin.DRAWN and box.size[2] == 1 else outline.slice


def _whole(outline: Region) -> dict[str, float]:
    diameter = measure_size(outline).longest_diameter_mm if outline.voxel_count else 0.0
    return {"volume_ml": outline.volume_ml, "longest_diameter_mm": diameter}


def _in_slice(outline: Region, k: int) -> dict[str, float]:
    box = outline.box.in_slice(k)
    plane = Region(outline.grid, box, outline.on(box))
    size = measure_size(plane) if plane.voxel_count else None
    area, diameter = (size.largest_area_mm2, size.in_plane_diameter_mm) if size else (0.0, 0.0)
    return {"slice_area_mm2": area, "slice_diameter_mm": diameter}

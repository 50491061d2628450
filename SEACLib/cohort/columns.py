"""The columns of ``results.csv``, and the cells that a finding gives them."""

from __future__ import annotations

from dataclasses import replace

from SEACLib import figures
from SEACLib.evaluation import score_box
from SEACLib.features import Recipe
from SEACLib.followup import Visit
from SEACLib.geometry import Box
from SEACLib.lesion import FTV_LIMITS
from SEACLib.region import Region
from SEACLib.report import Entry, remarks
from SEACLib.results.change import visit_record
from SEACLib.series import Series
from SEACLib.stored import Json, plain
from SEACLib.stored.findings import SETTING_KEYS
from SEACLib.stored.measures import VERSION_KEY

STATE = ("status", "error", "i", "j", "k", "click_source", "doubts", "review", "review_note", "automatic_ml")
_MEASURED = (*figures.SIZE, *figures.LOCATION, *figures.ENHANCEMENT, *figures.FTV, *figures.CURVES)
MEASURES = tuple(figure.key for figure in _MEASURED)
SCORES = tuple(figure.key for figure in figures.COMPARISON)
BOX_SCORES = {"box_inside": "inside", "box_overlap": "overlap", "leak": "leak", "miss": "miss"}
SPACING = ("spacing_i_mm", "spacing_j_mm", "spacing_k_mm")
MAKING = ("outline_file", "finding_id", "origin", "method_version", *SETTING_KEYS)
MEASURING = (VERSION_KEY, "motion_correction", "ftv_box", *(f"ftv_{name}" for name in FTV_LIMITS), "remarks")
COMPARED = "compared"
"""The cell that no table shows: the finding's `Visit`, without its date."""
COLUMNS = (*STATE, *MEASURES, *SCORES, *BOX_SCORES, "phases", *SPACING, *MAKING, *MEASURING)
"""All but ``case``, ``finding``, those carried from the list, and the descriptors."""


def measured_cells(series: Series, entry: Entry, descriptors: Recipe | None) -> Json:
    known = figures.values(entry.measurements) | measuring_cells(series, entry)
    return known | descriptor_cells(series, entry.lesion, descriptors)


def measuring_cells(series: Series, entry: Entry) -> Json:
    """How its figures were taken, and what to mind about them."""
    cells: Json = {VERSION_KEY: figures.FIGURES_VERSION, "remarks": " ".join(remarks(series, entry))}
    if kinetics := entry.measurements.kinetics:
        box, rule = kinetics.ftv.box, entry.lesion.ftv
        cells["ftv_box"] = " ".join(map(str, (*box.start, *(stop - 1 for stop in box.stop))))
        cells |= {f"ftv_{name}": getattr(rule, name) for name in FTV_LIMITS}
        cells["motion_correction"] = series.motion_correction
        cells[COMPARED] = visit_record(replace(Visit.of(series, entry.lesion, entry.measurements), day=None))
    return cells


def descriptor_cells(series: Series, region: Region, descriptors: Recipe | None) -> Json:
    return plain(descriptors.describe(series, region).row()) if descriptors and region.voxel_count else {}


def box_cells(region: Region, box: Box | None) -> Json:
    score = box and score_box(region, box)
    return {column: getattr(score, name) for column, name in BOX_SCORES.items() if score}


def exam_cells(exam: Json) -> Json:
    return {"phases": exam.get("phases"), **dict(zip(SPACING, exam["spacing"], strict=True))}


def making_cells(finding: Json, file: str | None) -> Json:
    """How a stored finding came about, its doubts, and which file holds its outline."""
    settings = {key: value for key, value in (finding["settings"] or {}).items() if key in SETTING_KEYS}
    known = {key: finding[key] for key in ("origin", "method_version")} | settings
    return known | {"outline_file": file, "finding_id": finding["id"], "doubts": " ".join(finding["doubts"])}

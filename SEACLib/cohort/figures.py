"""The cells of a case in ``results.csv``."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

from SEACLib.evaluation import score_box
from SEACLib.features import describe
from SEACLib.geometry import Box
from SEACLib.report import Entry
from SEACLib.series import Series

MEASURES = {
    "volume_ml": "size.volume_ml",
    "longest_diameter_mm": "size.longest_diameter_mm",
    "largest_area_mm2": "size.largest_area_mm2",
    "ftv_ml": "kinetics.ftv_ml",
    "peak_enhancement_percent": "kinetics.peak_enhancement_percent",
    "peak_ser": "kinetics.peak_ser",
    "curve_type": "kinetics.suspicious.delayed",
}
"""Columns, and where `Measurements` has them."""
SCORES = (
    "dice",
    "reference_ml",
    "volume_error_percent",
    "mad_px",
    "hausdorff_px",
    "mean_surface_mm",
    "hausdorff_mm",
    "hd95_mm",
)
BOX_SCORES = {"box_inside": "inside", "box_overlap": "overlap", "leak": "leak", "miss": "miss"}


def measures(series: Series, entry: Entry, descriptors: str | None) -> dict[str, Any]:
    """What describes the lesion, with the descriptors of its "largest" slice or of "all" if asked."""
    cells = {column: attrgetter(path)(entry.measurements) for column, path in MEASURES.items()}
    if descriptors:
        cells |= describe(series, entry.region, all_slices=descriptors == "all").row()
    return cells


def scores(entry: Entry, box: Box | None) -> dict[str, Any]:
    """How the outline agrees with a reference and a reference box, as far as there are any."""
    cells = {column: getattr(found, column) for found in entry.comparisons.values() for column in SCORES}
    if box is not None:
        score = score_box(entry.region, box)
        cells |= {column: getattr(score, name) for column, name in BOX_SCORES.items()}
    return cells

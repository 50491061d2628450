"""The words, units and precision of each figure, for the report, the panel, the terminal and the CSV alike."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from SEACLib.evaluation import Comparison
from SEACLib.io.tables import write_table
from SEACLib.measurement import Curve, Kinetics, Measurements
from SEACLib.report.entry import Entry


@dataclass(frozen=True)
class Row:
    """One figure. Its value is None or NaN where the exam cannot tell."""

    label: str
    value: float | str | None
    unit: str = ""
    decimals: int = 0

    @property
    def rounded(self) -> str:
        """The value without its unit; empty if there is none."""
        if self.value is None or isinstance(self.value, str):
            return self.value or ""
        return "" if math.isnan(self.value) else f"{self.value:z.{self.decimals}f}"

    @property
    def text(self) -> str:
        return f"{self.rounded} {self.unit}".rstrip() if self.rounded else "n/a"


def headline_rows(entry: Entry) -> list[Row]:
    """The few figures that sum a lesion up, without those that the exam cannot tell."""
    size, kinetics = entry.measurements.size, entry.measurements.kinetics
    rows = [
        volume_row("Volume", size.volume_ml) if size.slices > 1 else Row("Area", size.largest_area_mm2, "mm²"),
        Row("Longest diameter", size.longest_diameter_mm, "mm", 1),
        Row("Side", entry.measurements.side),
    ]
    if kinetics:
        curves = {"Mean curve": kinetics.mean, "Most suspicious": kinetics.suspicious}
        rows += [Row(name, ", ".join(filter(None, (curve.initial, curve.delayed)))) for name, curve in curves.items()]
    if len(entry.comparisons) == 1:
        rows += [Row("Dice", comparison.dice, "", 3) for comparison in entry.comparisons.values()]
    return [row for row in rows if row.rounded]


def measurement_rows(measurements: Measurements) -> list[Row]:
    return [row for rows in measurement_sections(measurements).values() for row in rows]


def measurement_sections(measurements: Measurements) -> dict[str, list[Row]]:
    """The rows under their headings."""
    size, shape, kinetics = measurements.size, measurements.shape, measurements.kinetics
    axes = zip(("Long", "Middle", "Short"), size.axes_mm, strict=True)
    sections = {
        "Size": [
            Row("Side", measurements.side),
            volume_row("Volume", size.volume_ml),
            Row("Longest diameter", size.longest_diameter_mm, "mm", 1),
            *(Row(f"{name} axis", length, "mm", 1) for name, length in axes),
            Row("Slices", size.slices),
            Row("Largest slice", size.largest_slice),
            Row("Largest area", size.largest_area_mm2, "mm²"),
        ],
        "Shape": [
            Row("Area overlap ratio", shape["area_overlap_ratio"], "", 2),
            Row("Distance ratio, mean", shape["distance_ratio_mean"], "", 2),
            Row("Distance ratio, deviation", shape["distance_ratio_deviation"], "", 3),
            Row("Distance ratio, variance", shape["distance_ratio_variance"], "", 4),
            Row("Compactness", shape["compactness"], "", 1),
            Row("Smoothness", shape["smoothness"], "mm", 1),
        ],
    }
    if kinetics is None:
        signals = enumerate(measurements.mean_curve)
        return sections | {"Signal": [Row(f"Mean of contrast {number}", mean, "", 1) for number, mean in signals]}
    return sections | {
        "Enhancement": _enhancement_rows(kinetics),
        "Curves": _curve_rows("Mean curve", kinetics.mean) + _curve_rows("Most suspicious", kinetics.suspicious),
    }


def symmetric_rows(comparison: Comparison) -> list[Row]:
    """The measures for which it does not matter which outline is the reference."""
    return [
        Row("Dice", comparison.dice, "", 3),
        Row("Mean surface distance", comparison.mean_surface_mm, "mm", 2),
        Row("Hausdorff distance", comparison.hausdorff_mm, "mm", 2),
        Row("Hausdorff distance, 95 %", comparison.hd95_mm, "mm", 2),
    ]


def comparison_rows(comparison: Comparison) -> list[Row]:
    return [
        *symmetric_rows(comparison),
        Row("MAD, to the reference", comparison.mad_px, "px", 2),
        Row("Hausdorff, to the reference", comparison.hausdorff_px, "px", 2),
        volume_row("Outline volume", comparison.result_ml),
        volume_row("Reference volume", comparison.reference_ml),
        Row("Volume error", comparison.volume_error_percent, "%", 1),
        volume_row("Missed", comparison.missed_ml),
        volume_row("Extra", comparison.extra_ml),
        Row("Largest disagreement in slice", comparison.worst_slice),
        Row("Slices compared", "all" if comparison.slice is None else f"only {comparison.slice}"),
    ]


def volume_row(label: str, ml: float) -> Row:
    return Row(label, ml, "mL", 3 if 0 < ml < 1 else 2)


def as_text(rows: Sequence[Row]) -> str:
    """Aligned lines for a terminal."""
    width = max(len(row.label) for row in rows)
    return "\n".join(f"{row.label:{width}}  {row.text}" for row in rows)


def write_measurements(path: str | Path, entries: Iterable[Entry]) -> None:
    """Save the measurements and comparisons as CSV, one figure a line."""
    lines = [
        {"lesion": entry.name, "reference": reference, "measure": row.label, "value": row.rounded, "unit": row.unit}
        for entry in entries
        for reference, row in _all_rows(entry)
    ]
    write_table(path, lines)


def _all_rows(entry: Entry) -> Iterator[tuple[str, Row]]:
    yield from (("", row) for row in measurement_rows(entry.measurements))
    for reference, comparison in entry.comparisons.items():
        yield from ((reference, row) for row in comparison_rows(comparison))


def _enhancement_rows(kinetics: Kinetics) -> list[Row]:
    return [
        Row("Peak enhancement", kinetics.peak_enhancement_percent, "%"),
        Row("Peak SER", kinetics.peak_ser, "", 2),
        volume_row("Functional tumour volume", kinetics.ftv_ml),
        *(Row(f"{kind.capitalize()} share", 100 * share, "%") for kind, share in kinetics.shares.items()),
        Row("Early phase", kinetics.early_phase),
    ]


def _curve_rows(name: str, curve: Curve) -> list[Row]:
    return [
        Row(f"{name}, initial", curve.initial),
        Row(f"{name}, initial rise", curve.initial_percent, "%"),
        Row(f"{name}, delayed", curve.delayed),
        Row(f"{name}, delayed change", curve.delayed_percent, "%"),
        Row(f"{name}, SER", curve.ser, "", 2),
    ]

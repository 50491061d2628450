"""How a lesion takes up contrast and lets it go."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from SEACLib.geometry import Floats, Vector, as_vector
from SEACLib.measurement.enhancement import (
    CURVE_COLOURS,
    FAST_PERCENT,
    MEDIUM_PERCENT,
    CurveType,
    TimePoints,
    early_phase,
    has_late_phase,
    percent_change,
)
from SEACLib.region import Region
from SEACLib.series import Series

SPOT_MM = 3.0
FTV_PERCENT = 70.0
FTV_NEIGHBOURS = 4


@dataclass(frozen=True)
class Curve:
    """A region's mean signal, read in BI-RADS terms. What the exam cannot tell is NaN or None.

    Attributes:
        percent: Enhancement over the baseline in each phase.
        initial_percent: That of the early phase, and ``initial`` its class: slow, medium or fast.
        delayed_percent: The change of signal from the early to the last phase, and ``delayed`` its class:
            persistent, plateau or washout.
        ser: Early over late enhancement.
    """

    percent: tuple[float, ...]
    initial_percent: float
    initial: str | None
    delayed_percent: float = math.nan
    delayed: str | None = None
    ser: float = math.nan


@dataclass(frozen=True)
class Kinetics:
    """The enhancement of a lesion. A spot is a block of its voxels about 3 mm wide.

    Attributes:
        mean: The curve of the whole lesion.
        suspicious: That of the spot with most washout among those that enhance strongly, at ``suspicious_lps``.
        peak_enhancement_percent: The highest early enhancement of such a spot, and ``peak_ser`` the highest SER.
        shares: The share of the lesion's voxels of each curve type; the rest enhance by less than 50 %.
            Empty without a late phase.
        ftv_ml: The volume of `functional_tumour`.
    """

    early_phase: int
    mean: Curve
    suspicious: Curve
    suspicious_lps: Vector
    peak_enhancement_percent: float
    peak_ser: float
    shares: dict[str, float]
    ftv_ml: float


def measure_kinetics(series: Series, region: Region) -> Kinetics:
    curves = series.curves(region.box)
    voxels, late = curves[:, region.inside], has_late_phase(series)
    types = TimePoints.of(series, voxels).curve_types
    centres, spots = _strong_spots(series, region, curves)
    points = TimePoints.of(series, spots)
    suspicion = -points.delayed_percent if late else points.percent_enhancement
    worst = np.nan_to_num(suspicion, nan=-np.inf).argmax()
    return Kinetics(
        early_phase=early_phase(series),
        mean=_read_curve(series, voxels.mean(axis=1, dtype=float)),
        suspicious=_read_curve(series, spots[:, worst]),
        suspicious_lps=as_vector(region.grid.to_lps(centres[worst])),
        peak_enhancement_percent=float(np.fmax.reduce(points.percent_enhancement)),
        peak_ser=float(np.fmax.reduce(points.ser)) if late else math.nan,
        shares={kind.name.lower(): float(np.mean(types == kind)) for kind in CURVE_COLOURS if late},
        ftv_ml=functional_tumour(series, region).volume_ml,
    )


def functional_tumour(series: Series, region: Region) -> Region:
    """The I-SPY rule: voxels of ``region`` that enhance early by 70 % or more, as do 4 of their 26 neighbours in it."""
    points = TimePoints.of(series, series.cropped(region.box).phases)
    enhancing = region.inside & (points.percent_enhancement >= FTV_PERCENT)
    neighbours = _block_sums(enhancing, (3, 3, 3)).round() - enhancing
    return Region(region.grid, region.box, enhancing & (neighbours >= FTV_NEIGHBOURS))


def _read_curve(series: Series, signal: Floats) -> Curve:
    points = TimePoints.of(series, signal)
    percent = tuple(percent_change(points.baseline, signal).tolist())
    rise = float(points.percent_enhancement)
    if not has_late_phase(series):
        return Curve(percent, rise, _initial_class(rise))
    course = CurveType(int(points.course))
    delayed = course.name.lower() if course else None
    return Curve(percent, rise, _initial_class(rise), float(points.delayed_percent), delayed, float(points.ser))


def _initial_class(percent: float) -> str | None:
    if math.isnan(percent):
        return None
    return "fast" if percent > FAST_PERCENT else "medium" if percent >= MEDIUM_PERCENT else "slow"


def _strong_spots(series: Series, region: Region, curves: Floats) -> tuple[NDArray, Floats]:
    """The centres (spot, ijk) and mean curves (phase, spot) of the spots worth reading.

    Each test narrows the choice unless no spot passes it. Spots cut by the outline, or with a faint rise, would win
    on noise and motion alone.
    """
    inside = region.inside
    block = tuple(2 * round(SPOT_MM / 2 / spacing - 0.25) + 1 for spacing in region.grid.sampling)
    counts = _block_sums(inside, block)[inside].round()
    spots = np.stack([_block_sums(phase * inside, block)[inside] / counts for phase in curves])
    points = TimePoints.of(series, spots)
    rise = points.early - points.baseline
    chosen = np.ones(len(counts), bool)
    for passes in (points.percent_enhancement >= MEDIUM_PERCENT, rise >= rise.max() / 2, counts == counts.max()):
        if (chosen & passes).any():
            chosen &= passes
    return np.argwhere(inside)[chosen, ::-1] + region.box.start, spots[:, chosen]


def _block_sums(values: NDArray, block: tuple[int, ...]) -> Floats:
    return ndimage.uniform_filter(values, block, output=np.float32, mode="constant") * math.prod(block)

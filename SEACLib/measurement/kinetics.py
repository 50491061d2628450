"""How a lesion takes up contrast and lets it go."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Floats, Grid, Index, Mask, Vector, as_vector
from SEACLib.lesion import FtvRule, Lesion
from SEACLib.measurement.enhancement import CURVE_COLOURS, FAST_PERCENT, MEDIUM_PERCENT, CurveType, TimePoints
from SEACLib.measurement.ftv import FtvParts, clustered, measure_ftv
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.preparation.timeline import Timeline
from SEACLib.series import Series

SPOT_MM = 3.0
ENHANCED_PERCENT = 20.0
"""The time to enhancement ends when a curve reaches this."""


@dataclass(frozen=True)
class Curve:
    """A region's mean signal, read in BI-RADS terms. What the exam cannot tell is NaN or None.

    Attributes:
        percent: Enhancement over the baseline in each of the prepared exam's phases, and ``signal`` the signal there.
        initial_percent: That of the early phase, and ``initial`` its class: slow, medium or fast.
        delayed_percent: The change of signal from the early to the late phase, and ``delayed`` its class:
            persistent, plateau or washout.
        ser: Early over late enhancement.
        time_to_enhancement_s: From the injection to `ENHANCED_PERCENT`, in an ultrafast exam.
        max_slope_percent_per_s: The steepest rise from one phase to the next, in an ultrafast exam.
    """

    percent: tuple[float, ...]
    initial_percent: float
    initial: str | None
    delayed_percent: float = math.nan
    delayed: str | None = None
    ser: float = math.nan
    time_to_enhancement_s: float = math.nan
    max_slope_percent_per_s: float = math.nan
    signal: tuple[float, ...] = ()


@dataclass(frozen=True)
class Kinetics:
    """The enhancement of a lesion. A spot is a block of its voxels about 3 mm wide.

    Attributes:
        early_phase: This and ``late_phase`` are the series' numbers of the phases that the curves are read in.
        mean: The curve of the whole lesion.
        suspicious: That of the spot with most washout among those that enhance strongly, at ``suspicious_lps``.
        peak_enhancement_percent: The highest early enhancement of such a spot or of the whole lesion, and
            ``peak_ser`` the highest SER.
        shares: The share of the lesion's voxels of each curve type; the rest enhance by less than 50 %.
            Empty without a late phase or a baseline.
        enhancing_volume_ml: Of the lesion's voxels that enhance early by 70 %, as do 4 of their 26 neighbours in it.
        ftv_ml: The volume of `functional_tumour`, and ``ftv`` its parts.
    """

    early_phase: int
    late_phase: int | None
    mean: Curve
    suspicious: Curve
    suspicious_lps: Vector
    peak_enhancement_percent: float
    peak_ser: float
    shares: dict[str, float]
    enhancing_volume_ml: float
    ftv_ml: float
    ftv: FtvParts


def measure_kinetics(exam: PreparedExam, lesion: Lesion, curves: Floats) -> Kinetics:
    """``curves`` are the exam's in the lesion's box."""
    timeline, voxels = exam.timeline, TimePoints.of(exam, curves)
    types = voxels.curve_types[lesion.inside]
    reach = _spot_reach(lesion.grid)
    spots, counts = _spots(voxels, lesion.inside, reach)
    strong = _strong(spots, counts)
    centre = np.argwhere(lesion.inside)[strong][_most_suspicious(spots, strong)][::-1] + lesion.box.start
    spot = Box.spanning(centre).grown(reach) & lesion.box
    mean = _read_curve(exam, curves[:, lesion.inside])
    suspicious = _read_curve(exam, curves[:, *spot.within(lesion.box).slices][:, lesion.on(spot)])
    enhancing = clustered(lesion.inside & (voxels.percent_enhancement >= FtvRule.enhancement_percent))
    has_shares = voxels.has_baseline and timeline.late is not None
    ftv_ml, ftv = measure_ftv(exam, lesion)
    return Kinetics(
        early_phase=timeline.early_phase,
        late_phase=timeline.late_phase,
        mean=mean,
        suspicious=suspicious,
        suspicious_lps=as_vector(lesion.grid.to_lps(centre)),
        peak_enhancement_percent=_peak(
            spots.percent_enhancement[strong], mean.initial_percent, suspicious.initial_percent
        ),
        peak_ser=_peak(spots.ser[strong], mean.ser, suspicious.ser),
        shares={kind.name.lower(): float(np.mean(types == kind)) for kind in CURVE_COLOURS if has_shares},
        enhancing_volume_ml=int(enhancing.sum()) * lesion.grid.voxel_ml if voxels.has_baseline else math.nan,
        ftv_ml=ftv_ml,
        ftv=ftv,
    )


@checked
def curve_at(series: Series, voxel: Index) -> Curve:
    """That of the spot around a voxel."""
    if voxel not in series.grid.box:
        raise SEACError(f"Voxel {voxel} is outside the image. Point inside it.")
    spot = Box.spanning(voxel).grown(_spot_reach(series.grid)) & series.grid.box
    exam = prepare(series)
    return _read_curve(exam, exam.curves(spot).reshape(len(exam.phases), -1))


def _spot_reach(grid: Grid) -> NDArray:
    return np.round(SPOT_MM / 2 / np.array(grid.spacing) - 0.25).astype(int)


def _read_curve(exam: PreparedExam, voxels: Floats) -> Curve:
    """The curve of signals shaped (point, voxel)."""
    signal = voxels.mean(axis=1, dtype=float)
    points = TimePoints.of(exam, signal)
    percent = points.percent_of(signal)
    rise, course = float(points.percent_enhancement), CurveType(int(points.course))
    return Curve(
        tuple(percent.tolist()),
        rise,
        _initial_class(rise),
        float(points.delayed_percent),
        course.name.lower() if course else None,
        float(points.ser),
        *_wash_in(exam.timeline, percent),
        signal=tuple(signal.tolist()),
    )


def _wash_in(timeline: Timeline, percent: Floats) -> tuple[float, float]:
    """The time to enhancement and the maximum slope, of a curve that runs straight between its points.

    It leaves the baseline at the last pre-contrast phase or, after a wait, at the injection or one step before it.
    """
    if not (timeline.seconds and timeline.is_ultrafast and np.isfinite(percent).all()):
        return math.nan, math.nan
    initial = slice(timeline.pre_contrast, timeline.early + 1)
    first, second = timeline.seconds[initial][:2]
    start = max(timeline.seconds[timeline.pre_contrast - 1], min(0, 2 * first - second))
    seconds, rise = np.r_[start, timeline.seconds[initial]], np.r_[0, percent[initial]]
    slope = float((np.diff(rise) / np.diff(seconds)).max())
    if not (reached := int((rise >= ENHANCED_PERCENT).argmax())):
        return math.nan, slope
    step = slice(reached - 1, reached + 1)
    return max(float(np.interp(ENHANCED_PERCENT, rise[step], seconds[step])), 0.0), slope


def _initial_class(percent: float) -> str | None:
    if math.isnan(percent):
        return None
    return "fast" if percent > FAST_PERCENT else "medium" if percent >= MEDIUM_PERCENT else "slow"


def _spots(voxels: TimePoints, inside: Mask, reach: NDArray) -> tuple[TimePoints, NDArray]:
    """For each voxel inside, the mean and the number of the voxels inside that are within ``reach`` (i, j, k) of it."""
    counts = _block_sums(inside, reach)[inside].round()
    signals = voxels.baseline, voxels.early, voxels.late
    baseline, early, late = (_block_sums(signal * inside, reach)[inside] / counts for signal in signals)
    return TimePoints(baseline, early, late, voxels.has_percentages), counts


def _strong(spots: TimePoints, counts: NDArray) -> Mask:
    """The spots worth reading: those with a faint rise, or cut by the outline, would win on noise and motion alone.

    A test of the rise that no spot passes is dropped.
    """
    rise = spots.early - spots.baseline
    chosen = np.ones(len(counts), bool)
    for passes in (spots.percent_enhancement >= MEDIUM_PERCENT, rise >= rise.max() / 2):
        if (chosen & passes).any():
            chosen &= passes
    return chosen & (counts == counts[chosen].max())


def _most_suspicious(spots: TimePoints, strong: Mask) -> int:
    """Which strong spot washes out most or, if none can tell, enhances most."""
    for suspicion in (-spots.delayed_percent[strong], spots.percent_enhancement[strong]):
        if not np.isnan(suspicion).all():
            return int(np.nanargmax(suspicion))
    return int((spots.early - spots.baseline)[strong].argmax())


def _peak(spots: Floats, *curves: float) -> float:
    """Parts too thin for a full spot count through the mean curve."""
    return float(np.fmax.reduce(np.r_[spots.astype(float), curves]))


def _block_sums(values: NDArray, reach: ArrayLike) -> Floats:
    block = 2 * np.flip(reach) + 1
    return ndimage.uniform_filter(values, block, output=np.float32, mode="constant") * int(block.prod())

"""The figures of a finding of which nothing remains."""

from __future__ import annotations

import math

from SEACLib.geometry import Vector, as_vector
from SEACLib.lesion import Lesion
from SEACLib.measurement.ftv import measure_ftv
from SEACLib.measurement.kinetics import Curve, Kinetics
from SEACLib.measurement.size import Size
from SEACLib.preparation import PreparedExam
from SEACLib.region import Region


def no_size(bed: Region) -> Size:
    """All lengths and volumes are 0. Positions and slices are those of the middle of where it was."""
    centre, k = as_vector(bed.positions.mean(axis=0)), bed.largest_slice()
    ends = centre, centre
    return Size(
        volume_ml=0.0,
        longest_diameter_mm=0.0,
        diameter_ends_lps=ends,
        in_plane_diameter_mm=0.0,
        in_plane_ends_lps=ends,
        in_plane_slice=k,
        perpendicular_mm=0.0,
        perpendicular_ends_lps=ends,
        axes_mm=(0.0, 0.0, 0.0),
        foci=0,
        largest_focus_ml=0.0,
        extent_mm=0.0,
        extent_ends_lps=ends,
        centre_lps=centre,
        largest_slice=k,
        largest_area_mm2=0.0,
        slices=0,
        beyond_exam_ml=0.0,
    )


def no_kinetics(exam: PreparedExam, lesion: Lesion, centre: Vector) -> Kinetics:
    """There is no curve to read. The FTV needs no outline, and is measured as ever."""
    unknown = (math.nan,) * len(exam.phases)
    curve, (ftv_ml, ftv) = Curve(unknown, math.nan, None, signal=unknown), measure_ftv(exam, lesion)
    return Kinetics(
        early_phase=exam.timeline.early_phase,
        late_phase=exam.timeline.late_phase,
        mean=curve,
        suspicious=curve,
        suspicious_lps=centre,
        peak_enhancement_percent=math.nan,
        peak_ser=math.nan,
        shares={},
        enhancing_volume_ml=0.0,
        ftv_ml=ftv_ml,
        ftv=ftv,
    )

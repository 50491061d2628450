"""How a visit was scanned and measured, and which figures a difference between two visits affects."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Vector
from SEACLib.lesion import Lesion
from SEACLib.measurement import Measurements
from SEACLib.preparation import prepare
from SEACLib.series import Series

DIAMETER, VOLUME, FTV, ENHANCEMENT = "diameter_percent", "volume_percent", "ftv_percent", "enhancement_percent"
Caveat = tuple[str, tuple[str, ...]]
"""A sentence, and the fields of a `Change` that it bears on."""

SAME_PLANE_DEGREES = 20.0
SAME_SIZE = 1.2
"""Pixels, slices or settings that differ by less than this factor are alike."""
SAME_TIME_S = 20.0
_PLANES = ("sagittal", "coronal", "axial")


@dataclass(frozen=True)
class ScanProtocol:
    """What cannot be known is None.

    Attributes:
        normal: Of the slices, in LPS.
        phases: How many there are after contrast.
        early_s: The time of the early phase since the injection, and ``ftv_early_s`` that of the FTV's.
        ftv_percents: The FTV's thresholds of enhancement and of background.
        technique: That of its `DicomSource`, if it has one.
    """

    normal: Vector
    spacing: Vector
    phases: int
    early_s: float | None
    ftv_early_s: float | None
    fat_suppression: bool | None
    motion_correction: bool
    ftv_percents: tuple[float, float]
    technique: dict[str, float]

    @classmethod
    def of(cls, series: Series, lesion: Lesion, measurements: Measurements) -> ScanProtocol:
        exam, kinetics = prepare(series), measurements.kinetics
        seconds = dict(zip(exam.phases, exam.timeline.seconds or (), strict=False))
        x, y, z = series.grid.direction[2::3]
        return cls(
            (x, y, z),
            series.grid.spacing,
            len(exam.phases) - exam.timeline.pre_contrast,
            seconds.get(exam.timeline.early_phase),
            seconds.get(kinetics.ftv.early_phase) if kinetics else None,
            exam.anatomy.has_dark_fat if exam.anatomy else None,
            series.motion_correction,
            (lesion.ftv.enhancement_percent, lesion.ftv.background_percent),
            dict(series.sources[0].technique) if series.sources else {},
        )

    @property
    def plane(self) -> str:
        return _PLANES[np.abs(self.normal).argmax()]

    def differences(self, later: ScanProtocol) -> Iterator[Caveat]:
        degrees = math.degrees(math.acos(min(abs(np.dot(self.normal, later.normal)), 1)))
        if degrees > SAME_PLANE_DEGREES:
            planes = f"{self.plane}, then {later.plane}" if self.plane != later.plane else f"{degrees:.0f}° apart"
            yield f"The slices were {planes}.", (DIAMETER,)
        if np.abs(np.log(np.divide(later.spacing, self.spacing))).max() > math.log(SAME_SIZE):
            first, second = (" × ".join(f"{mm:.2g}" for mm in each.spacing) for each in (self, later))
            yield f"The voxels were {first} mm, then {second} mm.", (DIAMETER, VOLUME, FTV)
        yield from self._timing(later)
        for name, value in self.technique.items():
            if abs(math.log(abs(later.technique.get(name, value) / value))) > math.log(SAME_SIZE):
                yield f"The {name} was {value:g}, then {later.technique[name]:g}.", (FTV, ENHANCEMENT)
        if {self.fat_suppression, later.fat_suppression} == {True, False}:
            yield f"Fat was suppressed at {_one_visit(self.fat_suppression)}.", (VOLUME, FTV, ENHANCEMENT)
        if self.motion_correction != later.motion_correction:
            yield f"Motion was corrected at {_one_visit(self.motion_correction)}.", (VOLUME, FTV, ENHANCEMENT)
        if self.ftv_percents != later.ftv_percents:
            first, second = ("{:g} and {:g} %".format(*each.ftv_percents) for each in (self, later))
            yield f"The FTV's thresholds were {first}, then {second}.", (FTV,)

    def _timing(self, later: ScanProtocol) -> Iterator[Caveat]:
        if self.early_s is None and later.early_s is None and self.phases == later.phases:
            yield "The phases' times are unknown, and are taken to be the same.", (FTV, ENHANCEMENT)
        elif self.early_s is None or later.early_s is None:
            counts = f"{self.phases} after contrast, then {later.phases}"
            yield f"The phases were {counts}, and their times cannot be compared.", (VOLUME, FTV, ENHANCEMENT)
        for name, first, second, affected in (
            ("early phase", self.early_s, later.early_s, (VOLUME, ENHANCEMENT)),
            ("FTV's phase", self.ftv_early_s, later.ftv_early_s, (FTV,)),
        ):
            if first is not None and second is not None and abs(first - second) > SAME_TIME_S:
                yield f"The {name} was {first:.0f} s after the injection, then {second:.0f} s.", affected


def _one_visit(is_earlier: bool | None) -> str:
    return f"the {'earlier' if is_earlier else 'later'} visit only"

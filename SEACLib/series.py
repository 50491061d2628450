"""The exam: a few images of the same voxels."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid


@dataclass(frozen=True, eq=False)
class Series:
    """The phases of a dynamic exam, or co-registered contrasts, on one grid.

    Attributes:
        phases: One (k, j, i) array for each phase, in its stored type. They are never copied or changed.
        times_s: Seconds since the first phase, or None where they are unknown.
        time_source: Where the times came from, in words.
        pre_contrast: How many phases precede the injection. Their mean is the baseline.
        dynamic: False for contrasts such as T2 and ADC, of which no enhancement is assumed.
        description: What was read, to show to the user. It may identify the patient: write it to no result.
        source: What a reader keeps for writers that refer to the source images. It identifies the patient.
    """

    phases: tuple[NDArray[Any], ...] = field(repr=False)
    grid: Grid
    times_s: tuple[float, ...] | None = None
    time_source: str = "unknown"
    pre_contrast: int = 1
    dynamic: bool = True
    description: str = field(default="", repr=False)
    source: object = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "phases", tuple(self.phases))
        count = len(self.phases)
        if count < 2:
            raise SEACError(f"The series has {count} phase. Give a pre-contrast phase and at least one after contrast.")
        for number, phase in enumerate(self.phases):
            if phase.shape != self.grid.shape:
                raise SEACError(
                    f"Phase {number} has {phase.shape[::-1]} voxels, not {self.grid.size}. "
                    "All phases must be on the same grid."
                )
        if not 1 <= self.pre_contrast < count:
            raise SEACError(f"Of {count} phases, 1 to {count - 1} can be pre-contrast, not {self.pre_contrast}.")
        if self.times_s is not None:
            times = [float(time) for time in self.times_s]
            if len(times) != count or not np.isfinite(times).all() or any(a >= b for a, b in pairwise(times)):
                raise SEACError(f"The phase times {times} are not {count} increasing numbers. Give one for each phase.")
            object.__setattr__(self, "times_s", tuple(round(time - times[0], 6) for time in times))

    def curves(self, box: Box) -> NDArray[np.float32]:
        """A float32 copy of the voxels in ``box``, shaped (phase, k, j, i)."""
        curves = np.empty((len(self.phases), *box.shape), np.float32)
        for number, phase in enumerate(self.phases):
            curves[number] = phase[box.slices]
            if phase.dtype.kind == "f" and not np.isfinite(curves[number]).all():
                raise SEACError(f"Phase {number} holds NaN or infinite values. Replace them, or leave the phase out.")
        return curves

    def cropped(self, box: Box) -> Series:
        """A view of the voxels in ``box``."""
        phases = tuple(phase[box.slices] for phase in self.phases)
        return replace(self, phases=phases, grid=self.grid.cropped(box), source=None)

"""The exam: a few images of the same voxels."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid, Vector


@dataclass(frozen=True)
class DicomImage:
    """The UID of an instance and, if that holds several frames, the number of one, from 1."""

    uid: str
    frame: int | None


@dataclass(frozen=True)
class DicomSource:
    """One phase: its grid, its files, the position of each slice as they give it, and its images by their k.

    ``technique`` holds the known settings that weigh its contrast, by their names and units.
    """

    grid: Grid
    files: tuple[Path, ...]
    positions: tuple[Vector, ...]
    images: Mapping[int, DicomImage]
    technique: Mapping[str, float] = field(default_factory=dict)

    def kept_at(self, lasting: Callable[[Path], Path]) -> DicomSource:
        """With the paths that its files have once they are no longer unpacked."""
        return replace(self, files=tuple(map(lasting, self.files)))


@checked
@dataclass(frozen=True, eq=False, repr=False)
class Series:
    """The phases of a dynamic exam, or co-registered contrasts, on one grid, as they were read.

    Outlines and figures come from `SEACLib.prepare(series)`, which also looks at the voxels.

    Attributes:
        phases: One (k, j, i) array for each phase, in its stored type. They are never copied or changed.
        times_s: Seconds since the first phase, or None where they are unknown.
        time_source: Where the times came from, in words.
        pre_contrast: How many phases precede the injection, as far as names and tags tell.
        dynamic: False for contrasts such as T2 and ADC, of which no enhancement is assumed.
        description: What was read, to show to the user. It may identify the patient: write it to no result.
        sources: The DICOM images of each phase, if it was read from DICOM. They identify the patient.
        stated: Which of "phases", "times_s" and "pre_contrast" the user set. The others were read or assumed.
        injection_s: When the injection began, on the clock of ``times_s``, if a tag tells.
        notes: What a reader concluded from names and tags, in sentences that name neither the patient nor a file.
        motion_correction: Whether the phases are aligned where the patient moved.
        nipples_lps: Where the user put one nipple, or both. Each replaces that of the nearest breast.
    """

    phases: tuple[NDArray[Any], ...]
    grid: Grid
    times_s: tuple[float, ...] | None = None
    time_source: str = "unknown"
    pre_contrast: int = 1
    dynamic: bool = True
    description: str = ""
    sources: tuple[DicomSource, ...] = ()
    stated: frozenset[str] = frozenset()
    injection_s: float | None = None
    notes: tuple[str, ...] = ()
    motion_correction: bool = True
    nipples_lps: tuple[Vector, ...] = ()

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
            if self.injection_s is not None:
                object.__setattr__(self, "injection_s", round(self.injection_s - times[0], 6))

    @cached_property
    def digests(self) -> tuple[str, ...]:
        """The SHA-256 of each phase's values, whatever type they are stored in."""
        return tuple(map(_digest, self.phases))

    def cropped(self, box: Box) -> Series:
        """A view of the voxels in ``box``."""
        phases = tuple(phase[box.slices] for phase in self.phases)
        return replace(self, phases=phases, grid=self.grid.cropped(box), sources=())

    def __repr__(self) -> str:
        timing = f" over {self.times_s[-1]:.0f} s" if self.times_s else ", times unknown"
        count = f"{len(self.phases)} phases{timing}" if self.dynamic else f"{len(self.phases)} contrasts"
        size, spacing = (" × ".join(f"{n:.4g}" for n in numbers) for numbers in (self.grid.size, self.grid.spacing))
        return f"<Series: {size} voxels of {spacing} mm, {count}>"

    def _repr_png_(self) -> bytes:
        from SEACLib.notebook import phases_picture

        return phases_picture(self.phases, self.grid)


def _digest(phase: NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for plane in phase:
        digest.update(np.ascontiguousarray(plane, "<f4").data)
    return digest.hexdigest()

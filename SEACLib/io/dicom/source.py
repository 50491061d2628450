"""The images that a DICOM SEG refers to."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from SEACLib.geometry import Grid
from SEACLib.io.dicom.stacks import Stack


@dataclass(frozen=True)
class DicomSource:
    """One phase: its grid, and for each slice k the file and the index of the frame in it."""

    grid: Grid
    frames: tuple[tuple[Path, int], ...]

    @classmethod
    def of(cls, stack: Stack) -> DicomSource:
        return cls(stack.grid, tuple((frame.file.path.absolute(), frame.index) for frame in stack.phases[0]))

"""One slice at one time, from a classic file or an enhanced one."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pydicom

from SEACLib.geometry import Floats, Grid, Vector, as_vector
from SEACLib.io.checks import damaged
from SEACLib.io.clocks import read_stamps
from SEACLib.io.dicom.header import Header, owner_of, parsing, read_dataset
from SEACLib.io.dicom.pixels import PixelFile
from SEACLib.io.kinds import Kind, Tagged
from SEACLib.io.tags import SeriesInfo
from SEACLib.owner import Owner

SAME_POSITION_MM = 0.1


@dataclass(frozen=True)
class Plane:
    """A slice's pixels and axes. ``size`` and ``spacing`` are along (i, j)."""

    size: tuple[int, int]
    spacing: tuple[float, ...]
    orientation: tuple[float, ...]

    @classmethod
    def of(cls, header: Header) -> Plane:
        size = int(header.number("Columns")), int(header.number("Rows"))
        return cls(size, header.numbers("PixelSpacing")[::-1], header.numbers("ImageOrientationPatient"))

    @cached_property
    def normal(self) -> Floats:
        normal = np.cross(self.orientation[:3], self.orientation[3:])
        return normal / np.linalg.norm(normal)

    def is_parallel(self, other: Plane) -> bool:
        return math.dist(self.orientation, other.orientation) < 0.01

    def matches(self, other: Plane) -> bool:
        return self.size == other.size and math.dist(self.spacing, other.spacing) < 1e-3 and self.is_parallel(other)

    def grid(self, origin: Vector, step: float, slices: int) -> Grid:
        """Its axes are made square, as Slicer makes them: scanners' are a little off, which NIfTI cannot hold."""
        axes = np.array([self.orientation[:3], np.cross(self.normal, self.orientation[:3]), self.normal])
        direction = (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
        return Grid((*self.size, slices), as_vector((*self.spacing, step)), origin, tuple(direction.ravel()))


@dataclass(frozen=True, eq=False)
class Frame(Tagged):
    """Frame ``index`` of a file.

    Attributes:
        declared_phases: How many phases the scanner says that there are, or 0.
        scaling: The slope and intercept that turn stored values into signal.
    """

    file: PixelFile
    index: int
    uid: str
    owner: Owner
    series: SeriesInfo
    plane: Plane
    position: Vector
    thickness: float
    declared_phases: int
    scaling: tuple[float, float]
    tesla: float

    @property
    def technique(self) -> dict[str, float]:
        kind = self.kind
        known = {
            "field (T)": self.tesla,
            "flip angle (°)": kind.flip_angle,
            "repetition time (ms)": kind.repetition_time,
        }
        return {name: value for name, value in known.items() if value}


def read_frames(path: Path, stream: BinaryIO) -> list[Frame]:
    """The frames of an image that has a place in the patient; none of a report, outline or screenshot."""
    with parsing(path):
        dataset = read_dataset(stream)
        headers = Header.of_frames(dataset)
        first = headers[0]
        if first.element("PixelData") is None:
            if _should_have_pixels(dataset):
                raise damaged(path)
            return []
        if first.text("Modality") in ("SEG", "RTDOSE") or first.number("SamplesPerPixel", default=1) != 1:
            return []
        file = PixelFile.of(path, dataset, first)
        if file.frames != len(headers):
            return []
        owner, series = owner_of(first), SeriesInfo.of(first)
        return [frame for n, header in enumerate(headers) if (frame := _frame(header, file, n, owner, series))]


def _should_have_pixels(dataset: pydicom.FileDataset) -> bool:
    sop_class = dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID")
    return len(dataset) == 0 or bool(sop_class and "Image Storage" in sop_class.name)


def _frame(header: Header, file: PixelFile, index: int, owner: Owner, series: SeriesInfo) -> Frame | None:
    plane, position = Plane.of(header), header.numbers("ImagePositionPatient")
    axes = plane.orientation
    if (len(position), len(axes), len(plane.spacing)) != (3, 6, 2) or not (any(axes[:3]) and any(axes[3:])):
        return None
    return Frame(
        Kind.of(header),
        read_stamps(header),
        file,
        index,
        header.text("SOPInstanceUID"),
        owner,
        series,
        plane,
        as_vector(position),
        abs(header.number("SpacingBetweenSlices", "SliceThickness", default=1)) or 1,
        int(header.number("NumberOfTemporalPositions", default=0)),
        _scaling(header),
        header.number("MagneticFieldStrength", default=0),
    )


def _scaling(header: Header) -> tuple[float, float]:
    """Philips scales each scan for display. Only its private slope makes the values of two scans comparable."""
    slope, intercept = header.number("RescaleSlope", default=1) or 1, header.number("RescaleIntercept", default=0)
    private = header.number("PhilipsScaleSlope", default=0)
    return (1 / private, intercept / (slope * private)) if private > 0 else (slope, intercept)

"""Slicer's volume sequences and MultiVolumes: their times, and writing a .seq.nrrd file."""

from __future__ import annotations

import gzip
import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

import numpy as np

from SEACLib.io.atomic import atomic_write
from SEACLib.io.images import ImageFile
from SEACLib.series import Series

Timing = tuple[tuple[float, ...] | None, str]
"""Seconds since the first phase and where they came from, or `UNKNOWN`."""

UNKNOWN: Timing = (None, "unknown")
LONGEST_EXAM_S = 2 * 3600

_SECONDS = {"ms": 0.001, "s": 1.0, "sec": 1.0, "min": 60.0}
_CLOCK_TAGS = {"AcquisitionTime", "AcquisitionDateTime", "TriggerTime", "ContentTime", "SeriesTime"}
_NRRD_TYPES = {"float32": "float", "float64": "double"}


def times_from_frame_labels(attributes: Mapping[str, str]) -> Timing:
    """The times in ``MultiVolume.*`` attributes, unless the labels are counts, echo times or made up."""
    tag = attributes.get("MultiVolume.FrameIdentifyingDICOMTagName", "").split("+")[0]
    if tag not in _CLOCK_TAGS or "RepetitionTime" in attributes.get("MultiVolume.ParseStrategy", ""):
        return UNKNOWN
    labels = attributes.get("MultiVolume.FrameLabels", "").split(",")
    return _timing(labels, attributes.get("MultiVolume.FrameIdentifyingDICOMTagUnits", ""), f"frame labels ({tag})")


def times_from_index(values: Iterable[str], unit: str) -> Timing:
    """The times in a sequence's index, unless it only counts the frames."""
    return _timing(values, unit, "sequence index")


def _timing(labels: Iterable[str], unit: str, source: str) -> Timing:
    try:
        values = np.array([float(label) for label in labels])
    except ValueError:
        return UNKNOWN
    steps = np.diff(values)
    counts = (steps == 1).all()  # Slicer numbers frames like this, and calls the numbers seconds
    if unit not in _SECONDS or counts or not (steps > 0).all():
        return UNKNOWN
    times = (values - values[0]) * _SECONDS[unit]
    return (tuple(times.tolist()), source) if times[-1] <= LONGEST_EXAM_S else UNKNOWN


def times_in_file(image: ImageFile) -> Timing:
    """The times of a 4D file. NIfTI's time step is never used: converters fill it with the repetition time."""
    timing = times_from_frame_labels(image.fields)
    index = next((value for key, value in image.fields.items() if re.fullmatch(r"axis \d index values", key)), None)
    if timing == UNKNOWN and index is not None:
        timing = times_from_index(index.split(), _index_unit(image.path))
    return timing if len(timing[0] or ()) == image.count else UNKNOWN


def _index_unit(path: Path) -> str:
    """The unit of a NRRD file's list axis, which SimpleITK drops."""
    with path.open(encoding="latin-1") as lines:
        units = next((line for line in takewhile(str.strip, lines) if line.startswith("units:")), "")
    return "".join(re.findall(r'"(.*?)"', units))


def write_series(series: Series, path: str | Path) -> None:
    """Save a series as a .seq.nrrd file, which Slicer opens as a volume sequence. SimpleITK cannot write its axes."""
    dtype = np.result_type(*series.phases).newbyteorder("<")
    axes = [f"({','.join(map(repr, column))})" for column in series.grid.affine[:3].T.tolist()]
    label, unit = ("time", "s") if series.times_s else ("frame", "")
    header = [
        "NRRD0005",
        f"type: {_NRRD_TYPES.get(dtype.name, dtype.name)}",
        "dimension: 4",
        "space: left-posterior-superior",
        f"sizes: {' '.join(map(str, series.grid.size))} {len(series.phases)}",
        f"space directions: {' '.join(axes[:3])} none",
        "kinds: domain domain domain list",
        f'labels: "" "" "" "{label}"',
        f'units: "" "" "" "{unit}"',
        "endian: little",
        "encoding: gzip",
        f"space origin: {axes[3]}",
        "DataNodeClassName:=vtkMRMLScalarVolumeNode",
        "axis 3 index type:=numeric",
        f"axis 3 index values:={' '.join(map(str, series.times_s or range(len(series.phases))))}",
    ]
    with atomic_write(path) as temporary, temporary.open("wb") as file:
        file.write("\n".join([*header, "", ""]).encode())
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0) as stream:
            for phase in series.phases:
                stream.write(np.ascontiguousarray(phase, dtype).data)

"""Slicer's volume sequences and MultiVolumes: their times, and writing a .seq.nrrd file."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from SEACLib.arguments import checked
from SEACLib.io.clocks import SHORTEST_STEP_S, UNKNOWN, Timing, is_one_heartbeat, timing
from SEACLib.io.conclusions import CARDIAC, as_contrasts
from SEACLib.io.images import ImageFile
from SEACLib.io.integrity import text_header
from SEACLib.io.names import words
from SEACLib.io.writing import write_file
from SEACLib.series import Series
from SEACLib.stored import Format

SERIES = Format("exam", 2, "Export it again.", {1: lambda record, _: record | {"injection_s": None, "notes": []}})
_SERIES_FIELD, _FACTS = "SEAC_Series", ("times_s", "time_source", "pre_contrast", "dynamic", "injection_s")
_NOT_TIME = {
    "b-values": re.compile(r".*bval(ue)?s?|b|diffusion.*|s(ec)?mm²?"),
    "echo times": re.compile(r"echo.*|te"),
    "flip angles": re.compile(r"flip.*|fa|deg(rees?)?|°"),
    "inversion times": re.compile(r"inversion.*|ti"),
    "repetition times": re.compile(r"repetitiontimes?|tr"),
    CARDIAC: re.compile(r".*(cardiac|heart).*"),
}
"""The letters of the names and units that Slicer's importer and people give to a sequence's index."""
_SECONDS = {"ms": 0.001, "s": 1.0, "sec": 1.0, "min": 60.0}
_NRRD_TYPES = {"float32": "float", "float64": "double"}


def _times_from_frame_labels(attributes: Mapping[str, str]) -> Timing:
    """The times in ``MultiVolume.*`` attributes, unless the labels are counts, echo times or made up."""
    tag = attributes.get("MultiVolume.FrameIdentifyingDICOMTagName", "").split("+")[0]
    if tag not in SHORTEST_STEP_S or "RepetitionTime" in attributes.get("MultiVolume.ParseStrategy", ""):
        return UNKNOWN
    labels = attributes.get("MultiVolume.FrameLabels", "").split(",")
    unit = attributes.get("MultiVolume.FrameIdentifyingDICOMTagUnits", "")
    return timing(_seconds(labels, unit), f"frame labels ({tag})", SHORTEST_STEP_S[tag])


def _seconds(labels: Iterable[str], unit: str) -> list[float]:
    """Empty if the labels are no times. Slicer numbers frames 0, 1, 2, and calls the numbers seconds."""
    try:
        values = [float(label) for label in labels]
    except ValueError:
        return []
    return [] if unit not in _SECONDS or (np.diff(values) == 1).all() else [value * _SECONDS[unit] for value in values]


@checked
def with_attributes(
    series: Series, attributes: Mapping[str, str], index: Iterable[str] = (), index_name: str = "", index_unit: str = ""
) -> Series:
    """With all that a sequence's or MultiVolume's attributes and index say, which in a file are its header's fields.

    That is the times of its phases and what `write_series` stored, or that it is no time series.
    """
    if _SERIES_FIELD in attributes:
        with SERIES.opened(attributes[_SERIES_FIELD], "The exam's header") as stored:
            if stored["phases"] == len(series.phases):  # or another program has changed it since
                facts = {fact: stored[fact] for fact in _FACTS}
                return replace(series, **facts, stated=frozenset(stored["stated"]), notes=tuple(stored["notes"]))
    if varied := _runs_over(attributes, index_name, index_unit):
        return as_contrasts(series, varied)
    for times, source in (_times_from_frame_labels(attributes), timing(_seconds(index, index_unit), "sequence index")):
        if len(times or ()) == len(series.phases):
            return replace(series, times_s=times, time_source=source)
    return series


def with_header(series: Series, image: ImageFile) -> Series:
    """`with_attributes` for a 4D file. NIfTI's time step is never used: converters fill it with the repetition time."""
    index = next((value for key, value in image.fields.items() if re.fullmatch(r"axis \d index values", key)), "")
    header = text_header(image.path)[0] if image.is_nrrd else {}
    axis = 3 if header.get("kinds", "").startswith(("domain", "space")) else 0
    name, unit = ("".join(re.findall(r'"(.*?)"', header.get(key, ""))[axis : axis + 1]) for key in ("labels", "units"))
    return with_attributes(series, image.fields, index.split(), name, unit)


def _runs_over(attributes: Mapping[str, str], index_name: str, index_unit: str) -> str | None:
    if attributes.get("modality") == "DWMRI" or any(key.startswith("DWMRI_") for key in attributes):
        return "b-values"
    tag, unit = (attributes.get(f"MultiVolume.FrameIdentifyingDICOMTag{part}", "") for part in ("Name", "Units"))
    delays = _seconds(attributes.get("MultiVolume.FrameLabels", "").split(","), unit)
    if tag == "TriggerTime" and is_one_heartbeat(delays):
        return CARDIAC
    labels = ["".join(words(label)) or label for label in (tag, unit, index_name, index_unit)]
    return next((name for name, pattern in _NOT_TIME.items() if any(map(pattern.fullmatch, labels))), None)


@checked
def write_series(series: Series, path: str | Path) -> None:
    """Save a series as a .seq.nrrd file, which Slicer opens as a volume sequence."""
    write_file(path, encode_series(series))


def series_fields(series: Series) -> dict[str, str]:
    """What `with_attributes` restores."""
    facts = {fact: getattr(series, fact) for fact in _FACTS}
    facts |= {"phases": len(series.phases), "stated": sorted(series.stated), "notes": series.notes}
    return {_SERIES_FIELD: json.dumps(SERIES.stamped(facts))}


def encode_series(series: Series) -> Iterator[bytes]:
    """SimpleITK cannot write the axes of a sequence."""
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
        *(f"{key}:={value}" for key, value in series_fields(series).items()),
    ]
    yield "\n".join([*header, "", ""]).encode()
    gzip = zlib.compressobj(1, wbits=zlib.MAX_WBITS | 16)
    for phase in series.phases:
        yield gzip.compress(np.ascontiguousarray(phase, dtype).data)
    yield gzip.flush()

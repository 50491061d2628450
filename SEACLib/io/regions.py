"""Outlines in files: labelmaps, Slicer segmentations, DICOM SEG and RTSTRUCT."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from colorsys import hsv_to_rgb
from dataclasses import replace
from pathlib import Path

import numpy as np

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid, Vector
from SEACLib.io.checks import AmbiguousSegmentError, enough_memory
from SEACLib.io.containers import files_in, unpacked
from SEACLib.io.images import ImageFile, encode_image, image_suffix
from SEACLib.io.labelmaps import image_segments
from SEACLib.io.names import distinct
from SEACLib.io.resampling import resample_region
from SEACLib.io.segments import CATEGORY, COLOUR, TYPE, Segments
from SEACLib.io.writing import write_file
from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.stored import finding_record, restore_finding

_FINDING_FIELD = "SEAC_Finding"
_SEGMENTATION_FIELDS = {
    "Segmentation_ContainedRepresentationNames": "Binary labelmap|",
    "Segmentation_MasterRepresentation": "Binary labelmap",
    "Segmentation_ReferenceImageExtentOffset": "0 0 0",
}


@checked
def read_region(path: str | Path, grid: Grid | None = None, *, segment: str | None = None) -> Region:
    """One segment of a file, placed on ``grid`` by its position in the patient, or else on the file's own grid.

    ``segment`` is a segment's name, or a labelmap's value. Without it, a file of several raises
    `AmbiguousSegmentError`.
    """
    path = Path(path)
    return place_region(_read_own(path, grid, segment)[0], grid, path.name)


@checked
def read_lesion(path: str | Path, grid: Grid | None = None, *, segment: str | None = None) -> Lesion:
    """As `read_region`, as a finding. A .seg.nrrd that SEAC wrote brings its identity, name, clicks and settings."""
    path = Path(path)
    own, stored = _read_own(path, grid, segment)
    return place_lesion(restore_finding(stored, own, path.name) if stored else Lesion.of(own), grid, path)


def place_lesion(lesion: Lesion, grid: Grid | None, path: Path) -> Lesion:
    """The finding of a file on another grid, where its clicks would mean other voxels."""
    placed = place_region(lesion, grid, path.name)
    if placed.grid.matches(lesion.grid):
        return replace(lesion, grid=placed.grid)
    box = lesion.ftv.box
    box = box and resample_region(Region(lesion.grid, box, np.ones(box.shape, bool)), placed.grid).box
    ftv = replace(lesion.ftv, box=box)
    lineage = lesion.lineage and replace(lesion.lineage, bed=resample_region(lesion.lineage.bed, placed.grid))
    moved = Lesion.of(placed, lesion.name)
    return replace(moved, id=lesion.id, single_slice=lesion.single_slice, ftv=ftv, lineage=lineage)


def _read_own(path: Path, grid: Grid | None, segment: str | None) -> tuple[Region, str | None]:
    """The segment on its file's grid, and the finding that SEAC stored with it."""
    with unpacked([path]) as ((file,), _), enough_memory(path.name):
        file = _only_file(file) if file.is_dir() else file
        if image_suffix(file):
            image = ImageFile.open(file)
            return pick_segment(image_segments(image, grid), segment, file.name)(), image.fields.get(_FINDING_FIELD)
        from SEACLib.io.dicom.outlines import read_segments

        segments, owner = read_segments(file, grid)
        region = pick_segment(segments, segment, file.name)()
        return replace(region, grid=replace(region.grid, owner=owner)), None


def place_region(region: Region, grid: Grid | None, source: str) -> Region:
    """On any other grid, which it must overlap. ``source`` names what it came from."""
    if grid is None:
        return region
    placed = resample_region(region, grid)
    if region.voxel_count and not placed.voxel_count:
        raise SEACError(f"The outline in {source} does not overlap the exam. Check that it was drawn on this exam.")
    return placed


@checked
def write_region(region: Region, path: str | Path, *, name: str | None = None, colour: Vector = COLOUR) -> None:
    """Save a region on its whole grid: as a Slicer segmentation (.seg.nrrd) or a NIfTI labelmap, by suffix.

    ``colour`` is red, green and blue from 0 to 1. The name is by default the finding's, or "Lesion".
    """
    write_file(path, encode_region(Lesion.of(region, name), Path(path).name, colour))


def encode_region(region: Region, file_name: str, colour: Vector = COLOUR) -> bytes:
    lesion = Lesion.of(region)
    codes = "~".join("^".join(code) for code in (CATEGORY, TYPE))
    fields = _segment_fields(0, lesion.name, region, colour) | _SEGMENTATION_FIELDS
    fields["Segment0_Tags"] = (
        "TerminologyEntry:Segmentation category and type - 3D Slicer General Anatomy list"
        f"~{codes}~^^~Anatomic codes - DICOM master list~^^~^^|"
    )
    if file_name.endswith(".nrrd"):
        fields[_FINDING_FIELD] = json.dumps(finding_record(lesion))
    return encode_image(region.on(region.grid.box).view(np.uint8), region.grid, file_name, fields)


def encode_segments(regions: Mapping[str, Region], file_name: str) -> bytes:
    """Named regions of one grid, as the labels 1, 2, ... of a segmentation. Where they overlap, the later one wins."""
    grid = next(iter(regions.values())).grid
    labels, fields = np.zeros(grid.shape, np.uint8), dict(_SEGMENTATION_FIELDS)
    for number, (name, region) in enumerate(regions.items()):
        labels[region.box.slices][region.inside] = number + 1
        fields |= _segment_fields(number, name, region, hsv_to_rgb(0.35 + 0.2 * number, 0.5, 0.9))
    return encode_image(labels, grid, file_name, fields)


def _segment_fields(number: int, name: str, region: Region, colour: Vector) -> dict[str, str]:
    fields = {
        "ID": f"Segment_{number + 1}",
        "Name": " ".join(name.split()),
        "NameAutoGenerated": "0",
        "Color": " ".join(f"{part:g}" for part in colour),
        "ColorAutoGenerated": "0",
        "LabelValue": str(number + 1),
        "Layer": "0",
        "Extent": " ".join(f"{a} {b - 1}" for a, b in zip(region.box.start, region.box.stop, strict=True)),
    }
    return {f"Segment{number}_{key}": value for key, value in fields.items()}


def _only_file(folder: Path) -> Path:
    """Archives deliver an outline as a folder of one file, perhaps with a licence."""
    files = [file for file in files_in(folder) if file.suffix.lower() == ".dcm" or image_suffix(file)]
    if len(files) != 1:
        raise SEACError(f"{folder.resolve().name} is a folder, or an archive. Give the file of the outline.")
    return files[0]


def pick_segment(found: Segments, wanted: str | None, source: str) -> Callable[[], Region]:
    segments = dict(zip(distinct(name for name, _ in found), (build for _, build in found), strict=True))
    if not segments:
        raise SEACError(f"{source} holds no segment. Check that it is the right file.")
    if wanted is None:
        if len(segments) > 1:
            raise AmbiguousSegmentError(
                f"{source} holds {len(segments)} segments. Choose one by name (--segment):", segments
            )
        return next(iter(segments.values()))
    alike = [name for name in segments if name.casefold() == wanted.strip().casefold()]
    if wanted not in segments and len(alike) != 1:
        raise AmbiguousSegmentError(f"{source} has no segment named {wanted!r}. Choose one of:", segments)
    return segments[wanted if wanted in segments else alike[0]]

"""The DICOM images that a series came from, and results that refer to them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid, Vector
from SEACLib.io.containers import files_in, stored_at, unpacked
from SEACLib.io.writing import write_file
from SEACLib.region import Region
from SEACLib.series import DicomSource, Series


@checked
def dicom_source(files: Iterable[str | Path], grid: Grid) -> DicomSource:
    """The `Series.source` of an exam on ``grid`` that another program loaded from these files or folders."""
    from SEACLib.io.dicom.study import Study

    paths = [Path(path) for path in files]
    if not paths or not all(stored_at(path).exists() for path in paths):
        raise SEACError("The exam's DICOM files are no longer where they were loaded from. Load the exam again.")
    with unpacked(paths) as (found, lasting):
        study = Study.scan([file for path in found for file in files_in(path)], lambda share: None)
    for stack in sorted(study.stacks, key=lambda stack: stack.kind.rank):
        with suppress(SEACError):  # a fault in another series of the folder
            if _same_voxels(stack.grid, grid):
                return replace(stack.source, files=tuple(map(lasting, stack.source.files)))
    raise SEACError("These are not the exam's DICOM images, or it was moved or cropped since. Load it from them again.")


@checked
def whole_exam(files: Iterable[str | Path], study: Iterable[str | Path]) -> list[Path]:
    """The files of the dynamic exam that ``files`` are part of, found among the files or folders of their ``study``.

    They are more than ``files`` if another program has loaded, say, the post-contrast series alone.
    """
    from SEACLib.io.dicom.study import Study

    own = list(dict.fromkeys(Path(file).resolve() for file in files))
    others = [file.resolve() for path in study for file in files_in(Path(path))]
    run = Study.scan(list(dict.fromkeys([*others, *own])), lambda share: None).run_of(own)
    return list(dict.fromkeys([*own, *(frame.file.path for stack in run for frame in stack.frames)]))


@checked
def write_dicom_seg(
    regions: Mapping[str, Region], series: Series, path: str | Path, *, colours: Mapping[str, Vector] | None = None
) -> None:
    """Save named regions as a DICOM SEG that joins the patient's study and refers to the images of ``series``.

    ``colours`` gives red, green and blue, from 0 to 1, by name.
    """
    write_file(path, encode_dicom_seg(regions, series, colours))


def encode_dicom_seg(
    regions: Mapping[str, Region], series: Series, colours: Mapping[str, Vector] | None = None
) -> bytes:
    if series.source is None:
        raise SEACError("A DICOM SEG refers to DICOM images, and this exam is not from DICOM. Save .seg.nrrd or NIfTI.")
    from SEACLib.io.dicom.seg_writer import encode_seg

    return encode_seg(regions, colours or {}, series.source)


def _same_voxels(one: Grid, other: Grid) -> bool:
    """Whether the grids differ at most in the order and direction of their axes."""
    corners = np.sort([one.to_ijk(grid.corners) for grid in (one, other)], axis=1)
    return sorted(one.size) == sorted(other.size) and bool(np.ptp(corners, axis=0).max() < 0.1)

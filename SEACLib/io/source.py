"""The DICOM images that a series came from, and results that refer to them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid, Vector
from SEACLib.io.containers import files_in, stored_at, unpacked
from SEACLib.io.segments import COLOUR, SegmentContent
from SEACLib.io.writing import write_file
from SEACLib.lesion import Lesion
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.series import DicomSource, Series

_SAMPLES_AN_AXIS = 48
_SAME_IMAGE = 1 - 1e-6
"""The least correlation of two readings of one image. Noise keeps two phases far below it."""


def check_from_dicom(series: Series) -> None:
    if len(series.sources) != len(series.phases):
        raise SEACError(
            "DICOM results refer to DICOM images, and this exam is not from DICOM.\n"
            "Give its DICOM files, or do without them: .seg.nrrd and NIfTI need none."
        )


def referenced_images(series: Series) -> DicomSource:
    """Those that DICOM results refer to: of the early phase, where a lesion shows, or of the finest contrast."""
    check_from_dicom(series)
    sources = [series.sources[number] for number in _referable(series)]
    return min(sources, key=lambda source: round(source.grid.voxel_ml, 8))


@checked
def dicom_source(files: Iterable[str | Path], series: Series) -> DicomSource:
    """The `referenced_images` of a series that does not know them, found by their voxels in these files or folders."""
    from SEACLib.io.dicom.stacks import read_volumes
    from SEACLib.io.dicom.study import Study

    paths = [Path(path) for path in files]
    if not paths or not all(stored_at(path).exists() for path in paths):
        raise SEACError("The exam's DICOM files are no longer where they were loaded from. Load the exam again.")
    wanted = [series.phases[number] for number in _referable(series)]
    with unpacked(paths) as (found, lasting):
        study = Study.scan([file for path in found for file in files_in(path)], lambda share: None)
        for stack in sorted(study.stacks, key=lambda stack: stack.kind.rank):
            with suppress(SEACError):  # a fault in another series of the folder
                if not _same_voxels(stack.grid, series.grid):
                    continue
                for volume, source in zip(read_volumes([stack], lambda share: None), stack.sources, strict=True):
                    if any(_same_image(volume, stack.grid, phase, series.grid) for phase in wanted):
                        return source.kept_at(lasting)
    raise SEACError(
        "These are not the exam's DICOM images, or it was moved, cropped or filtered since. Load it from them again."
    )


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
    regions: Mapping[str, Region],
    series: Series,
    path: str | Path,
    *,
    colours: Mapping[str, Vector] | None = None,
) -> None:
    """Save named regions as a DICOM SEG that joins the patient's study and refers to the early phase of ``series``.

    ``colours`` gives red, green and blue, from 0 to 1, by name.
    """
    outlines = [
        SegmentContent(Lesion.of(each, name), (colours or {}).get(name, COLOUR)) for name, each in regions.items()
    ]
    write_file(path, encode_dicom_seg(outlines, referenced_images(series)))


def encode_dicom_seg(outlines: Sequence[SegmentContent], source: DicomSource) -> bytes:
    from SEACLib.io.dicom.derived import SourceImages, discreetly, encoded
    from SEACLib.io.dicom.seg_writer import make_seg

    with discreetly():
        return encoded(make_seg(outlines, SourceImages(source)))


def _referable(series: Series) -> Sequence[int]:
    """An exam whose early phase cannot be told has the first that is listed after contrast."""
    if not series.dynamic:
        return range(len(series.phases))
    exam = prepare(series)
    return [series.pre_contrast if exam.problem else exam.timeline.early_phase]


def _same_image(one: NDArray[Any], grid: Grid, other: NDArray[Any], others: Grid) -> bool:
    """On a lattice of voxels, and up to a scale: not every program applies a scanner's private one."""
    axes = (np.unique(np.linspace(0, count - 1, _SAMPLES_AN_AXIS).round()) for count in grid.size)
    own = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3).astype(int)
    same = np.rint(others.to_ijk(grid.to_lps(own))).astype(int)
    with np.errstate(invalid="ignore"):
        return bool(np.corrcoef(one[*own.T[::-1]], other[*same.T[::-1]])[0, 1] > _SAME_IMAGE)


def _same_voxels(one: Grid, other: Grid) -> bool:
    """Whether the grids differ at most in the order and direction of their axes."""
    corners = np.sort([one.to_ijk(grid.corners) for grid in (one, other)], axis=1)
    return sorted(one.size) == sorted(other.size) and bool(np.ptp(corners, axis=0).max() < 0.1)

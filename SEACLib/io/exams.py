"""From paths to a `Series`, whatever the format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io.checks import Progress, enough_memory
from SEACLib.io.containers import files_in, unpacked
from SEACLib.io.file_names import without_outlines
from SEACLib.io.images import ImageFile, image_suffix
from SEACLib.io.phase_files import open_images, read_folder, read_listed
from SEACLib.io.resampling import series_from_contrasts
from SEACLib.series import Series

if TYPE_CHECKING:
    from SEACLib.io.dicom.study import Study

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

_SCAN_SHARE = 0.5


@checked
def read_series(
    path_or_paths: Paths,
    *,
    choose: str | None = None,
    contrasts: bool = False,
    progress: Progress | None = None,
) -> Series:
    """Read an exam from DICOM folders or files, a 4D image file, an image file for each phase, or a zip of these.

    Args:
        choose: Which series, if there are several: one of the ``choices`` of `AmbiguousSeriesError` or a part of it,
            or DICOM series numbers such as "5,6,7" or "5-7".
        contrasts: Read co-registered contrasts (T2, DWI, ADC) as channels, instead of a dynamic series.
        progress: Is told the share that is done, from 0 to 1. It may raise, to cancel.
    """
    with _opened(path_or_paths) as (paths, lasting):
        series = _read(paths, choose, contrasts, progress or (lambda share: None))
    return replace(series, sources=tuple(source.kept_at(lasting) for source in series.sources))


def _read(paths: Sequence[Path], choose: str | None, contrasts: bool, report: Progress) -> Series:
    if study := _scan_dicom(paths, lambda share: report(share * _SCAN_SHARE)):
        read = study.read_contrasts if contrasts else study.read_dynamic
        return read(choose, lambda share: report(_SCAN_SHARE + share * (1 - _SCAN_SHARE)))
    images = open_images(_image_files(paths))
    if contrasts:
        images = without_outlines(images)
        series = series_from_contrasts([(volume, image.sure_grid) for image in images for volume in image.voxels])
        return replace(series, description=", ".join(image.path.name for image in images))
    if len(paths) == 1 and paths[0].is_dir():
        return read_folder(images, choose, report)
    return read_listed(images, report)


@checked
def read_grid(path_or_paths: Paths, *, choose: str | None = None) -> Grid:
    """The grid of whatever `read_series` reads, or of a single 3D image."""
    with _opened(path_or_paths) as (paths, _):
        if study := _scan_dicom(paths, lambda share: None):
            return study.grid(choose)
        first, *others = map(ImageFile.open, _image_files(paths))
        if all(image.grid.matches(first.grid) for image in others):
            return first.sure_grid
        return _read(paths, choose, False, lambda share: None).grid


@contextmanager
def _opened(path_or_paths: Paths) -> Iterator[tuple[list[Path], Callable[[Path], Path]]]:
    paths = [Path(path) for path in ([path_or_paths] if isinstance(path_or_paths, str | PathLike) else path_or_paths)]
    if not paths:
        raise SEACError("No exam was given. Give a DICOM folder, a 4D file, or a file for each phase.")
    with unpacked(paths) as opened, enough_memory("the exam"):
        yield opened


def _scan_dicom(paths: Sequence[Path], progress: Progress) -> Study | None:
    """The DICOM images among these paths, if any. Some scanners end their names with .img, as Analyze does."""
    files = [file for path in paths for file in files_in(path) if image_suffix(file) in ("", ".img")]
    if not files:
        return None
    from SEACLib.io.dicom.study import Study

    study = Study.scan(files, progress)
    return study if study.stacks else None


def _image_files(paths: Sequence[Path]) -> list[Path]:
    """The files given, and the image files of the folders: of a folder's subfolders only if it has none itself."""
    files = []
    for path in paths:
        images = [file for file in files_in(path) if image_suffix(file)]
        depth = min((len(file.parts) for file in images), default=0)
        files += [file for file in images if len(file.parts) == depth]
    if not files:
        raise SEACError(
            f"Found no DICOM, NIfTI, NRRD, MetaImage or Analyze images in {paths[0].resolve().name}.\n"
            "Give a zip archive itself, and unpack any other. DICOM images must have a position and a pixel spacing."
        )
    return files

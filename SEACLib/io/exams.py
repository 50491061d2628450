"""From paths to a `Series`, whatever the format."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike, walk
from pathlib import Path

from SEACLib.errors import SEACError
from SEACLib.io.candidates import Progress, choose_candidate
from SEACLib.io.checks import check_exists
from SEACLib.io.images import image_suffix
from SEACLib.io.phase_files import find_candidates, open_images, read_phases
from SEACLib.io.resampling import series_from_contrasts
from SEACLib.series import Series

_SCAN_SHARE = 0.5


def read_series(
    path_or_paths: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    choose: str | None = None,
    contrasts: bool = False,
    progress: Progress | None = None,
) -> Series:
    """Read an exam from DICOM folders or files, a 4D image file, or an image file for each phase.

    Args:
        choose: Which series, if there are several: one of the ``choices`` of `AmbiguousSeriesError` or a part of it,
            or DICOM series numbers such as "5,6,7" or "5-7".
        contrasts: Read co-registered contrasts (T2, DWI, ADC) as channels, instead of a dynamic series.
        progress: Is told the share that is done, from 0 to 1. It may raise, to cancel.
    """
    paths = [Path(path) for path in ([path_or_paths] if isinstance(path_or_paths, str | PathLike) else path_or_paths)]
    if not paths:
        raise SEACError("No exam was given. Give a DICOM folder, a 4D file, or a file for each phase.")
    for path in paths:
        check_exists(path)
    report = progress or (lambda share: None)
    files = list(dict.fromkeys(file for path in paths for file in _files_in(path)))
    others = [file for file in files if not image_suffix(file) or file.suffix.lower() == ".img"]
    if others:
        from SEACLib.io.dicom.study import Study

        study = Study.scan(others, lambda share: report(share * _SCAN_SHARE))
        if study.stacks:
            read = study.read_contrasts if contrasts else study.read_dynamic
            return read(choose, lambda share: report(_SCAN_SHARE + share * (1 - _SCAN_SHARE)))

    image_files = [file for path in paths for file in _nearest_images(path)]
    if not image_files:
        raise SEACError(
            f"Found no DICOM, NIfTI, NRRD, MetaImage or Analyze images in {paths[0].resolve().name}.\n"
            "Check the path, and unpack any archive."
        )
    images = open_images(image_files)
    if contrasts:
        series = series_from_contrasts([(volume, image.grid) for image in images for volume in image.voxels])
        return replace(series, description=", ".join(image.path.name for image in images))
    if len(paths) == 1 and paths[0].is_dir():
        return choose_candidate(find_candidates(images), choose).read(report)
    return read_phases(images, report)


def adjust_series(
    series: Series,
    *,
    times_s: Sequence[float] | None = None,
    leave_out: Iterable[int] = (),
    pre_contrast: int | None = None,
) -> Series:
    """A series with the user's corrections. All count the phases of ``series``, from 0, before any is left out.

    Args:
        times_s: A time for each phase, or for each one that is kept.
        leave_out: The phases to drop.
        pre_contrast: How many phases precede the injection.
    """
    count, dropped = len(series.phases), set(leave_out)
    if unknown := dropped - set(range(count)):
        raise SEACError(f"There is no phase {min(unknown)} to leave out. The phases are 0 to {count - 1}.")
    kept = [number for number in range(count) if number not in dropped]
    times = series.times_s if times_s is None else tuple(times_s)
    if times is not None and len(times) == count:
        times = tuple(times[number] for number in kept)
    before = sum(number < (series.pre_contrast if pre_contrast is None else pre_contrast) for number in kept)
    if series.dynamic and not before:
        raise SEACError("No pre-contrast phase is left. Keep one, or mark a later phase as the last before contrast.")
    return replace(
        series,
        phases=tuple(series.phases[number] for number in kept),
        times_s=times,
        time_source=series.time_source if times_s is None else "set by the user",
        pre_contrast=max(before, 1),
    )


def _files_in(path: Path) -> list[Path]:
    """A file itself, or all files below a folder but the hidden ones that file managers leave."""
    if not path.is_dir():
        return [path]
    found = (
        Path(folder, name) for folder, _, names in walk(path, followlinks=True) for name in names if name[0] != "."
    )
    return sorted(found, key=str)


def _nearest_images(path: Path) -> list[Path]:
    """The image files of a folder; those of its subfolders only if it has none."""
    images = [file for file in _files_in(path) if image_suffix(file)]
    depth = min((len(file.parts) for file in images), default=0)
    return [file for file in images if len(file.parts) == depth]

"""Exams in image files: one 4D file, or a file for each phase."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from SEACLib.errors import SEACError
from SEACLib.io import file_names
from SEACLib.io.candidates import Rank, choose_series
from SEACLib.io.checks import MissingPhaseError, Progress, check_same_grid
from SEACLib.io.conclusions import in_order_of, noted, runs_over, with_named_pre_contrast, with_tags
from SEACLib.io.file_names import label_of
from SEACLib.io.images import ImageFile, Volumes, image_stem, image_suffix
from SEACLib.io.kinds import TagTable
from SEACLib.io.names import distinct
from SEACLib.io.runs import find_runs, in_time_order, is_namesake, named_pre_contrast, ordered_by
from SEACLib.io.sequences import with_header
from SEACLib.io.sidecars import ConvertedScan
from SEACLib.series import Series


def open_images(paths: Sequence[Path]) -> list[ImageFile]:
    """The files in the order given, a .hdr and its .img as one."""
    pairs = {
        path.with_name(image_stem(path)) if image_suffix(path)[:4] in (".hdr", ".img") else path: path for path in paths
    }
    return [ImageFile.open(path) for path in pairs.values()]


def read_folder(images: Sequence[ImageFile], choice: str | None, progress: Progress) -> Series:
    """The dynamic series among a folder's images, found by their sidecars or else by their names."""
    images = file_names.without_named_outlines(images)
    kept = file_names.without_named_maps(images)
    runs, ranks = zip(
        *(_converted_runs(kept) or [(run, Rank.LIKELY) for run in file_names.named_runs(kept)]), strict=True
    )
    apart = len({run[0].path.parent for run in runs}) > 1
    labels = distinct(f"{run[0].path.parent.name}/" * apart + label_of(run) for run in runs)
    run = runs[choose_series(labels, ranks, choice)]
    if missing := file_names.missing_by_name(run, images):
        raise MissingPhaseError(
            f"{label_of(run)} lack {missing}.\nCopy it, or give the files themselves instead of their folder."
        )
    return _read_phases(run, progress)


def read_listed(images: Sequence[ImageFile], progress: Progress) -> Series:
    """These files as one series. Their order is the user's, unless it is a shell's alphabetical one."""
    names = [str(image.path) for image in images]
    is_sorted = names in (sorted(names), sorted(names, key=lambda name: re.sub(r"\W|_", "", name).casefold()))
    return _read_phases(images, progress, is_stated=not is_sorted)


def _read_phases(images: Sequence[ImageFile], progress: Progress, *, is_stated: bool = False) -> Series:
    given = file_names.without_outlines(images, progress)
    tagged = _scans(given)
    computed = [image for image, scan in tagged.items() if scan.kind.rank == Rank.NEVER]
    images = [image for image in given if image not in computed or len(computed) == len(tagged)]
    images = images if is_stated else file_names.in_phase_order(images)
    scans = [tagged[image] for image in images] if tagged.keys() >= set(images) else []
    if evidence := scans and not is_stated and ordered_by(scans):
        scans = in_time_order(scans)
        images = [scan.image for scan in scans]
    if len(images) == images[0].count == 1:
        raise SEACError(f"{images[0].name} holds a single phase. Give a 4D file, or the files of all phases.")
    series = replace(joined(images), description=label_of(images))
    if len(images) > 1:
        series = in_order_of(series, None if is_stated else evidence or "their names")
    if len(images) < len(given):
        series = noted(series, "Files whose sidecars mark them as subtractions, maps or the like were left out.")
    series = with_named_pre_contrast(series, max(file_names.named_before_contrast(images), named_pre_contrast(scans)))
    series = with_tags(series, _volumes(scans)) if scans else series
    return with_header(series, images[0]) if len(images) == 1 and series.dynamic else series


def joined(images: Sequence[Volumes]) -> Series:
    """All their volumes as phases, in this order."""
    first, grid = images[0], images[0].grid
    for image in images:
        check_same_grid(image.name, image.sure_grid, first.name, grid)
    series = Series(tuple(volume for image in images for volume in image.voxels), grid)
    if grid.spacing == (1, 1, 1) and not any(grid.origin):
        return noted(
            series, "The voxels are of 1 mm, at the origin. If the files lost their geometry, sizes are wrong."
        )
    return series


def _converted_runs(images: Sequence[ImageFile]) -> list[tuple[list[ImageFile], Rank]]:
    """As in DICOM, if every image but the masks has a sidecar, and those order the scans."""
    tagged = _scans(images)
    runs = find_runs(list(tagged.values()))
    is_ordered = runs and all(len(run) == 1 or ordered_by(run) for run in runs)
    if not (is_ordered and all(image in tagged or file_names.outline_signs(image) for image in images)):
        return []
    loose = [scan for scan in tagged.values() if not any(scan in run for run in runs)]
    ranked = []
    for run in runs:
        strays = [scan for scan in loose if is_namesake(scan, run)]  # on another grid they are then refused
        rank = Rank.CONTRASTS if runs_over(_volumes(run)) else max(scan.kind.rank for scan in run)
        ranked.append(([scan.image for scan in in_time_order([*run, *strays])], rank))
    return ranked


def _scans(images: Sequence[ImageFile]) -> dict[ImageFile, ConvertedScan]:
    return {image: scan for image in images if (scan := ConvertedScan.of(image))}


def _volumes(scans: Sequence[ConvertedScan]) -> TagTable:
    return [[volume] for scan in scans for volume in scan.frames]

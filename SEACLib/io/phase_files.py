"""Exams in image files: one 4D file, or a file for each phase."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from SEACLib.errors import SEACError
from SEACLib.io.candidates import Candidate, Progress
from SEACLib.io.checks import check_same_grid, check_size
from SEACLib.io.clocks import UNKNOWN
from SEACLib.io.images import ImageFile, image_suffix
from SEACLib.io.names import COMPUTED, DIFFUSION, PRE_CONTRAST, distinct, natural_key, words
from SEACLib.io.segments import label_values
from SEACLib.io.sequences import times_in_file
from SEACLib.series import Series

_OUTLINE = {"mask", "masks", "seg", "segmentation", "label", "labels", "labelmap", "roi", "voi", "gt", "truth"}
_STAGES = dict.fromkeys(PRE_CONTRAST, -2) | {"early": -1, "post": 0, "late": 1, "delayed": 1}
_LAST_NUMBER = re.compile(r"[\W_]*\d+(?=\D*$)")


def open_images(paths: Sequence[Path]) -> list[ImageFile]:
    """The files in the order given, a .hdr and its .img as one. A shell's alphabetical order becomes natural."""
    names = [str(path) for path in paths]
    if names in (sorted(names), sorted(names, key=lambda name: re.sub(r"\W|_", "", name).casefold())):
        paths = sorted(paths, key=_phase_order)
    pairs = {
        path.with_name(_stem(path)) if image_suffix(path)[:4] in (".hdr", ".img") else path: path for path in paths
    }
    return [ImageFile.open(path) for path in pairs.values()]


def find_candidates(images: Sequence[ImageFile]) -> list[Candidate]:
    """The dynamic series among a folder's images: each 4D file, and each run of numbered files."""
    images = [image for image in images if not (_words(image) & _OUTLINE and _is_outline(image))] or images
    computed = (COMPUTED | DIFFUSION) - set.intersection(*map(_words, images))  # a word that all share marks none
    images = [image for image in images if not _words(image) & computed] or images
    runs = defaultdict(list)
    for image in images:
        runs[image.path if image.count > 1 else image.path.parent / _LAST_NUMBER.sub("", _stem(image.path))].append(
            image
        )
    dynamic = [run for run in runs.values() if sum(image.count for image in run) > 1]
    single = [run[0] for run in runs.values() if run not in dynamic]
    groups = [_with_relatives(run, single) for run in dynamic] or [list(images)]
    apart = len({group[0].path.parent for group in groups}) > 1
    labels = distinct(f"{group[0].path.parent.name}/" * apart + _label(group) for group in groups)
    return [Candidate(label, partial(read_phases, group)) for label, group in zip(labels, groups, strict=True)]


def read_phases(images: Sequence[ImageFile], progress: Progress) -> Series:
    """The volumes of these files, in this order, as one series."""
    images = without_outlines(images, progress)
    first = images[0]
    if len(images) == first.count == 1:
        raise SEACError(f"{first.path.name} holds a single phase. Give a 4D file, or the files of all phases.")
    for image in images:
        check_same_grid(image.path.name, image.grid, first.path.name, first.grid)
    phases = tuple(volume for image in images for volume in image.voxels)
    times, source = times_in_file(first) if len(images) == 1 else UNKNOWN
    return Series(phases, first.grid, times, source, description=_label(images))


def without_outlines(images: Sequence[ImageFile], progress: Progress = lambda share: None) -> list[ImageFile]:
    """Read the files, and drop the masks among them."""
    largest = max(images, key=lambda image: np.prod(image.grid.size))
    check_size(_label(images), *largest.grid.size, sum(image.count for image in images))
    kept = []
    for done, image in enumerate(images, 1):
        kept += [] if _is_outline(image) else [image]
        progress(done / len(images))
    return kept or list(images)


def _is_outline(image: ImageFile) -> bool:
    """By two signs of three: few values, mostly zeros, and its name. Some call the pre-contrast phase 'mask'."""
    if "Segment0_ID" in image.fields:
        return True
    volume = image.voxels[-1]
    few_values, mostly_zeros = label_values(volume) is not None, int(np.count_nonzero(volume)) < volume.size / 2
    if _words(image) & _OUTLINE:
        return few_values or mostly_zeros
    return few_values and mostly_zeros and image.count == 1


def _with_relatives(run: list[ImageFile], others: Sequence[ImageFile]) -> list[ImageFile]:
    """A run with the files that their names make phases of it, such as 'pre' beside 'post1' and 'post2'."""
    first, relatives = run[0], []
    for image in others:
        if image.path.parent != first.path.parent:
            continue
        other_contrast = re.search(r"(?i)(?<![a-z])t[12]", image.path.name)
        if (_words(image) - _words(first)) & _STAGES.keys():
            if image.grid.matches(first.grid) or not other_contrast:
                relatives.append(image)
        elif first.count == 1 and image.grid.matches(first.grid) and not other_contrast and not _is_outline(image):
            raise SEACError(
                f"Cannot tell whether {image.path.name} is a phase of {_label(run)}.\n"
                "Give the files of the phases, in order, instead of their folder."
            )
    return sorted(run + relatives, key=lambda image: _phase_order(image.path))


def _phase_order(path: Path) -> tuple[int, list[str | int]]:
    stage = next((_STAGES[word] for word in reversed(words(_stem(path))) if word in _STAGES), 0)
    return stage, natural_key(str(path.with_name(_stem(path))))


def _words(image: ImageFile) -> set[str]:
    return set(words(re.sub(r"^sub-", "", _stem(image.path))))  # in BIDS, 'sub-' is the subject


def _stem(path: Path) -> str:
    return path.name[: -len(image_suffix(path))] or path.name


def _label(images: Sequence[ImageFile]) -> str:
    names = [image.path.name for image in images]
    return ", ".join(names if len(names) <= 8 else [*names[:3], "...", names[-1]])

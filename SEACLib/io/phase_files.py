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
from SEACLib.io.images import ImageFile, image_suffix
from SEACLib.io.names import COMPUTED, DIFFUSION, PRE_CONTRAST, natural_key, words
from SEACLib.io.segments import label_values
from SEACLib.io.sequences import UNKNOWN, times_in_file
from SEACLib.series import Series

_OUTLINE = {"mask", "masks", "seg", "segmentation", "label", "labels", "labelmap", "roi", "voi", "gt", "truth"}
_STAGES = dict.fromkeys(PRE_CONTRAST, -2) | {"early": -1, "post": 0, "late": 1, "delayed": 1}


def open_images(paths: Sequence[Path]) -> list[ImageFile]:
    """The files that are no outlines, in the order given. Alphabetical order, as a shell gives, becomes natural."""
    headers = {path.with_name(_stem(path)) for path in paths if image_suffix(path) == ".hdr"}
    paths = [p for p in paths if not (image_suffix(p).startswith(".img") and p.with_name(_stem(p)) in headers)]
    names = [str(path) for path in paths]
    if names in (sorted(names), sorted(names, key=lambda name: re.sub(r"\W|_", "", name).casefold())):
        paths.sort(key=_phase_order)
    images = [ImageFile.open(path) for path in _without(paths, _OUTLINE)]
    return [image for image in images if not _is_labelmap(image)] or images


def find_candidates(images: Sequence[ImageFile]) -> list[Candidate]:
    """The dynamic series among a folder's images: each 4D file, and each run of numbered files."""
    kept = _without([image.path for image in images], COMPUTED | DIFFUSION)
    images = [image for image in images if image.path in kept]
    runs = defaultdict(list)
    for image in images:
        stem = _stem(image.path)
        runs[stem if image.count > 1 else re.sub(r"[\W_]*\d*(\D*)$", r"\1", stem, count=1), image.count > 1].append(
            image
        )
    dynamic = [run for run in runs.values() if sum(image.count for image in run) > 1]
    single = [run[0] for run in runs.values() if run not in dynamic]
    groups = [_with_relatives(run, single) for run in dynamic] or [list(images)]
    return [Candidate(_label(group), partial(read_phases, group)) for group in groups]


def read_phases(images: Sequence[ImageFile], progress: Progress) -> Series:
    """The volumes of these files, in this order, as one series."""
    first, count = images[0], sum(image.count for image in images)
    if count == 1:
        raise SEACError(f"{first.path.name} holds a single phase. Give a 4D file, or the files of all phases.")
    for image in images:
        check_same_grid(image.path.name, image.grid, first.path.name, first.grid)
    check_size(_label(images), *first.grid.size, count)
    phases: list[np.ndarray] = []
    for image in images:
        phases.extend(image.voxels)
        progress(len(phases) / count)
    times, source = times_in_file(first) if len(images) == 1 else UNKNOWN
    return Series(tuple(phases), first.grid, times, source, description=_label(images))


def _with_relatives(run: list[ImageFile], others: Sequence[ImageFile]) -> list[ImageFile]:
    """A run with the files that their names make phases of it, such as 'pre' beside 'post1' and 'post2'."""
    relatives = []
    for image in others:
        own_words = set(words(_stem(image.path))) - set(words(_stem(run[0].path)))
        if own_words & _STAGES.keys():
            relatives.append(image)
        elif run[0].count == 1 and image.grid.matches(run[0].grid) and not re.search(r"(?i)t[12]", image.path.name):
            raise SEACError(
                f"Cannot tell whether {image.path.name} is a phase of {_label(run)}.\n"
                "Give the files of the phases, in order, instead of their folder."
            )
    return sorted(run + relatives, key=lambda image: _phase_order(image.path))


def _without(paths: Sequence[Path], marks: set[str] | frozenset[str]) -> list[Path]:
    """The paths whose names hold none of these words. A word that all names share marks none."""
    named = [set(words(_stem(path))) for path in paths]
    marks = marks - set.intersection(*named)
    return [path for path, own in zip(paths, named, strict=True) if not own & marks] or list(paths)


def _is_labelmap(image: ImageFile) -> bool:
    if "Segment0_ID" in image.fields:
        return True
    if image.count > 1:
        return False
    volume = image.voxels[0]
    return label_values(volume) is not None and 0 < int(np.count_nonzero(volume)) < volume.size / 2


def _phase_order(path: Path) -> tuple[int, list[str | int]]:
    stage = next((_STAGES[word] for word in reversed(words(_stem(path))) if word in _STAGES), 0)
    return stage, natural_key(str(path.with_name(_stem(path))))


def _stem(path: Path) -> str:
    return path.name[: -len(image_suffix(path))] or path.name


def _label(images: Sequence[ImageFile]) -> str:
    names = [image.path.name for image in images]
    return ", ".join(names if len(names) <= 8 else [*names[:3], "...", names[-1]])

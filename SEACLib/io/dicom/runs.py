"""Which stacks make up a dynamic acquisition: one series, a series per phase, or pre-contrast and then the rest."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from SEACLib.io.dicom.stacks import Stack
from SEACLib.io.dicom.timing import stamps
from SEACLib.io.names import POST_CONTRAST, PRE_CONTRAST, words

Run = list[Stack]

_STAGE_WORDS = PRE_CONTRAST | POST_CONTRAST | {"ph", "phase", "st", "nd", "rd", "th", "c", "contrast", "gad"}
_STAGE_WORDS |= {"early", "late", "delay", "delayed", "mask", "mph", "multiphase", "s", "sec", "min"}
_PHASE_NUMBER = re.compile(r"\bph(?:ase)? ?(\d+)|(\d+)(?:st|nd|rd|th)\b|post[ _-]?(\d)$", re.IGNORECASE)


def find_runs(stacks: Sequence[Stack]) -> list[Run]:
    """Every set of stacks that has several phases, each in the order of time."""
    groups: list[list[Stack]] = []
    for stack in stacks:
        home = next((group for group in groups if _alike(group[0], stack) and group[0].overlaps(stack)), None)
        if home is None:
            groups.append([stack])
        else:
            home.append(stack)
    runs = [run for group in groups for part in _by_injection(in_time_order(group)) for run in _by_name(part)]
    return [run for run in runs if phase_count(run) > 1]


def phase_count(run: Run) -> int:
    return sum(stack.phase_count for stack in run)


def in_time_order(stacks: Sequence[Stack]) -> Run:
    """By the time of acquisition, where all have one, and then by series number."""
    firsts = [stack.frames[:1] for stack in stacks]
    acquired = stamps(firsts, "AcquisitionTime")[:, 0]
    delays = np.array([np.nan_to_num(stamps([stack.frames], "TriggerTime")).min() for stack in stacks])
    numbers = np.array([stack.series.number for stack in stacks])
    keys = [acquired, delays, numbers, stamps(firsts, "ContentTime")[:, 0]]
    return [stacks[index] for index in np.lexsort([key for key in keys[::-1] if np.isfinite(key).all()])]


def named_pre_contrast(run: Run) -> int:
    """How many phases precede the injection by the series' descriptions; 1 if they do not say."""
    last = max((index for index, stack in enumerate(run) if _is_pre(stack)), default=len(run) - 1)
    return phase_count(run[: last + 1]) if last < len(run) - 1 else 1


def misfits(run: Run, loose: Sequence[Stack]) -> list[Stack]:
    """The stacks of no run that have this run's settings, and its name or 'pre': its phases, on another grid."""
    has_pre = any(map(_is_pre, run))
    return [
        stack
        for stack in loose
        if stack not in run
        and _alike(run[0], stack)
        and run[0].plane.is_parallel(stack.plane)
        and (_stem(stack) in map(_stem, run) or (_is_pre(stack) and not has_pre))
        and (len(stack.slices) > 1 or len(run[0].slices) == 1)
        and not (has_pre and stack.series.number < run[0].series.number)  # an abandoned first try
    ]


def filtered_apart(run: Run, loose: Sequence[Stack]) -> Stack | None:
    """Another series that would be a phase of this run, but for a word of its image type such as NORM."""
    first = run[0]
    found = (
        stack
        for stack in loose
        if (stack.series.study, stack.kind.rank, _stem(stack)) == (first.series.study, first.kind.rank, _stem(first))
        and replace(stack.kind, types=first.kind.types).resembles(first.kind)
        and stack.series.number != first.series.number
        and stack.overlaps(first)
        and len(stack.slices) == len(first.slices)
    )
    return next(found, None)


def missing_phase(run: Run, stacks: Sequence[Stack]) -> str | None:
    """In words, a phase that the run's own numbering or names call for, and that it lacks among all ``stacks``."""
    if _is_post(run[0]):
        return "the pre-contrast phase"
    firsts = [frames[:1] for stack in run for frames in stack.phases]
    named = [int(match[match.lastindex or 0]) for s in run if (match := _PHASE_NUMBER.search(s.series.description))]
    positions = stamps(firsts, "TemporalPosition")[:, 0].tolist()
    numberings = [named, positions]
    if len(run) == 1 and np.isfinite(stamps(firsts, "AcquisitionTime")).all():  # else it may have been put together
        acquisitions = stamps(firsts, "AcquisitionNumber")[:, 0]
        numberings.append((acquisitions - acquisitions[0] + 1).tolist())
    if len(run) == 1 == sum(stack.series.uid == run[0].series.uid for stack in stacks):
        numberings.append(_instance_blocks(run[0]))
    for numbers in numberings:
        counts_up = len(numbers) > 1 and (np.diff(numbers) > 0).all() and numbers[-1] >= len(firsts)
        if counts_up and _is_loss(len(numbers), numbers[-1]):
            return f"phase number {min(set(range(1, int(numbers[-1]))) - set(numbers))}"
    declared = max(frames[0].declared_phases for frames in firsts)
    if _is_loss(len(firsts), declared):
        return f"{declared - len(firsts)} of its {declared} phases"
    return None


def _instance_blocks(stack: Stack) -> list[float]:
    """Each phase's number, if the images are numbered from 1 and phase by phase."""
    blocks, slices = np.divmod(np.sort(stamps(stack.phases, "InstanceNumber")) - 1, len(stack.slices))
    whole = len(stack.slices) > 1 and (slices == np.arange(len(stack.slices))).all() and not np.ptp(blocks, 1).any()
    return (blocks[:, 0] + 1).tolist() if whole else []


def _is_loss(present: int, expected: float) -> bool:
    """A few phases of many were picked on purpose; all but a few were not."""
    return present < expected < 2 * present


def _by_injection(stacks: Run) -> list[Run]:
    """A pre-contrast series after a post-contrast one begins another run."""
    parts: list[Run] = [[]]
    for stack in stacks:
        if _is_pre(stack) and any(map(_is_post, parts[-1])):
            parts.append([])
        parts[-1].append(stack)
    return parts


def _by_name(stacks: Run) -> list[Run]:
    """Stacks on one grid are one run, unless several series, or several sets of like-named ones, are dynamic."""
    families = defaultdict(list)
    for stack in stacks:
        if not _is_pre(stack):
            families[stack if stack.phase_count > 1 else _stem(stack)].append(stack)
    cores = [family for family in families.values() if phase_count(family) > 1]
    if len(cores) < 2:
        return [stacks]
    rest = [stack for stack in stacks if not any(stack in core for core in cores)]
    runs = []
    for core in cores:
        relatives = [stack for stack in rest if _stem(stack) == _stem(core[0])] or filter(_is_pre, rest)
        runs.append(in_time_order([*core, *relatives]))
    return runs


def _alike(one: Stack, other: Stack) -> bool:
    return one.series.study == other.series.study and one.kind.resembles(other.kind)


def _stem(stack: Stack) -> tuple[str, ...]:
    """The description without what changes from phase to phase."""
    return tuple(word for word in words(stack.series.description) if word not in _STAGE_WORDS)


def _is_pre(stack: Stack) -> bool:
    named = set(words(stack.series.description))
    return bool(named & PRE_CONTRAST and not named & POST_CONTRAST)


def _is_post(stack: Stack) -> bool:
    named = set(words(stack.series.description))
    return bool(named & POST_CONTRAST and not named & PRE_CONTRAST)

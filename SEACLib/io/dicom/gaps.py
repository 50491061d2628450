"""What a run of DICOM series lacks: phases that were lost, or that lie in the folder and do not fit."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.io.checks import MissingPhaseError, by, check_same_grid
from SEACLib.io.clocks import stamps
from SEACLib.io.dicom.stacks import Run, Stack
from SEACLib.io.names import phase_number
from SEACLib.io.runs import alike, is_namesake, is_post, is_pre, stem
from SEACLib.preparation.wording import consecutive


def check_one_grid(stacks: Sequence[Stack], usual: Stack) -> None:
    for stack in (stack for stack in stacks if stack is not usual):
        is_shorter = stack.overlaps(usual) and len(stack.slices) < len(usual.slices)
        if is_shorter and by(stack.grid.spacing) == by(usual.grid.spacing):
            raise SEACError(
                f"A slice of {stack.name} is missing: it has {len(stack.slices)}, and {usual.name} has "
                f"{len(usual.slices)}.\nCopy the series again."
            )
        check_same_grid(stack.name, stack.grid, usual.name, usual.grid)


def check_complete(run: Run, stacks: Sequence[Stack], runs: Sequence[Run]) -> None:
    """Raise if a phase of this run is among the ``stacks`` that are in none of the ``runs``, or is lost."""
    first, loose = run[0], [stack for stack in stacks if not any(stack in each for each in runs)]
    check_one_grid(misfits(run, loose), first)
    for stray in loose:
        has_its_grid = stray.overlaps(first) and len(stray.slices) == len(first.slices)
        if is_namesake(stray, run) and stray.series.number != first.series.number and has_its_grid:
            types = " ".join(sorted(stray.kind.types ^ first.kind.types)).upper()
            raise SEACError(
                f"A phase in {stray.name} has another image type ({types}) than {first.name}.\nChoose series "
                f"{series_numbers([*run, stray])} to join them, or {series_numbers(run)} to leave it out (--choose)."
            )
    if missing := _missing_phase(run, stacks):
        raise MissingPhaseError(
            f"The exam in {first.name} lacks {missing}.\n"
            f"Copy it again, or choose series {series_numbers(run)} to read it as it is (--choose)."
        )


def check_no_copies(run: Run, volumes: Sequence[NDArray[Any]]) -> None:
    """An archive may hold a series twice, under two numbers."""
    owners = [stack for stack in run for _ in range(stack.phase_count)]
    for (stack, volume), (other, copy) in pairwise(zip(owners, volumes, strict=True)):
        if stack is not other and np.array_equal(volume, copy):
            raise SEACError(
                f"The images of {other.name} are a copy of {stack.name}.\n"
                f"Choose one series for each phase from {series_numbers(run)} (--choose)."
            )


def series_numbers(run: Run) -> str:
    """Such as '5,7-9'."""
    spans = consecutive(stack.series.number for stack in run)
    return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def misfits(run: Run, loose: Sequence[Stack]) -> list[Stack]:
    """The stacks of no run that have this run's settings, and its name or 'pre': its phases, on another grid."""
    has_pre = any(map(is_pre, run))
    return [
        stack
        for stack in loose
        if stack not in run
        and alike(run[0], stack)
        and run[0].plane.is_parallel(stack.plane)
        and (stem(stack) in map(stem, run) or (is_pre(stack) and not has_pre))
        and (len(stack.slices) > 1 or len(run[0].slices) == 1)
        and not (has_pre and stack.series.number < run[0].series.number)  # an abandoned first try
    ]


def _missing_phase(run: Run, stacks: Sequence[Stack]) -> str | None:
    """In words, a phase that the run's own numbering or names call for, and that it lacks among all ``stacks``."""
    if is_post(run[0]):
        return "the pre-contrast phase"
    firsts = [frames[:1] for stack in run for frames in stack.phases]
    named = [number for stack in run if (number := phase_number(stack.series.description)) is not None]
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

"""A folder of DICOM files: finding the exam in it, and reading that."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io.candidates import Rank, choose_series
from SEACLib.io.checks import Progress, by, check_same_grid, check_size, damaged, open_file
from SEACLib.io.clocks import SHORTEST_STEP_S
from SEACLib.io.conclusions import in_order_of, noted, runs_over, with_named_pre_contrast, with_tags
from SEACLib.io.dicom.frames import Frame, read_frames
from SEACLib.io.dicom.gaps import check_complete, check_no_copies, check_one_grid, misfits, series_numbers
from SEACLib.io.dicom.header import is_dicom
from SEACLib.io.dicom.stacks import Run, Stack, read_volumes, stack_frames
from SEACLib.io.names import distinct
from SEACLib.io.resampling import series_from_contrasts
from SEACLib.io.runs import find_runs, in_time_order, named_pre_contrast, ordered_by, phase_count
from SEACLib.series import DicomSource, Series


@dataclass(frozen=True)
class Study:
    """The images of one patient, and the files that could not be parsed."""

    stacks: list[Stack]
    unreadable: list[Path]

    @classmethod
    def scan(cls, paths: Sequence[Path], progress: Progress) -> Study:
        """Read the headers of those files that are DICOM."""
        frames: list[Frame] = []
        unreadable = []
        for done, path in enumerate(paths, 1):
            with open_file(path) as stream:
                try:
                    frames += read_frames(path, stream) if is_dicom(stream) else []
                except SEACError:
                    unreadable.append(path)
            progress(done / len(paths))
        if unreadable and not frames:
            raise damaged(unreadable[0])
        patients = {frame.owner.patient or frame.owner.name: frame for frame in frames}
        if len(patients) > 1:
            one, other = (f"{f.file.path.name} (series {f.series.number})" for f in list(patients.values())[:2])
            raise SEACError(
                f"The files are of {len(patients)} patients: {one} and {other} are of different ones.\n"
                "Give the folder of one patient."
            )
        return cls(stack_frames(frames), unreadable)

    @cached_property
    def runs(self) -> list[Run]:
        return find_runs(self.stacks)

    def read_dynamic(self, choice: str | None, progress: Progress) -> Series:
        """The DCE series, or the one chosen by its label or by series numbers."""
        numbered, (run, label) = self._numbered(choice), self._choose_run(choice)
        is_found = not set(run) <= set(numbered)  # or the user listed its phases, and may have left some out
        usual = max(run, key=lambda stack: len(stack.slices))
        self._check_readable(run)
        check_one_grid(run, usual)
        if is_found:
            check_complete(run, self.stacks, self.runs)
        phases = [frames for stack in run for frames in stack.phases]
        check_size(usual.name, *usual.grid.size, len(phases))
        volumes = read_volumes(run, progress)
        series = Series(tuple(volumes), usual.grid, description=label, sources=_sources(run))
        for before, after in pairwise(usual.slabs):
            first, last = usual.indices[before[-1]] + 1, usual.indices[after[0]] - 1
            series = noted(series, f"Slices {first} to {last} lie between two slabs, and are empty.")
        if len(run) > 1:
            series = in_order_of(series, None if _has_own_order(numbered) else ordered_by(run) or "their files")
        series = with_tags(with_named_pre_contrast(series, named_pre_contrast(run)), phases)
        if is_found and series.times_s is None:
            check_no_copies(run, volumes)
        return series

    def read_contrasts(self, choice: str | None, progress: Progress) -> Series:
        """Every volume of the series with these numbers, or of all but the localisers, as a channel."""
        stacks = self._numbered(choice) or [stack for stack in self.stacks if not stack.kind.is_survey]
        if (choice and not self._numbered(choice)) or len({stack.series.study for stack in stacks}) != 1:
            raise self._choose_by_number("Contrasts come from one study, and are chosen as a list such as 4,7.")
        self._check_readable(stacks)
        finest = min(stacks, key=lambda stack: round(stack.grid.voxel_ml, 8))
        check_size(finest.name, *finest.grid.size, phase_count(stacks))
        images = []
        for done, stack in enumerate(stacks, 1):
            check_size(stack.name, *stack.grid.size, stack.phase_count)
            images += [(volume, stack.grid) for volume in read_volumes([stack], lambda share: None)]
            progress(done / len(stacks))
        description = ", ".join(dict.fromkeys(stack.name for stack in stacks))
        return replace(series_from_contrasts(images), description=description, sources=_sources(stacks))

    def grid(self, choice: str | None) -> Grid:
        """The grid of the chosen series, or the one that all share, or else that of the DCE series."""
        stacks = self._numbered(choice) or self.stacks
        self._check_readable(stacks)
        if all(stack.overlaps(stacks[0]) and stack.grid.matches(stacks[0].grid) for stack in stacks):
            return stacks[0].grid
        if not find_runs(stacks):
            raise self._choose_by_number("The series have different grids.")
        return max(self._choose_run(choice)[0], key=lambda stack: len(stack.slices)).grid

    def run_of(self, files: Collection[Path]) -> Run:
        """The run that these files are all part of; empty if there is none."""
        return next(
            (run for run in self.runs if {f.file.path for stack in run for f in stack.frames} >= set(files)), []
        )

    def _choose_run(self, choice: str | None) -> tuple[Run, str]:
        """With its label."""
        numbered = self._numbered(choice)
        runs = _runs_of(numbered, self.runs) if numbered else self.runs
        diffusion = {stack.series for stack in self.stacks if stack.kind.b_value}  # with their images at b = 0
        if not (runs := [run for run in runs if not (run[0].series in diffusion or _runs_over(run))]):
            raise self._no_dynamic_series(numbered or self.stacks)
        labels, ranks = distinct(map(self._label, runs)), [max(stack.kind.rank for stack in run) for run in runs]
        if numbered:
            ranks, choice = [min(rank, Rank.POSSIBLE) for rank in ranks], None
        index = choose_series(labels, ranks, choice)
        return runs[index], labels[index]

    def _check_readable(self, stacks: Sequence[Stack]) -> None:
        """A file that is cut off in its header may be a slice of any series in its folder."""
        folders = {frame.file.path.parent for stack in stacks for frame in stack.frames}
        for path in self.unreadable:
            if path.parent in folders:
                raise damaged(path)

    def _numbered(self, choice: str | None) -> list[Stack]:
        """The stacks that a choice such as '5,7-9' names; empty if it is no such list."""
        if not re.fullmatch(r"\d+(-\d+)?([, ]+\d+(-\d+)?)*", (choice or "").strip()):
            return []
        stacks: list[Stack] = []
        for low, high in re.findall(r"(\d+)-?(\d*)", choice or ""):
            found = [stack for stack in self.stacks if int(low) <= stack.series.number <= int(high or low)]
            if not found:
                raise self._choose_by_number(f"There is no series {low}.")
            stacks += found
        return list(dict.fromkeys(stacks))

    def _choose_by_number(self, problem: str) -> SEACError:
        listing = "; ".join(dict.fromkeys(stack.name for stack in self.stacks))
        return SEACError(f"{problem} Choose by number (--choose) from:\n{listing}")

    def _label(self, run: Run) -> str:
        """Such as 'series 5-9 (ax dyn): 448 × 448 × 160 × 5', with whatever else tells it from the others."""
        first = run[0]
        label = f"series {series_numbers(run)}" + (f" ({first.series.description})" if first.series.description else "")
        label += f": {by([*first.plane.size, len(first.slices), phase_count(run)])}"
        siblings = [s.kind for s in self.stacks if s.series.uid == first.series.uid and s is not first]
        if first.kind in siblings:  # another slab
            label += f", from {np.round(first.positions[0]).astype(int).tolist()}"
        elif siblings:
            details = sorted(first.kind.types - frozenset.intersection(*(kind.types for kind in siblings)))
            label += f", {' '.join(details).upper() or f'TE {first.kind.echo_time:g} ms'}"
        if any(stack.series.study != first.series.study for stack in self.stacks):
            label += f", study of {first.series.began[0] or 'unknown date'}"
        return label

    def _no_dynamic_series(self, stacks: Sequence[Stack]) -> SEACError:
        self._check_readable(stacks)
        for stack in stacks:
            for other in misfits([stack], stacks):
                check_same_grid(other.name, other.grid, stack.name, stack.grid)
        names = list(dict.fromkeys(stack.name for stack in stacks))
        if all(stack.overlaps(stacks[0]) for stack in stacks) and (varied := _runs_over(stacks)):
            cause = f"run{'' if names[1:] else 's'} over {varied}"
        else:
            cause = f"{'have' if names[1:] else 'has'} a single phase of each kind"
        return SEACError(
            f"Found no time series: {', '.join(names[:4])}{' and others' * (len(names) > 4)} {cause}.\n"
            "Give the folder that holds all phases, or read these images as contrasts (--contrasts)."
        )


def _sources(stacks: Sequence[Stack]) -> tuple[DicomSource, ...]:
    return tuple(source for stack in stacks for source in stack.sources)


def _runs_over(stacks: Sequence[Stack]) -> str | None:
    """Judged on one slice, so that a faulty series matters only if it is read."""
    fullest = (next(each for each in stack.slices if len(each) == stack.phase_count) for stack in stacks)
    images = [[frame] for frames in fullest for frame in sorted(frames, key=_moment)]
    return runs_over(images) if len(images) > 1 else None


def _moment(frame: Frame) -> tuple[float, ...]:
    return tuple(np.nan_to_num([frame.stamps[name] for name in (*SHORTEST_STEP_S, "InstanceNumber")]))


def _has_own_order(numbered: Sequence[Stack]) -> bool:
    return any(one.series.number > other.series.number for one, other in pairwise(numbered))


def _runs_of(numbered: Sequence[Stack], runs: Sequence[Run]) -> list[Run]:
    """One number stands for the run that it is part of. Several are joined, even if their settings differ."""
    numbers = {stack.series.number for stack in numbered}
    if len(numbers) == 1:
        return [run for run in runs if set(run) & set(numbered)]
    best = min(stack.kind.rank for stack in numbered)
    stacks = [stack for stack in numbered if stack.kind.rank != Rank.NEVER or best == Rank.NEVER]
    one_each = len({stack.series.number for stack in stacks}) == len(stacks)
    if not (one_each and phase_count(stacks) > 1):
        return find_runs(stacks)
    return [stacks if _has_own_order(numbered) else in_time_order(stacks)]

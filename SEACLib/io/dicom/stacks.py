"""The frames of one series that are of one kind: grouped by position, then ordered in time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.geometry import Floats, Grid, as_vector
from SEACLib.io.checks import Progress
from SEACLib.io.dicom.frames import SAME_POSITION_MM, Frame
from SEACLib.io.dicom.pixels import PixelFile
from SEACLib.io.dicom.timing import Table, order_in_time
from SEACLib.io.dicom.uids import whole_series, whole_studies
from SEACLib.io.tags import SeriesInfo
from SEACLib.series import DicomImage, DicomSource

_OFF_GRID_VOXELS = 0.3
_LEAST_SLAB, _LEAST_GAP = 3, 3
"""In slices, and in steps from one slab to the next. Anything less has lost slices."""


class Stack:
    """One or more phases. Only `grid`, `indices` and `phases` raise, so a fault matters only if it is read."""

    def __init__(self, series: SeriesInfo, frames: list[Frame]) -> None:
        self.series, self.frames, self.kind, self.plane = series, frames, frames[0].kind, frames[0].plane

    @property
    def name(self) -> str:
        return f"series {self.series.number}" + (f" ({self.series.description})" if self.series.description else "")

    @cached_property
    def slices(self) -> list[list[Frame]]:
        """The frames at each position, along the normal."""
        heights = np.array([frame.position for frame in self.frames]) @ self.plane.normal
        order = heights.argsort(kind="stable")
        breaks = np.flatnonzero(np.diff(heights[order]) > SAME_POSITION_MM) + 1
        return [[self.frames[index] for index in part] for part in np.split(order, breaks)]

    @cached_property
    def phase_count(self) -> int:
        return max(map(len, self.slices))

    @cached_property
    def positions(self) -> Floats:
        return np.array([frames[0].position for frames in self.slices])

    @cached_property
    def slabs(self) -> list[range]:
        """Which of `slices` make each block. A sagittal exam of both breasts has two, with a gap between them."""
        gaps = np.diff(self.positions @ self.plane.normal)
        breaks = np.flatnonzero(gaps > 1.5 * gaps.min(initial=np.inf)) + 1
        return [range(start, stop) for start, stop in pairwise([0, *breaks, len(self.slices)])]

    @cached_property
    def indices(self) -> list[int]:
        """The k of each of `slices`."""
        heights = (self.positions - self.positions[0]) @ self.plane.normal
        numbers = [min(frame.stamps["InstanceNumber"] for frame in frames) for frames in self.slices]
        for before, after in pairwise(self.slabs):
            last, gap = before[-1], heights[after[0]] - heights[before[-1]]
            steps = round(gap / self.step)
            is_numbered_on = 0 != numbers[last + 1] - numbers[last] == steps * (numbers[last] - numbers[last - 1])
            if is_numbered_on or steps < _LEAST_GAP or min(len(before), len(after)) < _LEAST_SLAB:
                one, other = (frames[0].file.path.name for frames in self.slices[last : last + 2])
                raise SEACError(
                    f"A slice of {self.name} is missing between {one} and {other}, "
                    f"which are {gap:.3g} mm apart, not {self.step:.3g}.\nCopy the series again."
                )
        return np.rint(heights / self.step).astype(int).tolist()

    @cached_property
    def step(self) -> float:
        gaps = np.delete(np.diff(self.positions @ self.plane.normal), [slab[-1] for slab in self.slabs[:-1]])
        return float(gaps.mean()) if gaps.size else self.frames[0].thickness

    @cached_property
    def grid(self) -> Grid:
        """Slabs that are no whole number of slices apart share the error, which is then at most a quarter of one."""
        first = self.slices[0][0]
        errors = (self.positions - first.position) @ self.plane.normal - np.multiply(self.indices, self.step)
        origin = first.position + errors[self.slabs[-1][0]] / 2 * self.plane.normal
        grid = replace(self.plane.grid(as_vector(origin), self.step, self.indices[-1] + 1), owner=first.owner)
        placed = [(frame, (0, 0, k)) for k, frames in zip(self.indices, self.slices, strict=True) for frame in frames]
        frames, expected = zip(*placed, strict=True)
        errors = np.abs(grid.to_ijk([frame.position for frame in frames]) - expected).max(axis=1)
        if errors.max() > _OFF_GRID_VOXELS:
            raise SEACError(
                f"The slices of {self.name} are not evenly stacked: {frames[errors.argmax()].file.path.name} is out of "
                "line.\nResample the series to a regular grid."
            )
        return grid

    @cached_property
    def phases(self) -> Table:
        """For each phase in the order of time, its frames in the order of k."""
        for k, frames in enumerate(self.slices):
            if len(frames) < self.phase_count:
                raise SEACError(
                    f"An image of {self.name} is missing: slice {k} ({frames[0].file.path.name}) has {len(frames)} "
                    f"of {self.phase_count} phases.\nCopy the series again."
                )
        table = list(zip(*self.slices, strict=True))
        if len(table) == 1:
            return table
        return [[table[row][k] for k, row in enumerate(rows)] for rows in order_in_time(table, self.name).tolist()]

    @property
    def sources(self) -> list[DicomSource]:
        """One for each phase."""
        return [self._source(dict(zip(self.indices, frames, strict=True))) for frames in self.phases]

    def _source(self, frames: dict[int, Frame]) -> DicomSource:
        files = dict.fromkeys(frame.file.path.absolute() for frame in frames.values())
        positions = (
            frames[k].position if k in frames else as_vector(self.grid.to_lps((0, 0, k)))
            for k in range(self.grid.size[2])
        )
        images = {k: DicomImage(f.uid, f.index + 1 if f.file.frames > 1 else None) for k, f in frames.items()}
        return DicomSource(self.grid, tuple(files), tuple(positions), images, next(iter(frames.values())).technique)

    def overlaps(self, other: Stack) -> bool:
        """Whether both have the same plane, and at least one slice in the same place."""
        if not self.plane.matches(other.plane):
            return False
        distances = np.linalg.norm(self.positions[:, None] - other.positions, axis=2)
        return bool(distances.min() < min(self.plane.spacing))


Run = list[Stack]
"""The stacks of one dynamic acquisition, in the order of time."""


def stack_frames(frames: Iterable[Frame]) -> list[Stack]:
    """Sort frames into stacks, in the order of their series' numbers. Copies of a file count once."""
    unique = {(f.series.uid, f.uid, f.index, f.position, f.kind, str(f.stamps)): f for f in frames}
    stacks: list[Stack] = []
    for series in whole_series(unique.values()):
        own: list[Stack] = []
        for frame in series:
            home = next((s for s in own if s.kind.resembles(frame.kind) and s.plane.matches(frame.plane)), None)
            if home is None:
                own.append(Stack(series[0].series, [frame]))
            else:
                home.frames.append(frame)
        stacks += (part for stack in own for part in _in_line(stack))
    for stack, study in zip(stacks, whole_studies([stack.series for stack in stacks]), strict=True):
        stack.series = replace(stack.series, study=study)
    return sorted(stacks, key=lambda s: (s.series.number, s.kind.b_value, s.kind.echo_time, sorted(s.kind.types)))


def _in_line(stack: Stack) -> list[Stack]:
    """Slabs that are shifted sideways fit no one grid, so each is a stack."""
    if len(stack.slabs) == 1 or min(map(len, stack.slabs)) < _LEAST_SLAB:
        return [stack]
    shifts = np.cross(stack.positions[[slab[0] for slab in stack.slabs]] - stack.positions[0], stack.plane.normal)
    if np.linalg.norm(shifts, axis=1).max() <= _OFF_GRID_VOXELS * min(stack.plane.spacing):
        return [stack]
    return [Stack(stack.series, [frame for k in slab for frame in stack.slices[k]]) for slab in stack.slabs]


def read_volumes(stacks: Run, progress: Progress) -> list[NDArray[Any]]:
    """A (k, j, i) array for each phase: of the stored type, or float32 if any frame is scaled. Gaps hold 0."""
    phases = [(stack, frames) for stack in stacks for frames in stack.phases]
    places: dict[PixelFile, dict[int, tuple[Frame, int, int]]] = defaultdict(dict)
    for number, (stack, frames) in enumerate(phases):
        for k, frame in zip(stack.indices, frames, strict=True):
            places[frame.file][frame.index] = frame, number, k
    scaled = any(frame.scaling != (1, 0) for _, frames in phases for frame in frames)
    dtype = np.float32 if scaled else np.result_type(*{file.dtype for file in places})
    volumes = [(np.zeros if stack.slabs[1:] else np.empty)(stack.grid.shape, dtype) for stack, _ in phases]
    for done, (file, wanted) in enumerate(places.items(), 1):
        for index, pixels in enumerate(file.read()):
            if index in wanted:
                frame, number, k = wanted[index]
                slope, intercept = frame.scaling
                volumes[number][k] = pixels * slope + intercept if scaled else pixels
        progress(done / len(places))
    return volumes

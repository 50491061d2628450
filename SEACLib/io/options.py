"""What a user may say about how an exam is to be read. Options and the columns of a case list both come to this."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid, Vector, as_vector
from SEACLib.io.checks import Progress
from SEACLib.io.clocks import UNKNOWN, Timing
from SEACLib.io.conclusions import with_listed_times
from SEACLib.io.exams import Paths, read_series
from SEACLib.preparation import Role, prepare
from SEACLib.series import Series

_NIPPLES_APART_MM = 60.0


@checked
@dataclass(frozen=True)
class ExamOptions:
    """The arguments of `read_series` and `adjust_series`. Phases count from 0, before any is left out."""

    choose: str | None = None
    contrasts: bool = False
    times_s: tuple[float, ...] | None = None
    leave_out: tuple[int, ...] = ()
    last_pre_contrast: int | None = None
    motion_correction: bool = True
    nipples_lps: tuple[Vector, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "times_s", None if self.times_s is None else tuple(map(float, self.times_s)))
        object.__setattr__(self, "leave_out", tuple(sorted(set(self.leave_out))))
        object.__setattr__(self, "nipples_lps", tuple(map(as_vector, self.nipples_lps)))

    def read(self, paths: Paths, progress: Progress | None = None, timing: Timing = UNKNOWN) -> Series:
        """``timing`` is from a collection's table, and counts if the files have no times."""
        series = read_series(paths, choose=self.choose, contrasts=self.contrasts, progress=progress)
        return adjust_series(
            with_listed_times(series, timing),
            times_s=self.times_s,
            leave_out=self.leave_out,
            pre_contrast=None if self.last_pre_contrast is None else self.last_pre_contrast + 1,
            motion_correction=self.motion_correction,
            nipples_lps=self.nipples_lps or None,
        )


@checked
def adjust_series(
    series: Series,
    *,
    times_s: Sequence[float] | None = None,
    leave_out: Iterable[int] = (),
    pre_contrast: int | None = None,
    motion_correction: bool = True,
    nipples_lps: Iterable[Iterable[float]] | None = None,
) -> Series:
    """A series with the user's corrections. All count the phases of ``series``, from 0, before any is left out.

    Args:
        times_s: A time for each phase, or for each one that is kept.
        leave_out: The phases to drop.
        pre_contrast: How many phases precede the injection.
        motion_correction: False keeps the phases as they were acquired.
        nipples_lps: Where one nipple is, or both. They replace any that were stated before.
    """
    count, dropped = len(series.phases), set(leave_out)
    if unknown := dropped - set(range(count)):
        raise SEACError(f"There is no phase {min(unknown)} to leave out. The phases are 0 to {count - 1}.")
    kept = [number for number in range(count) if number not in dropped]
    times = series.times_s if times_s is None else tuple(times_s)
    if times is not None and len(times) == count:
        times = tuple(times[number] for number in kept)
    before = sum(number < (series.pre_contrast if pre_contrast is None else pre_contrast) for number in kept)
    if series.dynamic and not before and (pre_contrast is not None or not _shows_a_baseline(series, kept)):
        raise SEACError("No pre-contrast phase is left. Keep one, or mark a later phase as the last before contrast.")
    stated = {"phases": dropped or None, "times_s": times_s, "pre_contrast": pre_contrast}
    return replace(
        series,
        stated=series.stated | {fact for fact, value in stated.items() if value is not None},
        phases=tuple(series.phases[number] for number in kept),
        sources=tuple(source for number, source in enumerate(series.sources) if number in kept),
        times_s=times,
        time_source=series.time_source if times_s is None else "set by the user",
        pre_contrast=max(before, 1),
        injection_s=series.injection_s if times_s is None else None,
        motion_correction=series.motion_correction and motion_correction,
        nipples_lps=series.nipples_lps if nipples_lps is None else _nipples(series.grid, nipples_lps),
    )


def _shows_a_baseline(series: Series, kept: Sequence[int]) -> bool:
    """Whether the voxels make one of the kept phases pre-contrast, though names and tags do not."""
    return any(number in kept for number in prepare(series).roles.having(Role.PRE_CONTRAST))


def _nipples(grid: Grid, positions: Iterable[Iterable[float]]) -> tuple[Vector, ...]:
    nipples = tuple(map(as_vector, positions))
    if len(nipples) > 2 or (len(nipples) == 2 and math.dist(*nipples) < _NIPPLES_APART_MM):
        raise SEACError("Several nipples were given for one breast. Give at most one for each.")
    for lps in nipples:
        if grid.voxel_at(lps) not in grid.box:
            place = " ".join(f"{each:g}" for each in lps)
            raise SEACError(f"The nipple at {place} lies outside the image. Give its position in LPS, in millimetres.")
    return nipples

"""What names and tags say of an exam, put into its `Series` and its notes. The notes name no patient, file or scan."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from SEACLib.io.clocks import Timing, is_cine, with_clocks
from SEACLib.io.kinds import TagTable, changed_settings, varied_setting
from SEACLib.series import Series

CARDIAC = "cardiac phases"


def noted(series: Series, *notes: str) -> Series:
    return replace(series, notes=(*series.notes, *notes))


def in_order_of(series: Series, evidence: str | None) -> Series:
    """``evidence`` is what ordered the phases, or None if the user did."""
    if evidence is None:
        return noted(replace(series, stated=series.stated | {"order"}), "The phases are in the order given.")
    return noted(series, f"The scans were ordered by {evidence}.")


def with_named_pre_contrast(series: Series, count: int) -> Series:
    if not count:
        return series
    phases = f"the first {count} phases" if count > 1 else "the first phase"
    return noted(replace(series, pre_contrast=count), f"Names mark {phases} as pre-contrast.")


def with_listed_times(series: Series, timing: Timing) -> Series:
    times, source = timing
    if times is None or series.times_s or not series.dynamic:
        return series
    if len(times) != len(series.phases):
        return noted(series, f"The {len(times)} times in {source} do not fit {len(series.phases)} phases.")
    return replace(series, times_s=times, time_source=source)


def runs_over(phases: TagTable) -> str | None:
    """What changes from each of these images to the next, such as 'echo times', if that is not time."""
    return varied_setting([row[0].kind for row in phases]) or (CARDIAC if is_cine(phases) else None)


def as_contrasts(series: Series, varied: str) -> Series:
    note = f"The images are a series over {varied}, not over time, so they are read as contrasts."
    kept: Any = {"description": series.description, "sources": series.sources}
    return Series(series.phases, series.grid, dynamic=False, notes=(note,), **kept)


def with_tags(series: Series, phases: TagTable) -> Series:
    """With the times that the tags give, or as contrasts if they show that it is no time series."""
    if varied := runs_over(phases):
        return as_contrasts(series, varied)
    if changed := changed_settings(phases[0][0].kind, phases[1][0].kind):
        series = noted(series, f"The {' and '.join(changed)} of the first two phases differ.")
    return with_clocks(series, phases)

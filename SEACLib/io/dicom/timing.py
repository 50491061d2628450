"""The order of frames in time, and the times of phases."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.geometry import Floats
from SEACLib.io.dicom.frames import Frame
from SEACLib.io.sequences import LONGEST_EXAM_S, UNKNOWN, Timing

Table = Sequence[Sequence[Frame]]
"""Frames in rows of equal length: one row for each phase, one column for each slice."""

_DAY_S = 24 * 3600
_TIMES_OF_DAY = ("FrameAcquisitionDateTime", "AcquisitionTime", "ContentTime", "SeriesTime")
_SHORTEST_STEP_S = {
    "FrameAcquisitionDateTime": 0.05,
    "AcquisitionTime": 0.05,
    "TriggerTime": 1.0,  # below that it is a delay within a heartbeat
    "ContentTime": 2.0,  # below that these two tell when the images were stored
    "SeriesTime": 2.0,
}


def stamps(table: Table, name: str) -> Floats:
    """One stamp of every frame. A time of day runs on through midnight. Anonymisers alter dates: none is used."""
    values = np.array([[frame.stamps[name] for frame in row] for row in table])
    if name in _TIMES_OF_DAY:
        return (values - values[0, 0] + _DAY_S / 2) % _DAY_S - _DAY_S / 2
    return values


def order_in_time(table: Table, name: str) -> NDArray[np.intp]:
    """For each column of the series ``name``, its rows in the order of time."""
    acquired = stamps(table, "AcquisitionTime")
    trusted = [
        stamps(table, "TemporalPosition"),
        stamps(table, "FrameAcquisitionDateTime"),
        acquired,
        np.nan_to_num(acquired) + np.nan_to_num(stamps(table, "TriggerTime")),
    ]
    for values in trusted:
        if _differ(values).mean() > 0.5:
            if (stray := _strays(values)).any():
                file = table[0][int(stray.argmax())].file
                raise SEACError(
                    f"In {name}, the slice of {file.path.name} has other phases than the rest: "
                    "one is missing or doubled.\nCopy the series again."
                )
            return values.argsort(axis=0)
    for values in trusted:
        repeats = np.unique(values[:, 0], return_counts=True)[1]
        if len(repeats) > 1 and repeats.min() > 1:
            raise SEACError(f"Each time in {name} has several images that nothing tells apart. Export one kind alone.")
    for values in (stamps(table, "AcquisitionNumber"), stamps(table, "ContentTime")):
        if not _strays(values).any():
            return values.argsort(axis=0)
    values = stamps(table, "InstanceNumber")
    if not _differ(values).all():
        raise SEACError(f"Nothing in {name} tells the order of its phases. Export it with its time attributes.")
    return values.argsort(axis=0)


def phase_times(phases: Table) -> Timing:
    """By the first clock that advances plausibly from each phase to the next."""
    for clock, shortest in _SHORTEST_STEP_S.items():
        times, source = np.median(stamps(phases, clock), axis=1), clock
        if clock == "TriggerTime":
            times, source = _trigger_times(times, np.median(stamps(phases, "AcquisitionTime"), axis=1))
        if (np.diff(times) >= shortest).all() and times[-1] - times[0] <= LONGEST_EXAM_S:
            return tuple((times - times[0]).tolist()), source
    return UNKNOWN


def _trigger_times(delays: Floats, starts: Floats) -> tuple[Floats, str]:
    """GE gives the phases of a scan one AcquisitionTime, and counts TriggerTime anew in each scan."""
    if not np.ptp(starts) > _SHORTEST_STEP_S["TriggerTime"]:
        return delays, "TriggerTime"
    delays = np.nan_to_num(delays)
    first_delays = [delays[starts == start].min() for start in starts]
    return starts + delays - first_delays, "AcquisitionTime and TriggerTime"


def _differ(values: Floats) -> NDArray[np.bool_]:
    """Whether each column's stamps are all present and distinct."""
    return np.logical_and.reduce(np.diff(np.sort(values, axis=0), axis=0) > 0)


def _strays(values: Floats) -> NDArray[np.bool_]:
    """Whether each column cannot be sorted, or then has a frame that is most of the way to another phase."""
    ordered = np.sort(values, axis=0)
    middles = np.median(ordered, axis=1, keepdims=True)
    reach = 0.75 * np.diff(middles, axis=0, prepend=-np.inf, append=np.inf)
    offsets = ordered - middles
    return ((offsets < -reach[:-1]) | (offsets > reach[1:])).any(axis=0) | ~_differ(values)

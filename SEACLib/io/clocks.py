"""Which phase times are plausible."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

Timing = tuple[tuple[float, ...] | None, str]
"""Seconds since the first phase and where they came from, or `UNKNOWN`."""

UNKNOWN: Timing = (None, "unknown")

SHORTEST_STEP_S = {
    "FrameAcquisitionDateTime": 0.05,
    "AcquisitionTime": 0.05,
    "TriggerTime": 1.0,  # below that it is a delay within a heartbeat
    "ContentTime": 2.0,  # below that these two tell when the images were stored
    "SeriesTime": 2.0,
}
"""DICOM's clocks, the most trusted first, and the least step from phase to phase that is believed of each."""

_LONGEST_EXAM_S = 2 * 3600


def timing(seconds: ArrayLike, source: str, shortest_step_s: float = 0.05) -> Timing:
    """These readings of a clock as phase times, if they advance as an exam's do."""
    times = np.asarray(seconds, float)
    if len(times) > 1 and (np.diff(times) >= shortest_step_s).all() and np.ptp(times) <= _LONGEST_EXAM_S:
        return tuple((times - times[0]).tolist()), source
    return UNKNOWN

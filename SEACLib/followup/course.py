"""How a finding changes from visit to visit, and what RECIST 1.1 calls that."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from SEACLib.errors import SEACError
from SEACLib.followup.protocol import DIAMETER, ENHANCEMENT, FTV, VOLUME, Caveat
from SEACLib.followup.visit import Visit

PARTIAL_PERCENT, PROGRESSIVE_PERCENT, PROGRESSIVE_MM = -30.0, 20.0, 5.0
MEASURABLE_MM = 10.0
RESPONSE = "response"
_ALL = (DIAMETER, VOLUME, FTV, ENHANCEMENT)


class Response(StrEnum):
    COMPLETE = "complete response"
    PARTIAL = "partial response"
    STABLE = "stable disease"
    PROGRESSIVE = "progressive disease"


@dataclass(frozen=True)
class Change:
    """From one visit to a later one, in percent of the earlier value. What cannot be known is NaN or None.

    Attributes:
        response: At the later visit. It counts from the first visit and from the nadir, whichever visit this is from.
        caveats: What to mind about each of the other fields, in sentences.
    """

    diameter_percent: float
    volume_percent: float
    ftv_percent: float
    enhancement_percent: float
    response: Response | None
    caveats: dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Course:
    """A finding at two visits or more, the first of which is the baseline."""

    visits: Sequence[Visit]

    def __post_init__(self) -> None:
        object.__setattr__(self, "visits", tuple(self.visits))
        if len(self.visits) < 2:
            raise SEACError("A change needs two visits. Follow the finding to a later exam first.")

    @property
    def change(self) -> Change:
        """Of the last visit from the one before it."""
        return self.between(len(self.visits) - 2, len(self.visits) - 1)

    @property
    def since_baseline(self) -> Change:
        return self.between(0, len(self.visits) - 1)

    @property
    def changes(self) -> list[Change]:
        """Of each later visit from the one before it."""
        return [self.between(number - 1, number) for number in range(1, len(self.visits))]

    @property
    def labels(self) -> list[str]:
        return [visit.label or f"Visit {number}" for number, visit in enumerate(self.visits, 1)]

    @property
    def days(self) -> list[int | None]:
        """Of each visit since the first one that has a date."""
        first = next((visit.day for visit in self.visits if visit.day is not None), 0)
        return [None if visit.day is None else visit.day - first for visit in self.visits]

    def between(self, first: int, second: int) -> Change:
        """From the visit with one number, counted from 0, to that with a higher one."""
        earlier, later = self.visits[first], self.visits[second]
        is_seen = earlier.is_whole and later.is_whole
        has_volumes = is_seen and earlier.is_one_slice == later.is_one_slice
        caveats = list(_caveats(earlier, later))
        sentences = {field: [text for text, fields in caveats if field in fields] for field in _ALL}
        sentences[RESPONSE] = list(_response_caveats(self.visits[: second + 1]))
        return Change(
            _percent(earlier.diameter_mm, later.diameter_mm) if is_seen else math.nan,
            _percent(earlier.volume_ml, later.volume_ml) if has_volumes else math.nan,
            _percent(earlier.ftv_ml, later.ftv_ml) if has_volumes else math.nan,
            _percent(earlier.enhancement_percent, later.enhancement_percent),
            _response(self.visits[: second + 1]),
            {field: tuple(dict.fromkeys(texts)) for field, texts in sentences.items() if texts},
        )


def _percent(before: float, after: float) -> float:
    """There is no percentage of nothing."""
    return 100 * (after / before - 1) if before > 0 else math.nan


def _nadir(visits: Sequence[Visit]) -> Visit:
    """Of the visits before the last."""
    return min((each for each in visits[:-1] if each.is_whole), key=lambda each: each.diameter_mm, default=visits[0])


def _response(visits: Sequence[Visit]) -> Response | None:
    """At the last visit. A lesion that comes back after a complete response has progressed, however small it is."""
    baseline, nadir, now = visits[0].diameter_mm, _nadir(visits).diameter_mm, visits[-1].diameter_mm
    has_grown = now - nadir >= PROGRESSIVE_MM - 1e-6 and _percent(nadir, now) >= PROGRESSIVE_PERCENT - 1e-6
    if has_grown or now > nadir == 0:
        return Response.PROGRESSIVE
    if not (visits[0].is_whole and visits[-1].is_whole):
        return None
    if now == 0:
        return None if visits[-1].is_one_slice else Response.COMPLETE  # It may remain in another slice.
    return Response.PARTIAL if _percent(baseline, now) <= PARTIAL_PERCENT + 1e-6 else Response.STABLE


def _response_caveats(visits: Sequence[Visit]) -> Iterator[str]:
    for earlier in (visits[0], _nadir(visits)):
        yield from (text for text, fields in _caveats(earlier, visits[-1]) if DIAMETER in fields)
    if visits[0].diameter_mm < MEASURABLE_MM:
        yield f"RECIST takes a lesion for measurable only from {MEASURABLE_MM:g} mm at the first visit."
    if visits[0].finding != visits[0].track:
        yield "The finding had visits before the first one here, which this class knows nothing of."


def _caveats(earlier: Visit, later: Visit) -> Iterator[Caveat]:
    yield from earlier.protocol.differences(later.protocol)
    if not later.is_aligned:
        yield "The two findings were paired by hand, and their exams were not aligned.", _ALL
    if {earlier.side, later.side} == {"left", "right"}:
        yield f"By the images' positions it lay on the {earlier.side}, then on the {later.side}.", _ALL
    if earlier.is_one_slice and later.is_one_slice:
        yield "Both outlines are of one slice, which need not cut the lesion alike.", _ALL
    for name, visit in (("earlier", earlier), ("later", later)):
        if not visit.is_whole:
            yield f"The {name} exam does not show all of the place where the lesion was.", _ALL
        elif visit.is_cut:
            yield f"The image's edge cuts the {name} outline.", (DIAMETER, VOLUME, FTV)
        if visit.is_one_slice and earlier.is_one_slice != later.is_one_slice:
            yield f"The {name} outline is of one slice only.", _ALL
        if visit.is_by_hand:
            yield f"The {name} outline was drawn or corrected by hand.", (DIAMETER, VOLUME)
        if visit.foci > 1:
            yield f"The {name} outline has {visit.foci} parts, whose diameters are added up to their span.", (DIAMETER,)

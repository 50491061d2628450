"""Which phase is which, from the voxels. Contrast only brightens tissue, and it does not leave within an exam."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import dropwhile

import numpy as np
from scipy import ndimage

from SEACLib.geometry import Floats
from SEACLib.preparation.scale import on_one_scale
from SEACLib.preparation.subtractions import find_subtractions
from SEACLib.preparation.survey import in_tissue
from SEACLib.preparation.wording import phases_named
from SEACLib.series import Series

FAINT, CLEAR, STRONG = 0.04, 0.25, 0.6
"""Values of `_Signals.rise`: that of noise; by how much the arrival of contrast outweighs any fall; and one that no
tissue makes after the first minute."""
UNENHANCED_SHARE = 0.12
"""A phase with less than this share of the exam's greatest enhancement has no contrast, unless it leads up to more."""
CREEPING = 1.01
"""After the injection, fat and glands go on brightening at least this much."""
SCANS_DIFFER = 0.25
"""Pre-contrast scans whose signals differ by over this share are not averaged."""
_UNEVEN = 1.25
"""A large movement may make a rise this many times the fall that it makes."""
_TOP_SHARE, _MOST_TOP_BLOCKS = 0.002, 30


class Role(StrEnum):
    """What a phase is. Only the first two are used."""

    PRE_CONTRAST = "pre-contrast"
    POST_CONTRAST = "post-contrast"
    SUBTRACTION = "subtraction, left out"
    TEST_SCAN = "test scan, left out"


@dataclass(frozen=True)
class Roles:
    """The `Role` of each phase of a series, and the evidence in words. ``is_ordered`` is False if the times, or the
    order that the user gave, put a pre-contrast phase after a post-contrast one."""

    of_phases: tuple[Role, ...]
    conclusion: str
    is_ordered: bool = True

    def having(self, role: Role) -> tuple[int, ...]:
        return tuple(number for number, own in enumerate(self.of_phases) if own is role)

    @property
    def problem(self) -> str | None:
        """What is missing, if anything, and the remedy."""
        if Role.POST_CONTRAST not in self.of_phases:
            return "After contrast there are only subtractions.\nLoad the original phases, with the pre-contrast one."
        if Role.PRE_CONTRAST not in self.of_phases:
            return (
                "The pre-contrast phase is missing: contrast is there from the first phase on.\n"
                "Load the exam with it or, if it is there, say which is the last before contrast (--last-pre-contrast)."
            )
        if not self.is_ordered:
            stray = self.having(Role.PRE_CONTRAST)[-1]
            return (
                f"Phase {stray} is pre-contrast, but its time or its place is after the injection."
                "\nGive the files in the order of time, or leave that phase out (--leave-out)."
            )
        return None


def find_roles(series: Series, blocks: Floats) -> Roles:
    """From the series' survey. What the user stated stands."""
    stated = range(series.pre_contrast if "pre_contrast" in series.stated else 0)
    roles, sentences = dict.fromkeys(range(len(blocks)), Role.POST_CONTRAST), list(series.notes)

    def assign(numbers: Collection[int], role: Role, evidence: str) -> None:
        if numbers:
            roles.update(dict.fromkeys(numbers, role))
            verdict = "Before contrast" if role is Role.PRE_CONTRAST else "Left out"
            sentences.append(f"{verdict}: {phases_named(numbers)}, {evidence}.")

    subtractions = set(find_subtractions(series.phases, blocks)) - set(stated)
    assign(subtractions, Role.SUBTRACTION, "whose voxels are those of a subtraction")
    assign(stated, Role.PRE_CONTRAST, "as stated")
    if not stated and (phases := [number for number in roles if number not in subtractions]):
        if _begins_with_test_scan(blocks, phases):
            assign([phases.pop(0)], Role.TEST_SCAN, "as a test scan that is brighter than the one before contrast")
        signals = _Signals(blocks, phases)
        before, evidence = _before_contrast(signals, phases, series.pre_contrast)
        unlike = [number for number in before if signals.difference(number, before[-1]) > SCANS_DIFFER]
        assign(unlike, Role.TEST_SCAN, "as a test scan that is unlike the last one before contrast")
        assign(set(before) - set(unlike), Role.PRE_CONTRAST, evidence)
        if not before:
            sentences.append("After the first phase some tissue fades, and little enhances.")
    is_stray = Role.PRE_CONTRAST in dropwhile(lambda role: role is not Role.POST_CONTRAST, roles.values())
    is_free = series.times_s is None and "order" not in series.stated
    return Roles(tuple(roles.values()), " ".join(sentences), is_free or not is_stray)


def _begins_with_test_scan(blocks: Floats, phases: list[int]) -> bool:
    """A test scan whose fat is not suppressed hides the arrival of contrast, which the scans after it show."""
    first, *others = phases
    if len(others) < 2 or blocks[first].mean() < (1 + SCANS_DIFFER) * blocks[others].mean(axis=(1, 2, 3)).max():
        return False
    return _Signals(blocks, others).is_strong_arrival(others)


def _before_contrast(signals: _Signals, phases: list[int], by_name: int) -> tuple[list[int], str]:
    """Which of the phases precede the contrast, and the evidence. Names and tags say that the first ``by_name`` do."""
    if len(phases) == 1:
        return phases, "the only scan"
    if plain := _plain_out_of_order(signals, phases):
        return plain, "beside which the others are enhanced, though they come earlier in the files"
    if _lacks_baseline(signals, phases):
        return [], ""
    seen = phases[: _arrival(signals, phases)]
    named = [number for number in phases if number < by_name] or phases[:1]
    if len(seen) >= len(named):
        return seen, "after which the enhancement begins"
    return named, "by names and order alone"


class _Signals:
    """Compares the phases of a survey. A block is held against its neighbours too, so that motion is no enhancement."""

    def __init__(self, blocks: Floats, phases: Sequence[int]) -> None:
        blocks = on_one_scale(blocks[phases, :])

        def by_phase(values: Floats) -> dict[int, Floats]:
            return dict(zip(phases, values.reshape(len(phases), -1), strict=True))

        self._blocks, self._tissue = by_phase(blocks), by_phase(in_tissue(blocks))
        self._highest = by_phase(ndimage.maximum_filter(blocks, (1, 3, 3, 3)))
        self._top = int(np.clip(_TOP_SHARE * blocks[0].size, min(3, blocks[0].size), _MOST_TOP_BLOCKS))
        self._dark = float(np.percentile(blocks.min(axis=0), 90) / 4 or blocks.max() or 1)
        self._rises: dict[tuple[tuple[int, ...], tuple[int, ...]], float] = {}

    def rise(self, phases: Sequence[int]) -> float:
        """The logarithm of the most that tissue brightens from the first of the phases to any other."""
        return self._rise(phases[:1], phases[1:])

    def fall(self, phases: Sequence[int]) -> float:
        """Likewise, of the most that it fades."""
        return max(self._rise(phases[1:], phases[:1]), 0)

    def creep(self, first: int, later: int) -> float:
        """How many times as bright as in one phase typical tissue is in another."""
        return float(np.median(self._tissue[later] / np.maximum(self._tissue[first], 1e-30)))

    def is_arrival(self, phases: Sequence[int]) -> bool:
        """Whether contrast arrives after the first of the phases. Motion and artefacts make rises and falls alike."""
        return self.rise(phases) > _UNEVEN * self.fall(phases) + CLEAR

    def is_strong_arrival(self, phases: Sequence[int]) -> bool:
        return len(phases) > 1 and self.is_arrival(phases) and self.rise(phases) > STRONG

    def enhancement(self, phases: Sequence[int]) -> Floats:
        """The curve of the tissue that changes most, from 0 in its darkest phase to 1."""
        change = _most(self._blocks, phases) - _least(self._highest, phases)
        most = np.argpartition(change, -self._top)[-self._top :]
        curve = np.array([self._highest[number][most].mean() for number in phases])
        return (curve - curve.min()) / (np.ptp(curve) or 1)

    def difference(self, one: int, other: int) -> float:
        """Of their sorted values, on which motion has no effect, as a share of the second's signal."""
        first, second = np.sort([self._tissue[one], self._tissue[other]])
        return float(np.linalg.norm(first - second) / (np.linalg.norm(second) or 1))

    def _rise(self, before: Sequence[int], after: Sequence[int]) -> float:
        if (key := (tuple(before), tuple(after))) not in self._rises:
            ratios = (_most(self._blocks, after) + self._dark) / (_least(self._highest, before) + self._dark)
            self._rises[key] = float(np.log(np.partition(ratios, -self._top)[-self._top :]).mean())
        return self._rises[key]


def _most(images: Mapping[int, Floats], phases: Sequence[int]) -> Floats:
    return np.max([images[number] for number in phases], axis=0)


def _least(images: Mapping[int, Floats], phases: Sequence[int]) -> Floats:
    return np.min([images[number] for number in phases], axis=0)


def _plain_out_of_order(signals: _Signals, phases: Sequence[int]) -> list[int]:
    """The phases without contrast, if one of them follows a phase with it. Else none."""
    is_plain = signals.enhancement(phases) < UNENHANCED_SHARE
    plain, enhanced = np.compress(is_plain, phases).tolist(), np.compress(~is_plain, phases).tolist()
    if not enhanced or plain[-1] < enhanced[0]:
        return []
    pair = plain[-1], enhanced[0]
    creep = signals.creep(*pair)  # If all tissue is brighter alike, that is another gain.
    return (
        plain
        if creep * CREEPING > 1 and signals.is_arrival(pair) and signals.rise(pair) > np.log(creep) + CLEAR
        else []
    )


def _lacks_baseline(signals: _Signals, phases: Sequence[int]) -> bool:
    """Whether contrast is at work from the first phase on: vessels and tumours fade, while all else creeps up."""
    rise, fall = signals.rise(phases), signals.fall(phases)
    is_steady = all(signals.creep(phases[0], later) > 1 / CREEPING for later in phases[1:-1])
    is_creeping = is_steady and signals.creep(phases[0], phases[-1]) > CREEPING
    return is_creeping and rise < min(STRONG, fall + CLEAR) and fall > max(FAINT, rise / 4)


def _arrival(signals: _Signals, phases: Sequence[int]) -> int:
    """How many of the phases precede the contrast, or 0 if none is seen to arrive."""
    curve = signals.enhancement(phases)
    if curve[1] < 0.5 and signals.fall(phases[:2]) > CLEAR and signals.is_strong_arrival(phases[1:]):
        return 1 + _arrival(signals, phases[1:])  # The patient lay elsewhere for the first scan.
    rise = signals.rise(phases)
    if rise < signals.fall(phases) + 2 * FAINT and (rise < STRONG or signals.creep(phases[0], phases[-1]) < CREEPING):
        return 0
    curve -= curve[0]
    count = int((curve >= UNENHANCED_SHARE).argmax())
    while count > 1 and signals.is_arrival([phases[0], phases[count - 1]]):  # elsewhere, as in the arteries
        count -= 1
    steps = np.diff(curve, prepend=0)
    while count > 1 and steps[count - 1] > steps[count] / 3:  # a gradual onset, and not noise before a leap
        count -= 1
    return count

"""Which lesions of a scene are one finding at several visits. The later finding's lineage alone says so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from SEACLib.errors import SEACError
from SEACLib.followup import check_visits
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.lesion import SceneLesion

EARLIER = "earlier"
"""Links a lesion's record to that of the one that it was last paired with, as imported findings can share an ID."""
OTHER_VISIT = "otherVisit"
"""Links the current exam's record to that of the visit which the user has turned from, or has paired a lesion with."""


class Sighting(NamedTuple):
    """A lesion with its exam."""

    exam: SceneExam
    lesion: SceneLesion

    @property
    def title(self) -> str:
        return f"{self.exam.name}: {self.lesion.title}"

    @property
    def isMeasurable(self) -> bool:
        return bool(self.lesion.site) and not self.exam.images.problem

    @property
    def stamp(self) -> str:
        """Of all that a later finding's lineage takes from this one."""
        finding = self.lesion.outline
        return " ".join([finding.track, finding.digest, *([finding.lineage.bed.digest] if finding.lineage else [])])


class Pair(NamedTuple):
    earlier: Sighting
    later: Sighting

    @property
    def isWhole(self) -> bool:
        return self.earlier.isMeasurable and self.later.isMeasurable

    @property
    def stamp(self) -> str:
        """Of all that the later finding's lineage depends on."""
        return f"{self.earlier.stamp} {self.earlier.exam.series.grid.size} {self.later.exam.series.grid.size}"

    @property
    def isUpToDate(self) -> bool:
        return self.isWhole and self.later.lesion.pairedAs == self.stamp


class Pairs:
    """Iterates over the pairs as they are now, and keeps nothing."""

    def __init__(self, exams: Iterable[SceneExam]) -> None:
        self._exams = exams

    def __iter__(self) -> Iterator[Pair]:
        return filter(None, map(self.leadingTo, self.sightings))

    @property
    def sightings(self) -> list[Sighting]:
        """Even of a segment that was deleted a moment ago, nothing can be read."""
        return [Sighting(exam, lesion) for exam in self._exams for lesion in exam.lesions if lesion.segment.exists]

    def leadingTo(self, later: Sighting) -> Pair | None:
        """None if it follows no finding, or one that is not in the scene."""
        if not (lineage := later.lesion.outline.lineage):
            return None
        found = [each for each in self.sightings if each.lesion.outline.id == lineage.earlier]
        found = [each for each in found if each.exam is not later.exam and _mayPrecede(each.exam, later.exam)]
        last = later.lesion.record.linked(EARLIER)
        return Pair(max(found, key=lambda each: each.lesion.record.node is last), later) if found else None

    def between(self, earlier: Sighting, exam: SceneExam) -> Pair | None:
        return next((pair for pair in self if pair.earlier == earlier and pair.later.exam is exam), None)

    def upTo(self, later: Sighting) -> list[Pair]:
        """From the first visit to this one."""
        chain: list[Pair] = []
        while (pair := self.leadingTo(later)) and all(pair.earlier.exam is not each.later.exam for each in chain):
            chain.insert(0, pair)
            later = pair.earlier
        return chain

    def precedes(self, one: SceneExam, other: SceneExam) -> bool:
        """Whether any finding leads from the one exam to the other."""
        ends = (each for each in self.sightings if each.exam is other)
        return any(pair.earlier.exam is one for end in ends for pair in self.upTo(end))


def _mayPrecede(earlier: SceneExam, later: SceneExam) -> bool:
    try:
        check_visits(earlier.series, later.series)
    except SEACError:
        return False
    return True

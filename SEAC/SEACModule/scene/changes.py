"""How the current lesion has changed between visits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from SEACLib.doubts import judged
from SEACLib.errors import SEACError
from SEACLib.followup import Course, Visit
from SEACLib.lesion import Lesion
from SEACLib.series import Series
from SEACModule.scene.attention import Attention
from SEACModule.scene.derived import Derived
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.pairs import OTHER_VISIT, Pair, Pairs, Sighting
from SEACModule.scene.tasks import Tasks


class Changes:
    """A `course` is always that of the outlines as they are, and None while one of them is being measured."""

    def __init__(self, exam: SceneExam, pairs: Pairs, tasks: Tasks, attention: Attention) -> None:
        self._exam, self._pairs, self._tasks, self._attention = exam, pairs, tasks, attention
        self._visits: dict[SceneLesion, Derived[Visit]] = {}

    @property
    def pair(self) -> Pair | None:
        """The current lesion's."""
        return self.pairOf(lesion) if (lesion := self._exam.lesion) else None

    @property
    def chain(self) -> list[Pair]:
        """The pairs from the first visit up to the current lesion's `pair`."""
        return self._pairs.upTo(paired.later) if (paired := self.pair) else []

    @property
    def course(self) -> Course | None:
        visits = []
        for exam, lesion in self._sightings():
            derived = self._visits.get(lesion)
            if not (visit := derived and derived.valueFor(exam.series, lesion.outline)):
                return None
            visits.append(visit)
        return Course(visits) if visits else None

    def pairOf(self, lesion: SceneLesion) -> Pair | None:
        """With the visit that the user has chosen, or else the one before, or else a later one."""
        own, other = Sighting(self._exam, lesion), self._exam.record.linked(OTHER_VISIT)

        def rank(paired: Pair) -> tuple[bool, bool]:
            return any(each.exam.record.node is other for each in paired), paired.later == own

        return max((each for each in self._pairs if own in each), key=rank, default=None)

    def earlierVisits(self, lesion: SceneLesion) -> list[Callable[[], Visit]]:
        """For a report: functions that need no node, oldest first. A visit is named by its report's label."""
        chain = self._pairs.upTo(Sighting(self._exam, lesion))
        if not all(paired.isUpToDate for paired in chain):
            message = _("The change of “{name}” is not known. Wait until Follow-up shows it, or unpair the lesion.")
            raise SEACError(message.format(name=lesion.name))
        earlier = (paired.earlier for paired in chain)
        return [partial(_visit, exam.series, each.finding, exam.reportLabel) for exam, each in earlier]

    def sync(self) -> None:
        if self._attention.isHeld:
            return
        wanted = {lesion: exam for exam, lesion in self._sightings()}
        for lesion in self._visits.keys() - wanted.keys():
            self._visits.pop(lesion).update()
        for lesion, exam in wanted.items():
            self._visits.setdefault(lesion, Derived(self._tasks, _visit)).update(exam.series, lesion.outline)

    def clear(self) -> None:
        self._exam.record.link(OTHER_VISIT, None)

    def _sightings(self) -> list[Sighting]:
        chain = self.chain
        if not (chain and all(paired.isUpToDate for paired in chain)):
            return []
        return [chain[0].earlier, *(paired.later for paired in chain)]


def _visit(series: Series, finding: Lesion, label: str = "") -> Visit:
    return Visit.of(series, judged(series, finding), label=label)

"""Lesions that SEAC proposes without a click, for the user to keep, correct or dismiss."""

from __future__ import annotations

import uuid
from dataclasses import replace

from SEACLib.lesion import Lesion
from SEACLib.proposals import CAVEAT, find
from SEACLib.series import Series
from SEACModule.scene.exam import SceneExam, isMuchTheSame
from SEACModule.scene.framing import Framing
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.tasks import Task, Tasks

NONE_PROPOSED = _("No lesion is proposed. That excludes nothing: read the whole exam.")
_OFFERED = "offered"


class Proposals:
    """A proposal is a lesion like any other, but for `SceneLesion.isProposed`.

    The exam keeps the click of each that it was offered, so none comes twice, in whatever way it was deleted.
    """

    def __init__(self, exam: SceneExam, tasks: Tasks, framing: Framing) -> None:
        self._exam, self._tasks, self._framing = exam, tasks, framing
        self._searched: Series | None = None

    @property
    def isPossible(self) -> bool:
        prepared = self._exam.preparing.surveyed
        return self._exam.series.dynamic and not (prepared and prepared.problem)

    @property
    def isSearching(self) -> bool:
        return self._tasks.isRunning(self)

    @property
    def unchecked(self) -> list[SceneLesion]:
        return [lesion for lesion in self._exam.lesions if lesion.isProposed]

    @property
    def hasLeftNothing(self) -> bool:
        """Whether the exam was searched, and has no outline."""
        return bool(self._exam.record.get(_OFFERED)) and not any(lesion.region for lesion in self._exam.lesions)

    def search(self) -> None:
        """The views go to the first proposal, unless the user has worked on a lesion meanwhile."""
        exam, work = self._exam, self._work()
        series = self._searched = exam.series

        def finish(found: list[Lesion]) -> None:
            if exam.series is not series:
                self.search()
            else:
                self._offer(found, goesThere=self._work() == work)

        self._tasks.start(self, Task(lambda report: find(series, progress=report), finish, _("Looking for lesions")))

    def keep(self) -> None:
        """Keep the current lesion, if it is a proposal, and go to the next."""
        if (lesion := self._exam.lesion) and lesion.isProposed:
            lesion.keep()
            self._goOn(self._exam.lesions.index(lesion))

    def dismiss(self) -> None:
        """Delete the current lesion, if it is a proposal that is not being corrected, and go to the next."""
        if (lesion := self._exam.lesion) and lesion.isProposed and lesion.asked == lesion.request:
            place = self._exam.lesions.index(lesion)
            self._exam.removeLesion(lesion)
            if not self._goOn(place):
                self._framing.lookAtLesion()

    def sync(self) -> None:
        if self.isSearching and self._searched is not self._exam.series:
            self.search()

    def _work(self) -> object:
        lesion = self._exam.lesion
        return lesion and (lesion, lesion.asked, lesion.region)

    def _offer(self, found: list[Lesion], goesThere: bool) -> None:
        exam, current = self._exam, self._exam.lesion
        new = [each for each in found if not self._isKnown(each)]
        exam.images.markVoxels(_OFFERED, [*exam.images.markedVoxels(_OFFERED), *(each.clicks.seed for each in new)])
        added = [exam.addLesion() for _each in new]
        for lesion, finding in zip(added, new, strict=True):
            lesion.resume([replace(finding, id=str(uuid.uuid4()))], isProposed=True)
        if added and (goesThere or not current):
            self._framing.goTo(added[0])
        elif current:
            exam.select(current)
        parts = [_("Proposed: {count}.").format(count=len(new)) if new else _("Nothing new is proposed.")]
        if known := len(found) - len(new):
            parts.append(_("Outlined already, or dismissed: {count}.").format(count=known))
        self._tasks.status.tell(" ".join([*parts, CAVEAT]) if found else NONE_PROPOSED)

    def _isKnown(self, found: Lesion) -> bool:
        """Whether it holds the click of an earlier proposal or of a lesion, or is much the same as a lesion."""
        lesions = self._exam.lesions
        clicks = [*self._exam.images.markedVoxels(_OFFERED), *(v for each in lesions for v in each.asked.include[:1])]
        if any(voxel in found or voxel == found.clicks.seed for voxel in clicks):
            return True
        return any(isMuchTheSame(found, lesion.region) for lesion in lesions if lesion.region)

    def _goOn(self, place: int) -> bool:
        """To the first proposal from this place in the list on, or else before it. Says whether there is one."""
        lesions = self._exam.lesions
        if following := next((each for each in lesions[place:] + lesions[:place] if each.isProposed), None):
            self._framing.goTo(following)
        return following is not None

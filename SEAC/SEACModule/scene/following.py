"""Takes findings to a later exam, pairs them by hand, and keeps each pair in line with its earlier finding."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from SEACLib.errors import SEACError
from SEACLib.followup import Alignment, AlignmentError, align, check_visits, follow, pair
from SEACLib.lesion import Lesion, Lineage, Origin
from SEACLib.region import Region
from SEACLib.series import Series
from SEACModule.scene import layouts
from SEACModule.scene.aligning import Aligning
from SEACModule.scene.attention import Attention
from SEACModule.scene.derived import Derived
from SEACModule.scene.exam import SceneExam, isMuchTheSame
from SEACModule.scene.exams import Exams
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.pairs import EARLIER, OTHER_VISIT, Pair, Pairs, Sighting
from SEACModule.scene.preparing import Phasing, conclude
from SEACModule.scene.status import Question
from SEACModule.scene.tasks import Report, Task, Tasks


@dataclass(frozen=True)
class _Followed:
    """What a task has found of an earlier finding."""

    finding: Lesion
    alignment: Alignment
    phasing: Phasing


class Following:
    """Its work goes on whichever exam is being read, and ends if either exam is closed."""

    def __init__(self, exams: Exams, tasks: Tasks, attention: Attention) -> None:
        self._exams, self._tasks, self._attention, self.pairs = exams, tasks, attention, Pairs(exams)
        self._alignings: dict[SceneLesion, Aligning] = {}
        self._lineages: dict[SceneLesion, Derived[Lineage | None]] = {}
        self._involved: Sequence[Sighting] = ()
        self._target: SceneExam | None = None

    @property
    def isRunning(self) -> bool:
        return self._tasks.isRunning(self)

    def follow(self, earlier: Sighting, later: SceneExam) -> None:
        """Outline what remains of a lesion. Ask before that replaces a person's work."""
        self._check(earlier, later)
        known = self.pairs.between(earlier, later)
        if not known or known.later.lesion.outline.origin is Origin.FOLLOWED:
            self._start([earlier], later)
            return
        status = self._tasks.status
        text = _("“{name}” follows this lesion already. Undo would bring its outline back.")
        answers = {_("Keep it"): partial(status.tell, ""), _("Follow again"): partial(self._start, [earlier], later)}
        status.tell("", question=Question(text.format(name=known.later.title), answers))

    def followAll(self, earlier: SceneExam, later: SceneExam) -> None:
        """All lesions but proposals, and those that the later exam has already."""
        sightings = [Sighting(earlier, each) for each in earlier.lesions if each.site and not each.isProposed]
        if not (left := [each for each in sightings if not self.pairs.between(each, later)]):
            raise SEACError(_("No lesion is left to follow. Outline one, or keep a proposal."))
        self._start(left, later)

    def pair(self, earlier: Sighting, later: Sighting) -> None:
        """State that two lesions are one finding. Neither outline changes."""
        if (paired := Pair(earlier, later)) != self.pairs.leadingTo(later):
            self._startPairing(paired, Aligning(paired))
        later.exam.record.link(OTHER_VISIT, earlier.exam.record.node)

    def unpair(self, lesion: SceneLesion) -> None:
        """Of the two, this is the later. Both outlines stay."""
        if self.isRunning and any(each.lesion is lesion for each in self._involved):
            self._tasks.drop(self)
        if lesion.outline.lineage:
            lesion.setPaired(replace(lesion.outline, lineage=None))

    def aligningOf(self, paired: Pair) -> Aligning:
        """Of a pair that is whole."""
        if not ((known := self._alignings.get(paired.later.lesion)) and known.serves(paired)):
            known = self._alignings[paired.later.lesion] = Aligning(paired)
        return known

    def sync(self) -> None:
        """A later finding's FTV is taken where the earlier one was, so it follows a change of that."""
        if self.isRunning and not self._arePresent(self._involved, self._target):
            self._tasks.drop(self)
        if not self.isRunning:
            self._involved, self._target = (), None
        pairs = {paired.later.lesion: paired for paired in self.pairs}
        self._alignings = {lesion: each for lesion, each in self._alignings.items() if lesion in pairs}
        due = {} if self._attention.isHeld else pairs
        outdated = {lesion: each for lesion, each in due.items() if each.isWhole and not each.isUpToDate}
        for lesion in self._lineages.keys() - outdated.keys():
            self._lineages.pop(lesion).update()
        for lesion, paired in outdated.items():
            derived = self._lineages.setdefault(lesion, Derived(self._tasks, _carry))
            derived.update(paired.earlier.lesion.outline, lesion.outline, self.aligningOf(paired))
            if derived.value:
                lesion.renewLineage(derived.value, paired.stamp)
                self._tasks.status.wake()

    def _check(self, earlier: Sighting, later: SceneExam) -> None:
        if not self._arePresent([earlier], later):
            raise SEACError(_("That lesion or exam is no longer in the scene."))
        if earlier.exam is later:
            raise SEACError(_("Choose another exam: a lesion is followed from one exam to a later one."))
        if not earlier.lesion.site:
            raise SEACError(_("Outline the lesion in the earlier exam first."))
        if problem := earlier.exam.images.problem or later.images.problem:
            raise SEACError(problem)
        check_visits(earlier.exam.series, later.series)
        if self.pairs.precedes(later, earlier.exam):
            message = _("“{one}” is paired as the earlier exam. Unpair its lesions first if “{other}” came before it.")
            raise SEACError(message.format(one=later.name, other=earlier.exam.name))

    def _arePresent(self, sightings: Sequence[Sighting], exam: SceneExam | None) -> bool:
        return exam in list(self._exams) and set(sightings) <= set(self.pairs.sightings)

    def _run(self, task: Task, involved: Sequence[Sighting], target: SceneExam) -> None:
        self._involved, self._target = involved, target
        self._tasks.start(self, task)

    def _startPairing(self, paired: Pair, aligning: Aligning) -> None:
        earlier, later = paired
        self._check(earlier, later.exam)
        if not later.lesion.site:
            raise SEACError(_("Outline the lesion in this exam first, or follow it from the earlier one."))
        findings = earlier.lesion.outline, later.lesion.outline

        def finish(found: Lesion) -> None:
            if not aligning.serves(paired):
                self.pair(*paired)
            elif findings != (earlier.lesion.outline, later.lesion.outline):
                self._startPairing(paired, aligning)
            else:
                self._release(earlier, later)
                later.lesion.setPaired(found, paired.stamp)
                self._link(paired, aligning)

        task = Task(lambda report: pair(*findings, aligning.alignment(report)), finish, _("Pairing"))
        self._run(task, paired, later.exam)

    def _start(self, sightings: Sequence[Sighting], later: SceneExam, watched: object = None) -> None:
        for each in sightings:
            self._check(each, later)
        earlier, watched = sightings[0].exam, watched or self._watched()

        def inputs() -> tuple:
            return earlier.series, later.series, later.images.keptPhases, [each.lesion.outline for each in sightings]

        def replaced() -> list[Region | None]:
            return [known.later.lesion.region for each in sightings if (known := self.pairs.between(each, later))]

        def finish(found: list[_Followed | AlignmentError]) -> None:
            if replaced() != allowed:
                raise SEACError(_("The later outline was changed meanwhile, and stays. Follow again to replace it."))
            if inputs() != given or earlier.images.problem or later.images.problem:
                self._start(sightings, later, watched)
            else:
                isWaiting = self._attention.isActive and not self._attention.isHeld and self._watched() == watched
                self._takeIn(dict(zip(sightings, found, strict=True)), later, goesThere=isWaiting)

        given, allowed = inputs(), replaced()
        self._run(Task(partial(_seek, *given), finish, _("Following")), sightings, later)

    def _watched(self) -> object:
        """What the user is working on. If that changes, the views are not taken from them."""
        lesion = exam.lesion if (exam := self._exams.current) else None
        return exam, lesion, lesion and lesion.asked

    def _takeIn(self, found: dict[Sighting, _Followed | AlignmentError], later: SceneExam, goesThere: bool) -> None:
        current, lesions, said = later.lesion, [], []
        for earlier, remains in found.items():
            if isinstance(remains, AlignmentError):
                said.append(_("{name} is not followed. {cause}").format(name=earlier.lesion.name, cause=remains))
                continue
            lesions.append(lesion := self._place(earlier, later, remains))
            words = _("{name}: no residual enhancement.") if lesion.outline.is_gone else _("{name} is followed.")
            said.append(words.format(name=lesion.name))
        if lesions and goesThere:
            later.select(lesions[0])
            later.record.set("framing", None)
            self._exams.open(later.source.nodes)
            layouts.setLayout(later.scene, layouts.AFTER_EARLIER)
        elif lesions:
            later.select(current or lesions[0])
            said.append(_("See “{exam}”.").format(exam=later.name))
        self._tasks.status.tell(" ".join(said), isError=len(lesions) < len(found))

    def _place(self, earlier: Sighting, later: SceneExam, remains: _Followed) -> SceneLesion:
        """What the user has outlined there already is paired, and not outlined once more."""
        known, finding = self.pairs.between(earlier, later), remains.finding
        free = (each for each in later.lesions if each.region and not each.outline.lineage)
        same = None if known else next((each for each in free if isMuchTheSame(each.outline, finding)), None)
        lesion = known.later.lesion if known else same or later.unusedLesion()
        paired = Pair(earlier, Sighting(later, lesion))
        if same:
            lesion.setPaired(replace(lesion.outline, lineage=finding.lineage), paired.stamp)
        else:
            lesion.takeOver(finding, remains.phasing, paired.stamp)
        if not (known or same):
            later.likenLesion(lesion, earlier.lesion)
        if earlier.lesion.isProposed:
            earlier.lesion.keep()
        self._link(paired, Aligning(paired, remains.alignment))
        return lesion

    def _release(self, earlier: Sighting, later: Sighting) -> None:
        """A finding has one successor in an exam. One that only said that nothing remains goes."""
        if (known := self.pairs.between(earlier, later.exam)) and known.later != later:
            if known.later.lesion.region:
                self.unpair(known.later.lesion)
            else:
                later.exam.removeLesion(known.later.lesion)

    def _link(self, paired: Pair, aligning: Aligning) -> None:
        paired.later.lesion.record.link(EARLIER, paired.earlier.lesion.record.node)
        self._alignings[paired.later.lesion] = aligning


def _seek(
    earlier: Series, later: Series, kept: Sequence[int], findings: Sequence[Lesion], report: Report
) -> list[_Followed | AlignmentError]:
    """One whose place is not found does not keep the others from being followed."""

    def progress(stage: int, done: float) -> None:
        report((stage + float(done)) / (2 * len(findings)))

    progress(0, 0)
    phasing, found = conclude(later, kept).phasing, list[_Followed | AlignmentError]()
    for number, finding in enumerate(findings):
        try:
            alignment = align(earlier, finding, later, partial(progress, 2 * number))
            remains = follow(earlier, finding, later, alignment, partial(progress, 2 * number + 1))
            found.append(_Followed(remains, alignment, phasing))
        except AlignmentError as error:
            found.append(error)
    return found


def _carry(earlier: Lesion, later: Lesion, aligning: Aligning) -> Lineage | None:
    """Whether the later exam shows all of the place stays as following found it."""
    before, now = later.lineage, pair(earlier, later, aligning.alignment()).lineage
    return now and before and replace(now, is_whole=before.is_whole)

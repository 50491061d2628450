"""A batch's cases, one at a time in the scene, to accept, correct or reject."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from SEACLib.cohort import Review, Verdict
from SEACLib.errors import SEACError
from SEACLib.geometry import Vector
from SEACLib.io import write_file
from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.series import Series
from SEACModule.scene.display import Display
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.exams import Exams
from SEACModule.scene.experts import Experts
from SEACModule.scene.i18n import _
from SEACModule.scene.images import Corrections
from SEACModule.scene.status import Question
from SEACModule.scene.tasks import Report, Task, Tasks

_AHEAD = "reading ahead"


@dataclass(frozen=True)
class OpenCase:
    """A case as the batch's folder has it.

    Attributes:
        note: The one saved with its verdict.
        problem: The batch's error or doubts, or why the case cannot be shown: then it has no ``series``.
        automatic: What the batch outlined, if anything. ``saved`` is the same, or what its verdict was about.
    """

    name: str
    note: str
    problem: str
    series: Series | None = None
    automatic: list[Lesion] = field(default_factory=list)
    saved: list[Lesion] = field(default_factory=list)
    reference: Region | None = None


class Reviewing:
    """The case becomes an exam like any other, and leaves the scene when the next comes, which is read ahead.

    Attributes:
        verdicts: Of each case, worst first; empty unless a batch is open.
        note: Is saved with the next verdict.
    """

    def __init__(self, exams: Exams, tasks: Tasks) -> None:
        self._exams, self._tasks, self._status = exams, tasks, tasks.status
        self._ahead: OpenCase | None = None
        self._display: Display | None = None
        self.verdicts: dict[str, Verdict | None] = {}
        self.case: OpenCase | None = None
        self.note = ""
        self._review: Review | None = None
        self._exam: SceneExam | None = None

    @property
    def findings(self) -> list[Lesion]:
        """All that is outlined on the case's exam, or of which nothing remains."""
        return [lesion.finding for lesion in self._exam.lesions if lesion.site] if self._exam else []

    @property
    def isCorrected(self) -> bool:
        return self.case is not None and self._differsFrom(self.case.automatic)

    @property
    def isBusy(self) -> bool:
        return self._tasks.isRunning(self)

    @property
    def canDecide(self) -> bool:
        """Whether the views show the case, and the outline that a verdict would be about is final."""
        exam = self._exam
        isMoving = exam is not None and any(each.isOutlining or each.awaitsConsent for each in exam.lesions)
        isMoving |= exam is not None and bool(exam.images.problem)
        return bool(self.case) and exam in (None, self._exams.current) and not (isMoving or self.isBusy)

    def open(self, folder: Path, choosers: Mapping[str, Callable[[], list[Path]]]) -> None:
        """Resume at the worst case without a verdict. If the case list is not found, offer these ways to choose it."""

        def read(caseList: Path | None) -> None:
            if caseList:
                self._bring(_("Reading the batch"), partial(_readBatch, folder, caseList), self._begin)
            else:
                text = _("Results do not say where the exams are. What did the batch run on?")
                answers = {words: partial(ask, choose) for words, choose in choosers.items()}
                self._status.tell("", question=Question(text, answers))

        def ask(choose: Callable[[], list[Path]]) -> None:
            read(next(iter(choose()), None))

        self._start(_("Reading the batch"), partial(Review.find_case_list, folder), read)

    def close(self) -> None:
        self._leave(self._end)

    def go(self, name: str) -> None:
        if self._exam and self.case and name == self.case.name:
            self._exams.open(self._exam.source.nodes)
        else:
            self._load(name)

    def step(self, by: int) -> None:
        """Go to a neighbour in the list, whether or not it has a verdict."""
        names = list(self.verdicts)
        self.go(names[(names.index(self.case.name) + by) % len(names) if self.case else 0])

    def accept(self) -> None:
        """Keep the outline that is shown: as the automatic one if it still is that, or else as a correction."""
        review, case = self._open
        if not (case.series and (findings := self.findings)):
            raise SEACError(_("There is no outline to keep. Outline the lesion, or reject the case."))
        if self._exam and self._exam.images.corrections != Corrections(motion_correction=case.series.motion_correction):
            raise SEACError(
                _(
                    "The results are measured with the batch's phases and motion correction, not with yours. "
                    "Put those back, or state yours in the case list and run the batch again."
                )
            )
        if self._exam and not _areSame(self._exam.series.nipples_lps, case.series.nipples_lps):
            raise SEACError(
                _("The results are located from the batch's nipples. Put those back, or state yours in the case list.")
            )
        if self._exam and any(lesion.isProposed for lesion in self._exam.lesions):
            raise SEACError(_("Keep or dismiss each proposal first."))
        correct = partial(review.correct, case.name, case.series, findings)
        self._decide(correct if self.isCorrected else partial(review.accept, case.name))

    def reject(self) -> None:
        review, case = self._open
        self._decide(partial(review.reject, case.name))

    def saveAgreement(self, path: Path) -> None:
        """The page of Bland-Altman plots and ICCs, for the verdicts that are saved. The review goes on meanwhile."""
        review = self._review
        assert review, "the panel offers this for an open batch only"

        def write(report: Report) -> None:
            write_file(path, review.agreement(report).page().encode())

        def finish(_result: None) -> None:
            self._status.tell(_("Saved {name}.").format(name=path.name))

        self._tasks.start(path, Task(write, finish, _("Comparing the outlines")))

    def sync(self) -> None:
        """Forget a case whose exam is gone."""
        if self._exam and self._exam not in self._exams:
            self.case, self._exam, self.note = None, None, ""

    def _begin(self, batch: tuple[Review, dict[str, Verdict | None]]) -> None:
        self._clear()
        (self._review, self.verdicts), self._ahead, self._display = batch, None, None
        self._load(min(self.verdicts, key=lambda name: self.verdicts[name] is not None))

    def _end(self) -> None:
        self._clear()
        self._tasks.drop(_AHEAD)
        self._review, self.verdicts, self._ahead = None, {}, None

    def _load(self, name: str) -> None:
        assert self._review
        review, ahead, self._ahead = self._review, self._ahead, None
        self._tasks.drop(_AHEAD)

        def read() -> OpenCase:
            """Only the exam is taken as it was read ahead: another program may have decided the case since."""
            return _readCase(review, name, ahead.series if ahead and ahead.name == name else None)

        self._bring(_("Reading the case"), read, self._show)

    def _show(self, case: OpenCase) -> None:
        self._clear()
        self.case, self.note = case, case.note
        self._readAhead(case.name)
        if not case.series:
            return
        self._exam = exam = self._exams.add(case.series, _("Case in review"))
        exam.description = case.name
        if self._display:
            self._display.store(exam.record)
            exam.record.set("keepsLayout", True)
        lesion = exam.addLesion()
        if case.saved:
            lesion.resume([*case.automatic[: _differ(case.automatic, case.saved[:1])], case.saved[0]])
            for number, finding in enumerate(case.saved):
                each = exam.addFinding(finding) if number else lesion
                each.segment.vtkSegment.SetName(finding.name)
            exam.select(lesion)
        if case.reference and not case.reference.box.is_empty:
            experts = Experts(exam, self._status)
            experts.choose(lesion, experts.add(case.reference, _("Reference")), True)

    def _readAhead(self, after: str) -> None:
        names = list(self.verdicts)
        following = names[names.index(after) + 1 :] + names[: names.index(after)]
        if (review := self._review) and (name := next((each for each in following if not self.verdicts[each]), None)):
            work = partial(_readExam, review, name)
            self._tasks.start(_AHEAD, Task(lambda _report: work(), lambda case: setattr(self, "_ahead", case)))

    def _decide(self, save: Callable[[str], None]) -> None:
        """Save a verdict, and go on to the next case without one."""
        (review, case), note, findings = self._open, self.note, self.findings

        def work() -> tuple[Verdict | None, str | None]:
            save(note)
            return review.verdict(case.name), review.next_open(after=case.name)

        def finish(result: tuple[Verdict | None, str | None]) -> None:
            self.verdicts[case.name], following = result
            self._tasks.start("table", Task(lambda _report: review.flush()))
            if self.case is case:
                self.case = replace(case, note=note, saved=findings)
            if following:
                self.go(following)
            else:
                self._status.tell(_("Every case has a verdict. They are in results.csv."))

        self._start("", work, finish)  # without a label it cannot be cancelled, which would not stop it

    def _leave(self, proceed: Callable[[], None]) -> None:
        """Ask first, if that would lose a correction or a note."""
        case, status = self.case, self._status

        def discard() -> None:
            status.tell("")
            self._clear()
            proceed()

        if case and (self._differsFrom(case.saved) or self.note != case.note):
            text = _("Your changes to {name} are not saved.").format(name=case.name)
            status.tell("", question=Question(text, {_("Stay"): partial(status.tell, ""), _("Discard them"): discard}))
        else:
            proceed()

    def _differsFrom(self, findings: list[Lesion]) -> bool:
        return _differ(self.findings, findings)

    def _clear(self) -> None:
        if self._exam:
            self._display = self._exam.display
            self._exams.remove(self._exam)
        self.case, self._exam, self.note = None, None, ""

    def _bring(self, label: str, read: Callable[[], Any], show: Callable[[Any], None]) -> None:
        """Read what will replace the case. That stays open to changes meanwhile, so it is checked for them twice."""
        self._leave(partial(self._start, label, read, lambda found: self._leave(partial(show, found))))

    def _start(self, label: str, work: Callable[[], Any], onDone: Callable[[Any], None]) -> None:
        self._tasks.start(self, Task(lambda _report: work(), onDone, label))

    @property
    def _open(self) -> tuple[Review, OpenCase]:
        assert self._review, "the panel offers verdicts on an open batch only"
        assert self.case
        return self._review, self.case


def _differ(one: list[Lesion], other: list[Lesion]) -> bool:
    return [(each.digest, each.ftv) for each in one] != [(each.digest, each.ftv) for each in other]


def _areSame(one: Sequence[Vector], other: Sequence[Vector]) -> bool:
    """To a millimetre, so that a marker can be put back by hand."""
    return len(one) == len(other) and all(any(math.dist(a, b) < 1 for b in other) for a in one)


def _readExam(review: Review, name: str) -> OpenCase | None:
    with suppress(SEACError, OSError):
        return OpenCase(name, "", "", review.series(name))
    return None


def _readCase(review: Review, name: str, series: Series | None) -> OpenCase:
    """A case that cannot be read is still a case, so that it can be rejected."""
    row = review.row(name)
    note = row["review_note"] or ""
    try:
        series = review.series(name, series)
        automatic, saved = review.automatic_outline(name, series.grid), review.lesions(name, series.grid)
        reference = review.reference(name, series.grid)
    except (SEACError, OSError) as error:
        return OpenCase(name, note, str(error))
    problem = row["error"] or " ".join(doubt.value for doubt in (automatic.doubts if automatic else ()))
    return OpenCase(name, note, problem, series, [automatic] if automatic else [], saved, reference)


def _readBatch(folder: Path, caseList: Path) -> tuple[Review, dict[str, Verdict | None]]:
    review = Review(folder, caseList)
    review.flush()
    if not review.names:
        raise SEACError(_("The batch has not finished any case yet. Let it run first."))
    return review, {name: review.verdict(name) for name in review.names}

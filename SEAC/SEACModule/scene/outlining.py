"""The work on one lesion's outline, in the background."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial

from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.representations import ParametricImage
from SEACLib.segmentation import Segmenter
from SEACModule.scene.i18n import _
from SEACModule.scene.images import Images
from SEACModule.scene.preparing import conclude
from SEACModule.scene.request import Request
from SEACModule.scene.steps import Step
from SEACModule.scene.tasks import Report, Task, Tasks


class Stage(Enum):
    RUNNING = auto()
    NEEDS_CONSENT = auto()
    """It would replace hand edits."""
    REFUSED = auto()
    """It failed or was cancelled, and is taken back as soon as the mouse lets go."""


@dataclass(eq=False)
class Attempt:
    """A request that the finding does not answer yet."""

    request: Request
    stage: Stage = Stage.RUNNING


@dataclass(eq=False)
class Trace:
    """What the contour did: its ``states`` so far and, if it ran only to be watched, the ``image`` that it saw."""

    states: list[Region] = field(default_factory=list)
    image: ParametricImage | None = None


Finish = Callable[[Step | None], object]


class Outlining:
    """Makes one ``attempt`` at a time, and hands the step that comes of it to ``finish``. It touches no node."""

    def __init__(self, images: Images, tasks: Tasks) -> None:
        self._images, self._tasks = images, tasks
        self.attempt: Attempt | None = None
        self.trace: Trace | None = None
        self._segmenter: Segmenter | None = None

    @property
    def isEvolving(self) -> bool:
        return self._tasks.isRunning(self)

    def isAt(self, stage: Stage) -> bool:
        return self.attempt is not None and self.attempt.stage is stage

    def awaitConsent(self, request: Request) -> None:
        self._tasks.drop(self)
        self.attempt = Attempt(request, Stage.NEEDS_CONSENT)

    def compute(self, request: Request, finish: Finish, unlessUpToDate: Step | None = None) -> None:
        """From the request alone. Nothing comes of it if the exam's phases are still those of ``unlessUpToDate``."""
        segmenter, kept = self._keptSegmenter(), self._images.keptPhases

        def work(report: Report) -> Step | None:
            phasing = conclude(segmenter.series, kept).phasing
            if unlessUpToDate and not unlessUpToDate.isOutdatedBy(phasing):
                return None
            return Step(_evolve(segmenter, request, report), phasing)

        self._start(request, work, finish, Trace())

    def correct(self, step: Step, request: Request, finish: Finish) -> None:
        """Change the step's outline only where the request's new clicks point."""
        segmenter, finding = self._keptSegmenter(), step.finding
        erased = step.erased.on(finding.grid) if step.erased else None

        def work(_report: Report) -> Step:
            return replace(step, finding=segmenter.correct(finding, request.clicks, request.settings, erased))

        self._start(request, work, finish, None)

    def retrace(self, request: Request) -> None:
        """Run the contour once more, for its states and its image alone."""
        if not (self.attempt or self.trace):
            trace = self.trace = Trace()
            work = partial(_evolve, self._keptSegmenter(), request)
            task = Task(work, lambda result: setattr(trace, "image", result.image), onReport=trace.states.append)
            self._tasks.start(self, task)

    def end(self, trace: Trace | None = None) -> None:
        """Drop all that is under way, and keep this trace alone."""
        self._tasks.drop(self)
        self.attempt, self.trace = None, trace

    def rest(self) -> None:
        """Let go of what makes the next change quick."""
        if not self.isEvolving:
            self._segmenter = self.trace = None

    def _start(
        self, request: Request, work: Callable[[Report], Step | None], finish: Finish, trace: Trace | None
    ) -> None:
        attempt = self.attempt = Attempt(request)
        self.trace = trace

        def refuse() -> None:
            attempt.stage, self.trace = Stage.REFUSED, None

        onReport = trace.states.append if trace else lambda _state: None
        self._tasks.start(self, Task(work, finish, _("Outlining"), onReport, refuse))

    def _keptSegmenter(self) -> Segmenter:
        if self._segmenter is None or self._segmenter.series is not self._images.series:
            self._segmenter = Segmenter(self._images.series)
        return self._segmenter


def _evolve(segmenter: Segmenter, request: Request, report: Report) -> Lesion:
    for state in segmenter.evolve(request.clicks, request.settings):
        report(state)
    return Lesion.of(state)

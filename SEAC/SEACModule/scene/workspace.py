"""The root of the scene layer: the loop that keeps everything in line with the scene."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import slicer
import vtk

from SEACModule.scene.attention import Attention
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.exams import Exams
from SEACModule.scene.following import Following
from SEACModule.scene.i18n import _
from SEACModule.scene.layouts import sliceViews
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.nodes import Node, nodesOf, removeNode, roleOf
from SEACModule.scene.reading import Reading
from SEACModule.scene.reviewing import Reviewing
from SEACModule.scene.saving import keepFilesApart, nameOrientations
from SEACModule.scene.status import Question, Status
from SEACModule.scene.tasks import Tasks
from SEACModule.scene.views import clearViews

WAIT_S = 0.03
"""How long a tick waits for work. Most outlines take less, and are then drawn without a redraw before them."""
_DRAG_EVENTS = {
    slicer.vtkMRMLMarkupsNode.PointStartInteractionEvent: True,
    slicer.vtkMRMLMarkupsNode.PointEndInteractionEvent: False,
}


class Workspace:
    """Observers only note that something has changed. The owner then calls `tick` until it returns False.

    Attributes:
        onWake: Is called when `tick` has something to do.
        listeners: Are called when what a panel shows may have changed.
    """

    def __init__(self, scene: Any, onWake: Callable[[], object] = lambda: None) -> None:
        self.scene, self.onWake = scene, onWake
        self.listeners: list[Callable[[], object]] = []
        self.status, self.attention = Status(self.wake), Attention()
        self.tasks = Tasks(self.status)
        self.exams = Exams(scene, self.tasks)
        self.reviewing = Reviewing(self.exams, self.tasks)
        self.following = Following(self.exams, self.tasks, self.attention)
        self._reading: Reading | None = None
        self._isStale = True
        self._observers: dict[Any, list[int]] = {}
        self._watch([])

    @property
    def exam(self) -> SceneExam | None:
        return self.exams.current

    @property
    def reading(self) -> Reading | None:
        """Of the current exam, unless that has a problem: then nothing of it is measured, shown or exported."""
        self._endOutdatedReading()
        if not self._reading and (exam := self.exam) and not exam.images.problem:
            self._reading = Reading(exam, self.exams, self.tasks.scoped(), self.attention, self.following)
        return self._reading

    @property
    def lesion(self) -> SceneLesion | None:
        return reading.exam.lesion if (reading := self.reading) else None

    @property
    def question(self) -> Question | None:
        """What the user must answer for work to go on."""
        if (exam := self.exam) and exam.images.problem:
            return Question(exam.images.problem, {_("Put the phases back"): exam.images.restore})
        if (lesion := self.lesion) and lesion.awaitsConsent:
            return Question(
                _("“{name}” was edited by hand. A new outline would replace the edits.").format(name=lesion.name),
                {_("Keep the edits"): lesion.takeBack, _("Replace them"): lesion.outlineAgain},
            )
        return self.status.question

    @property
    def isBusy(self) -> bool:
        return self._isStale or self.tasks.isBusy or bool(self._reading and self._reading.playback.isMoving)

    def hold(self, isHeld: bool) -> None:
        """A drag is one step of undo, however many outlines it shows."""
        self.attention.isHeld = isHeld
        self.wake()

    def wake(self, *_event: Any) -> None:
        if not self._isStale:
            self._isStale = True
            self.onWake()

    def tick(self) -> bool:
        """Do a few milliseconds of work, and say whether there is more."""
        if self.scene.IsBatchProcessing():
            self._isStale = False  # its end is an event
            return False
        self._endOutdatedReading()  # with what it has postponed
        self.tasks.runPostponed()
        hasChanged = self._sync()
        isPlaying = bool(self._reading and self._reading.playback.isMoving)
        if self.tasks.isWorking or isPlaying:
            self._isStale |= self.tasks.deliver(WAIT_S) or bool(self._reading and self._reading.playback.isDue)
            hasChanged |= self._sync()
        if hasChanged:
            for listener in self.listeners:
                listener()
        return self.isBusy

    def settle(self) -> None:
        """Wait until all work is done."""
        self.wake()
        while self.tick():
            pass

    def close(self) -> None:
        """Let go of the scene, once any file that is being written is whole."""
        self._forget()
        self._watch(None)
        while self.tasks.isBusy:
            self.tasks.deliver(WAIT_S)

    def _sync(self) -> bool:
        """The scene decides the exams, they their lesions, and those all that is shown."""
        wasStale, self._isStale = self._isStale, False
        if wasStale:
            self._attempt(self.exams.sync)
            current = self.exam
            for exam in self.exams:
                self._attempt(exam.sync, exam is current, self.attention.isHeld)
            self._attempt(self.following.sync)
            self._attempt(self.reviewing.sync)
            for part in reading.parts if (reading := self.reading) else ():
                self._attempt(part.sync)
            for exam in self.exams if self.attention.isActive and not reading else ():
                clearViews(exam)  # Slicer fills a view that loses its volume with any other
            own = [node for exam in self.exams for node in exam.watched]
            keepFilesApart(self.scene, own)
            if own:
                nameOrientations(self.scene)
            layers = [layers for _view, layers in sliceViews(self.scene)]
            self._watch(
                [*own, *layers, *nodesOf(self.scene, "vtkMRMLLayoutNode"), *(reading.watched if reading else ())]
            )
        return wasStale

    def _attempt(self, step: Callable[..., object], *arguments: Any) -> None:
        with self.status.catching():
            step(*arguments)

    def _endOutdatedReading(self) -> None:
        if (reading := self._reading) and (reading.exam is not self.exam or reading.exam.images.problem):
            self._endReading()

    def _endReading(self, *_event: Any) -> None:
        if reading := self._reading:
            self._reading = None
            reading.close()

    def _onClose(self, *_event: Any) -> None:
        """Slicer logs an error for each segmentation but the first that it has to remove itself."""
        self._forget()
        for node in filter(roleOf, nodesOf(self.scene, "vtkMRMLSegmentationNode")):
            removeNode(node)

    def _forget(self) -> None:
        self._endReading()
        self.tasks.dropAll()
        self.exams.forget()
        self.attention.isHeld = False
        self.status.tell("")

    def _watch(self, nodes: list[Node] | None) -> None:
        """Observe the scene and these nodes, or with None nothing at all."""
        wanted = set() if nodes is None else {self.scene, *nodes}
        for node in self._observers.keys() - wanted:
            for tag in self._observers.pop(node):
                node.RemoveObserver(tag)
            if node.IsA("vtkMRMLMarkupsNode") and self.attention.isHeld:
                self.hold(False)  # the end of its drag would never be heard
        for node in wanted - self._observers.keys():
            tags = self._observers[node] = [node.AddObserver(vtk.vtkCommand.AnyEvent, self.wake)]
            if node is self.scene:
                tags.append(node.AddObserver(node.StartCloseEvent, self._onClose))
                tags.append(node.AddObserver(node.StartImportEvent, self._endReading))  # it brings its own views
            elif node.IsA("vtkMRMLMarkupsNode"):
                for event, isHeld in _DRAG_EVENTS.items():
                    tags.append(node.AddObserver(event, lambda *_event, isHeld=isHeld: self.hold(isHeld)))

"""The current lesion's clicks, tried with other representations and other weights."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from SEACLib.errors import SEACError
from SEACLib.evaluation import Comparison, compare, weight_map
from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.segmentation import Segmenter
from SEACLib.settings import REPRESENTATIONS, WEIGHT_GRID
from SEACModule.scene import layouts
from SEACModule.scene.attention import Attention
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.experts import Experts
from SEACModule.scene.framing import Framing
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.maps import showPreim
from SEACModule.scene.segments import Segment, setUpSegmentation
from SEACModule.scene.tasks import Report, Task, Tasks


class Trials:
    """Trials leave the lesion as it is. Their results go when what they were run on changes.

    Attributes:
        methods: Each representation's contour against the leading expert or, without one, against the outline.
        dice: The Dice against the leading expert for each (α, β) tried so far.
    """

    def __init__(self, exam: SceneExam, tasks: Tasks, attention: Attention, experts: Experts, framing: Framing) -> None:
        self._exam, self._tasks, self._attention, self._experts, self._framing = (
            exam,
            tasks,
            attention,
            experts,
            framing,
        )
        self.methods: dict[str, Comparison] = {}
        self.dice: dict[tuple[float, float], float] = {}
        self._methodsOf: Any = None
        self._diceOf: Any = None

    def runMethods(self) -> None:
        """Outline with each representation, and show them side by side, each on its own image."""
        lesion = self._clickedLesion()
        request, series = lesion.request, self._exam.series
        reference = self._expert(lesion) or lesion.finding

        def work(report: Report) -> dict[str, tuple[Lesion, Comparison]]:
            segmenter, results = Segmenter(series), {}
            for number, name in enumerate(REPRESENTATIONS):
                report(number / len(REPRESENTATIONS))
                contour = segmenter.segment(request.clicks, replace(request.settings, representation=name))
                results[name] = contour, compare(contour, reference)
                if contour.image:
                    contour.image.preim  # noqa: B018 - the image keeps it, so the main thread need not compute it
            return results

        self._methodsOf = self._subject()
        self._tasks.start("methods", Task(work, partial(self._showMethods, lesion), _("Comparing methods")))

    def runWeights(self) -> None:
        lesion = self._clickedLesion()
        request, series = lesion.request, self._exam.series
        if not (reference := self._expert(lesion)):
            raise SEACError(_("Tick an expert's contour first: the map shows the Dice against it."))

        def work(report: Report) -> None:
            cells = weight_map(Segmenter(series), request.clicks, request.settings, reference)
            for number, (alpha, beta, dice) in enumerate(cells, 1):
                report({(alpha, beta): dice})
                report(number / len(WEIGHT_GRID) ** 2)

        self.dice, self._diceOf = {}, self._subject(alpha=1, beta=1)
        self._tasks.start("weights", Task(work, label=_("Trying weights"), onReport=self.dice.update))

    def sync(self) -> None:
        if self._diceOf and self._diceOf != self._subject(alpha=1, beta=1):
            self._tasks.drop("weights")
            self.dice, self._diceOf = {}, None
        if self._methodsOf and not self._attention.isHeld and self._methodsOf != self._subject():
            self._tasks.drop("methods")
            self.methods, self._methodsOf = {}, None
        if not self.methods:
            for name in REPRESENTATIONS:
                self._exam.record.removePart(name)
                self._exam.record.removePart(f"{name}Contour")
            if layouts.layoutOf(self._exam.scene) == layouts.METHODS:
                self._framing.setLayout(layouts.READING)

    def _subject(self, **overrides: Any) -> Any:
        """What a trial's result depends on."""
        if not (lesion := self._exam.lesion):
            return None
        request = replace(lesion.request, settings=replace(lesion.request.settings, **overrides))
        return lesion, self._exam.series, request, self._expert(lesion) or (None if overrides else lesion.region)

    def _clickedLesion(self) -> SceneLesion:
        if not ((lesion := self._exam.lesion) and lesion.request.include):
            raise SEACError(_("Click inside the lesion first."))
        return lesion

    def _expert(self, lesion: SceneLesion) -> Region | None:
        return next(reversed(self._experts.references(lesion).values()), None)

    def _showMethods(self, lesion: SceneLesion, results: dict[str, tuple[Lesion, Comparison]]) -> None:
        exam, labels = self._exam, layouts.methodLabels()
        self._framing.setLayout(layouts.METHODS)
        for name, (contour, comparison) in results.items():
            title = _("{method}, Dice {dice:.3f}").format(method=labels[name], dice=comparison.dice)
            if contour.image:
                showPreim(exam, name, title, contour.image)
            node = exam.record.ensurePart(f"{name}Contour", "vtkMRMLSegmentationNode", labels[name])
            setUpSegmentation(node, exam.space, lineWidth=3)
            node.GetDisplayNode().AddViewNodeID(layouts.viewId(name))
            Segment.ensure(node, labels[name], lesion.segment.colour, "contour").write(contour, exam.space)
            self.methods[name] = comparison

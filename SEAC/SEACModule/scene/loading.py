"""Exams, outlines and experts' contours from files, read in the background."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from SEACLib.io import AmbiguousSegmentError, AmbiguousSeriesError, read_region, read_series, series_from_contrasts
from SEACLib.lesion import Lesion
from SEACLib.phantom import demo_exam, demo_visit
from SEACLib.region import Region
from SEACLib.results import read_outline
from SEACLib.series import Series
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.exams import Exams
from SEACModule.scene.experts import Experts
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.nodes import Node
from SEACModule.scene.reading import Reading
from SEACModule.scene.status import Question
from SEACModule.scene.tasks import Report, Task, Tasks
from SEACModule.scene.volumes import gridOf, voxelsOf

_DEMO_VISIT = "demoVisit"


def loadExam(exams: Exams, paths: Sequence[str | Path], choose: str | None = None, *, contrasts: bool) -> None:
    """The nodes are not named after the files or the series, as those names can identify the patient."""

    def read(report: Report) -> Series:
        return read_series(paths, choose=choose, contrasts=contrasts, progress=lambda done: report(float(done)))

    def add(series: Series) -> None:
        exam, first = exams.add(series, _("Exam")), Path(paths[0]).absolute()
        exam.description = f"{(first if len(paths) == 1 else first.parent).name}: {series.description}"

    readOrAsk(exams.tasks, read, add, partial(loadExam, exams, paths, contrasts=contrasts))


def loadDemo(exams: Exams) -> None:
    """A generated exam, whose true outline is offered as an expert's."""

    def add(demo: Any) -> None:
        _addDemo(exams, demo, _("Demo exam"), 1)

    exams.tasks.start("read", Task(lambda _report: demo_exam(), add, _("Generating the demo exam")))


def loadDemoVisit(exams: Exams) -> None:
    """The demo's exam after treatment. The current exam stays the current one, for its lesions to be followed."""

    def add(demo: Any) -> None:
        current = exams.current
        _addDemo(exams, demo, _("Demo after treatment"), 2)
        if current:
            exams.open(current.source.nodes)

    exams.tasks.start("read", Task(lambda _report: demo_visit(), add, _("Generating the later visit")))


def lacksDemoVisit(exams: Exams, exam: SceneExam) -> bool:
    """Whether this is the demo exam, and its later visit is not in the scene."""
    return exam.record.get(_DEMO_VISIT) == 1 and all(each.record.get(_DEMO_VISIT) != 2 for each in exams)


def _addDemo(exams: Exams, demo: Any, name: str, visit: int) -> None:
    exam = exams.add(demo.series, name)
    exam.record.set(_DEMO_VISIT, visit)
    Experts(exam, exams.tasks.status).add(demo.truth, _("Known outline"))


def combineContrasts(exams: Exams, volumes: Sequence[Node]) -> None:
    """A new exam from co-registered volumes such as T2 and ADC, each where it now lies in the world."""
    grids = [gridOf(volume, None) for volume in volumes]
    contrasts = [(voxelsOf(volume.GetImageData()), grid) for volume, grid in zip(volumes, grids, strict=True)]
    add = partial(exams.add, name=_("Contrasts"))
    exams.tasks.start("read", Task(lambda _report: series_from_contrasts(contrasts), add, _("Resampling")))


def loadFinding(reading: Reading, path: str | Path, segment: str | None = None) -> None:
    """Read any outline, and make a lesion of it."""
    grid = reading.exam.series.grid

    def add(finding: Lesion) -> None:
        reading.framing.goTo(reading.exam.addFinding(finding))

    read = partial(read_outline, path, grid, segment=segment)
    readOrAsk(reading.tasks, lambda _report: read(), add, partial(loadFinding, reading, path))


def loadExpert(reading: Reading, lesion: SceneLesion, path: str | Path, segment: str | None = None) -> None:
    """Read an expert's contour, and compare the lesion with it."""
    grid = reading.exam.series.grid

    def add(region: Region) -> None:
        if lesion in reading.exam.lesions:
            reading.experts.choose(lesion, reading.experts.add(region, segment), True)

    read = partial(read_region, path, grid, segment=segment)
    readOrAsk(reading.tasks, lambda _report: read(), add, partial(loadExpert, reading, lesion, path))


def readOrAsk(tasks: Tasks, read: Callable[[Report], Any], add: Callable, retry: Callable[[str], None]) -> None:
    """Read and add, unless the files hold several candidates: then ask which, and retry with the answer."""

    def work(report: Report) -> Callable[[], object]:
        try:
            return partial(add, read(report))
        except (AmbiguousSeriesError, AmbiguousSegmentError) as error:
            isSeries = isinstance(error, AmbiguousSeriesError)
            text = (
                _("There are several series. Click one:") if isSeries else _("There are several segments. Click one:")
            )
            question = Question(text, {name: partial(retry, name) for name in error.choices})
            return partial(tasks.status.tell, "", question=question)

    tasks.start("read", Task(work, lambda finish: finish(), _("Reading")))

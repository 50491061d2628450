"""One exam: its images and its lesions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from SEACLib.errors import SEACError
from SEACLib.geometry import Box
from SEACLib.lesion import Lesion
from SEACLib.owner import Owner
from SEACLib.region import Region
from SEACLib.series import Series
from SEACLib.settings import Settings
from SEACLib.stored.findings import settings_record
from SEACModule.scene.display import Display
from SEACModule.scene.i18n import _
from SEACModule.scene.images import Corrections, Images
from SEACModule.scene.lesion import PROPOSED, SceneLesion
from SEACModule.scene.nodes import Node, removeNode
from SEACModule.scene.preparing import Preparing
from SEACModule.scene.record import Record
from SEACModule.scene.segments import Segment, setUpSegmentation
from SEACModule.scene.sources import Source
from SEACModule.scene.tasks import Tasks
from SEACModule.scene.volumes import Space, greyRange, setWindow

BREAST_MARGIN_MM = 10.0
COPY_SHARE = 0.5
"""A first outline that lies within another lesion by more than this is that lesion over again."""
_COLOURS = ((1.0, 0.8, 0.0), (1.0, 0.45, 0.85), (1.0, 0.55, 0.2), (0.7, 0.55, 1.0), (0.65, 1.0, 0.4))


class SceneExam:
    """Wraps an exam's record. Use it only while its images are intact.

    Attributes:
        lesions: Those whose segment exists. One whose segment is deleted comes back if that is undone.
        description: Where it was read from, and ``dicomFiles`` its DICOM files, if it has any. Both identify the
            patient, so the scene stores neither.
    """

    def __init__(self, record: Record, tasks: Tasks, owner: Owner | None = None) -> None:
        self.record, self._tasks, self.scene = record, tasks, record.node.GetScene()
        self.images = Images(record, owner)
        self.preparing = Preparing(self.images, tasks)
        self._openedOn: int | None = None
        self.lesions: list[SceneLesion] = []
        self.description = ""
        self.dicomFiles: list[Path] = []
        for each in (record, *self._lesionRecords()):
            each.set("isShown", None)  # its parts are yet to be made

    @classmethod
    def create(cls, source: Source, tasks: Tasks, loaded: Series | None = None) -> SceneExam:
        """``loaded`` is the series that the source was made from."""
        source.read()  # raises before anything is added to the scene
        record = Record.create(source.nodes[0].GetScene(), "exam")
        Images.register(record, source.nodes, loaded)
        exam = cls(record, tasks, loaded.grid.owner if loaded else None)
        source.prepare(phase := exam.images.likelyEarlyPhase)
        exam._openOn(phase)
        if loaded:
            exam.description = loaded.description
            exam.dicomFiles = list(dict.fromkeys(file for each in loaded.sources for file in each.files))
        return exam

    @property
    def name(self) -> str:
        """The user's, or else that of its nodes."""
        return self.record.get("name") or self.source.name

    @property
    def title(self) -> str:
        """For lists on the screen alone, as it may identify the patient."""
        return " · ".join(filter(None, (self.name, self.description)))

    def rename(self, name: str) -> None:
        self.record.set("name", name.strip())

    @property
    def reportLabel(self) -> str:
        """The user's own words, which head the report."""
        return self.record.get("reportLabel", "")

    def setReportLabel(self, label: str) -> None:
        self.record.set("reportLabel", label)

    @property
    def display(self) -> Display:
        return Display.of(self.record)

    def show(self, **changes: Any) -> None:
        """Change fields of its `display`."""
        self.display.store(self.record, **changes)

    @property
    def source(self) -> Source:
        return self.images.source

    @property
    def series(self) -> Series:
        return self.images.series

    @property
    def space(self) -> Space:
        return self.images.space

    @property
    def breastsBox(self) -> Box:
        """What the views open on: all of the exam, unless its anatomy is known. A flat breast may not be found."""
        grid, anatomy = self.series.grid, self.preparing.anatomy
        if not anatomy:
            return grid.box
        return grid.around(anatomy.box, BREAST_MARGIN_MM) if len(anatomy.breasts) == 2 else anatomy.front_box

    def correct(self, corrections: Corrections) -> None:
        """Change what the user has stated of the phases, and outline again if that changes what outlines rest on."""
        before = self.series
        self.images.correct(corrections)
        for lesion in self.lesions if self.series is not before else ():
            lesion.followPhases()

    def setMotionCorrection(self, isOn: bool) -> None:
        self.correct(replace(self.images.corrections, motion_correction=isOn))

    def showOutlinedPhase(self) -> None:
        """For a module that shows the phases as acquired: if the patient moved, outlines fit the early one alone."""
        if self.preparing.movedMm:
            self.source.showPhase(self.preparing.phasing["early"])

    @property
    def lesion(self) -> SceneLesion | None:
        """The lesion being worked on."""
        chosen = self.record.linked("lesion")
        return next((each for each in self.lesions if each.record.node is chosen), next(iter(self.lesions), None))

    def select(self, lesion: SceneLesion) -> None:
        self.record.link("lesion", lesion.record.node)

    def addLesion(self, segment: Segment | None = None) -> SceneLesion:
        """Start a lesion and select it. A segment that is given, and is not empty, counts as drawn by hand."""
        self.select(lesion := self._adopt(segment or self._addSegment()))
        return lesion

    def addFinding(self, finding: Lesion) -> SceneLesion:
        """Make a lesion of a copy of any outline, in place of a current one that is still empty."""
        if finding.site.box.is_empty:
            raise SEACError(_("That outline is empty, or does not overlap the exam."))
        if any(each.finding.id == finding.id for each in self.lesions):
            raise SEACError(_("That outline is a lesion already."))
        (lesion := self.unusedLesion()).resume([finding])
        return lesion

    def unusedLesion(self) -> SceneLesion:
        """The current lesion if it is still empty, or else a new one."""
        return self.lesion if self.lesion and self.lesion.isUnused else self.addLesion()

    def nextLesion(self) -> SceneLesion:
        """Select the next lesion. After the last comes a new one, unless the last is still empty."""
        following = self.lesions[self.lesions.index(self.lesion) + 1 :] if self.lesion else []
        if not following and (not self.lesion or self.lesion.site):
            return self.addLesion()
        self.select(lesion := (following or self.lesions)[0])
        return lesion

    def renameLesion(self, lesion: SceneLesion, name: str) -> None:
        if not (name := name.removesuffix(PROPOSED).strip()) or any(
            name == other.name for other in self.lesions if other is not lesion
        ):
            raise SEACError(_("Each lesion needs a name of its own."))
        lesion.segment.vtkSegment.SetName(name)

    def likenLesion(self, lesion: SceneLesion, model: SceneLesion) -> None:
        """Give it the colour of another exam's lesion, and its name unless that is taken."""
        lesion.segment.vtkSegment.SetColor(model.segment.colour)
        if all(other.name != model.name for other in self.lesions):
            lesion.segment.vtkSegment.SetName(model.name)

    def removeLesion(self, lesion: SceneLesion) -> None:
        lesion.stop()
        self.lesions.remove(lesion)
        lesion.segment.node.RemoveSegment(lesion.segment.id)
        lesion.record.remove()

    @property
    def watched(self) -> list[Node]:
        """The nodes whose changes call for a `sync`."""
        nodes = [self.record.node, *self.source.watched]
        for lesion in self.lesions:
            nodes += [lesion.record.node, lesion.segment.node, *lesion.record.parts]
        return [*nodes, *filter(None, map(self.record.part, ("lesions", "experts")))]

    def sync(self, isCurrent: bool, isHeld: bool) -> None:
        """Catch up with the scene. Only the current exam and the current lesion show their parts."""
        records = self._lesionRecords()
        self.images.follow([part for record in (self.record, *records) for part in record.parts])
        if self.images.problem:
            for record in (self.record, *records):
                record.showParts(False)
            return
        if isCurrent:
            self.preparing.sync()
            self._goToEarlyPhase()
        self._findLesions(records)
        current = self.lesion if isCurrent else None
        for lesion in self.lesions:
            lesion.sync(isHeld)
            if lesion is not current:
                lesion.rest()
        self.record.showParts(isCurrent)
        for record in self._lesionRecords():
            record.showParts(current is not None and record.node is current.record.node)

    def stop(self) -> None:
        """Drop the lesions and their work, which would keep the voxels in memory."""
        self.preparing.stop()
        while self.lesions:
            self.lesions.pop().stop()

    def remove(self, spared: Sequence[Node]) -> None:
        for record in (*self._lesionRecords(), self.record):
            record.remove()
        for node in self.source.watched:
            if node not in spared:
                removeNode(node)

    def _openOn(self, phase: int) -> None:
        self._openedOn = phase
        self.source.showPhase(phase)
        setWindow(self.source.shown, *greyRange(self.images.original.phases[phase]))  # Slicer's suit the first phase

    def _goToEarlyPhase(self) -> None:
        """Once that is known of a new exam, unless the user has chosen a phase by then."""
        if self._openedOn is None or not (prepared := self.preparing.surveyed):
            return
        if prepared.dynamic and not prepared.problem:
            early = self.images.keptPhases[prepared.timeline.early_phase]
            if early != self.source.phase == self._openedOn:
                self._openOn(early)
        self._openedOn = None

    def _lesionRecords(self) -> list[Record]:
        records = map(Record, Record.find(self.scene, "lesion"))
        return [record for record in records if record.linked("exam") is self.record.node]

    def _findLesions(self, records: list[Record]) -> None:
        """Every segment among the lesions is one, however it got there, unless it serves as an expert's."""
        known = {lesion.record.node: lesion for lesion in self.lesions}
        self.lesions = [
            known.pop(record.node) if record.node in known else self._wrap(record)
            for record in records
            if segmentOf(record).exists
        ]
        for gone in known.values():
            gone.stop()
        if node := self.record.part("lesions"):
            everyone = list(map(Record, Record.find(self.scene, "lesion")))
            taken = {each for record in everyone for each in (segmentOf(record), *expertsOf(record))}
            for segment in Segment.allOf(node):
                if segment not in taken:
                    self._adopt(segment)

    def _adopt(self, segment: Segment) -> SceneLesion:
        record = Record.create(self.scene, "lesion")
        record.link("exam", self.record.node)
        record.link("segmentation", segment.node)
        record.set("segment", segment.id)
        record.set("settings", settings_record(self.lesion.settings if self.lesion else Settings()))
        self.lesions.append(lesion := self._wrap(record))
        return lesion

    def _wrap(self, record: Record) -> SceneLesion:
        return SceneLesion(record, self.images, self.preparing, self._tasks, self._refuseCopy)

    def _refuseCopy(self, outline: Region) -> None:
        for other in self.lesions:
            if other.region and (outline & other.region).voxel_count > COPY_SHARE * outline.voxel_count:
                message = _("That would outline {name} once more. Click in it to work on it.")
                raise SEACError(message.format(name=other.name))

    def _addSegment(self) -> Segment:
        node = self.record.ensurePart(
            "lesions", "vtkMRMLSegmentationNode", _("Lesions"), lambda node: setUpSegmentation(node, self.space)
        )
        taken = {segment.name for segment in Segment.allOf(node)} | {lesion.name for lesion in self.lesions}
        names = ((number, _("Lesion {number}").format(number=number)) for number in count(1))
        number, name = next((number, name) for number, name in names if name not in taken)
        return Segment.ensure(node, name, _COLOURS[(number - 1) % len(_COLOURS)])


def isMuchTheSame(one: Region, other: Region) -> bool:
    return (one & other).voxel_count > COPY_SHARE * min(one.voxel_count, other.voxel_count)


def segmentOf(record: Record) -> Segment:
    """Of a lesion's record. It may have been deleted, as may any of `expertsOf`."""
    return Segment(record.linked("segmentation"), record.get("segment"))


def expertsOf(record: Record) -> list[Segment]:
    return [Segment(record.linked(f"expert{number}"), id) for number, id in enumerate(record.get("experts", []))]

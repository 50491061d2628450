"""A finding in the scene: a segment that follows its clicks and settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from SEACLib.doubts import judged
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Index
from SEACLib.lesion import Doubt, Lesion, Lineage, Origin
from SEACLib.region import Region
from SEACLib.representations import ParametricImage
from SEACLib.segmentation import METHOD_VERSION
from SEACLib.settings import Settings
from SEACLib.stored.findings import restore_settings, settings_record
from SEACModule.scene.cameras import middleOf
from SEACModule.scene.derived import Derived
from SEACModule.scene.embedding import restoreImage, storeImage
from SEACModule.scene.history import History
from SEACModule.scene.i18n import _
from SEACModule.scene.images import Images
from SEACModule.scene.markers import EXCLUDE, INCLUDE, Markers
from SEACModule.scene.outlining import Attempt, Outlining, Stage, Trace
from SEACModule.scene.preparing import Phasing, Preparing
from SEACModule.scene.record import Record
from SEACModule.scene.request import Request
from SEACModule.scene.segments import Segment, SegmentVoxels
from SEACModule.scene.steps import Step
from SEACModule.scene.tasks import Tasks

LIMIT_MARGIN_MM = 5.0
PROPOSED = _(" (proposed)")


class SceneLesion:
    """To change it, change its `markers`, its `settings` or its segment: the next `sync` follows.

    The segment only ever holds a finished outline, and nothing but a request of the user's computes that again.
    ``check`` is shown each first outline, and may refuse it.
    """

    def __init__(
        self, record: Record, images: Images, preparing: Preparing, tasks: Tasks, check: Callable[[Region], None]
    ) -> None:
        self.record, self.images, self._preparing, self._check = record, images, preparing, check
        self._judged: Derived[Lesion] = Derived(tasks, judged)
        self.segment = Segment(record.linked("segmentation"), record.get("segment"))
        self._voxels = SegmentVoxels(self.segment)
        self._region = self._voxels.read(images.space)
        self._alignIfEmpty()
        self._storedImage: ParametricImage | None = None
        self._step = self._withStoredImage(Step.restored(record, self._region))
        self.history = History(self._step)
        self._outlining = Outlining(images, tasks)
        self.ask(Request.fromJson(asked) if (asked := record.get("asked")) else self.request)
        self._clickNodes = self.markers.clickNodes
        if not record.get("finding"):
            self._store()

    @property
    def name(self) -> str:
        return self.segment.name

    @property
    def title(self) -> str:
        """Its name, which says so if it is a proposal."""
        return self.name + PROPOSED * self.isProposed

    @property
    def finding(self) -> Lesion:
        """As it is reported and exported. A computed outline keeps the doubts that it was computed with."""
        finding = self._step.finding
        doubts = {*(self._judged.valueFor(self.images.series, finding) or finding).doubts}
        if finding.origin is Origin.COMPUTED:
            doubts.update(finding.doubts)
        if finding.origin is not Origin.DRAWN and self.site and self._isOfOtherPhases:
            doubts.add(Doubt.OTHER_PHASES)
        return replace(finding, name=self.name, doubts=tuple(filter(doubts.__contains__, Doubt)), image=self.image)

    @property
    def outline(self) -> Lesion:
        """The `finding` to measure, without its name and latest doubts. The same object until it changes."""
        return self._step.finding

    @property
    def region(self) -> Region | None:
        """The segment's voxels, hand edits included; None if there are none. The same object until they change."""
        return None if self._region.box.is_empty else self._region

    @property
    def site(self) -> Region | None:
        """Its `region` or, if nothing remains of an earlier finding, where that was. None unless it is a result."""
        return self.outline.site if self.outline.is_gone else self.region

    @property
    def isUnused(self) -> bool:
        return not (self.site or self.request.include)

    @property
    def pairedAs(self) -> str:
        return self._step.pairedAs

    @property
    def request(self) -> Request:
        """The one that the finding answers."""
        return Request.of(self._step.finding, self.settings)

    @property
    def asked(self) -> Request:
        """The one that the markers and settings make now."""
        markers = self.markers
        return Request(markers.clicks(INCLUDE), markers.clicks(EXCLUDE), markers.limit, self.settings, self._strokes)

    def ask(self, request: Request) -> None:
        markers = self.markers
        markers.setClicks(INCLUDE, request.include)
        markers.setClicks(EXCLUDE, request.exclude)
        markers.setLimit(request.limit)
        self.settings, self._strokes = request.settings, request.strokes

    @property
    def markers(self) -> Markers:
        return Markers(self.record, self.images.space)

    @property
    def settings(self) -> Settings:
        return restore_settings(self.record.get("settings"))

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.record.set("settings", settings_record(settings))

    @property
    def anchor(self) -> Index:
        """Where to look for a lesion that has a `site`: at its first click, or else in its largest slice."""
        site = self.outline.site
        seed = next((voxel for voxel in self.request.include if voxel in site), None)
        return seed or (*middleOf(site.box)[:2], site.largest_slice())

    @property
    def image(self) -> ParametricImage | None:
        """What the contour saw, if that is at hand. See `retrace`."""
        return self._step.finding.image or (self.trace and self.trace.image) or None

    @property
    def trace(self) -> Trace | None:
        return self._outlining.trace

    @property
    def isProposed(self) -> bool:
        """Whether SEAC proposed it, and nobody has kept it or changed its outline since."""
        return self._step.isProposed

    @property
    def isOutlining(self) -> bool:
        return self._outlining.isAt(Stage.RUNNING)

    @property
    def isEvolving(self) -> bool:
        """Whether a contour is running, for the outline or only to be watched."""
        return self._outlining.isEvolving

    @property
    def awaitsConsent(self) -> bool:
        """A request would replace hand edits. Answer with `outlineAgain` or `takeBack`."""
        return self._outlining.isAt(Stage.NEEDS_CONSENT)

    @property
    def isTraceable(self) -> bool:
        """Whether today's method can show how the outline came about."""
        finding = self._step.finding
        isOwn = finding.origin in (Origin.COMPUTED, Origin.EDITED) and finding.method_version == METHOD_VERSION
        return isOwn and bool(finding.clicks.include) and not self._isOfOtherPhases

    def setFtv(self, **changes: Any) -> None:
        """Change fields of its `FtvRule`, as one step of undo. An outline that is under way will have them too."""
        self._followSegment()
        if (finding := self._step.finding.with_ftv(**changes)).ftv != self._step.finding.ftv:
            self._amend(finding=finding)

    def keep(self) -> None:
        """Make a proposal the user's finding, as one step of undo."""
        self._followSegment()
        self._amend(isProposed=False)

    def setPaired(self, paired: Lesion, pairedAs: str = "") -> None:
        """Take the lineage and the FTV's rule of a finding, as one step of undo. Its outline stays."""
        self._followSegment()
        finding = replace(self.outline, lineage=paired.lineage, ftv=paired.ftv)
        self._amend(finding=finding, pairedAs=pairedAs, isProposed=False)

    def renewLineage(self, lineage: Lineage, pairedAs: str) -> None:
        """Take in a change of the earlier finding, which is no step of this one's."""
        self._step.finding, self._step.pairedAs = replace(self.outline, lineage=lineage), pairedAs
        self._store()

    def takeOver(self, followed: Lesion, phasing: Phasing, pairedAs: str) -> None:
        """Become what remains of an earlier finding. If it had an outline, `undo` brings that back."""
        self._followSegment()
        step = Step(replace(followed, id=self.outline.id), phasing, pairedAs=pairedAs)
        if self.isUnused:
            self.history = History(step)
        self.history.record(step)
        self._restore(step)

    def vanish(self) -> None:
        """State that nothing remains of the earlier finding, as one step of undo."""
        self._followSegment()
        if self.outline.lineage and not self.outline.is_gone:
            self.history.record(self._step.emptied().inheriting(self._step))
            self._restore(self.history.present)

    def setLimited(self, isLimited: bool) -> None:
        """Remove the limiting box, or put one around the outline and its include clicks, for the user to shrink."""
        box, include = self._region.box, self.markers.clicks(INCLUDE)
        if isLimited and not (include or self.region):
            raise SEACError(_("Click inside the lesion first."))
        box |= Box.spanning(include) if include else box
        self.markers.setLimit(self.images.series.grid.around(box, LIMIT_MARGIN_MM) if isLimited else None)

    def undo(self) -> None:
        """Take back the request under way or, if there is none, the last change."""
        self._followSegment()
        if self._step is self.history.present and self.asked == self.request and not self._attempt:
            self.history.undo()
        self._restore(self.history.present)

    def redo(self) -> None:
        self._followSegment()
        self.history.redo()
        self._restore(self.history.present)

    def takeBack(self) -> None:
        """Drop the request under way."""
        self._followSegment()
        self._restore(self.history.present)

    def returnTo(self, step: Step) -> None:
        """Take back all that has happened since a step, so that not even `redo` has it."""
        while self.history.present is not step and self.history.past:
            self.history.undo()
            self.history.future.pop()
        self._restore(self.history.present)

    def resume(self, findings: list[Lesion], isProposed: bool = False) -> None:
        """Take over findings that were made elsewhere: the last as it is, the others for `undo`."""
        first, *later = (Step(finding, self._preparing.phasing, isProposed) for finding in findings)
        self.history = History(first)
        for step in later:
            self.history.record(step)
        self._restore(self.history.present)

    def outlineAgain(self) -> None:
        """Compute the outline from the clicks and settings alone. `undo` brings any hand edits back."""
        self._followSegment()
        if not (request := self.asked).include:
            raise SEACError(_("Click inside the lesion first."))
        self._run(request, corrects=False)

    def followPhases(self) -> None:
        """Outline again if the user's correction turns out to matter. What a person drew or edited stays."""
        self._followSegment()
        if self.isOutlining:
            self._start(self.asked)
        if self._step.finding.origin is Origin.COMPUTED and (request := self.asked).include:
            self._run(request, corrects=False, ifOutdated=request == self.request)

    def retrace(self) -> None:
        """Run the contour once more, for its states and its image alone."""
        if self.isTraceable:
            self._outlining.retrace(self.request)

    def rest(self) -> None:
        self._outlining.rest()

    def stop(self) -> None:
        self._outlining.end()
        self._judged.update()

    def sync(self, isHeld: bool) -> None:
        """Follow the scene. While the mouse ``isHeld``, changes are neither taken back nor entered for undo."""
        if self._followSegment():
            self._recogniseUndo()
        if not set(self._clickNodes) <= set(self.markers.clickNodes):  # deleting that node is no request
            self._restore(self._step)
        self._clickNodes = self.markers.clickNodes
        if (asked := self.asked) != (self._attempt.request if self._attempt else self.request):
            self._start(asked)
        if self._outlining.isAt(Stage.REFUSED) and not isHeld:
            self._restore(self.history.present)
        if not (self._attempt or isHeld):
            self.history.record(self._step)
        if self.image is not self._storedImage and not isHeld:
            self._storedImage = self.image
            storeImage(self.record, self.image, self.images.space)
        self._followExam()

    @property
    def _attempt(self) -> Attempt | None:
        return self._outlining.attempt

    @property
    def _isOfOtherPhases(self) -> bool:
        return self._step.isOutdatedBy(self._preparing.phasing)

    def _followExam(self) -> None:
        """Take in what is known once the exam is prepared."""
        isReady = self._preparing.ready is not None
        self._judged.update(*(self.images.series, self._step.finding) if isReady and self.region else ())
        if phasing := self._preparing.phasing:
            for step in (self._step, *self.history):
                step.phasing = phasing | step.phasing
            self.record.set("phasing", self._step.phasing)
        if self._isOfOtherPhases and not self._attempt:
            self._outlining.end()

    def _amend(self, **changes: Any) -> None:
        self._step = replace(self._step, **changes)
        self.history.record(self._step)
        self._store()

    def _withStoredImage(self, step: Step) -> Step:
        self._storedImage = restoreImage(self.record)
        return replace(step, finding=replace(step.finding, image=self._storedImage))

    def _followSegment(self) -> bool:
        """Take in what others did to the voxels, and say whether there was anything."""
        if (region := self._voxels.read(self.images.space)) is self._region:
            return False
        self._region = region
        if region.grid == self._step.finding.grid:
            self._step = self._step.edited(region)
            self.history.record(self._step)
        else:  # The exam has moved, and earlier steps lie where it was.
            self._alignIfEmpty()
            self._step = self._withStoredImage(self._step.moved(region))
            self.history, self._outlining.trace = History(self._step), None
        self._store()
        return True

    def _alignIfEmpty(self) -> None:
        """Saving resamples all segments to the voxels of the first, even an empty one. A new one has voxels of 1 mm."""
        if not self.region:
            self.segment.write(self._region, self.images.space)

    def _recogniseUndo(self) -> None:
        """The Segment Editor's undo and redo restore voxels alone. Restore the finding that went with them."""
        steps = (step for step in reversed(self.history.past) if step.finding.digest == self._region.digest)
        if earlier := next(steps, None):
            self.history.present = earlier.inheriting(self._step)
            self._restore(self.history.present)

    def _start(self, request: Request) -> None:
        finding = self._step.finding
        isByHand = self.site is not None and finding.origin is not Origin.COMPUTED
        isAnew = request.settings != self.request.settings or request.include[:1] not in ((), self.request.include[:1])
        if request == self.request:
            self._accept(self._step)
        elif isByHand and finding.origin is Origin.EDITED and request.include and isAnew:
            self._outlining.awaitConsent(request)
            self.record.set("asked", request.toJson())
        elif isByHand or request.include:
            self._run(request, corrects=isByHand)
        else:
            self._restore(self._step.emptied())

    def _run(self, request: Request, corrects: bool, ifOutdated: bool = False) -> None:
        before, region = self._step, self._region

        def finish(step: Step | None) -> None:
            self._followSegment()
            if step and self._region is region:
                if before.finding.box.is_empty and not before.finding.clicks:
                    self._check(step.finding)
                step = replace(step.inheriting(self._step), isProposed=ifOutdated and self.isProposed)
                self._accept(step, self.trace)
            else:  # It stands as it is, or was edited meanwhile.
                self._start(request)

        if corrects:
            self._outlining.correct(before, request, finish)
        else:
            self._outlining.compute(request, finish, before if ifOutdated else None)
        self.record.set("asked", request.toJson())

    def _restore(self, step: Step) -> None:
        self.ask(Request.of(step.finding, self.settings))
        self._accept(step)

    def _accept(self, step: Step, trace: Trace | None = None) -> None:
        if self._attempt or step is not self._step:
            self._outlining.end(trace)
        if step.finding.digest != self._region.digest:
            self._region = step.finding.trimmed()
            self._voxels.write(self._region, self.images.space)
        self._step = step
        self._store()

    def _store(self) -> None:
        self._step.store(self.record)
        self.record.set("asked", self._attempt and self._attempt.request.toJson())

"""Another visit beside the exam, in a view that keeps to the corresponding place."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike, NDArray

from SEACLib.followup import Alignment
from SEACLib.geometry import Floats, Grid
from SEACLib.preparation import prepare
from SEACLib.series import Series
from SEACModule.scene import cameras, layouts
from SEACModule.scene.aligning import Aligning
from SEACModule.scene.attention import Attention
from SEACModule.scene.changes import Changes
from SEACModule.scene.copies import Copies, Original
from SEACModule.scene.derived import Derived, Drawn
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.exams import Exams
from SEACModule.scene.following import Following
from SEACModule.scene.framing import Framing
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.maps import SUBTRACTION, earlyRise, hasBaseline, showGrey
from SEACModule.scene.nodes import Node
from SEACModule.scene.pairs import OTHER_VISIT, Pair, Sighting
from SEACModule.scene.tasks import Tasks
from SEACModule.scene.volumes import Space, greyRange, setWindow

OUTLINES, BEDS = "besideOutlines", "beds"
_BED_COLOUR = (0.6, 0.7, 0.8)


@dataclass(frozen=True, eq=False)
class _Picture:
    name: str
    voxels: NDArray[Any]
    grid: Grid
    window: tuple[float, float]


class Beside:
    """It shows copies that are parts of this exam, so nothing in that view can be dragged, edited or left behind.

    Whichever of the two views is scrolled, panned, zoomed or turned, the other follows.
    """

    def __init__(
        self,
        exam: SceneExam,
        exams: Exams,
        tasks: Tasks,
        attention: Attention,
        following: Following,
        changes: Changes,
        framing: Framing,
    ) -> None:
        self._exam, self._exams, self._status, self._attention = exam, exams, tasks.status, attention
        self._following, self._changes, self._framing, self._scene = following, changes, framing, exam.scene
        self._picture: Drawn[_Picture] = Drawn(tasks, _picture, self._draw, exam.record, [layouts.BESIDE])
        self._alignment: Derived[Alignment | None] = Derived(tasks, Aligning.alignment)
        self._outlines = Copies(exam.record, OUTLINES, _("Lesions of the other visit"), layouts.BESIDE)
        self._beds = Copies(exam.record, BEDS, _("Where lesions were"))
        self._shown: object = None
        self._linked: tuple[object, list[float], list[float]] | None = None

    @property
    def pair(self) -> Pair | None:
        """The current lesion's or, if that has none, any other's."""
        lesions = filter(None, [self._exam.lesion, *self._exam.lesions])
        return next((each for each in map(self._changes.pairOf, lesions) if each and each.isWhole), None)

    @property
    def isShown(self) -> bool:
        return layouts.layoutOf(self._scene) in layouts.VISITS

    @property
    def watched(self) -> list[Node]:
        return list(filter(None, self._views())) if self.isShown else []

    def captions(self) -> dict[str, str]:
        """For the tops of the two views, by their roles."""
        if not (self.isShown and (paired := self.pair)):
            return {}
        words = {paired.earlier.exam: _("Earlier: {name}"), paired.later.exam: _("Later: {name}")}
        own, other = (words[exam].format(name=exam.name) for exam in (self._exam, self._other(paired).exam))
        kind = picture.name if (picture := self._picture.shown) else ""
        return {"exam": own, layouts.BESIDE: "\n".join(filter(None, [other, kind]))}

    def show(self, isOn: bool) -> None:
        paired = self.pair if isOn else None
        self._framing.setLayout(self._layoutFor(paired) if paired else layouts.READING)

    def turnThere(self, world: ArrayLike) -> None:
        """Make the other visit the current exam, with the lesion at this point of its view, and leave the views."""
        own, beside = self._views()
        if not (self.isShown and (paired := self.pair) and own and beside):
            return
        other, lesion = self._other(paired)
        voxel = self._spaceOf(other).voxelAt(world)
        other.select(next((each for each in other.lesions if each.site and voxel in each.site), lesion))
        other.record.link(OTHER_VISIT, self._exam.record.node)
        isAlike = other.space.volume.GetTransformNodeID() == self._exam.space.volume.GetTransformNodeID()
        other.record.set("framing", {own.GetLayoutName(): cameras.positionOf(beside)} if isAlike else None)
        if (self._exam.display.shown == SUBTRACTION) != (other.display.shown == SUBTRACTION):
            other.show(shown=SUBTRACTION if self._exam.display.shown == SUBTRACTION else "exam")
        self._exams.open(other.source.nodes)
        self._status.tell(_("Clicks now act on “{name}”.").format(name=other.name))

    def sync(self) -> None:
        exam = self._exam
        self._beds.show({each: _original(each) for each in exam.lesions if each.outline.is_gone}, exam.space)
        paired = self.pair if self.isShown and self._attention.isActive else None
        if self.isShown and not paired:  # In another module, a tool in that view would act on this exam.
            self._framing.setLayout(layouts.READING)
        if not paired:
            self._picture.update(None)
            self._alignment.update()
            self._outlines.clear()
            self._shown = self._linked = None
            return
        if layouts.layoutOf(self._scene) != self._layoutFor(paired):
            layouts.setLayout(self._scene, self._layoutFor(paired))
        other = self._other(paired).exam
        if (shown := (exam.series.grid, other.series)) != self._shown:
            self._outlines.clear()
            self._shown = shown
        subtracts = exam.display.shown == SUBTRACTION
        self._picture.update((shown, subtracts), other.series, subtracts)
        self._outlines.show({each: _original(each) for each in other.lesions if each.site}, self._spaceOf(other))
        lineage = paired.later.lesion.outline.lineage
        self._alignment.update(*[self._following.aligningOf(paired)] * bool(lineage and lineage.is_aligned))
        self._link(paired)

    def _views(self) -> tuple[Node | None, Node | None]:
        return layouts.viewOf(self._scene, "exam"), layouts.viewOf(self._scene, layouts.BESIDE)

    def _other(self, paired: Pair) -> Sighting:
        return paired.earlier if paired.later.exam is self._exam else paired.later

    def _layoutFor(self, paired: Pair) -> int:
        return layouts.AFTER_EARLIER if paired.later.exam is self._exam else layouts.BEFORE_LATER

    def _spaceOf(self, other: SceneExam) -> Space:
        """As all parts are, the copies are under this exam's transform."""
        return Space(other.series.grid, self._exam.space.volume)

    def _draw(self, picture: _Picture) -> None:
        volume = showGrey(self._exam, layouts.BESIDE, picture.name, picture.voxels, picture.grid, white=1)
        setWindow(volume, *picture.window)

    def _link(self, paired: Pair) -> None:
        own, beside = self._views()
        if not (own and beside):
            return
        basis = self._shown, paired, self._alignment.value
        ends = [(own, self._exam.space), (beside, self._spaceOf(self._other(paired).exam))]
        isForward = paired.earlier.exam is self._exam
        if self._linked and self._linked[:2] == (basis, cameras.positionOf(own)):
            if self._linked[2] == cameras.positionOf(beside):
                return
            ends, isForward = ends[::-1], not isForward
        (leader, source), (follower, target) = ends
        place = self._corresponding(paired, source.grid.to_lps(source.toIjk(cameras.centreOf(leader))), isForward)
        cameras.mirror(follower, target, target.grid.to_ijk(place), leader)
        self._linked = basis, cameras.positionOf(own), cameras.positionOf(beside)

    def _corresponding(self, paired: Pair, lps: Floats, isForward: bool) -> Floats:
        """Until the exams are aligned, and if they cannot be, the places of the lesion say how far apart they lie."""
        if alignment := self._alignment.value:
            return alignment.to_later(lps) if isForward else alignment.to_earlier(lps)
        earlier, later = (each.lesion.outline.site.positions.mean(axis=0) for each in paired)
        return lps + (later - earlier if isForward else earlier - later)


def _original(lesion: SceneLesion) -> Original:
    if lesion.region:
        return Original(lesion.name, lesion.segment.colour, lesion.region)
    return Original(_("Where {name} was").format(name=lesion.name), _BED_COLOUR, lesion.outline.site)


def _picture(series: Series, subtracts: bool) -> _Picture:
    """Outlines fit the early phase."""
    exam = prepare(series)
    if subtracts and hasBaseline(exam):
        rise = earlyRise(series)
        return _Picture(_("Early subtraction"), rise.voxels, series.grid, (0, rise.white or 1))
    name, number = (_("Early phase"), exam.timeline.early_phase) if hasBaseline(exam) else (_("First image"), 0)
    return _Picture(name, series.phases[number], series.grid, greyRange(series.phases[number]))

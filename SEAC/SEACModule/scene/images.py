"""An exam's phases: as its nodes hold them, and as the user has corrected them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import slicer
from numpy.typing import ArrayLike

from SEACLib.errors import SEACError
from SEACLib.geometry import LPS_TO_RAS, Grid, Vector
from SEACLib.io import adjust_series
from SEACLib.owner import Owner
from SEACLib.preparation import prepare
from SEACLib.series import Series
from SEACModule.scene.i18n import _
from SEACModule.scene.nodes import Node
from SEACModule.scene.record import Record
from SEACModule.scene.segments import liesOn
from SEACModule.scene.sources import sourceOf
from SEACModule.scene.volumes import Space

_READER_FACTS = ("times_s", "time_source", "pre_contrast", "dynamic", "injection_s", "notes", "stated")
_NIPPLES = "nipples"


@dataclass(frozen=True)
class Corrections:
    """What the user has stated: the arguments of `adjust_series`."""

    times_s: list[float] | None = None
    leave_out: tuple[int, ...] = ()
    pre_contrast: int | None = None
    motion_correction: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "leave_out", tuple(self.leave_out))


class Images:
    """Reads the sources of an exam's record. Use it only while it `isIntact`.

    Attributes:
        original: The series as the source holds it.
        series: The same with the user's corrections: what is outlined and measured. It is one object for as long as
            neither changes, since the library keeps what it has worked out of an exam by its series.
        problem: Why the nodes are no series just now, if they are not. Both series are then the last that they were.
    """

    def __init__(self, record: Record, owner: Owner | None = None) -> None:
        """``owner`` is the whole one of an exam that has just been read. A scene stores only its veiled one."""
        self._record = record
        self._owner = owner or (Owner(**stored) if (stored := record.get("owner")) else None)
        self.source, self.problem = sourceOf(sourceNodes(record)), ""
        self._transformId: str | None = None
        self._read()

    @staticmethod
    def register(record: Record, nodes: list[Node], loaded: Series | None) -> None:
        """``loaded`` is the series that the nodes were made from, which knows more than they do."""
        record.set("sources", len(nodes))
        for number, node in enumerate(nodes):
            record.link(f"source{number}", node)
        facts = {name: getattr(loaded, name) for name in _READER_FACTS} if loaded else {}
        record.set("read", facts | {"stated": sorted(loaded.stated)} if loaded else {})
        record.set("corrections", asdict(Corrections(motion_correction=not loaded or loaded.motion_correction)))
        if loaded and loaded.grid.owner:
            record.set("owner", loaded.grid.owner.veiled._asdict())
        if loaded and loaded.nipples_lps:
            _mark(record, _NIPPLES, loaded.grid, loaded.grid.to_ijk(loaded.nipples_lps))

    @property
    def isIntact(self) -> bool:
        """Whether the nodes of the images are all in the scene."""
        return bool(self._record.node.GetScene() and all(sourceNodes(self._record)) and self.source.frame)

    @property
    def space(self) -> Space:
        return Space(self.series.grid, self.source.frame)

    @property
    def corrections(self) -> Corrections:
        return Corrections(**self._record.get("corrections", {}))

    @property
    def keptPhases(self) -> list[int]:
        """The source's number for each phase of ``series``."""
        left = self.corrections.leave_out
        return [number for number in range(len(self.original.phases)) if number not in left]

    @property
    def shownNumber(self) -> int | None:
        """That of the phase on view in ``series``, by which all texts name it. None if the user has left it out."""
        kept, phase = self.keptPhases, self.source.phase
        return kept.index(phase) if phase in kept else None

    @property
    def likelyEarlyPhase(self) -> int:
        """The source's phase to show until the voxels have told which is the early one."""
        return self.keptPhases[self.series.pre_contrast if self.series.dynamic else 0]

    def correct(self, corrections: Corrections) -> None:
        if corrections != self.corrections:
            self.series = self._adjusted(self.original, corrections)
            self._record.set("corrections", asdict(corrections))

    def stateNipples(self, nipples: Sequence[Vector]) -> None:
        """In LPS, in place of any that were stated. No outline depends on them."""
        grid, before = self.original.grid, self.series
        if tuple(nipples) != before.nipples_lps:
            adjust_series(before, nipples_lps=nipples)  # raises before anything is stored
            self.markVoxels(_NIPPLES, [grid.to_ijk(lps) for lps in nipples])
            self.series = self._adjusted(self.original, self.corrections)
            prepare(self.series).take_over(prepare(before))

    def markVoxels(self, name: str, voxels: ArrayLike) -> None:
        """Store places as voxels, so that they move with the exam. They lapse if it is cropped or resampled."""
        _mark(self._record, name, self.original.grid, voxels)

    def markedVoxels(self, name: str) -> list[Any]:
        return _marked(self._record, name, self.original.grid)

    def follow(self, parts: list[Node]) -> None:
        """Catch up with the nodes, and keep these parts on them when they are transformed or hardened."""
        before = self.original
        try:
            if self.source.stamp() != self._stamp or self.problem:
                self.source.followShown(self.original)
                self._read()
            self.problem = ""
        except SEACError as error:
            self.problem = _("Nothing of this exam is measured until its phases fit again. {cause}").format(cause=error)
            return
        space = self.space
        hasNewGrid = before.grid != space.grid
        isOnlyMoved = hasNewGrid and np.array_equal(before.phases[0], self.original.phases[0], equal_nan=True)
        for part in (part for part in parts if part.IsA("vtkMRMLTransformableNode")):
            if isOnlyMoved and not liesOn(part, space.grid):
                move = LPS_TO_RAS @ space.grid.affine @ np.linalg.inv(LPS_TO_RAS @ before.grid.affine)
                part.ApplyTransformMatrix(slicer.util.vtkMatrixFromArray(move))
            elif hasNewGrid and not (isOnlyMoved or space.volume.GetParentTransformNode()):
                part.HardenTransform()  # of a warp
            space.adopt(part)
        self._transformId = space.volume.GetTransformNodeID()

    def restore(self) -> None:
        """Give the nodes back the last series that they held."""
        self.source.restore(self.original, self._transformId)

    def _read(self) -> None:
        original = replace(self.source.read(), **self._record.get("read"))
        grid = replace(original.grid, owner=self._owner)
        original = replace(original, grid=grid, stated=frozenset(original.stated), notes=tuple(original.notes))
        self.original, self.series = original, self._adjusted(original, self.corrections)
        self._stamp: Any = self.source.stamp()

    def _adjusted(self, original: Series, corrections: Corrections) -> Series:
        nipples = map(original.grid.to_lps, _marked(self._record, _NIPPLES, original.grid))
        return adjust_series(original, **asdict(corrections), nipples_lps=nipples)


def _mark(record: Record, name: str, grid: Grid, voxels: ArrayLike) -> None:
    record.set(name, {"size": grid.size, "voxels": np.asarray(voxels).tolist()})


def _marked(record: Record, name: str, grid: Grid) -> list[Any]:
    stored = record.get(name)
    return list(map(tuple, stored["voxels"])) if stored and tuple(stored["size"]) == grid.size else []


def sourceNodes(record: Record) -> list[Node | None]:
    return [record.linked(f"source{number}") for number in range(record.get("sources"))]

"""A finding: the one thing that the panel, the command line, batches and reviews all hold."""

from __future__ import annotations

import math
import uuid
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum, StrEnum
from typing import TYPE_CHECKING, Any

from SEACLib.arguments import checked
from SEACLib.clicks import Clicks
from SEACLib.errors import SEACError
from SEACLib.geometry import Box
from SEACLib.region import Region
from SEACLib.settings import Settings

if TYPE_CHECKING:  # Reading a stored record, such as a model, needs no scipy.
    from SEACLib.representations import ParametricImage

FTV_MARGIN_MM = 10.0
FTV_LIMITS = {"enhancement_percent": (0, 1000), "background_percent": (0, 100)}
"""The least and greatest value of each threshold of an `FtvRule`."""
_NAMESPACE = uuid.UUID("6f1c0d0e-5b53-4c0b-9a43-7f0f6e2a9c11")


class Doubt(Enum):
    """A reason to check an outline. Results store the name; the value is for people."""

    WEAK_BOUNDARY = "The boundary is weak."
    LARGEST_WINDOW = "The outline reached the largest window."
    UNSTABLE = "A small shift of the click changes the outline."
    """Only findings of method version 1 have it."""
    SPRAWLING = "The outline is long or patchy, so it may have run into a vessel or gland."
    SMALLER_WITHIN = "A much smaller part around the click may be the whole lesion."
    LARGER_AROUND = "The outline may be only a part of a much larger mass, whose curve is another."
    MOTION = "The patient moved between phases."
    CUT_BY_IMAGE = "The edge of the image cuts the outline, so the lesion may be larger."
    NOT_BREAST_TISSUE = "Much of the outline lies behind the chest wall, outside the breast."
    BED_ENHANCES = "The place of the lesion still enhances, though no more than normal tissue does."
    """Only a finding that `Lesion.is_gone` has it."""
    OTHER_PHASES = "It was outlined with other phases than are measured."


class Origin(StrEnum):
    COMPUTED = "computed"
    """The method gave it, from its clicks and settings alone."""
    EDITED = "edited"
    """The method gave it, and a person changed it since."""
    DRAWN = "drawn"
    """It was made elsewhere: by hand, or by another program."""
    FOLLOWED = "followed"
    """It is what remains of a finding of an earlier visit. No click gave it, and so none can give it again."""
    REVISED = "revised"
    """It was followed, and a person changed it since."""

    @property
    def is_edited(self) -> bool:
        """Whether a person changed what SEAC gave."""
        return self in (Origin.EDITED, Origin.REVISED)


@dataclass(frozen=True)
class Drawing:
    """An outline as a person left it, and the clicks that it had by then. Later clicks correct it."""

    region: Region
    clicks: Clicks


@dataclass(frozen=True)
class Lineage:
    """What ties a finding to those of earlier visits.

    Attributes:
        track: The `Lesion.id` that it had at the first visit, and ``earlier`` that at the visit before this one.
        bed: All that it covered at those visits, carried to this exam. It is never empty.
        is_aligned: False if a person paired the two findings, and their exams were not aligned.
        is_whole: Whether this exam shows all of the place where it was.
    """

    track: str
    earlier: str
    bed: Region
    is_aligned: bool = True
    is_whole: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "bed", self.bed.trimmed())
        if self.bed.box.is_empty:
            raise SEACError("The place of the earlier finding lies outside the image. Give an exam that shows it.")


@checked
@dataclass(frozen=True)
class FtvRule:
    """How a finding's functional tumour volume is taken. The thresholds are by default those of the I-SPY trials.

    Attributes:
        box: Where. None follows the outline: see `Lesion.ftv_box`.
        enhancement_percent: The least early enhancement of a voxel that counts.
        background_percent: Its least signal before contrast, in percent of the box's 95th percentile.
    """

    box: Box | None = None
    enhancement_percent: float = 70.0
    background_percent: float = 60.0

    def __post_init__(self) -> None:
        for name, (low, high) in FTV_LIMITS.items():
            if not (math.isfinite(value := getattr(self, name)) and low <= value <= high):
                raise SEACError(f"The FTV's {name} is {value}. Give a number from {low:g} to {high:g}.")


@checked
@dataclass(frozen=True, eq=False, repr=False)
class Lesion(Region):
    """An outline, computed or drawn, and how it came about.

    Attributes:
        id: A UUID that stays through corrections, renaming and saving. At another visit it has another: see `track`.
        settings: None if the method had no part in it, as is ``method_version``.
        doubts: Reasons to check it.
        single_slice: It was meant to cover one slice, and says nothing of the others.
        ftv: How its functional tumour volume is taken. That never changes the outline.
        drawing: What its latest clicks were applied to, unless it is `Origin.COMPUTED`.
        lineage: None unless it follows a finding of an earlier visit.
        image: What the contour saw, on a grid of its own: the PrEIm and the tensor gradient. It is not stored.
    """

    _: KW_ONLY
    id: str
    name: str = "Lesion"
    origin: Origin = Origin.DRAWN
    clicks: Clicks = field(default_factory=Clicks)
    settings: Settings | None = None
    method_version: int | None = None
    doubts: tuple[Doubt, ...] = ()
    single_slice: bool = False
    ftv: FtvRule = FtvRule()
    drawing: Drawing | None = None
    lineage: Lineage | None = None
    image: ParametricImage | None = None

    @staticmethod
    def of(region: Region, name: str | None = None) -> Lesion:
        """A finding of any outline. One that is a finding already stays as it is, but for a new name."""
        if not isinstance(region, Lesion):
            tight = region.trimmed()
            id = lasting_id(tight.grid.size, tight.digest)
            region = Lesion(tight.grid, tight.box, tight.inside, id=id, beyond_ml=tight.beyond_ml)
        return region if name in (None, region.name) else replace(region, name=str(name))

    @property
    def track(self) -> str:
        """The UUID that it keeps across visits."""
        return self.lineage.track if self.lineage else self.id

    @property
    def is_gone(self) -> bool:
        """Whether nothing remains of an earlier finding. That is a result: "no residual enhancement"."""
        return self.lineage is not None and not self.inside.any()

    @property
    def site(self) -> Region:
        """Where to look at it: its outline or, if it `is_gone`, where it was."""
        return self.lineage.bed if self.lineage and self.is_gone else self

    @property
    def extent(self) -> Region:
        """All that it has covered, at this visit and at earlier ones."""
        return self.trimmed() | self.lineage.bed if self.lineage else self.trimmed()

    @property
    def slice(self) -> int | None:
        """The k of an outline that was meant for one slice, and keeps to it. It is compared in that slice only."""
        box = self.site.box
        return box.start[2] if self.single_slice and box.size[2] == 1 else None

    @property
    def ftv_box(self) -> Box:
        """The box in effect, within the grid: its rule's, or else the outline's, grown by `FTV_MARGIN_MM`.

        That of a single `slice` stays in the slice, as the lesion's other slices are unknown. As in the I-SPY trials,
        it does not shrink from visit to visit.
        """
        if self.ftv.box:
            return self.ftv.box & self.grid.box
        tight = self.extent.box
        box = tight if tight.is_empty else self.grid.around(tight, FTV_MARGIN_MM)
        return box if self.slice is None else box.in_slice(self.slice)

    def with_ftv(self, **changes: Any) -> Lesion:
        """With these fields of its `FtvRule` changed. A new box must lie in the image."""
        if (box := changes.get("box")) and (box.is_empty or box & self.grid.box != box):
            last = " ".join(str(count - 1) for count in self.grid.size)
            raise SEACError(f"The FTV's box does not lie in the image. Give two voxels from 0 0 0 to {last}.")
        return replace(self, ftv=replace(self.ftv, **changes))

    def redrawn(self, region: Region) -> Lesion:
        """The same finding with the voxels that a person gave it."""
        changed = {Origin.COMPUTED: Origin.EDITED, Origin.FOLLOWED: Origin.REVISED}
        origin, tight = changed.get(self.origin, self.origin), region.trimmed()
        return replace(self, grid=tight.grid, box=tight.box, inside=tight.inside, origin=origin, drawing=None)

    def __repr__(self) -> str:
        doubts = "".join(f", {doubt.name.lower()}" for doubt in self.doubts)
        return f"<Lesion {self.name!r}: {self._extent()}, {self.origin}{doubts}>"

    def _repr_png_(self) -> bytes | None:
        from SEACLib.notebook import outline_picture

        return outline_picture(self, self.image)


def lasting_id(*facts: object) -> str:
    """A UUID that depends on these facts alone, so that the same input gives the same result."""
    return str(uuid.uuid5(_NAMESPACE, repr(facts)))

"""What the user has pointed at."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid, Index, as_index
from SEACLib.region import Region


class Intent(StrEnum):
    INCLUDE = "include"
    EXCLUDE = "exclude"
    AVOID = "avoid"
    """They belong to something else. Only these voxels are left out, and not the tissue that is like them."""


@checked
@dataclass(frozen=True)
class Stroke:
    """Many voxels that were pointed at in one go. ``bits`` holds those of ``box``, eight to a byte."""

    intent: Intent
    box: Box
    bits: bytes = field(repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "intent", Intent(self.intent))
        if len(self.bits) != math.ceil(math.prod(self.box.size) / 8):
            raise ValueError("the bits do not fill the box")

    @classmethod
    def of(cls, intent: Intent, region: Region) -> Stroke:
        tight = region.trimmed()
        return cls(intent, tight.box, np.packbits(tight.inside).tobytes())

    def on(self, grid: Grid) -> Region:
        inside = np.unpackbits(np.frombuffer(self.bits, np.uint8), count=math.prod(self.box.size))
        return Region(grid, self.box, inside.view(bool).reshape(self.box.shape))

    def without(self, voxels: Iterable[Index]) -> Stroke:
        if not (within := [voxel for voxel in voxels if voxel in self.box]):
            return self
        own = self.on(Grid(self.box.stop))
        own.inside[*np.subtract(within, self.box.start).T[::-1]] = False
        return Stroke.of(self.intent, own)


@checked
@dataclass(frozen=True)
class Clicks:
    """Voxels (i, j, k) to include and to exclude, and a box that limits the outline.

    The first include click names the lesion, unless that was drawn; all others correct its outline. The
    ``strokes`` come after the single clicks, and each of their voxels is honoured.
    """

    include: tuple[Index, ...] = ()
    exclude: tuple[Index, ...] = ()
    limit: Box | None = None
    strokes: tuple[Stroke, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "include", tuple(map(as_index, self.include)))
        object.__setattr__(self, "exclude", tuple(map(as_index, self.exclude)))
        object.__setattr__(self, "strokes", tuple(self.strokes))
        for voxel in self.include:
            if voxel in self.exclude:
                raise SEACError(f"Voxel {voxel} is both included and excluded. Remove one of the two clicks.")
            if self.limit is not None and voxel not in self.limit:
                raise SEACError(f"The click at voxel {voxel} is outside the limiting box. Move it or enlarge the box.")

    def __bool__(self) -> bool:
        return bool(self.include or self.exclude or self.limit or self.strokes)

    def __add__(self, later: Clicks) -> Clicks:
        """These and later ones, which overrule them."""
        limit = later.limit or self.limit
        include = [voxel for voxel in self.include if voxel not in later.exclude and (not limit or voxel in limit)]
        exclude = [voxel for voxel in self.exclude if voxel not in later.include]
        include, exclude = (
            list(dict.fromkeys(each)) for each in ((*include, *later.include), (*exclude, *later.exclude))
        )
        left = (
            each.without(later.exclude if each.intent is Intent.INCLUDE else later.include) for each in self.strokes
        )
        strokes = (*(stroke for stroke in left if not stroke.box.is_empty), *later.strokes)
        return Clicks(tuple(include), tuple(exclude), limit, strokes)

    def __sub__(self, earlier: Clicks) -> Clicks:
        """What is new since. A stroke that was drawn once more is."""
        strokes = list(self.strokes)
        for stroke in earlier.strokes:
            if stroke in strokes:
                strokes.remove(stroke)
        return Clicks(
            tuple(voxel for voxel in self.include if voxel not in earlier.include),
            tuple(voxel for voxel in self.exclude if voxel not in earlier.exclude),
            None if self.limit == earlier.limit else self.limit,
            tuple(strokes),
        )

    @property
    def seed(self) -> Index:
        if not self.include:
            raise SEACError("There is no include click. Click inside the lesion.")
        return self.include[0]

    def check_inside(self, grid: Grid) -> None:
        """Raise unless every click is in the image."""
        if any(stroke.box != stroke.box & grid.box for stroke in self.strokes):
            raise SEACError("A stroke reaches beyond the image. Draw it again.")
        for voxel in self.include + self.exclude:
            if voxel not in grid.box:
                size = " × ".join(map(str, grid.size))
                raise SEACError(f"The click at voxel {voxel} is outside the image ({size}). Click inside the lesion.")

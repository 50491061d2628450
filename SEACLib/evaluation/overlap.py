"""Where two outlines agree and where they differ."""

from __future__ import annotations

from dataclasses import dataclass

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.lesion import Lesion
from SEACLib.region import Region


@dataclass(frozen=True)
class Disagreement:
    """Two outlines, split into three regions that fill the same box.

    Attributes:
        agreed: In both.
        missed: In the reference alone.
        extra: In the result alone.
        slice: The one slice k that was compared, or None for all.
    """

    agreed: Region
    missed: Region
    extra: Region
    slice: int | None

    @property
    def dice(self) -> float:
        """Twice the overlap over the sum of both sizes; 1 if both outlines are empty."""
        shared, differing = 2 * self.agreed.voxel_count, self.missed.voxel_count + self.extra.voxel_count
        return shared / (shared + differing) if differing else 1.0

    @property
    def worst_slice(self) -> int | None:
        """The k of the slice with most missed and extra voxels, or None if the outlines are the same."""
        differing = Region(self.missed.grid, self.missed.box, self.missed.inside | self.extra.inside)
        return differing.largest_slice() if differing.voxel_count else None


@checked
def disagreement(result: Region, reference: Region, k: int | None = None) -> Disagreement:
    """Split two outlines on one grid, in slice ``k`` or everywhere.

    A lesion that was outlined in a single slice says nothing about the others, so its slice is the default.
    """
    grid = result.grid
    reference.check_on(grid)
    if k is None and isinstance(result, Lesion):
        k = result.slice
    box = result.trimmed().box | reference.trimmed().box
    if k is not None:
        if not 0 <= k < grid.size[2]:
            raise SEACError(f"There is no slice {k}. Give a slice from 0 to {grid.size[2] - 1}.")
        box = box.in_slice(k)
    ours, theirs = result.on(box), reference.on(box)
    agreed, missed, extra = (Region(grid, box, part) for part in (ours & theirs, theirs & ~ours, ours & ~theirs))
    return Disagreement(agreed, missed, extra, k)

"""A set of voxels: a lesion, an expert's outline, the part where they disagree."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Floats, Grid, Index, Mask


@checked
@dataclass(frozen=True, eq=False, repr=False)
class Region:
    """Voxels of ``grid``, stored as the array ``inside`` that fills ``box``, so that its cost is not the exam's.

    Attributes:
        beyond_ml: Of an outline that was placed on ``grid``: the volume that lay beyond it, and was left out.
    """

    grid: Grid
    box: Box
    inside: Mask
    beyond_ml: float = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "inside", np.asarray(self.inside, bool))
        if self.inside.shape != self.box.shape:
            raise SEACError(
                f"The array has {self.inside.shape[::-1]} voxels and its box {self.box.size}. Index it [k, j, i]."
            )

    @staticmethod
    def from_mask(mask: ArrayLike, grid: Grid) -> Region:
        """From the non-zero voxels of an array on the whole grid."""
        inside = np.asarray(mask, bool)
        if inside.shape != grid.shape:
            raise SEACError(f"The mask has {inside.shape[::-1]} voxels and the image {grid.size}. Resample the mask.")
        return Region(grid, grid.box, inside).trimmed()

    @cached_property
    def mask(self) -> Mask:
        """A bool array, (k, j, i), on the whole grid."""
        return self.on(self.grid.box)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of which voxels it holds. Findings store it."""
        tight = self.trimmed()
        return hashlib.sha256(repr((tight.box.start, tight.box.stop)).encode() + tight.inside.tobytes()).hexdigest()

    @property
    def voxel_count(self) -> int:
        return int(np.count_nonzero(self.inside))

    @property
    def volume_ml(self) -> float:
        return self.voxel_count * self.grid.voxel_ml

    @property
    def positions(self) -> Floats:
        """Those of its voxels in LPS, shaped (n, 3)."""
        return self.grid.to_lps(np.argwhere(self.inside)[:, ::-1] + self.box.start)

    def __contains__(self, voxel: Index) -> bool:
        return voxel in self.box and bool(self.inside[*np.subtract(voxel, self.box.start)[::-1]])

    def __or__(self, other: Region) -> Region:
        other.check_on(self.grid)
        box = self.box | other.box
        return Region(self.grid, box, self.on(box) | other.on(box))

    def __and__(self, other: Region) -> Region:
        other.check_on(self.grid)
        box = self.box & other.box
        return Region(self.grid, box, self.on(box) & other.on(box))

    def __sub__(self, other: Region) -> Region:
        other.check_on(self.grid)
        return Region(self.grid, self.box, self.inside & ~other.on(self.box))

    def __repr__(self) -> str:
        return f"<Region: {self._extent()}>"

    def check_on(self, grid: Grid) -> None:
        """Raise unless its indices mean the same voxels on ``grid``."""
        if not grid.matches(self.grid):
            raise SEACError("The outline is on another grid than the image or outline beside it. Resample it first.")

    def on(self, box: Box) -> Mask:
        """A new bool array that fills any box of the same grid."""
        mask = np.zeros(box.shape, bool)
        shared = self.box & box
        if not shared.is_empty:
            mask[shared.within(box).slices] = self.inside[shared.within(self.box).slices]
        return mask

    def trimmed(self) -> Region:
        """The same voxels in the smallest box."""
        tight = Box.bounding(self.inside)
        box = tight if tight.is_empty else tight.shifted(self.box.start)
        return Region(self.grid, box, self.inside[tight.slices].copy(), beyond_ml=self.beyond_ml)

    def largest_slice(self) -> int:
        """The k of the slice that holds most voxels."""
        if not self.inside.any():
            raise SEACError("The outline is empty. Outline a lesion first.")
        return self.box.start[2] + int(np.count_nonzero(self.inside, axis=(1, 2)).argmax())

    def _extent(self) -> str:
        return f"{self.volume_ml:.3g} mL, {self.voxel_count} voxels"

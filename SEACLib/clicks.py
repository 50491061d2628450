"""What the user has pointed at."""

from __future__ import annotations

from dataclasses import dataclass

from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Grid, Index, as_index


@dataclass(frozen=True)
class Clicks:
    """Voxels (i, j, k) to include and to exclude, and a box that limits the outline.

    The first include click names the lesion; all others correct its outline.
    """

    include: tuple[Index, ...]
    exclude: tuple[Index, ...] = ()
    limit: Box | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "include", tuple(map(as_index, self.include)))
        object.__setattr__(self, "exclude", tuple(map(as_index, self.exclude)))
        if not self.include:
            raise SEACError("There is no include click. Click inside the lesion.")
        for voxel in self.include:
            if voxel in self.exclude:
                raise SEACError(f"Voxel {voxel} is both included and excluded. Remove one of the two clicks.")
            if self.limit is not None and voxel not in self.limit:
                raise SEACError(f"The click at voxel {voxel} is outside the limiting box. Move it or enlarge the box.")

    @property
    def seed(self) -> Index:
        return self.include[0]

    def check_inside(self, grid: Grid) -> None:
        """Raise unless every click is in the image."""
        for voxel in self.include + self.exclude:
            if voxel not in grid.box:
                size = " × ".join(map(str, grid.size))
                raise SEACError(f"The click at voxel {voxel} is outside the image ({size}). Click inside the lesion.")

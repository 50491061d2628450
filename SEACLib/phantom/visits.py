"""The same patient at a later visit: she lies elsewhere, her breast is bent, and the scanner may be another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial.transform import Rotation

from SEACLib.arguments import checked
from SEACLib.geometry import Floats, Grid, Vector, as_index, as_vector
from SEACLib.phantom.exam import DEMO_LESION, DEMO_SCAN, Exam, make_exam
from SEACLib.phantom.movement import Movement
from SEACLib.region import Region
from SEACLib.series import Series


@dataclass(frozen=True, eq=False)
class Posture:
    """How a patient lies at a later visit: bent, then turned about ``centre``, then shifted."""

    centre: Floats
    bend: Movement
    rotation: Floats
    shift_mm: Floats

    @classmethod
    @checked
    def drawn(cls, grid: Grid, seed: int, shift_mm: float = 30, turn_degrees: float = 5, bend_mm: float = 5) -> Posture:
        """Of these sizes, in random directions, about the middle of a grid."""
        random = np.random.default_rng(seed)
        way, axis = (each / np.linalg.norm(each) for each in random.normal(size=(2, 3)))
        rotation = Rotation.from_rotvec(turn_degrees * axis, degrees=True).as_matrix()
        return cls(grid.corners.mean(axis=0), Movement.drawn(random, 0, bend_mm), rotation, shift_mm * way)

    def later(self, lps: ArrayLike) -> Floats:
        """Where the tissue at these positions comes to lie."""
        bent = np.add(lps, self.bend.at(np.asarray(lps, float)))
        return self.centre + self.shift_mm + (bent - self.centre) @ self.rotation.T

    @checked
    def grid_for(self, grid: Grid, spacing: Vector | None = None) -> Grid:
        """A field of view of the same size and axes that has moved along."""
        spacing = spacing or grid.spacing
        size = np.rint(np.multiply(grid.size, grid.spacing) / spacing)
        origin = self.centre + self.shift_mm - np.reshape(grid.direction, (3, 3)) @ ((size - 1) / 2 * spacing)
        return Grid(as_index(size), spacing, as_vector(origin), grid.direction)

    @checked
    def applied(self, series: Series, regions: Sequence[Region], grid: Grid) -> tuple[Series, list[Region]]:
        """An exam and outlines in it, as they are then on any grid."""
        phases = np.empty((len(series.phases), *grid.shape), np.float32)
        masks = np.zeros((len(regions), *grid.shape), bool)
        for k in range(grid.size[2]):
            j, i = np.indices(grid.shape[1:])
            turned = grid.to_lps(np.stack([i, j, np.full_like(i, k)], axis=-1))
            bent = self.centre + (turned - self.centre - self.shift_mm) @ self.rotation
            places = np.moveaxis(series.grid.to_ijk(bent - self.bend.arrived_at(bent)), -1, 0)[::-1]
            for moved, phase in zip(phases, series.phases, strict=True):
                ndimage.map_coordinates(phase, places, moved[k], order=1, mode="nearest")
            for mask, region in zip(masks, regions, strict=True):
                mask[k] = ndimage.map_coordinates(region.mask, places, np.float32, order=1) > 0.5
        moved_series = replace(series, phases=tuple(phases), grid=grid, sources=())
        return moved_series, [Region.from_mask(mask, grid) for mask in masks]


@checked
def revisit(exam: Exam, posture: Posture | None = None, *, grid: Grid | None = None, gain: float = 1.0) -> Exam:
    """A generated exam in another posture, by default 30 mm away, turned by 5° and bent by 5 mm, with fresh noise.

    Generate it with the seed of the earlier visit, for the same anatomy, and with the lesions that are left.
    """
    posture = posture or Posture.drawn(exam.series.grid, 0)
    grid, random = grid or posture.grid_for(exam.series.grid), np.random.default_rng(0)
    series, (vessels, *truths) = posture.applied(exam.series, (exam.vessels, *exam.truths), grid)
    noisy = (gain * np.abs(phase + 8 * random.standard_normal(grid.shape, np.float32)) for phase in series.phases)
    clicks = (grid.voxel_at(posture.later(exam.series.grid.to_lps(click))) for click in exam.clicks)
    scans = tuple(np.rint(phase).astype(np.int16) for phase in noisy)
    return Exam(replace(series, phases=scans), tuple(truths), tuple(clicks), vessels, exam.movements)


def demo_visit() -> Exam:
    """The patient of `demo_exam` after some cycles of treatment: her mass is smaller, and enhances less."""
    lesion = replace(DEMO_LESION, shape="lobulated", diameter_mm=13, kinetics="plateau", enhancement=1.1)
    return revisit(make_exam(lesion, **DEMO_SCAN))

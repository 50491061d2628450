"""Puts anatomy and lesions together, and scans them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from SEACLib.arguments import checked
from SEACLib.geometry import Floats, Grid, Index, Vector, as_index, as_vector
from SEACLib.phantom import anatomy
from SEACLib.phantom.kinetics import Kinetics, phase_times
from SEACLib.phantom.lesions import DrawnLesion, LesionSpec
from SEACLib.phantom.movement import Movement
from SEACLib.phantom.space import Positions
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.series import Series

DEMO_LESION = LesionSpec("spiculated", 21, enhancement=1.7, offset_mm=(-16, 2, 4))
DEMO_SCAN: dict[str, Any] = {"spacing": (0.8, 0.8, 1.6), "phases": 6, "surround_mm": None, "seed": 1}


@dataclass(frozen=True, eq=False)
class Exam:
    """A generated exam and its known answer, which lies where the early phase shows it.

    Attributes:
        truths: The voxels of each lesion.
        clicks: A voxel (i, j, k) in the middle of each lesion.
        vessels: The voxels outside the lesions that are at least half vessel.
        movements: From the early phase to each phase.
    """

    series: Series
    truths: tuple[Region, ...]
    clicks: tuple[Index, ...]
    vessels: Region
    movements: tuple[Movement, ...]

    @property
    def truth(self) -> Region:
        """The first lesion."""
        return self.truths[0]

    @property
    def click(self) -> Index:
        return self.clicks[0]


@checked
def make_exam(
    lesion: LesionSpec | Sequence[LesionSpec] = LesionSpec(),  # noqa: B008 - it is frozen
    *,
    spacing: Vector = (0.9, 0.9, 1.5),
    phases: int = 5,
    surround_mm: float | None = 18.0,
    density: float = 0.5,
    background: float = 0.3,
    background_kinetics: Kinetics = "persistent",
    fat_suppression: bool = True,
    noise: float = 0.05,
    bias: float = 0.15,
    motion_mm: float = 0.0,
    bend_mm: float = 0.0,
    seed: int = 0,
) -> Exam:
    """Generate an axial T1-weighted DCE exam of a right breast. The same arguments give the same exam.

    Args:
        lesion: One lesion or several.
        phases: One before contrast, the others up to 450 s after it.
        surround_mm: The field of view reaches this far beyond the lesions. None shows the whole breast.
        density: The share of glandular tissue in the middle of the breast, between 0 and 1.
        background: Enhancement of glandular tissue at 90 s, in the units of a lesion's.
        noise: Deviation of the Rician noise, relative to glandular tissue before contrast.
        bias: Relative change of the coil's sensitivity over 50 mm.
        motion_mm: Every phase but the early one is shifted by a half to the whole of this, each its own way.
        bend_mm: Those phases are also bent, in waves of 100 mm that move tissue by up to this.
        seed: Chooses the anatomy, the lesions' details and the noise.
    """
    specs = [lesion] if isinstance(lesion, LesionSpec) else list(lesion)
    space = Positions(_field_of_view(specs, spacing, surround_mm), seed)
    tissue = anatomy.breast_tissue(
        space, density=density, background=background, kinetics=background_kinetics, fat_suppression=fat_suppression
    )
    vessels = _vessels(space, specs)
    tissue.cover(vessels, anatomy.GLAND_SIGNAL, blood=2.0)
    drawn = [DrawnLesion(spec, space, number) for number, spec in enumerate(specs)]

    grid = replace(space.grid, origin=as_vector(space.grid.origin + anatomy.ORIGIN_LPS))
    times, images = tuple(phase_times(phases)), []
    for time in times:
        image = tissue.signal(time)
        for each in drawn:
            each.paint(image, time)
        images.append(image)
    still = Series(tuple(images), grid, times, "generated", description="Generated exam")
    movements = _movements(still, space.random("motion"), motion_mm, bend_mm)
    sensitivity, random = _sensitivity(space, bias), space.random("noise")
    scans = tuple(
        _scan(movement.applied(image, grid) * sensitivity, noise * anatomy.GLAND_SIGNAL, random)
        for image, movement in zip(images, movements, strict=True)
    )

    for each in drawn:
        vessels[each.truth.box.slices][each.truth.inside] = 0
    return Exam(
        replace(still, phases=scans),
        tuple(replace(each.truth, grid=grid) for each in drawn),
        tuple(each.click for each in drawn),
        Region.from_mask(vessels >= 0.5, grid),
        movements,
    )


def demo_exam() -> Exam:
    """A whole breast with a lobulated mass that washes out."""
    return make_exam(DEMO_LESION, **DEMO_SCAN)


def _field_of_view(specs: list[LesionSpec], spacing: Vector, surround_mm: float | None) -> Grid:
    corners = anatomy.WHOLE_BREAST
    if surround_mm is not None:
        reaches = [(spec.centre, max(spec.radius_mm + surround_mm, spec.reach_mm)) for spec in specs]
        corners = np.array([centre + side * reach for centre, reach in reaches for side in (-1, 1)])
    first, last = np.floor(corners.min(axis=0) / spacing), np.ceil(corners.max(axis=0) / spacing)
    return Grid(as_index(last - first + 1), spacing, as_vector(first * spacing))


def _vessels(space: Positions, specs: list[LesionSpec]) -> Floats:
    """The share of each voxel that is blood. Vessels keep clear of the lesions, but for those asked to touch."""
    paths = anatomy.vessel_paths(space)
    for spec in specs:
        paths = [spec.displace(path) for path in paths]
    radii = [
        np.interp(np.linspace(0, 1, len(path)), (0, 0.15, 1), (0, calibre, 0.25 * calibre))
        * (anatomy.skin_depth(*path.T) > anatomy.SKIN_MM)
        for path, calibre in zip(paths, np.geomspace(1.5, 0.5, len(paths)), strict=True)
    ]
    for spec in specs:
        if spec.touching == "vessel":
            paths.append(spec.touching_vessel())
            radii.append(np.full(len(paths[-1]), spec.vessel_mm / 2))
    return space.tubes(paths, radii)


def _movements(still: Series, random: np.random.Generator, motion_mm: float, bend_mm: float) -> tuple[Movement, ...]:
    moves = np.ones(len(still.phases))
    if motion_mm or bend_mm:
        moves[prepare(replace(still, stated=frozenset({"phases", "pre_contrast"}))).timeline.early_phase] = 0
    return tuple(Movement.drawn(random, each * random.uniform(0.5, 1) * motion_mm, each * bend_mm) for each in moves)


def _sensitivity(space: Positions, bias: float) -> Floats:
    """Greatest near the coil, in front and to the side."""
    x, y, z = space.coordinates(anatomy.CENTRE)
    return np.exp(bias * (-0.6 * x / 50 - 0.8 * y / 50 - 0.3 * (z / 50) ** 2))


def _scan(image: Floats, deviation: float, random: np.random.Generator) -> NDArray[Any]:
    """The magnitude image that a scanner would store: blurred in the slice, and with noise."""
    real, imaginary = random.standard_normal((2, *image.shape), np.float32) * deviation
    real += ndimage.gaussian_filter(image, 0.55, axes=(1, 2), radius=1)
    return np.rint(np.sqrt(real**2 + imaginary**2)).astype(np.int16)

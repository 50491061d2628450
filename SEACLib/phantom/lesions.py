"""The lesions of a generated exam: where they lie, their shape and how they enhance."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import brentq

from SEACLib.arguments import checked
from SEACLib.geometry import Box, Floats, Index, Vector, as_index
from SEACLib.phantom import anatomy
from SEACLib.phantom.kinetics import EARLY_S, LATE_S, Kinetics, uptake
from SEACLib.phantom.space import Positions, share_inside
from SEACLib.region import Region


@checked
@dataclass(frozen=True)
class LesionSpec:
    """A lesion to generate.

    Attributes:
        shape: A "rim" mass has a dead centre, which belongs to it. A "non_mass" lesion is a clumped, elongated area.
        diameter_mm: Without spicules.
        enhancement: Signal gained by 90 s, relative to the signal before contrast.
        touching: Moves it against the skin or the chest wall, or lays a vessel along it in its middle slice.
        offset_mm: From the middle of the breast, in LPS.
        heterogeneity: Deviation of the enhancement and of its curve over a few millimetres, relative to the mean.
        texture: Relative deviation of a fine mottle at 90 s and at 450 s. It changes no slice's mean curve.
        margin_mm: Width over which the lesion fades into its surroundings.
        vessel_mm: The diameter of a vessel that touches it.
        second_kinetics: The curve of its posterior half, if that has one of its own.
    """

    shape: Literal["round", "lobulated", "spiculated", "rim", "non_mass"] = "round"
    diameter_mm: float = 18.0
    kinetics: Kinetics = "washout"
    enhancement: float = 1.4
    touching: Literal["vessel", "skin", "chest_wall"] | None = None
    offset_mm: Vector = (0.0, 0.0, 0.0)
    heterogeneity: float = 0.15
    texture: tuple[float, float] = (0.14, 0.1)
    margin_mm: float = 1.0
    vessel_mm: float = 2.5
    second_kinetics: Kinetics | None = None

    @property
    def radius_mm(self) -> float:
        return self.diameter_mm / 2

    @property
    def reach_mm(self) -> float:
        """No part of the lesion is farther from its centre."""
        return self.radius_mm * (1.9 if self.shape in ("spiculated", "non_mass") else 1.3)

    @property
    def centre(self) -> Floats:
        start = anatomy.CENTRE + self.offset_mm
        depth = 0.85 * self.radius_mm  # Less than the radius: the lesion is flattened against what it touches.
        if self.touching == "skin":
            x = brentq(lambda x: anatomy.skin_depth(x, *start[1:]) - anatomy.SKIN_MM - depth, -150, 0)
            return np.array([x, *start[1:]])
        if self.touching == "chest_wall":
            return start - (0, anatomy.chest_depth(*start) + depth, 0)
        return start

    def touching_vessel(self) -> Floats:
        """The centre line of a vessel that grazes the lesion."""
        along = np.linspace(-1, 1, 60) * (self.radius_mm + 22)
        aside = 0.95 * self.radius_mm + max(self.vessel_mm / 4, self.vessel_mm / 2 - 1) + 3 * (1 - np.cos(along / 9))
        return self.centre + np.c_[aside, along, np.zeros_like(along)]

    def displace(self, path: Floats) -> Floats:
        """A vessel's centre line, pushed aside so that it stays clear of the lesion."""
        offset = path - self.centre
        clearance = np.sqrt(np.maximum((self.reach_mm + 4) ** 2 - offset[:, 1] ** 2, 0))
        aside = np.hypot(offset[:, 0], offset[:, 2])
        offset[:, ::2] *= (np.hypot(aside**2, clearance**2) ** 0.5 / aside)[:, None]
        return self.centre + offset


class DrawnLesion:
    """A lesion on a grid: ``truth`` holds the voxels that it fills by half or more, ``click`` one near its middle."""

    def __init__(self, spec: LesionSpec, space: Positions, number: int) -> None:
        grid = space.grid
        self._spec = spec
        self._box = grid.around(Box.spanning(grid.voxel_at(spec.centre)), spec.reach_mm + spec.margin_mm + 3)
        space = replace(space, grid=grid.cropped(self._box), seed=int(space.random(f"lesion {number}").integers(2**32)))

        depth = _depth(spec, space)
        self._share = share_inside(depth, spec.margin_mm)
        if spec.shape == "spiculated":
            self._share = np.maximum(self._share, _spicules(spec, space))
        self.truth = Region(grid, self._box, self._share >= 0.5).trimmed()
        deepest = np.unravel_index(np.argmax(depth), depth.shape)[::-1]
        self.click: Index = (
            as_index(np.add(deepest, self._box.start)) if spec.shape == "non_mass" else grid.voxel_at(spec.centre)
        )

        grain = max(2.5, spec.diameter_mm / 8)
        self._gain = spec.enhancement * np.exp(spec.heterogeneity * space.pattern("vigour", grain))
        if spec.shape == "rim":
            rim_mm = max(2.5, 0.3 * spec.radius_mm) * (1 + 0.15 * space.pattern("rim", 2 * grain))
            self._gain *= 1 - 0.96 * share_inside(depth - rim_mm, blur=1.5)
        self._drift = spec.heterogeneity * space.pattern("drift", grain)
        self._posterior = np.clip(0.5 + space.coordinates(spec.centre)[1] / grid.spacing[1], 0, 1)
        mottle, weight = space.pattern("mottle", 1.0), self._share * self._gain
        self._mottle = mottle - np.average(mottle, axis=(1, 2), weights=weight + 1e-9, keepdims=True)

    def paint(self, image: Floats, time_s: float) -> None:
        """Put the lesion, as it is at a time, into a noiseless image of the whole grid."""
        lateness = float(np.interp(time_s, (EARLY_S, LATE_S), (0, 1)))
        texture = float(np.interp(lateness, (0, 1), self._spec.texture))
        front, back = (uptake(curve or self._spec.kinetics, time_s) for curve in (None, self._spec.second_kinetics))
        curve = front + self._posterior * (back - front)
        gain = self._gain * curve * (1 + lateness * self._drift + texture * self._mottle)
        part = image[self._box.slices]
        part += self._share * (anatomy.GLAND_SIGNAL * (1 + gain) - part)


def _depth(spec: LesionSpec, space: Positions) -> Floats:
    """About how far, in mm, each voxel lies inside the lesion's body."""
    x, y, z = space.coordinates(spec.centre)
    radius = spec.radius_mm
    if spec.shape == "non_mass":
        clumps = np.tanh(space.pattern("clumps", max(1.8, radius / 7)))
        depth = 0.8 * (radius * (0.95 + 0.55 * clumps) - np.sqrt((1.3 * x) ** 2 + (0.75 * y) ** 2 + (1.3 * z) ** 2))
    else:
        bumps = np.tanh(space.pattern("bumps", radius / 2.2)) * (0.05 if spec.shape in ("round", "rim") else 0.22)
        depth = radius * (1 + bumps) - np.sqrt(x**2 + y**2 + z**2)
    depth += min(0.55, radius / 16) * space.pattern("roughness", 1.6)
    position = space.coordinates()
    room = np.minimum(anatomy.skin_depth(*position) - anatomy.SKIN_MM, -anatomy.chest_depth(*position))
    return np.minimum(depth, room)


def _spicules(spec: LesionSpec, space: Positions, count: int = 40) -> Floats:
    random = space.random("spicules")
    directions = random.normal(size=(count, 3)) * (1, 1, 0.4)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    tips = random.uniform(1.35, 1.9, count)
    paths = [
        spec.centre + np.outer((0.6, tip), way) * spec.radius_mm for way, tip in zip(directions, tips, strict=True)
    ]
    return space.tubes(paths, [np.array([0.7 + spec.radius_mm / 10, 0.35])] * count)

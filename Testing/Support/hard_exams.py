"""Generated exams on which simple methods fail."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from SEACLib import Grid, Region, Series
from SEACLib.geometry import Index
from SEACLib.phantom import Exam, LesionSpec, make_exam
from SEACLib.representations import ParametricImage, tensor_gradient

STIPPLED_MASS = (32, 16, 24)
_EVEN = {"heterogeneity": 0.05, "texture": (0.05, 0.05)}
_GLAND = {"background": 1.4, "density": 0.9}

BY_CURVE: dict[str, tuple[dict, dict]] = {
    "Washout in persistent gland": ({}, _GLAND),
    "Washout in plateau gland": (_EVEN, _GLAND | {"background_kinetics": "plateau"}),
    "Persistent in plateau gland": (
        {"kinetics": "persistent"},
        _GLAND | {"background_kinetics": "plateau", "phases": 4},
    ),
    "Enhancing sooner than the gland": (
        _EVEN | {"kinetics": "prompt"},
        _GLAND | {"background_kinetics": "plateau", "phases": 13},
    ),
    "Enhancing later than the gland": (
        _EVEN | {"kinetics": "plateau"},
        _GLAND | {"background_kinetics": "prompt", "phases": 30},
    ),
    "Beside a 9 mm vessel": ({"kinetics": "plateau", "touching": "vessel", "vessel_mm": 9}, {"phases": 13}),
}
"""Lesions that only the shape of their curve tells from what they touch. The gland matches them at 90 s."""

KINDS: dict[str, tuple[dict, dict]] = {
    "Lobulated": ({"shape": "lobulated"}, {}),
    "Spiculated": ({"shape": "spiculated"}, {}),
    "Rim, clicked in its dead centre": ({"shape": "rim"}, {}),
    "Touching a vessel": ({"touching": "vessel"}, {}),
    "Touching the skin": ({"touching": "skin"}, {}),
    "Touching the chest wall": ({"touching": "chest_wall"}, {}),
    "Persistent": ({"kinetics": "persistent"}, {}),
    "Half washout, half persistent": ({"second_kinetics": "persistent"}, {}),
    "No fat suppression": ({}, {"fat_suppression": False}),
    "3 mm slices": ({}, {"spacing": (0.7, 0.7, 3)}),
    "2 phases": ({}, {"phases": 2}),
    "60 phases": ({}, {"phases": 60}),
    **BY_CURVE,
}


def point_at_90_s(exam: Exam) -> int:
    """Among the phases after the contrast."""
    return int(np.abs(np.subtract(exam.series.times_s[1:], 90)).argmin())


def subtraction_at(point: int) -> Callable[..., ParametricImage]:
    """A step that shows the contour one subtraction image in place of the embedding."""

    def embed(curves, start, _settings):
        channels = curves.read(start.window)[[point]]
        channels /= channels[:, start.lesion].mean()
        return ParametricImage(start.window.grid, channels, tensor_gradient(channels, start.window.sampling))

    return embed


def hard_exam(kind: str, diameter_mm: float, seed: int) -> Exam:
    lesion, exam = KINDS[kind]
    return make_exam(LesionSpec(diameter_mm=diameter_mm, **lesion), seed=seed, **exam)


def stippled_exam(
    seed: int, *, clump_mm: float = 3.5, count: int = 45, everywhere: bool = False, mass: bool = False
) -> tuple[Series, Region, list[Index]]:
    """Separate clumps in fat, in a band 56 mm long or ``everywhere``; their voxels; and their centres.

    A ``mass`` that enhances three times as much lies at the band's end, around the voxel `STIPPLED_MASS`.
    """
    random, grid = np.random.default_rng(seed), Grid((64, 100, 48), (1, 1, 1.25))
    half = np.array((30, 48, 28) if everywhere else (10, 28, 10))
    centres = [np.array((32.0, 55, 30))]
    while len(centres) < count:
        point = centres[0] + half * random.uniform(-1, 1, 3)
        if np.linalg.norm(np.subtract(centres, point), axis=1).min() > clump_mm + 2:
            centres.append(point)
    positions = np.indices(grid.size).T * grid.spacing
    clumps = KDTree(centres).query(positions, distance_upper_bound=clump_mm)[0] <= clump_mm / 2
    gain = (
        0.04 + clumps + 3 * mass * (np.linalg.norm(positions - np.multiply(STIPPLED_MASS, grid.spacing), axis=-1) < 8)
    )
    phases = [100 * (1 + level * gain) + random.normal(0, 4, grid.shape) for level in (0, 1, 0.95)]
    return Series(phases, grid), Region.from_mask(clumps, grid), [grid.voxel_at(centre) for centre in centres]

"""Every outline that the study draws of one case. As in the paper, each trial is of one slice."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from SEACLib.arguments import checked
from SEACLib.clicks import Clicks
from SEACLib.cohort.agreement import Readings
from SEACLib.cohort.cases import Case
from SEACLib.cohort.seeds import deepest_voxel, random_voxels
from SEACLib.errors import NoLesionError, SEACError
from SEACLib.evaluation import compare
from SEACLib.geometry import Index
from SEACLib.lesion import Lesion
from SEACLib.measurement import SHAPE_FEATURES, shape_features
from SEACLib.region import Region
from SEACLib.segmentation import Segmenter
from SEACLib.series import Series
from SEACLib.settings import WEIGHT_GRID, Settings

REPRESENTATIONS = {"peak": "Peak enhancement", "fcm": "Fuzzy c-means", "pca": "PCA", "spectral": "Spectral embedding"}
PRESETS = {"paper": "Paper preset", "default": "Default preset"}
MEASURES = {"mad_px": "MAD (px)", "dice": "Dice", "hausdorff_px": "Hausdorff (px)"}

Trial = dict[str, Any]
"""One outline: its ``experiment``, its ``method`` (a representation or a preset), α, β, `MEASURES` and shape."""


@checked
@dataclass(frozen=True)
class Design:
    """The size of a study.

    Attributes:
        preset: The contour with which the representations are compared.
        weights: The values of α and of β that the hybrid contour tries.
        seeds: The number of random clicks in each lesion.
    """

    preset: str = "paper"
    weights: tuple[float, ...] = WEIGHT_GRID
    seeds: int = 20

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", tuple(sorted(set(map(float, self.weights)))))
        if not self.weights or not 2 <= self.seeds <= 1000:
            raise SEACError("A study needs at least one weight, and from 2 to 1000 seeds.")
        for weight in self.weights:
            Settings(self.preset, alpha=weight, beta=weight)


def studied_slice(case: Case) -> tuple[Series, Region, Index]:
    """The exam, the reference and the click: in the slice of the listed click, or else in the reference's largest."""
    series = case.read_series()
    whole = case.read_reference(series.grid)
    assert whole is not None
    click = case.listed_click
    box = whole.box.in_slice(click[2] if click else whole.largest_slice())
    reference = Region(whole.grid, box, whole.on(box)).trimmed()
    if not reference.voxel_count:
        raise SEACError("The reference is empty in the slice of the click. Click inside it.")
    return series, reference, click or deepest_voxel(reference)


def outline_from(segmenter: Segmenter, seed: Index, settings: Settings) -> Lesion | None:
    try:
        return segmenter.segment(Clicks((seed,)), settings)
    except NoLesionError:
        return None


def run_trials(case: Case, design: Design) -> tuple[list[Trial], Readings]:
    """The trials in the `studied_slice`, of which the reference is the first, and the sizes of the whole lesion."""
    series, reference, click = studied_slice(case)
    segmenter = Segmenter(series)
    trials = [{"experiment": "reference", "method": "reference", **shape_features(reference)}]
    for experiment, method, seed, settings in _plan(design, click, reference):
        trial = {"experiment": experiment, "method": method, "alpha": settings.alpha, "beta": settings.beta}
        trials.append(trial | _score(segmenter, seed, settings, reference))
    return trials, Readings.of(case, series.grid, outline_from(segmenter, click, Settings()))


def _plan(design: Design, click: Index, reference: Region) -> Iterator[tuple[str, str, Index, Settings]]:
    """Trials that can share an embedding follow each other."""
    for name in REPRESENTATIONS:
        settings = Settings.from_preset(design.preset, representation=name, single_slice=True)
        yield "boundary", name, click, replace(settings, alpha=0.0, beta=1.0)
        yield "region", name, click, replace(settings, alpha=1.0, beta=0.0)
        for alpha, beta in product(design.weights, repeat=2):
            yield "grid", name, click, replace(settings, alpha=alpha, beta=beta)
    for name in PRESETS:
        settings = Settings.from_preset(name, single_slice=True)
        yield "preset", name, click, settings
        for seed in random_voxels(reference, design.seeds):
            yield "seed", name, seed, settings
        yield "bias", name, click, replace(settings, bias_correction=True)


def _score(segmenter: Segmenter, seed: Index, settings: Settings, reference: Region) -> dict[str, float]:
    """Where no outline is found, Dice is 0 and all else is missing."""
    if not (lesion := outline_from(segmenter, seed, settings)):
        return dict.fromkeys((*MEASURES, *SHAPE_FEATURES), math.nan) | {"dice": 0.0}
    comparison = compare(lesion, reference)
    return {measure: getattr(comparison, measure) for measure in MEASURES} | shape_features(lesion, seed[2])

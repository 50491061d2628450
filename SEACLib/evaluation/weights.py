"""Dice over the paper's grid of α and β."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from SEACLib.arguments import checked
from SEACLib.clicks import Clicks
from SEACLib.evaluation.comparison import dice
from SEACLib.region import Region
from SEACLib.segmentation import Segmenter
from SEACLib.settings import WEIGHT_GRID, Settings


@checked
def weight_map(
    segmenter: Segmenter, clicks: Clicks, settings: Settings, reference: Region
) -> Iterator[tuple[float, float, float]]:
    """Yield (α, β, Dice) for each pair of `WEIGHT_GRID`, all from one embedding. Stop iterating to cancel."""
    for alpha, beta in product(WEIGHT_GRID, repeat=2):
        lesion = segmenter.segment(clicks, replace(settings, alpha=alpha, beta=beta))
        yield alpha, beta, dice(lesion, reference)

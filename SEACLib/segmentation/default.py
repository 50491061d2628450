"""The default method: embed the curves around a start, model both regions there, and minimise the hybrid energy.

Each step is a function, and `Steps` holds one of each.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from SEACLib.contour.relaxation import minimise
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.lesion import Doubt
from SEACLib.region import Region
from SEACLib.representations import ParametricImage, represent, tensor_gradient
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.curves import Curves
from SEACLib.segmentation.doubts import doubts_about
from SEACLib.segmentation.morphology import depth, distance_from, enclosed, filled, piece_at
from SEACLib.segmentation.search import start_from_click
from SEACLib.segmentation.settling import settle
from SEACLib.segmentation.start import Place, Start
from SEACLib.segmentation.window import Window
from SEACLib.settings import Settings

MOST_STARTS = 3
GROWING_STATES = 5
"""The contour may spread from the click over the whole window in this many states."""


def embed(curves: Curves, start: Start, settings: Settings) -> ParametricImage:
    """The curves in the start's window as up to three channels, in which lesion and surroundings lie 1 apart.

    Distances between curves are in deviations of the surroundings, and the lesion and each neighbour weigh as much as
    the whole window. So the eigenvectors go to what tells them apart, however small the lesion is.
    """
    values = curves.read(start.window)
    lengths = np.sqrt(np.einsum("p...,p...->...", values, values))
    values /= np.maximum(lengths / (tuned.CAP * models.level(lengths[start.lesion]) or 1), 1)
    if settings.representation != "peak":  # That is one phase, not a mixture of them.
        matrix, _ = models.whitening(values, start.lesion, start.surroundings)
        values = np.tensordot(matrix.astype(np.float32), values, 1)
    regions = start.lesion, np.ones_like(start.lesion), *start.neighbours
    weights = np.add.reduce([region / np.float32(np.count_nonzero(region)) for region in regions])
    channels = represent(values, settings.representation, settings.sigma, values[:, start.lesion].mean(axis=1), weights)
    contrast = channels[:, start.lesion].mean(axis=1) - channels[:, start.surroundings].mean(axis=1)
    channels /= np.linalg.norm(contrast) or 1
    return ParametricImage(start.window.grid, channels, tensor_gradient(channels, start.window.sampling))


def log_odds(image: ParametricImage, start: Start) -> Floats:
    """The region term ℓ: each voxel's share of lesion in the embedding, less the even one, plus a prior on its place.

    The models are estimated from the start, and again from their own rough outline until that settles.
    """
    share_given = partial(models.share, image.channels, surroundings=start.kinds)
    near = start.allowed & start.window.grown(start.lesion, 2 * tuned.GAP_MM)  # The window reaches no farther.
    lesion, share = settle(share_given, start.lesion, start.window, near)
    share = share_given(lesion & (share > tuned.EVEN_SHARE))  # Under blur, a focus takes in much that is not lesion.
    return np.minimum(share, 1) - np.float32(tuned.EVEN_SHARE) + _prior(enclosed(lesion), start.window)


def _prior(rough: Mask, window: Window) -> Floats:
    """Infinite in the core of a rough outline. It falls towards the margin, and beyond all but the thin tails."""
    tight = Box.bounding(rough)
    depths = np.zeros(rough.shape, np.float32)
    depths[tight.slices] = depth(rough[tight.slices], window.sampling, window.deep)
    core_mm = tuned.CORE * float(depths.max())
    thin_mm = min(core_mm, tuned.CLICK_MM)
    outside = distance_from(depths > thin_mm, window.sampling) - thin_mm
    within = np.where(depths > core_mm, np.inf, depths / tuned.REACH_MM)
    return np.where(outside > 0, -np.square(outside / tuned.REACH_MM), within)


def contour(image: ParametricImage, odds: Floats, start: Start, settings: Settings) -> Iterator[Region]:
    """The states of a contour that grows from the click to the minimum of ``−α ∫ ℓ + β ∫ g``, and last the outline."""
    allowed, core = start.allowed, np.isposinf(odds)
    # It never pays to go beyond the last voxel with good odds. A further layer lets the boundary there cost.
    useful = Box.bounding((odds > 0) & allowed | core)
    box = useful.grown(1) & image.grid.box
    window, allowed = start.window.cropped(box), Region(image.grid, useful, allowed[useful.slices]).on(box)
    total = settings.alpha + settings.beta
    gain = settings.alpha / total * np.where(core, 0, odds)[box.slices]
    layer_mm = tuned.LAYER * window.radius_of(odds > 0)
    cost = settings.beta / total * layer_mm / (1 + tuned.EDGE_MM * image.gradient[box.slices])
    radius = window.distance_to(start.place.click)
    balls = (radius <= radius.max() * state / GROWING_STATES for state in range(1, GROWING_STATES))
    for u in minimise(gain, cost, core[box.slices], allowed, window.sampling, balls):
        yield window.region(u)
    yield window.region(filled(piece_at(u > 0.5, (core | start.lesion)[box.slices])))


def _other_lesion(odds: Floats, start: Start) -> Region | None:
    """What the odds favour, if they have left the click's faint tissue for a brighter lesion far from it."""
    likely = piece_at((odds > 0) & start.allowed, start.lesion)
    is_far = likely.any() and start.window.distance_to(start.place.click)[likely].min() > tuned.REACH_MM
    return start.window.region(likely) if is_far else None


@dataclass(frozen=True)
class Steps:
    """The steps of the default method, in their order. Give a `Segmenter` others to try a variant."""

    start: Callable[[Curves, Place], Start] = start_from_click
    embed: Callable[[Curves, Start, Settings], ParametricImage] = embed
    odds: Callable[[ParametricImage, Start], Floats] = log_odds
    contour: Callable[[ParametricImage, Floats, Start, Settings], Iterator[Region]] = contour
    doubts: Callable[[Region, ParametricImage, Start], tuple[Doubt, ...]] = doubts_about


class DefaultMethod:
    """What the steps make of one click before any weight is known."""

    def __init__(self, curves: Curves, place: Place, settings: Settings, steps: Steps) -> None:
        self._steps = steps
        for _ in range(MOST_STARTS):
            self._start = steps.start(curves, place)
            self.image = steps.embed(curves, self._start, settings)
            self._odds = steps.odds(self.image, self._start)
            if not (other := _other_lesion(self._odds, self._start)):
                break
            place = place.without(other)

    def evolve(self, settings: Settings) -> Iterator[Region]:
        return self._steps.contour(self.image, self._odds, self._start, settings)

    def doubts(self, outline: Region) -> tuple[Doubt, ...]:
        return self._steps.doubts(outline, self.image, self._start)

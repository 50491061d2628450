"""Finds the lesion's body: where it is and how large, before any fine detail is looked at."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from SEACLib.errors import NoLesionError
from SEACLib.geometry import Box, Floats, Index
from SEACLib.region import Region
from SEACLib.segmentation.candidates import LEAST_ENHANCEMENT, SNAP_MM, Candidate, View
from SEACLib.segmentation.morphology import depth, distance_from, filled, highest, piece_at
from SEACLib.segmentation.signal import Signal
from SEACLib.segmentation.window import Window

BLUR_MM = 2.0
"""This much blur joins the clumps of one lesion, and fades vessels and skin."""
REACHES_MM = (25.0, 40.0, 64.0, 100.0, 160.0, 250.0)
"""Half the width of each window that is tried."""
SAMPLES = 50_000
STEP_MM = (0.75, 2.5)
"""A window has about that many samples, if they are then between these distances apart."""

FLOOD_MM = 40.0
"""A narrower piece has not run into the tissue around the lesion."""
WIDE_ENHANCEMENT = 0.5
"""A wider one that gains less than this share of its signal is that tissue."""
TIGHTER_RATIO = 50.0
WASHOUT_RATIO = 8.0
"""The usual piece may have done so if it is this many times the size of a tighter one, or of one that washes out."""

OPENING = 0.8
"""The body is what a ball of this share of the greatest depth can reach, …"""
BRIGHT = 0.85
"""… and whatever joins that and has this share of the level, even when blurred."""
MARGIN_MM = 12.0
"""The outline stays within this distance of the body."""


@dataclass(frozen=True, eq=False)
class Body:
    """The main mass of a lesion, on a window that leaves the margin around it.

    Attributes:
        distance: Millimetres from the body, negative inside it.
        rough: 1 in the rough outline that the body was cut from, 0 outside.
    """

    window: Window
    distance: Floats
    rough: Floats

    @classmethod
    def of(cls, candidate: Candidate) -> Body:
        window, tight = candidate.window, Box.bounding(candidate.mask)
        rough = candidate.mask[tight.slices]
        depths = depth(filled(rough), window.sampling, np.array(window.bounds.shape) > 1)
        radius = OPENING * depths.max()
        opened = distance_from(depths > radius, window.sampling) <= radius
        bright = rough & (candidate.uptake[tight.slices] >= BRIGHT * candidate.level)
        body = Region(window.grid, tight, piece_at(opened | bright, opened))

        margin = np.ceil(MARGIN_MM / np.array(window.grid.spacing)) * (np.array(window.bounds.size) > 1)
        box = body.trimmed().box.grown(margin)
        distance = distance_from(body.on(box), window.sampling)
        distance[body.on(box)] = -depths[body.inside]
        return cls(window.cropped(box), distance, Region(window.grid, tight, rough).on(box).astype(np.float32))


def find_candidate(signal: Signal, bounds: Box, limit: Box, seed: Index, largest_mm: float) -> Candidate:
    """The rough outline of the lesion under a click, in a window that grows until it fits.

    Raises NoLesionError if the click is neither in nor enclosed by enhancing tissue.
    """
    chosen, rivals = None, []
    for tried, view in enumerate(_views(signal, bounds, limit, seed, largest_mm)):
        if rim := view.enclosing(seed):
            chosen, rivals = rim, []
        elif chosen or (not tried and _enhances(view, seed)):
            chosen = view.usual(seed)
            rivals += _rivals(view, seed, chosen)
        elif not tried:
            continue  # The rim may lie farther out.
        if not (chosen and chosen.is_cut):
            break
    if chosen is None:
        raise NoLesionError("The click is neither in nor enclosed by enhancing tissue. Click inside the lesion.")
    best = _best(chosen, rivals)
    if best.width_mm > FLOOD_MM and not best.enhances(WIDE_ENHANCEMENT):
        raise NoLesionError("The click is in faintly enhancing tissue that has no outline. Click inside the lesion.")
    return best


def _views(signal: Signal, bounds: Box, limit: Box, seed: Index, largest_mm: float) -> Iterator[View]:
    dimensions = sum(length > 1 for length in bounds.size) or 1
    for reach in sorted({min(reach, largest_mm / 2) for reach in REACHES_MM}):
        step = float(np.clip(2 * reach / SAMPLES ** (1 / dimensions), *STEP_MM))
        window = Window.around(signal.exam.series.grid, bounds, seed, reach, step)
        yield View(signal, window, signal.read(window, BLUR_MM), window.within(limit))


def _enhances(view: View, seed: Index) -> bool:
    """Judged with less blur than the view's, which would fade a small focus and spread a neighbour."""
    window = Window.around(view.window.exam, view.window.bounds, seed, SNAP_MM, SNAP_MM / 2)
    images = view.signal.read(window, BLUR_MM / 2)
    here = images[:, *highest(view.signal.uptake(images), window.distance_to(seed) <= SNAP_MM + 1e-3)]
    return view.signal.enhances(here, view.images, LEAST_ENHANCEMENT)


def _rivals(view: View, seed: Index, usual: Candidate) -> list[tuple[float, Candidate]]:
    """Other outlines, each with the least size that the usual one must reach for it to be considered."""
    rivals = []
    if usual.width_mm > FLOOD_MM:
        rivals += [(TIGHTER_RATIO, piece) for piece in view.tighter(seed)]
    if washout := view.by_washout(seed, usual.mask):
        rivals.append((WASHOUT_RATIO, washout.usual(seed)))
    return [(ratio * piece.size, piece) for ratio, piece in rivals if not piece.is_cut]


def _best(usual: Candidate, rivals: list[tuple[float, Candidate]]) -> Candidate:
    """The usual outline or, if a far smaller one is more distinct, the largest that comes close to the most distinct."""
    better = [piece for least, piece in rivals if usual.size > least and piece.distinctness > usual.distinctness]
    enough = 0.7 * max((piece.distinctness for piece in better), default=0)
    return max((piece for piece in better if piece.distinctness >= enough), key=lambda piece: piece.size, default=usual)

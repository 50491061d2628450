"""Non-mass enhancement: clumps with fat between them, which are one finding because they lie close together."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from SEACLib.geometry import Floats, Mask
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.curves import Enhancement
from SEACLib.segmentation.morphology import distance_from, piece_at, pieces, width
from SEACLib.segmentation.start import Start
from SEACLib.segmentation.tissues import Tissues
from SEACLib.segmentation.window import Window


@dataclass(frozen=True)
class Area:
    """A model of one, from the ``clumps`` at the click.

    Attributes:
        level: Their uptake.
        least: The uptake from which a sample is part of a clump.
        density: How much of the space around them clumps fill.
    """

    clumps: Start
    level: float
    least: float
    density: float

    def start_in(self, tissues: Tissues) -> Start:
        """All clumps that lie densely enough. The area ends before a mass, whose vessels and gland are not its own."""
        window, place, first = tissues.window, tissues.place, self.clumps.on(tissues.window).lesion
        masses = (tuned.EVEN_SHARE * tissues.blurred_uptake > self.level) & ~first
        if masses.any():
            away = distance_from(first, window.sampling)
            theirs = (distance_from(masses, window.sampling) < away) & (away > away[masses].min() - 2 * tuned.GAP_MM)
            place = place.without(window.region(theirs))
        allowed = place.allowed(window)
        clumps = (tissues.uptake > self.least) & allowed | first
        dense = (_density(clumps, window) > tuned.EVEN_SHARE * self.density) & allowed
        return Start(place, window, piece_at(dense | first, first) & clumps, (), self.clumps.inner_mm)


def area_around(tissues: Tissues, start: Start, noise: float) -> tuple[Area, Start] | None:
    """The area of which a lesion is one clump among many, if it is, and what that finds here.

    Clumps that ``noise`` explains are none. Nor are those of normal gland, which enhances between them too, or is not
    confined to a part of the window.
    """
    if start.neighbours or not isinstance(tissues.curves, Enhancement):
        return None
    window, lesion, floor = tissues.window, start.lesion, models.floor(tissues.uptake.ravel())
    others = (tissues.uptake > floor + tuned.EVEN_SHARE * (tissues.level(lesion) - floor)) & tissues.allowed & ~lesion
    enough = np.count_nonzero(lesion) / 2
    if np.count_nonzero(others) < enough:
        return None
    near = distance_from(lesion, window.sampling) <= tuned.REACH_MM
    others &= near
    if np.count_nonzero(others) < enough or pieces(others).max() < tuned.CLUMPS:
        return None
    level = tissues.level(others)
    least = floor + tuned.EVEN_SHARE * (level - floor)
    between = np.median(tissues.uptake[near & ~lesion]) - floor
    if least - floor <= tuned.LEAST_SIGNAL_TO_NOISE * noise or between > tuned.BETWEEN * (level - floor):
        return None
    clumps = replace(start, lesion=lesion | others, inner_mm=width(lesion, window.sampling))
    area = Area(clumps, level, least, models.level(_density(tissues.uptake > least, window)[clumps.lesion]))
    found = area.start_in(tissues)
    is_confined = tuned.WIDER * _spreads(found.lesion, window)[0] < _spreads(np.ones_like(lesion), window)[-1]
    return (area, found) if is_confined else None


def _spreads(mask: Mask, window: Window) -> Floats:
    """Its deviation in mm along each principal axis, the least first."""
    points = (np.argwhere(mask) * window.sampling)[:, window.deep]
    return np.sqrt(np.abs(np.linalg.eigvalsh(np.atleast_2d(np.cov(points.T)))))


def _density(clumps: Mask, window: Window) -> Floats:
    return window.smooth(clumps.astype(np.float32), 2 * tuned.GAP_MM)

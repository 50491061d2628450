"""From a click to the start of the contour, in a window that grows until the lesion fits."""

from __future__ import annotations

import numpy as np

from SEACLib.errors import NoLesionError
from SEACLib.geometry import Floats
from SEACLib.segmentation import tuned
from SEACLib.segmentation.areas import area_around
from SEACLib.segmentation.curves import Curves
from SEACLib.segmentation.seeds import seed_for
from SEACLib.segmentation.start import Place, Start
from SEACLib.segmentation.tissues import Tissues
from SEACLib.segmentation.window import Window

FIRST_REACH_MM = 25.0
GROWTH = 1.6
"""How far the first window reaches from the click, and how many times farther each face moves that cuts the lesion."""
SAMPLES = 30_000
AREA_SAMPLES = 300_000
"""A window has about this many. Clumps would fade on a coarser lattice, so an area's has more."""


def start_from_click(curves: Curves, place: Place) -> Start:
    """Raises a `NoLesionError` if the click is neither in nor enclosed by enhancing tissue."""
    reach, samples = np.full((2, 3), FIRST_REACH_MM), SAMPLES
    tissues = _read(curves, place, reach, samples, tuned.NOISE_BLUR_MM)
    seed, start = seed_for(tissues)
    if not start:  # The rim around a large dead centre lies in the next window.
        reach *= GROWTH
        seed, start = seed_for(tissues := _read(curves, place, reach, samples, tuned.NOISE_BLUR_MM))
    find = seed.start_in
    if start and (found := area_around(tissues, start, seed.noise)):
        area, start = found
        find, samples = area.start_in, AREA_SAMPLES
    while start and (cut := start.window.faces_cutting(start.lesion)).any():
        reach[cut] *= GROWTH
        start = find(_read(curves, place, reach, samples, tissues.window.sampling[0]))
    if not start:
        raise NoLesionError(
            "The click is neither in nor enclosed by enhancing tissue. Click inside the lesion.\n"
            "If nothing seems to enhance, the pre-contrast phase may be missing."
        )
    return start.on_voxels()


def _read(curves: Curves, place: Place, reach_mm: Floats, samples: int, least_step_mm: float) -> Tissues:
    widths = reach_mm.sum(axis=0)[np.array(place.bounds.shape) > 1]
    step = max((widths.prod() / samples) ** (1 / max(len(widths), 1)), least_step_mm)
    window = Window.around(curves.exam.grid, place.widest, place.click, reach_mm, step)
    return Tissues(curves, place, window, curves.read(window), place.allowed(window))

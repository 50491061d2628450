"""Every constant that was tuned for the default method, its doubts and corrections. Results record this table.

A *share* runs from 0 in the surroundings to 1 at the lesion's level. What only bounds time or memory stands beside the
loop or the window that it bounds, and what the paper's preset chooses is in `paper.py`.
"""

# Curves
NOISE_BLUR_MM = 0.7
"""Every phase is smoothed by this much: about a pixel, which halves the noise and keeps spicules."""
LATE_WEIGHT = 0.12
"""The phases after the early one count this much against those up to it, as normal tissue catches up late."""
LEAST_ENHANCEMENT = 0.35
"""Tissue that gains less than this part of its signal is normal, unless it stands out clearly."""
LEAST_SIGNAL_TO_NOISE = 1.5
"""Enhancement counts from this many times one voxel's noise."""
ALIKE = 0.2
"""Contrasts are half as like a click at this part of the distance from its values to a typical voxel's near it."""

# Models
LEVEL_PERCENTILE = 75.0
"""A lesion's level is this percentile of its voxels, as many of the others are only partly lesion."""
RIDGE = 0.003
"""This part of the squared contrast is added to every variance, so that no tiny difference of curves decides."""
GAP_MM = 2.0
"""Voxels this near to an outline may be partly lesion, and are left out of the surroundings' models."""

# Start
CLICK_MM = 2.5
"""A click stands for the tissue within this distance: half the size of a focus."""
JOIN_MM = 1.6
"""This much blur joins the clumps of one lesion, and parts it from thin vessels and skin."""
DIMMED = 0.6
"""That blur leaves about this much of a focus's level. Less is never assumed, or a speck would join all gland."""
KEPT = 0.8
"""Tissue with less than this part of another's level is clearly dimmer. A growing outline's level keeps it of the one
at the click, so that it does not sink into faint gland."""
WIDER = 2.1
"""Enhancing tissue can be the lesion's surroundings if it is this many times as wide. Less, and it is a part of it."""
WEAK = 3.0
"""Two tissues are not distinct if they lie fewer deviations apart: any tissue can be cut in two that far apart."""
CLUMPS = 4
"""A lesion is part of a non-mass area if at least this many separate clumps like it lie within `REACH_MM`, …"""
BETWEEN = 0.15
"""… and most of the tissue there has less than this share. With more, they are the mottle of enhancing gland."""

# Embedding and odds
CAP = 1.3
"""No curve counts for more than this many times the lesion's level, so that a vessel does not set the scale."""
EVEN_SHARE = 0.48
"""The odds are even at this share: a little under a half, as readers outline generously."""
REACH_MM = 10.0
"""This far outside the start the odds have fallen by 1, and this deep within it they have risen by 1."""

# Contour
LAYER = 0.08
"""With α = β, a boundary where g is 1 costs what a layer gains at odds of 1 that is this part of the lesion's radius.
So the weights mean the same for a focus and for a large tumour."""
EDGE_MM = 5.0
"""γ is taken over this length, so that g is about 1/3 on a sharp margin."""
CORE = 0.5
"""What lies deeper in the start than this part of its greatest depth stays inside, so that no β leaves nothing."""

# Doubts
SPRAWLING = 2.3
"""An outline sprawls if it is this many times as wide as a ball of its volume, …"""
PATCHY = 0.33
"""… or if the odds are against more than this part of its voxels."""

# Corrections
CORRECTION_MM = 16.0
"""A click changes tissue like its own in a ball this wide at most. Only a lesion or a protrusion goes beyond."""


def table() -> dict[str, float]:
    """All of them, by their names in lower case."""
    return {name.lower(): value for name, value in globals().items() if name.isupper()}

"""Estimates a lesion's model and its rough outline in turn, until neither changes and the click no longer matters."""

from collections.abc import Callable

import numpy as np

from SEACLib.geometry import Floats, Mask
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.morphology import piece_at
from SEACLib.segmentation.window import Window

MOST_ROUNDS = 8
SETTLED = 0.02
"""A rough outline has settled when a round changes less than this part of it."""


def settle(
    share_given: Callable[[Mask], Floats], first: Mask, window: Window, allowed: Mask, *, from_floor: bool = False
) -> tuple[Mask, Floats]:
    """The rough outline that its own model gives back, and each voxel's share under that model.

    ``share_given`` estimates the model from an outline, beginning with ``first``. The next outline is what is joined to
    ``first`` and has, under blur, come `tuned.EVEN_SHARE` of the way to the lesion's level: from zero, or from the
    floor of the whole window.
    """
    lesion = first
    for _ in range(MOST_ROUNDS):
        share = share_given(lesion)
        blurred = window.smooth(np.clip(share, 0, tuned.CAP), tuned.JOIN_MM)
        lowest = models.floor(blurred.ravel()) if from_floor else 0
        # Neither wide faint gland nor a far brighter vessel may draw the level away from where it began.
        level = max(models.level(blurred[lesion]), models.level(blurred[first]))
        threshold = min(lowest + tuned.EVEN_SHARE * (level - lowest), blurred[first].max() / tuned.CAP)
        before, lesion = lesion, piece_at((blurred >= threshold) & (allowed | first), first)
        if is_settled(lesion, before):
            break
    return lesion, share


def is_settled(lesion: Mask, before: Mask) -> bool:
    return bool(np.count_nonzero(lesion != before) <= SETTLED * np.count_nonzero(before))

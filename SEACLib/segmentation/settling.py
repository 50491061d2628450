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
    share_given: Callable[[Mask], Floats],
    first: Mask,
    window: Window,
    allowed: Mask,
    *,
    in_gland: bool = False,
    from_floor: bool = False,
) -> tuple[Mask, Floats]:
    """The rough outline that its own model gives back, and each voxel's share under that model.

    ``share_given`` estimates the model from an outline, beginning with ``first``. The next outline is what is joined to
    ``first`` and has, under blur, come `tuned.EVEN_SHARE` of the way to the lesion's level: from zero, or from the
    floor of the whole window. That level cannot sink far below the one of ``first``, which is taken without blur for a
    lesion ``in_gland``: blur dims a focus to little more than the tissue around it.
    """
    lesion = first
    for _ in range(MOST_ROUNDS):
        share = share_given(lesion)
        capped = np.clip(share, 0, tuned.CAP)
        blurred = window.smooth(capped, tuned.JOIN_MM)
        lowest = models.floor(blurred.ravel()) if from_floor else 0
        began = models.level((capped if in_gland else blurred)[first])
        level = max(models.level(blurred[lesion]), tuned.KEPT * began, tuned.DIMMED)
        # Nor may a far brighter vessel draw the outline away from where it began.
        threshold = min(lowest + tuned.EVEN_SHARE * (level - lowest), blurred[first].max() / tuned.CAP)
        before, lesion = lesion, piece_at((blurred >= threshold) & (allowed | first), first)
        if is_settled(lesion, before):
            break
    return lesion, share


def is_settled(lesion: Mask, before: Mask) -> bool:
    return bool(np.count_nonzero(lesion != before) <= SETTLED * np.count_nonzero(before))

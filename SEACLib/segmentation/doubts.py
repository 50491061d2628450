"""Reasons to check an outline, which it gives as it finally is."""

from SEACLib.geometry import Mask
from SEACLib.lesion import Doubt
from SEACLib.region import Region
from SEACLib.representations import ParametricImage
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.morphology import piece_at, width
from SEACLib.segmentation.start import Start, sprawls


def doubts_about(outline: Region, image: ParametricImage, start: Start) -> tuple[Doubt, ...]:
    """Its shape and curves are judged in the first click's lesion, so a second focus does not make it sprawl."""
    inside = piece_at(start.window.sampled(outline), start.lesion)
    raised = {Doubt.LARGEST_WINDOW: start.place.cuts(outline)}
    if inside.any():
        raised |= _of_the_lesion(inside, image, start)
    return tuple(doubt for doubt in Doubt if raised.get(doubt))


def _of_the_lesion(inside: Mask, image: ParametricImage, start: Start) -> dict[Doubt, bool]:
    window, channels = start.window, image.channels
    around = window.ring(inside, tuned.GAP_MM)
    is_blurred = around.any() and tuned.REACH_MM * image.gradient[around].mean() < 1  # The contrast is 1.
    wide = width(inside, window.sampling)
    unlike = models.share(channels, inside, start.kinds)[inside] < tuned.EVEN_SHARE
    return {
        Doubt.WEAK_BOUNDARY: bool(is_blurred) or models.separation(channels, inside, around) < tuned.WEAK,
        Doubt.SPRAWLING: sprawls(inside, window) or unlike.mean() > tuned.PATCHY,
        Doubt.SMALLER_WITHIN: wide > tuned.WIDER * start.inner_mm,
        Doubt.LARGER_AROUND: start.outer_mm > tuned.WIDER * wide,
    }

"""What a segmentation gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from SEACLib.clicks import Clicks
from SEACLib.region import Region
from SEACLib.representations import ParametricImage
from SEACLib.settings import Settings


class Doubt(Enum):
    """A reason to check an outline. Results store the name; the value is for people."""

    WEAK_BOUNDARY = "The boundary is weak."
    LARGEST_WINDOW = "The outline reached the largest window."
    UNSTABLE = "A small shift of the click changes the outline."
    MOTION = "The patient moved between phases."


@dataclass(frozen=True, eq=False)
class Lesion(Region):
    """An outline and how it came about. The evolving contour is a sequence of these; the last is the result.

    Attributes:
        image: What the contour saw, on a grid of its own around the lesion: the PrEIm and the tensor gradient.
        step: The number of this state of the contour, from 0.
        doubts: Reasons to check the result. Only the last state has any.
    """

    clicks: Clicks
    settings: Settings
    image: ParametricImage = field(repr=False)
    step: int = 0
    doubts: tuple[Doubt, ...] = ()

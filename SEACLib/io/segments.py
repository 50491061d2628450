"""What the formats of outlines have in common."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from SEACLib.geometry import Vector
from SEACLib.lesion import Lesion
from SEACLib.region import Region

Segments = list[tuple[str, Callable[[], Region]]]
"""A file's segments: each one's name, and a function that builds it."""

COLOUR = (1.0, 0.8, 0.0)
CATEGORY = ("SCT", "49755003", "Morphologically Altered Structure")
TYPE = ("SCT", "4147007", "Mass")


@dataclass(frozen=True)
class SegmentContent:
    """A finding as a segment of a file. One that ``is_proposed`` was found without a person."""

    lesion: Lesion
    colour: Vector = COLOUR
    is_proposed: bool = False

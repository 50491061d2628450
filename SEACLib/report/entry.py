"""One lesion as it is reported."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from SEACLib.clicks import Clicks
from SEACLib.evaluation import Comparison, compare
from SEACLib.lesion import Doubt, Lesion
from SEACLib.measurement import Measurements, measure
from SEACLib.region import Region
from SEACLib.representations import ParametricImage
from SEACLib.series import Series
from SEACLib.settings import Settings


@dataclass(frozen=True)
class Entry:
    """A named outline with its measurements, the references to compare it with, and what is known of its making.

    Attributes:
        edited: The outline was changed by hand since the clicks and settings gave it.
    """

    name: str
    region: Region
    measurements: Measurements
    references: Mapping[str, Region] = field(default_factory=dict)
    settings: Settings | None = None
    clicks: Clicks | None = None
    doubts: tuple[Doubt, ...] = ()
    image: ParametricImage | None = None
    edited: bool = False

    @classmethod
    def of(
        cls, series: Series, region: Region, name: str = "Lesion", references: Mapping[str, Region] | None = None
    ) -> Entry:
        """Measure an outline. A `Lesion` brings its own clicks, settings, doubts and images."""
        known = name, region, measure(series, region), references or {}
        if isinstance(region, Lesion):
            return cls(*known, region.settings, region.clicks, region.doubts, region.image)
        return cls(*known)

    @property
    def slice(self) -> int | None:
        """The k of an outline that was meant to cover only that slice."""
        size = self.measurements.size
        return size.largest_slice if self.settings and self.settings.single_slice and size.slices == 1 else None

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        return {name: compare(self.region, reference, self.slice) for name, reference in self.references.items()}

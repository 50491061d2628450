"""One operator over the lesion and over time: its kinetic curve and its parametric map."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.features.millimetres import MillimetreNeighbourhood
from SEACLib.features.neighbourhood import analysed_part
from SEACLib.features.pixels import GREY_MARGIN, PixelNeighbourhood
from SEACLib.geometry import Floats, Grid, Mask
from SEACLib.region import Region
from SEACLib.series import Series


@dataclass(frozen=True, eq=False)
class OperatorMap:
    """An operator's value in each pixel of a lesion, in the baseline and then in each phase after contrast.

    Attributes:
        values: (phase, k, j, i) on ``grid``; NaN outside the lesion.
        times: Those of the phases, scaled to 0..1.
        times_s: The same in seconds since the injection, or None where they are unknown.
        signal: The lesion's mean signal in each phase, as a share of the greatest.
    """

    grid: Grid
    values: Floats
    times: Floats
    times_s: Floats | None
    signal: Floats

    @property
    def inside(self) -> Mask:
        return ~np.isnan(self.values[0])

    @property
    def curve(self) -> Floats:
        """The textural kinetic curve: the mean over the lesion in each phase."""
        return self.values[:, self.inside].mean(axis=1)

    @property
    def colours(self) -> NDArray[np.uint8]:
        """The parametric map, (k, j, i, 3) RGB, black outside the lesion.

        Brightness is the size of the change up to the first post-contrast phase. Hue is the change from there to the
        last: red for a fall, green for none, blue for a rise. Both are scaled within the lesion.
        """
        before, early, late = self.values[[0, 1, -1]][:, self.inside]
        trend = _scaled(late - early)[:, np.newaxis]
        hues = np.clip(2 - 2 * np.abs(trend - [-1, 0, 1]), 0, 1)
        brightness = 0.25 + 0.75 * np.abs(_scaled(early - before))[:, np.newaxis]
        colours = np.zeros((*self.grid.shape, 3), np.uint8)
        colours[self.inside] = np.round(255 * hues * brightness)
        return colours


@checked
def operator_map(series: Series, region: Region, operator: str, *, all_slices: bool = False) -> OperatorMap:
    """Apply an operator of either preset to the region's largest slice, or to all its slices."""
    kind = PixelNeighbourhood if operator in PixelNeighbourhood.operators else MillimetreNeighbourhood
    if operator not in kind.operators:
        raise SEACError(f"There is no texture operator {operator!r}. Choose one of SEACLib.features.OPERATORS.")
    lesion = analysed_part(series, region, all_slices)
    around, box = kind(series, lesion), lesion.box.grown((GREY_MARGIN, GREY_MARGIN, 0)) & series.grid.box
    slices = [found for name, found in around.responses(kind.operators[operator]) if name == operator]
    values = np.full((len(around.times), *box.shape), np.nan)
    values[:, lesion.on(box)] = np.hstack(slices)
    return OperatorMap(series.grid.cropped(box), values, around.times, around.times_s, around.signal)


def _scaled(changes: Floats) -> Floats:
    """In −1..1, with the largest twentieth cut off."""
    return np.clip(changes / (np.percentile(np.abs(changes), 95) or 1), -1, 1)

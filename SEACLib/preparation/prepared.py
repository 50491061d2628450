"""An exam whose corrections are applied to a window when it is read, so that their cost is not the exam's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.geometry import Box, Floats, Index
from SEACLib.preparation.alignment import aligned_curves, registered_shifts
from SEACLib.preparation.bias import BiasField, bias_field
from SEACLib.series import Series
from SEACLib.settings import Settings


@dataclass(frozen=True, eq=False)
class PreparedSeries:
    """A series and its corrections, each of which may be None.

    Attributes:
        shifts: How far the tissue around the click has moved since the first phase, in voxels, (phase, k j i).
    """

    series: Series
    shifts: Floats | None
    bias: BiasField | None

    def curves(self, box: Box) -> NDArray[np.float32]:
        """As `Series.curves`, corrected. A voxel's values do not depend on the box."""
        curves = self.series.curves(box) if self.shifts is None else aligned_curves(self.series, self.shifts, box)
        if self.bias is not None:
            curves /= self.bias.on(box)
        return curves


def prepare(series: Series, seed: Index, settings: Settings) -> PreparedSeries:
    """Estimate the corrections that ``settings`` asks for. Phases are aligned to the first, around ``seed``."""
    if not series.dynamic and (settings.motion_correction or settings.bias_correction):
        raise SEACError("Bias and motion correction apply to the phases of a dynamic exam only. Turn them off.")
    return PreparedSeries(
        series,
        registered_shifts(series, seed) if settings.motion_correction else None,
        bias_field(series) if settings.bias_correction else None,
    )

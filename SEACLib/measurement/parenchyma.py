"""The normal tissue of each breast, with which a report opens: how much of it is gland, and how that enhances."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.anatomy import Breast
from SEACLib.arguments import checked
from SEACLib.measurement.enhancement import MEDIUM_PERCENT, TimePoints
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.region import Region
from SEACLib.series import Series

MARGIN_MM = 2.0
"""This much around a finding is left out with it."""


@dataclass(frozen=True)
class Parenchyma:
    """Of one breast, without its findings.

    Attributes:
        gland_percent: The fibroglandular tissue's share of the breast.
        enhancement_percent: That tissue's median early enhancement. NaN if the exam has no percentages.
        enhancing_percent: The share of that tissue that enhances by 50 % or more, or NaN likewise.
    """

    side: str | None
    breast_ml: float
    gland_ml: float
    gland_percent: float
    enhancement_percent: float
    enhancing_percent: float


@checked
def measure_parenchyma(series: Series, findings: Sequence[Region] = ()) -> tuple[Parenchyma, ...]:
    """One for each of the anatomy's breasts, so none if that is unknown."""
    exam, left_out = prepare(series), [_with_margin(finding) for finding in findings]
    return tuple(_of(exam, breast, left_out) for breast in exam.anatomy.breasts) if exam.anatomy else ()


def _of(exam: PreparedExam, breast: Breast, left_out: Sequence[Region]) -> Parenchyma:
    glands = breast.glands
    for region in left_out:
        glands -= region
    glands, figures = glands.trimmed(), (np.nan, np.nan)
    if not glands.box.is_empty:
        percent = TimePoints.within(exam, glands.box, (exam.timeline.early_phase, None)).percent_enhancement
        if (known := percent[glands.inside & np.isfinite(percent)]).size:
            figures = float(np.median(known)), 100 * float(np.mean(known >= MEDIUM_PERCENT))
    share = 100 * glands.volume_ml / breast.volume_ml
    return Parenchyma(breast.side, breast.volume_ml, glands.volume_ml, share, *figures)


def _with_margin(region: Region) -> Region:
    box = region.grid.around(region.box, MARGIN_MM)
    widths = 2 * np.rint(MARGIN_MM / np.array(region.grid.sampling)).astype(int) + 1
    return Region(region.grid, box, ndimage.maximum_filter(region.on(box), widths))

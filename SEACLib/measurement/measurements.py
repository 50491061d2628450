"""Everything that is measured of one outline."""

from __future__ import annotations

import math
from dataclasses import dataclass

from SEACLib import figures
from SEACLib.arguments import checked
from SEACLib.lesion import Lesion
from SEACLib.measurement.absence import no_kinetics, no_size
from SEACLib.measurement.kinetics import Kinetics, measure_kinetics
from SEACLib.measurement.location import Location, locate, side_at
from SEACLib.measurement.shape import SHAPE_FEATURES, shape_features
from SEACLib.measurement.size import Size, measure_size
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.series import Series


@dataclass(frozen=True, repr=False)
class Measurements:
    """Size, shape and signal of a lesion.

    Attributes:
        side: "left", "right", or None where the image does not tell. Contrasts need not be of a breast: None.
        location: None outside the breasts, without a nipple, and in an image that has lost its position.
        shape: The six `shape_features` of the largest slice.
        mean_curve: The mean signal in each of the prepared exam's phases, or in each contrast.
        kinetics: None for contrasts, of which no enhancement is assumed.
    """

    size: Size
    side: str | None
    shape: dict[str, float]
    mean_curve: tuple[float, ...]
    kinetics: Kinetics | None
    location: Location | None

    def __repr__(self) -> str:
        return f"<Measurements: {'; '.join(each.text for each in figures.headline(self))}>"

    def _repr_html_(self) -> str:
        from SEACLib.notebook import table

        return table(figures.sections(self))


@checked
def measure(series: Series, region: Region) -> Measurements:
    """Measure any outline on the series' grid. A finding brings its own rule for the FTV.

    Only a finding that `is_gone` may be empty. Its sizes are 0, it has no curves, and it lies where it was.
    """
    region.check_on(series.grid)
    exam, lesion = prepare(series), Lesion.of(region)
    if lesion.is_gone:
        return _of_nothing(series, lesion)
    size, curves = measure_size(lesion), exam.curves(lesion.box)
    exam.check_has_data(lesion.box)
    return Measurements(
        size=size,
        side=side_at(series, size.centre_lps),
        location=locate(series, lesion),
        shape=shape_features(lesion),
        mean_curve=tuple(curves[:, lesion.inside].mean(axis=1, dtype=float).tolist()),
        kinetics=measure_kinetics(exam, lesion, curves) if series.dynamic else None,
    )


def _of_nothing(series: Series, lesion: Lesion) -> Measurements:
    exam, size = prepare(series), no_size(lesion.site)
    return Measurements(
        size=size,
        side=side_at(series, size.centre_lps),
        location=locate(series, lesion.site),
        shape=dict.fromkeys(SHAPE_FEATURES, math.nan),
        mean_curve=(math.nan,) * len(exam.phases),
        kinetics=no_kinetics(exam, lesion, size.centre_lps) if series.dynamic else None,
    )

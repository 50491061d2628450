"""A finding at one visit: the figures that are compared, and all that tells whether they can be."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.followup.protocol import ScanProtocol
from SEACLib.lesion import Doubt, Lesion, Origin
from SEACLib.measurement import Measurements, measure
from SEACLib.measurement.size import summed_diameter_mm
from SEACLib.series import Series


@dataclass(frozen=True)
class Visit:
    """What cannot be known is NaN or None.

    Attributes:
        label: The user's name for it, if any.
        day: When it was, in days from any zero that all visits share.
        finding: The `Lesion.id` at this visit, and ``track`` that across visits.
        diameter_mm: The longest in the plane of acquisition. Those of several ``foci`` are added up to their span.
        enhancement_percent: The mean early enhancement.
        is_by_hand: The outline was drawn or corrected by a person.
        is_cut: The image's edge cuts the outline.
        is_aligned: This and ``is_whole`` are those of its `Lineage`.
        shown: The exam and the finding, for pictures. A visit that was read from a file has none.
    """

    label: str
    day: int | None
    finding: str
    track: str
    diameter_mm: float
    volume_ml: float
    ftv_ml: float
    enhancement_percent: float
    foci: int
    side: str | None
    is_by_hand: bool
    is_one_slice: bool
    is_cut: bool
    is_aligned: bool
    is_whole: bool
    protocol: ScanProtocol
    shown: tuple[Series, Lesion] | None = field(default=None, compare=False, repr=False)

    @classmethod
    @checked
    def of(cls, series: Series, lesion: Lesion, measurements: Measurements | None = None, label: str = "") -> Visit:
        """Give the finding's ``measurements`` if they are at hand."""
        _check_dynamic(series)
        found, lineage = measurements or measure(series, lesion), lesion.lineage
        return cls(
            label=label,
            day=day_of(series),
            finding=lesion.id,
            track=lesion.track,
            diameter_mm=summed_diameter_mm(lesion) if found.size.foci > 1 else found.size.in_plane_diameter_mm,
            volume_ml=found.size.volume_ml,
            ftv_ml=found.kinetics.ftv_ml if found.kinetics else math.nan,
            enhancement_percent=found.kinetics.mean.initial_percent if found.kinetics else math.nan,
            foci=found.size.foci,
            side=found.side,
            is_by_hand=lesion.origin is Origin.DRAWN or lesion.origin.is_edited,
            is_one_slice=lesion.slice is not None,
            is_cut=Doubt.CUT_BY_IMAGE in lesion.doubts,
            is_aligned=not lineage or lineage.is_aligned,
            is_whole=not lineage or lineage.is_whole,
            protocol=ScanProtocol.of(series, lesion, found),
            shown=(series, lesion),
        )


@checked
def check_visits(earlier: Series, later: Series) -> None:
    """Raise if two exams are known to be of two patients, or in the wrong order. Only DICOM tells either."""
    for series in (earlier, later):
        _check_dynamic(series)
    first, second = earlier.grid.owner, later.grid.owner
    if first and second and first.is_of_another_patient(second):
        raise SEACError(
            "The two exams are of two patients, by their IDs or names, or they were anonymised apart.\n"
            "Give exams of one patient. Anonymise her visits together, so that they keep one ID."
        )
    before, after = day_of(earlier), day_of(later)
    if before and after and before > after:
        raise SEACError(f"The earlier exam was made {before - after} days after the later one. Swap the two visits.")


def _check_dynamic(series: Series) -> None:
    if not series.dynamic:
        raise SEACError("A lesion is followed by its enhancement, which contrasts do not show. Load dynamic series.")


def day_of(series: Series) -> int | None:
    """The ordinal of its date, which no output may hold."""
    return (series.grid.owner.day or None) if series.grid.owner else None

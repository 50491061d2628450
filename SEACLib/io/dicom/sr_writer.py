"""Writing a measurement report of the template TID 1500, with highdicom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import highdicom as hd

from SEACLib import __version__
from SEACLib.figures import FigureValue
from SEACLib.io.dicom import concepts
from SEACLib.io.dicom.derived import PRODUCT, SourceImages, new_series, uid_of
from SEACLib.lesion import Doubt, lasting_id

_SIGNIFICANT_DIGITS = 6
_DEVICE_UID = uid_of(lasting_id(PRODUCT))
"""Names the program as the observer. It is the same on every computer."""


@dataclass(frozen=True)
class Observations:
    """What a report says of a finding.

    Attributes:
        figures: It holds those that are known and have a code in `concepts`.
        parameters: Those of the algorithm, each in a few words.
    """

    figures: Sequence[FigureValue]
    side: str | None
    is_in_breast: bool
    doubts: Sequence[Doubt]
    comments: Sequence[str]
    parameters: Sequence[str]


def make_report(seg: hd.seg.Segmentation, images: SourceImages, found: Observations) -> hd.sr.EnhancedSR:
    """Of the SEG's one segment. Slicer's table would put a second finding's figures under the first one's names."""
    (segment,) = seg.SegmentSequence
    series = hd.sr.SourceSeriesForSegmentation(images.header.SeriesInstanceUID)
    group = hd.sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
        tracking_identifier=hd.sr.TrackingIdentifier(segment.TrackingUID, segment.TrackingID),
        referenced_segment=hd.sr.ReferencedSegment(seg.SOPClassUID, seg.SOPInstanceUID, 1, source_series=series),
        finding_type=concepts.LESION,
        finding_sites=list(_sites(found)),
        algorithm_id=hd.sr.AlgorithmIdentification(PRODUCT, __version__, found.parameters),
        measurements=list(_measurements(found)),
        qualitative_evaluations=list(_evaluations(found)),
    )
    group[0].ContentSequence.extend(
        hd.sr.TextContentItem(concepts.COMMENT, text, "CONTAINS") for text in found.comments
    )
    device = hd.sr.DeviceObserverIdentifyingAttributes(_DEVICE_UID, PRODUCT)
    context = hd.sr.ObservationContext(observer_device_context=hd.sr.ObserverContext(concepts.DEVICE, device))
    mri = concepts.BREAST_MRI if found.is_in_breast else concepts.ANY_MRI
    content = hd.sr.MeasurementReport(context, mri if images.header.Modality == "MR" else concepts.ANY_IMAGING, [group])
    for container in (content[0], content[0].ContentSequence[-1], group[0]):
        container.ContinuityOfContent = "SEPARATE"  # or viewers join the items into one sentence
    scheme = hd.coding_schemes.CodingSchemeIdentificationItem(
        concepts.PRIVATE, "SEAC's figures and doubts", responsible_organization=PRODUCT
    )
    return hd.sr.EnhancedSR(
        evidence=[seg],
        content=content,
        sop_instance_uid=hd.UID(),
        instance_number=1,
        is_complete=True,
        coding_schemes=[scheme],
        **new_series("measurements", segment.SegmentLabel),
    )


def _sites(found: Observations) -> Iterator[hd.sr.FindingSite]:
    """A side is stated of a site, so it has the most general one where the organ is unknown."""
    if found.is_in_breast or found.side:
        site = concepts.BREAST if found.is_in_breast else concepts.ANY_SITE
        yield hd.sr.FindingSite(site, concepts.SIDES.get(found.side or ""))


def _measurements(found: Observations) -> Iterator[hd.sr.Measurement]:
    for each in found.figures:
        if each.value is not None and (quantity := concepts.QUANTITIES.get(each.figure.key)):
            value, unit = float(f"{each.value:.{_SIGNIFICANT_DIGITS}g}"), concepts.UNITS[each.figure.unit]
            yield hd.sr.Measurement(quantity.name, value, unit, derivation=quantity.derivation, method=quantity.method)


def _evaluations(found: Observations) -> Iterator[hd.sr.QualitativeEvaluation]:
    for each in found.figures:
        if each.value is not None and (classes := concepts.CLASSES.get(each.figure.key)):
            yield hd.sr.QualitativeEvaluation(classes.name, classes.values[each.value])
            if each.figure.key == "response":
                yield hd.sr.QualitativeEvaluation(*concepts.RESPONSE_METHOD)
    for doubt in found.doubts:
        yield hd.sr.QualitativeEvaluation(concepts.DOUBT, concepts.DOUBTS[doubt])

"""Writing DICOM SEG, with highdicom."""

from __future__ import annotations

from collections.abc import Sequence

import highdicom as hd
import numpy as np
from pydicom import Dataset

from SEACLib import __version__
from SEACLib.clicks import Clicks
from SEACLib.errors import SEACError
from SEACLib.io.dicom import concepts
from SEACLib.io.dicom.derived import PRODUCT, SourceImages, new_series, short_text, uid_of
from SEACLib.io.resampling import resample_region
from SEACLib.io.segments import SegmentContent
from SEACLib.lesion import Origin
from SEACLib.series import DicomImage


def make_seg(outlines: Sequence[SegmentContent], images: SourceImages) -> hd.seg.Segmentation:
    """A finding that is gone is a segment without voxels."""
    source = images.source
    sites = [resample_region(each.lesion.site, source.grid) for each in outlines]
    if not sites or not all(site.voxel_count for site in sites):
        raise SEACError("A DICOM SEG cannot hold an empty outline. Outline a lesion first.")
    slices = range(min(site.box.start[2] for site in sites), max(site.box.stop[2] for site in sites))
    masks = [
        site.mask[slices.start : slices.stop] & (not each.lesion.is_gone)
        for site, each in zip(sites, outlines, strict=True)
    ]
    seg = hd.seg.Segmentation(
        source_images=[images.header],
        pixel_array=np.stack(masks, axis=-1),
        plane_positions=[hd.PlanePositionSequence("PATIENT", source.positions[k]) for k in slices],
        segmentation_type=hd.seg.SegmentationTypeValues.BINARY,
        segment_descriptions=[_describe(number, each) for number, each in enumerate(outlines, 1)],
        sop_instance_uid=hd.UID(),
        instance_number=1,
        **new_series("outline", ", ".join(each.lesion.name for each in outlines)),
    )
    _refer(seg, images)
    return seg


def _describe(number: int, outline: SegmentContent) -> hd.seg.SegmentDescription:
    lesion = outline.lesion
    label = short_text(lesion.name) or str(number)
    is_foreign = lesion.origin is Origin.DRAWN and lesion.clicks == Clicks()
    algorithm = hd.AlgorithmIdentificationSequence(PRODUCT, concepts.ALGORITHM_FAMILY, __version__)
    return hd.seg.SegmentDescription(
        segment_number=number,
        segment_label=label,
        segmented_property_category=concepts.CATEGORY,
        segmented_property_type=concepts.LESION,
        algorithm_type="AUTOMATIC" if outline.is_proposed else "MANUAL" if is_foreign else "SEMIAUTOMATIC",
        algorithm_identification=None if is_foreign and not outline.is_proposed else algorithm,
        tracking_id=label,
        tracking_uid=uid_of(lesion.track),
        display_color=hd.color.CIELabColor.from_rgb(*(round(255 * part) for part in outline.colour)),
    )


def _refer(seg: Dataset, images: SourceImages) -> None:
    """Name the images of this phase, but for any that have lost their UID.

    highdicom matches images by position alone, which in an enhanced file finds the frames of every phase.
    """
    source = images.source
    known = {k: image for k, image in source.images.items() if image.uid}
    for groups in seg.PerFrameFunctionalGroupsSequence:
        k = source.grid.voxel_at(groups.PlanePositionSequence[0].ImagePositionPatient)[2]
        groups.DerivationImageSequence = [_derivation(known[k], images.sop_class)] if k in known else []
    uids = dict.fromkeys(image.uid for image in known.values())
    seg.SourceImageSequence = [_reference(DicomImage(uid, None), images.sop_class) for uid in uids]
    seg.ReferencedSeriesSequence[0].ReferencedInstanceSequence = seg.SourceImageSequence
    if not uids:
        del seg.SourceImageSequence, seg.ReferencedSeriesSequence


def _derivation(image: DicomImage, sop_class: str) -> Dataset:
    reference, derivation = _reference(image, sop_class), Dataset()
    reference.SpatialLocationsPreserved = "YES"
    reference.PurposeOfReferenceCodeSequence = [hd.sr.CodedConcept.from_code(concepts.SOURCE_IMAGE)]
    derivation.SourceImageSequence = [reference]
    derivation.DerivationCodeSequence = [hd.sr.CodedConcept.from_code(concepts.SEGMENTATION)]
    return derivation


def _reference(image: DicomImage, sop_class: str) -> Dataset:
    reference = Dataset()
    reference.ReferencedSOPClassUID, reference.ReferencedSOPInstanceUID = sop_class, image.uid
    if image.frame:
        reference.ReferencedFrameNumber = image.frame
    return reference

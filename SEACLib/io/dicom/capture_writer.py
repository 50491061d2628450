"""Writing pictures as secondary captures, with highdicom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import highdicom as hd
import numpy as np
from PIL import Image

from SEACLib.io.dicom.derived import SourceImages, short_text


def make_captures(
    pictures: Sequence[tuple[str, Image.Image]], images: SourceImages, series: dict[str, Any], side: str | None
) -> Iterator[hd.sc.SCImage]:
    """These pictures with their captions, as a `new_series`. Slicer loads that only if all have one size."""
    for number, (caption, picture) in enumerate(pictures, 1):
        capture = hd.sc.SCImage.from_ref_dataset(
            ref_dataset=images.header,
            pixel_array=np.asarray(picture.convert("RGB")),
            photometric_interpretation="RGB",
            bits_allocated=8,
            coordinate_system="PATIENT",
            patient_orientation=("L", "P"),
            sop_instance_uid=hd.UID(),
            instance_number=number,
            **series,
        )
        capture.copy_patient_and_study_information(images.header)
        capture.PatientOrientation = []  # highdicom asks for one, but the pictures carry their own letters
        capture.Laterality = side[0].upper() if side else ""
        capture.ConversionType, capture.BurnedInAnnotation = "WSD", "NO"
        capture.ImageComments = short_text(caption)
        yield capture

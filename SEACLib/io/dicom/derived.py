"""What all DICOM files that SEAC writes share: the patient, the study, and the images that they were derived from."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from io import BytesIO
from typing import Any
from uuid import UUID

import highdicom as hd
import numpy as np
import pydicom
from pydicom.datadict import dictionary_VM
from pydicom.filereader import read_partial
from pydicom.valuerep import DA, DT, TM, validate_value

from SEACLib import __version__
from SEACLib.errors import SEACError
from SEACLib.io.containers import stored_at, unpacked
from SEACLib.io.dicom.header import PARSE_ERRORS, parsing
from SEACLib.series import DicomSource

PRODUCT = "SEAC"
SERIES_NUMBERS = {"outline": 9000, "measurements": 9001, "key images": 9002, "overview": 9003}
_MAY_BE_EMPTY = (
    *("PatientID", "PatientName", "PatientBirthDate", "PatientSex"),
    *("AccessionNumber", "StudyID", "StudyDate", "StudyTime"),
)
_NEEDED_UIDS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID", "FrameOfReferenceUID")
_FRAMES_BEGIN = pydicom.tag.Tag("SharedFunctionalGroupsSequence")
_STRICT_VRS: dict[str, Callable[[Any], object]] = {"DA": DA, "DT": DT, "TM": TM, "DS": float, "IS": int}
_TEXT_VRS = ("LO", "PN", "SH", "UI")
_SHORT_TEXT_BYTES = 64


class SourceImages:
    """The images of one phase. Only one file is read again, as the `DicomSource` knows the rest.

    Attributes:
        header: Stands for them all before highdicom, which takes the patient, the study and the geometry from it. It
            is mended of what anonymisers do, and is a classic MR image whatever their ``sop_class``.
    """

    def __init__(self, source: DicomSource) -> None:
        self.source, self.header = source, _read_header(source)
        header, grid = self.header, source.grid
        stated = pydicom.uid.UID(header.get("SOPClassUID") or "", pydicom.config.IGNORE)
        self.sop_class = stated if "Image Storage" in stated.name else pydicom.uid.MRImageStorage
        header.SOPClassUID, header.Modality = pydicom.uid.MRImageStorage, header.get("Modality") or "MR"
        for name in (*_NEEDED_UIDS, *_MAY_BE_EMPTY):
            setattr(header, name, header.get(name) or (hd.UID() if name in _NEEDED_UIDS else ""))
        header.PatientSex = header.PatientSex if header.PatientSex in ("F", "M", "O") else ""
        axes = np.reshape(grid.direction, (3, 3)).T[:2].ravel().tolist()
        header.update(hd.PlaneOrientationSequence("PATIENT", axes)[0])
        header.update(hd.PlanePositionSequence("PATIENT", source.positions[0])[0])
        header.update(hd.PixelMeasuresSequence(grid.spacing[1::-1], grid.spacing[2], grid.spacing[2])[0])

    @property
    def are_of_breasts(self) -> bool:
        return str(self.header.get("BodyPartExamined")).upper() == "BREAST"


def new_series(kind: str, subject: str) -> dict[str, Any]:
    """The arguments that highdicom takes for a series of one of the `SERIES_NUMBERS`."""
    now = datetime.now().replace(microsecond=0)
    return {
        **{f"{level}_date": now.date() for level in ("series", "content")},
        **{f"{level}_time": now.time() for level in ("series", "content")},
        "series_instance_uid": hd.UID(),
        "series_number": SERIES_NUMBERS[kind],
        "series_description": short_text(f"{PRODUCT} {kind} of {subject}"),
        "manufacturer": PRODUCT,
        "manufacturer_model_name": PRODUCT,
        "software_versions": __version__,
        "device_serial_number": "0",
    }


def uid_of(uuid: str) -> str:
    """As PS3.5 B.2 derives it."""
    return f"2.25.{UUID(uuid).int}"


def short_text(text: str) -> str:
    """As much of a user's words as a DICOM Long String can hold."""
    words = "".join(letter if letter.isprintable() else " " for letter in text).replace("\\", "/").split()
    return " ".join(words).encode()[:_SHORT_TEXT_BYTES].decode(errors="ignore").rstrip()


@contextmanager
def discreetly() -> Iterator[None]:
    """The remarks of highdicom and pydicom on a source's values would put the patient's name in the log."""
    with warnings.catch_warnings(action="ignore"):
        yield


def encoded(dataset: pydicom.Dataset) -> bytes:
    dataset.SpecificCharacterSet = "ISO_IR 192"
    with BytesIO() as file:
        dataset.save_as(file)
        return file.getvalue()


def _read_header(source: DicomSource) -> pydicom.Dataset:
    """The first file's attributes as text in Unicode, without the values that break their type."""
    if not stored_at(source.files[0]).is_file():
        raise SEACError("The exam's DICOM files are no longer where they were read. Load the exam again.")
    with unpacked(source.files[:1]) as ([path], _), parsing(path), path.open("rb") as file:
        dataset = read_partial(file, stop_when=lambda tag, _vr, _length: tag >= _FRAMES_BEGIN, force=True)
        dataset.pop("NumberOfFrames", None)
        _mend(dataset)
    return dataset


def _mend(dataset: pydicom.Dataset) -> None:
    for tag in list(dataset.keys()):
        try:
            if tag.is_private:
                del dataset[tag]
            elif dataset[tag].VM:
                _mend_element(dataset[tag])
        except PARSE_ERRORS:
            del dataset[tag]
    dataset.pop("SpecificCharacterSet", None)


def _mend_element(element: pydicom.DataElement) -> None:
    """Raise if it breaks its type. What a PACS files a study by is kept even so, as it must equal the images'."""
    values = list(element.value) if element.VM > 1 or element.VR == "SQ" else [element.value]
    if element.VR in _TEXT_VRS:
        is_split = dictionary_VM(element.tag) == "1"  # by a backslash, if there are several values
        element.value = values = ["/".join(map(str, values))] if is_split else list(map(str, values))
    for value in values:
        if element.VR == "SQ":
            _mend(value)
        elif element.VR in _STRICT_VRS:
            _STRICT_VRS[element.VR](value)
        elif element.VR != "UI" and element.keyword not in _MAY_BE_EMPTY:
            validate_value(element.VR, value, pydicom.config.RAISE)

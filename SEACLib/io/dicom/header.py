"""Tolerant, quick access to the attributes of a file and of its frames."""

from __future__ import annotations

import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import pydicom
from pydicom.datadict import dictionary_VR, keyword_dict
from pydicom.dataelem import RawDataElement, convert_raw_data_element
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.filereader import read_partial
from pydicom.multival import MultiValue
from pydicom.uid import UID, ImplicitVRLittleEndian
from pydicom.valuerep import DA

from SEACLib.errors import SEACError
from SEACLib.io.checks import damaged
from SEACLib.io.tags import Tags
from SEACLib.owner import Owner, text_digest

_PRIVATE = {
    "GEComponent": (0x0043102F, "SS"),
    "GEBValue": (0x00431039, "IS"),
    "PhilipsBValue": (0x20011003, "FL"),
    "PhilipsLabelType": (0x20051429, "CS"),
    "PhilipsScaleSlope": (0x2005100E, "FL"),
    "SiemensBValue": (0x0019100C, "IS"),
}
_PRIVATE_VRS = dict(_PRIVATE.values())
_GROUPS = """
    CardiacSynchronizationSequence FrameContentSequence MRArterialSpinLabelingSequence MRDiffusionSequence
    MREchoSequence MRImageFrameTypeSequence MRModifierSequence MRTimingAndRelatedParametersSequence
    PixelMeasuresSequence PixelValueTransformationSequence PlaneOrientationSequence PlanePositionSequence
    SegmentIdentificationSequence"""
_OWNER = ("PatientID", "PatientName", "StudyDate", "StudyInstanceUID", "FrameOfReferenceUID")
_KEYWORDS = """
    FileSetID SOPClassUID SOPInstanceUID SpecificCharacterSet Modality StudyTime SeriesInstanceUID SeriesNumber
    SeriesDescription ProtocolName SharedFunctionalGroupsSequence PerFrameFunctionalGroupsSequence
    FrameType ImageType ComplexImageComponent ASLContext ScanningSequence EchoPulseSequence DiffusionBValue ScanOptions
    EchoNumbers EffectiveEchoTime EchoTime RepetitionTime FlipAngle InversionTimes InversionTime MagneticFieldStrength
    FrameAcquisitionDateTime AcquisitionDateTime AcquisitionTime TriggerTime ContentTime SeriesTime AcquisitionNumber
    InstanceNumber TemporalPositionIndex TemporalPositionIdentifier NumberOfTemporalPositions
    NominalCardiacTriggerDelayTime NominalPercentageOfCardiacPhase ContrastBolusStartTime ContrastBolusStopTime
    ContrastFlowDuration ContrastBolusAgentSequence ContrastAdministrationProfileSequence
    ImagePositionPatient ImageOrientationPatient PixelSpacing SpacingBetweenSlices SliceThickness Rows Columns
    NumberOfFrames SamplesPerPixel BitsAllocated BitsStored PixelRepresentation RescaleSlope RescaleIntercept PixelData
    ReferencedSegmentNumber ContourData ContourGeometricType ContourSlabThickness"""
_TAGS = {keyword: keyword_dict[keyword] for keyword in (*_OWNER, *_GROUPS.split(), *_KEYWORDS.split())}
"""All that a `Header` can be asked for. Passing over the rest of a file saves a tenth of the time."""
_TAGS |= {keyword: tag for keyword, (tag, _) in _PRIVATE.items()} | {"PhilipsFrameSequence": 0x2005140F}
PARSE_ERRORS = (
    *(InvalidDicomError, BytesLengthException, struct.error, zlib.error, EOFError, OSError),
    *(AttributeError, LookupError, OverflowError, StopIteration, RuntimeError, TypeError, ValueError),
)


def is_dicom(file: BinaryIO) -> bool:
    """By its first bytes, since names say nothing. Old files lack the preamble and start with group 2 or 8."""
    start = file.read(132)
    file.seek(0)
    if len(start) < 132 and not any(start):  # cut off before it could tell
        return file.name.lower().endswith(".dcm")
    return start[128:] == b"DICM" or (start[:2] in (b"\x02\x00", b"\x08\x00") and start[3:4] == b"\x00")


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Silence pydicom's remarks on conformance, and turn its many kinds of failure into one that names the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except SEACError:
        raise
    except PARSE_ERRORS as error:
        raise damaged(path) from error


def read_dataset(file: BinaryIO, *, whole: bool = False) -> pydicom.FileDataset:
    """What a `Header` needs, or all attributes. Long ones, such as the pixels, are read when they are first used."""
    return read_partial(file, defer_size=1024, force=True, specific_tags=None if whole else list(_TAGS.values()))


def syntax_of(dataset: pydicom.Dataset) -> UID:
    return dataset.file_meta.get("TransferSyntaxUID") or ImplicitVRLittleEndian


class Header(Tags):
    """A file's attributes, with those of a frame's functional groups lifted to the top.

    Most values repeat in every file of a series, so each distinct one is decoded once.
    """

    def __init__(self, elements: dict[int, Any], encodings: tuple[str, ...]) -> None:
        self._elements = elements
        self._encodings = encodings

    @classmethod
    def of_frames(cls, dataset: pydicom.Dataset) -> list[Header]:
        """One for each frame of a multi-frame file, or one for a classic file."""
        common = _elements_of(dataset)
        encodings = _encodings(cls(common, ()).values("SpecificCharacterSet"))
        for agent in _items(dataset, "ContrastBolusAgentSequence"):
            for profile in _items(agent, "ContrastAdministrationProfileSequence")[:1]:
                common |= _elements_of(profile)
        for shared in _items(dataset, "SharedFunctionalGroupsSequence"):
            common |= _lifted(shared)
        frames = _items(dataset, "PerFrameFunctionalGroupsSequence")
        return [cls(common | _lifted(frame), encodings) for frame in frames] or [cls(common, encodings)]

    def element(self, keyword: str) -> Any:
        """As it is stored; None if it is absent."""
        return self._elements.get(_TAGS[keyword])

    def values(self, *keywords: str) -> tuple[Any, ...]:
        for keyword in keywords:
            if (element := self._elements.get(tag := _TAGS[keyword])) is None:
                continue
            if isinstance(element, RawDataElement):
                values = _decode(tag, element.VR, element.value, element.is_little_endian, self._encodings)
            else:
                values = _as_tuple(element.value)
            if values:
                return values
        return ()


def owner_of(header: Header) -> Owner:
    return _owner(*map(header.text, _OWNER))


@lru_cache(maxsize=16)
def _owner(*texts: str) -> Owner:
    patient, name, date, study, frame = map(text_digest, texts)
    return Owner(patient, name, date, study, frame, _day(texts[_OWNER.index("StudyDate")]))


def _day(text: str) -> int:
    try:
        return DA(text).toordinal() if text else 0
    except ValueError:
        return 0


@lru_cache(maxsize=16)
def _encodings(character_sets: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(pydicom.charset.convert_encodings(list(character_sets)))


def _elements_of(dataset: pydicom.Dataset) -> dict[int, Any]:
    return dict(zip(map(int, dataset.keys()), dataset.values(), strict=True))


def _items(dataset: pydicom.Dataset, *keywords: str) -> list[pydicom.Dataset]:
    """Those of these sequences. Most are absent, which pydicom is slow to find by their keywords."""
    elements = [dataset[tag] for keyword in keywords if (tag := _TAGS[keyword]) in dataset.keys()]  # noqa: SIM118
    return [item for element in elements if element.VR == "SQ" for item in element.value]


def _lifted(groups: pydicom.Dataset) -> dict[int, Any]:
    elements: dict[int, Any] = {}
    for item in _items(groups, "PhilipsFrameSequence"):
        elements |= {tag: item.get_item(tag) for tag in _PRIVATE_VRS if tag in item}
    for item in _items(groups, *_GROUPS.split()):
        elements |= _elements_of(item)
    return elements


@lru_cache(maxsize=4096)
def _decode(tag: int, vr: str | None, data: bytes | None, little: bool, encodings: tuple[str, ...]) -> tuple[Any, ...]:
    if not data:
        return ()
    vr = _PRIVATE_VRS.get(tag) if vr in (None, "UN") else vr
    if (vr or dictionary_VR(tag)) == "DS":  # some exporters write their locale's decimal comma
        data = data.replace(b",", b".")
    raw = RawDataElement(pydicom.tag.Tag(tag), vr, len(data), data, 0, vr is None, little)
    try:
        return _as_tuple(convert_raw_data_element(raw, encoding=list(encodings)).value)
    except PARSE_ERRORS:
        return ()


def _as_tuple(value: Any) -> tuple[Any, ...]:
    if isinstance(value, MultiValue | list):
        return tuple(value)
    return () if value is None or value == "" else (value,)

"""The stored values of a file."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
import SimpleITK as sitk
from numpy.typing import NDArray
from pydicom import uid
from pydicom.pixels import get_decoder, pixel_array

from SEACLib.errors import SEACError
from SEACLib.io.checks import damaged
from SEACLib.io.dicom.header import Header, parsing, read_dataset

_PLAIN = (uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian)
_PIXEL_ATTRIBUTES = (
    *("Rows", "Columns", "NumberOfFrames", "SamplesPerPixel"),
    *("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation", "PixelData"),
)


@dataclass(frozen=True, eq=False)
class PixelFile:
    """Where a file keeps its pixels, so that plain ones are read without parsing it again."""

    path: Path
    syntax: uid.UID
    frames: int
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    unused_bits: int
    offset: int
    length: int

    @classmethod
    def of(cls, path: Path, dataset: pydicom.FileDataset, header: Header) -> PixelFile:
        element: Any = dataset.get_item("PixelData", keep_deferred=True)
        bits = int(header.number("BitsAllocated"))
        return cls(
            path,
            dataset.file_meta.TransferSyntaxUID,
            int(header.number("NumberOfFrames", default=1)),
            (int(header.number("Rows")), int(header.number("Columns"))),
            np.dtype(f"<{'i' if header.number('PixelRepresentation') == 1 else 'u'}{bits // 8}"),
            bits - int(header.number("BitsStored", default=bits)),
            element.value_tell,
            element.length,
        )

    def read(self, indices: Sequence[int]) -> Iterator[NDArray[Any]]:
        """These frames, one at a time."""
        with parsing(self.path):
            if self.syntax in _PLAIN:
                yield from self._read_plain(indices)
            else:
                frames = decode(read_dataset(self.path), self.path)
                yield from (frames[index] for index in indices)

    def _read_plain(self, indices: Sequence[int]) -> Iterator[NDArray[Any]]:
        with self.path.open("rb") as file:
            for index in indices:
                pixels = np.empty(self.shape, self.dtype)
                file.seek(self.offset + index * pixels.nbytes)
                if file.readinto(pixels.data) < pixels.nbytes or self.length < self.frames * pixels.nbytes:
                    raise damaged(self.path)
                if self.unused_bits:  # they may hold an overlay, or lack the sign
                    pixels <<= self.unused_bits
                    pixels >>= self.unused_bits
                yield pixels


def decode(dataset: pydicom.Dataset, path: Path) -> NDArray[Any]:
    """All frames, (frame, j, i), in any transfer syntax. SimpleITK decodes those for which pydicom has no plug-in."""
    syntax = dataset.file_meta.TransferSyntaxUID
    try:
        available = get_decoder(syntax).is_available
    except NotImplementedError as error:
        raise SEACError(f"{path.name} is compressed as {syntax.name}. Export it uncompressed.") from error
    frames = pixel_array(dataset, raw=True) if available else _decode_with_itk(dataset)
    return frames.reshape(-1, dataset.Rows, dataset.Columns)


def _decode_with_itk(dataset: pydicom.Dataset) -> NDArray[Any]:
    """From a copy that holds the pixels alone, since SimpleITK would apply one slope to all frames."""
    bare = pydicom.Dataset()
    for keyword in _PIXEL_ATTRIBUTES:
        if keyword in dataset:
            bare.add(dataset[keyword])
    bare.PhotometricInterpretation = "MONOCHROME2"
    bare.SOPClassUID = uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage
    bare.SOPInstanceUID = uid.generate_uid()
    bare.ensure_file_meta()
    bare.file_meta.TransferSyntaxUID = dataset.file_meta.TransferSyntaxUID
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "pixels.dcm")
        bare.save_as(copy, enforce_file_format=True)
        return sitk.GetArrayFromImage(sitk.ReadImage(copy, imageIO="GDCMImageIO"))

"""NIfTI, Analyze, NRRD and MetaImage files, whose headers SimpleITK reads."""

from __future__ import annotations

import gzip
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io.atomic import atomic_write
from SEACLib.io.checks import check_exists, check_size, damaged

_READERS = {
    **dict.fromkeys((".nii", ".nii.gz", ".hdr", ".img", ".img.gz"), "NiftiImageIO"),
    **dict.fromkeys((".nrrd", ".nhdr"), "NrrdImageIO"),
    **dict.fromkeys((".mha", ".mhd"), "MetaImageIO"),
}
_WRITTEN = (".nrrd", ".nii", ".nii.gz", ".mha")
_NIFTI_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
_NIFTI_HEADER_BYTES = 348
_NIFTI_SCALING_AT = 112  # also where MRIcro and SPM keep an Analyze file's scale factor


def image_suffix(path: Path) -> str:
    """The ending that marks an image file, in lower case; empty for any other file."""
    return next((suffix for suffix in _READERS if path.name.lower().endswith(suffix)), "")


@dataclass(frozen=True, eq=False)
class ImageFile:
    """A file of ``count`` volumes on one grid (phases, or the layers of a segmentation)."""

    path: Path
    grid: Grid
    count: int
    fields: Mapping[str, str]

    @classmethod
    def open(cls, path: Path) -> ImageFile:
        check_exists(path)
        with _reader(path) as reader:
            reader.ReadImageInformation()
        dimension = reader.GetDimension()
        size, spacing, origin = [1] * 5, [1.0] * 5, [0.0] * 5
        size[:dimension], spacing[:dimension] = reader.GetSize(), reader.GetSpacing()
        origin[:dimension] = reader.GetOrigin()
        direction = np.eye(5)
        direction[:dimension, :dimension] = np.reshape(reader.GetDirection(), (dimension, dimension))
        count = size[3] * size[4] * reader.GetNumberOfComponents()
        check_size(path.name, *size[:3], count)
        affine = np.column_stack([direction[:3, :3] * spacing[:3], origin[:3]])
        fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys()}
        return cls(path, Grid.from_affine(size[:3], affine), count, fields)

    @property
    def is_analyze(self) -> bool:
        """Analyze files record voxel sizes and axes, but no position."""
        return self.fields.get("nifti_type") == "0"

    @cached_property
    def voxels(self) -> NDArray[Any]:
        """Shaped (count, k, j, i), and read at first use."""
        if "nifti_type" in self.fields:
            try:
                return self._read_nifti()
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise damaged(self.path) from error
        with _reader(self.path) as reader:
            image = reader.Execute()
        voxels = sitk.GetArrayViewFromImage(image)
        if image.GetNumberOfComponentsPerPixel() > 1:
            voxels = np.moveaxis(voxels, -1, 0)
        return voxels.copy().reshape(self.count, *self.grid.shape)

    def _read_nifti(self) -> NDArray[Any]:
        """SimpleITK would fill in a cut-off file, turn NaN into 0 and ignore Analyze's scale factor."""
        header_path, voxel_path = _nifti_pair(self.path)
        with _open_bytes(header_path) as stream:
            header = stream.read(_NIFTI_HEADER_BYTES)
        order = "<" if struct.unpack_from("<i", header) == (_NIFTI_HEADER_BYTES,) else ">"
        stored = _NIFTI_TYPES.get(int(self.fields["datatype"]))
        if stored is None:
            raise SEACError(f"{self.path.name} holds colours or complex numbers. Export the magnitude images.")
        voxels = np.empty((self.count, *self.grid.shape), stored)
        with _open_bytes(voxel_path) as stream:
            stream.seek(int(float(self.fields["vox_offset"])))
            for plane in voxels.reshape(-1, *self.grid.shape[1:]):
                if stream.readinto(plane) < plane.nbytes:
                    raise damaged(voxel_path)
            stream.read(1)  # gzip compares its checksum at the end
        if not np.dtype(order + stored).isnative:
            voxels.byteswap(inplace=True)
        slope, intercept = np.nan_to_num(struct.unpack_from(order + "2f", header, _NIFTI_SCALING_AT))
        if slope != 0 and (slope, intercept) != (1, 0):
            voxels = voxels.astype(np.float32, copy=False)
            voxels *= slope
            voxels += intercept
        return voxels


def write_image(array: NDArray[Any], grid: Grid, path: str | Path, *, fields: Mapping[str, str] | None = None) -> None:
    """Save a (k, j, i) or RGB (k, j, i, 3) array as NRRD, NIfTI or MetaImage, by suffix, with any header fields."""
    path = Path(path)
    if not path.name.endswith(_WRITTEN):
        raise SEACError(f"Cannot tell which format to give {path.name}. End its name with {', '.join(_WRITTEN)}.")
    image = sitk.GetImageFromArray(array, isVector=array.ndim == 4)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(grid.direction)
    for key, value in (fields or {}).items():
        image.SetMetaData(key, value)
    with atomic_write(path) as temporary:
        try:
            sitk.WriteImage(image, temporary, useCompression=True, compressionLevel=1)
        except RuntimeError as error:
            raise SEACError(f"Cannot write {path.name}. Check that the disk has room.") from error


@contextmanager
def _reader(path: Path) -> Iterator[sitk.ImageFileReader]:
    """A reader that prints no warnings, and whose failures are one line."""
    if not image_suffix(path):
        raise SEACError(f"{path.name} is not a NIfTI, Analyze, NRRD or MetaImage file. Convert it to one of these.")
    reader = sitk.ImageFileReader()
    reader.SetImageIO(_READERS[image_suffix(path)])
    reader.SetFileName(str(path))
    warns = sitk.ProcessObject.GetGlobalWarningDisplay()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    try:
        yield reader
    except RuntimeError as error:
        raise damaged(path) from error
    finally:
        sitk.ProcessObject.SetGlobalWarningDisplay(warns)


def _nifti_pair(path: Path) -> tuple[Path, Path]:
    """The files of the header and of the voxels, which are one file unless they end in .hdr and .img."""
    suffix = image_suffix(path)
    if suffix.startswith(".nii"):
        return path, path
    stem = path.name[: -len(suffix)]
    beside = {
        image_suffix(file): file for file in path.parent.iterdir() if file.name[: -len(image_suffix(file))] == stem
    }
    voxel_path = beside.get(".img", beside.get(".img.gz"))
    if voxel_path is None:
        raise SEACError(f"{path.name} is a header whose voxels are missing. Put {stem}.img beside it.")
    return beside[".hdr"], voxel_path


def _open_bytes(path: Path) -> Any:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")

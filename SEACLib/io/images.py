"""NIfTI, Analyze, NRRD and MetaImage files, whose headers SimpleITK reads."""

from __future__ import annotations

import locale
import math
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid, as_index, as_vector
from SEACLib.io import nifti
from SEACLib.io.checks import by, check_size, damaged, open_file
from SEACLib.io.integrity import check_whole, text_header
from SEACLib.io.writing import write_file

_READERS = {
    **dict.fromkeys((".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz"), "NiftiImageIO"),
    **dict.fromkeys((".nrrd", ".nhdr"), "NrrdImageIO"),
    **dict.fromkeys((".mha", ".mhd"), "MetaImageIO"),
}
_PERMISSIVE = "ITK_NIFTI_SFORM_PERMISSIVE"
"""Without this variable, SimpleITK refuses the header of a NIfTI file whose axes are not quite square."""
_WRITTEN = (".nrrd", ".nii", ".nii.gz", ".mha")


def image_suffix(path: Path) -> str:
    """The ending that marks an image file, in lower case; empty for any other file."""
    return next(filter(path.name.lower().endswith, _READERS), "")


def image_stem(path: Path) -> str:
    return path.name[: -len(image_suffix(path))] or path.name


@dataclass(frozen=True, eq=False)
class Volumes(ABC):
    """An image of ``count`` volumes (phases, or the layers of a segmentation). NIfTI can give them two ``grids``."""

    name: str
    grids: tuple[Grid, ...]
    count: int
    fields: Mapping[str, str]

    @property
    @abstractmethod
    def voxels(self) -> NDArray[Any]:
        """Shaped (count, k, j, i), and read at first use."""

    @property
    def grid(self) -> Grid:
        """Enough to sort files by. What is read needs the `sure_grid`."""
        return self.grids[0]

    @property
    def sure_grid(self) -> Grid:
        if len(self.grids) > 1:
            sform, qform = (f"{by(each.spacing)} mm at {np.round(each.origin, 1).tolist()}" for each in self.grids)
            raise SEACError(
                f"{self.name} has two geometries that disagree: its sform ({sform}) and its qform ({qform}).\n"
                "Save it with the right one in both, as fslorient -copysform2qform or -copyqform2sform does."
            )
        return self.grid

    @property
    def is_analyze(self) -> bool:
        """Analyze files record voxel sizes, but no position."""
        return self.fields.get("nifti_type") == "0"


@dataclass(frozen=True, eq=False)
class ImageFile(Volumes):
    path: Path

    @classmethod
    def open(cls, path: Path) -> ImageFile:
        open_file(path).close()  # SimpleITK would call it damaged
        kind = _READERS.get(image_suffix(path))
        if kind == "MetaImageIO":
            check_whole(path)
        elif kind == "NiftiImageIO":
            nifti.check_header(path)
        with _reader(path) as reader:
            reader.ReadImageInformation()
        grid, count, fields = layout(reader, reader.GetNumberOfComponents())
        check_size(path.name, *grid.size, count)
        grids = nifti.placements(path, fields, grid) if kind == "NiftiImageIO" else (grid,)
        return cls(path.name, grids, count, fields, path)

    @property
    def stem(self) -> str:
        return image_stem(self.path)

    @property
    def is_nrrd(self) -> bool:
        return _READERS[image_suffix(self.path)] == "NrrdImageIO"

    @cached_property
    def voxels(self) -> NDArray[Any]:
        if "nifti_type" in self.fields:
            return nifti.read_voxels(self.path, self.fields, (self.count, *self.grid.shape))
        if self.is_nrrd:
            check_whole(self.path)
        with _reader(self.path) as reader:
            image = reader.Execute()
        return volumes_of(image, self.grid)


def layout(header: sitk.Image | sitk.ImageFileReader, components: int) -> tuple[Grid, int, dict[str, str]]:
    """The grid of an image of any dimension, how many volumes it has, and its fields. A 2D one is a slice of 1 mm."""
    dimension, size, origin = header.GetDimension(), [*header.GetSize(), 1, 1], [*header.GetOrigin(), 0, 0]
    axes = np.eye(max(dimension, 3))
    axes[:dimension, :dimension] = np.reshape(header.GetDirection(), (dimension, dimension))
    spacing, lengths = [*header.GetSpacing(), 1, 1][:3], np.linalg.norm(axes[:3, :3], axis=0).round(12)
    grid = Grid(
        as_index(size[:3]),
        as_vector(spacing * lengths),
        as_vector(origin[:3]),
        tuple((axes[:3, :3] / np.where(lengths, lengths, 1)).flat),
    )
    fields = {key: _valid(header.GetMetaData(key)) for key in header.GetMetaDataKeys() if key.isascii()}
    return grid, math.prod(size[3:]) * components, fields


def volumes_of(image: sitk.Image, grid: Grid) -> NDArray[Any]:
    """A copy of its voxels, shaped (count, k, j, i)."""
    voxels = sitk.GetArrayViewFromImage(image)
    if image.GetNumberOfComponentsPerPixel() > 1:
        voxels = np.moveaxis(voxels, -1, 0)
    return voxels.copy().reshape(-1, *grid.shape)


@checked
def array_to_sitk(array: NDArray[Any], grid: Grid, fields: Mapping[str, str] | None = None) -> sitk.Image:
    """A copy of a (k, j, i) array, or a (k, j, i, component) one, as an image on ``grid`` with any metadata."""
    array = np.asarray(array)
    if array.shape[:3] != grid.shape or array.ndim > 4:
        raise SEACError(f"The array has the shape {array.shape} and the grid {grid.shape}. Give the array's own grid.")
    dtype = {"bool": "uint8", "float16": "float32"}.get(array.dtype.name, array.dtype.name)  # and in native byte order
    image = sitk.GetImageFromArray(np.asarray(array, dtype), isVector=array.ndim == 4)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(grid.direction)
    for key, value in (fields or {}).items():
        image.SetMetaData(key, _valid(value))
    return image


@checked
def write_image(array: NDArray[Any], grid: Grid, path: str | Path) -> None:
    """Save a (k, j, i) or RGB (k, j, i, 3) array as NRRD, NIfTI or MetaImage, by suffix."""
    write_file(path, encode_image(array, grid, Path(path).name))


def encode_image(array: NDArray[Any], grid: Grid, name: str, fields: Mapping[str, str] | None = None) -> bytes:
    """The bytes of an image file of this name, with any header fields.

    SimpleITK writes only to files, and does not tell if the disk is full. So what it wrote is read back.
    """
    suffix = next((suffix for suffix in _WRITTEN if name.endswith(suffix)), None)
    if suffix is None:
        raise SEACError(f"Cannot tell which format to give {name}. End its name with {', '.join(_WRITTEN)}.")
    if ".nii" in suffix and nifti.skew(grid) >= nifti.ROUNDING_SKEW:
        raise SEACError(f"The exam's axes are not at right angles, which {name} would lose. Save it as .nrrd.")
    image = array_to_sitk(array, grid, fields)
    try:
        with TemporaryDirectory(prefix="seac-") as scratch:
            path = Path(scratch, f"image{suffix}")
            sitk.WriteImage(image, _itk_name(path), useCompression=True, compressionLevel=1)
            ImageFile.open(path).voxels  # noqa: B018 - it raises unless they are all there
            return path.read_bytes()
    except (RuntimeError, OSError, SEACError) as error:
        raise SEACError(f"Cannot write {name}. Make room on the disk of the system's temporary folder.") from error


@contextmanager
def _reader(path: Path) -> Iterator[sitk.ImageFileReader]:
    """A reader that prints no warnings, and whose failures are one line."""
    if not image_suffix(path):
        raise SEACError(f"{path.name} is not a NIfTI, Analyze, NRRD or MetaImage file. Convert it to one of these.")
    reader = sitk.ImageFileReader()
    reader.SetImageIO(_READERS[image_suffix(path)])
    reader.SetFileName(_itk_name(path))
    warns = sitk.ProcessObject.GetGlobalWarningDisplay()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    setting = {_PERMISSIVE: os.environ[_PERMISSIVE]} if _PERMISSIVE in os.environ else {}
    os.environ[_PERMISSIVE] = "ON"
    try:
        yield reader
    except RuntimeError as error:
        if "allocate" in str(error) or "bad_alloc" in str(error):
            raise MemoryError from error
        if "orthonormal" in str(error):
            raise SEACError(f"{path.name} has no valid geometry. Export it again.") from error
        if reader.GetImageIO() == "NrrdImageIO":
            check_whole(path)
            if "time" in text_header(path)[0].get("kinds", ""):
                raise SEACError(f"Cannot read the time axis of {path.name}. Give it the kind 'list'.") from error
        raise damaged(path) from error
    finally:
        sitk.ProcessObject.SetGlobalWarningDisplay(warns)
        os.environ.pop(_PERMISSIVE, None)
        os.environ.update(setting)


def _itk_name(path: Path) -> str:
    """SimpleITK ends the whole process if it is given text that is not valid UTF-8.

    It passes names on as UTF-8, which Windows' C library reads as such only in a UTF-8 locale (SimpleITK's FAQ).
    """
    if sys.platform == "win32" and not str(path.absolute()).isascii():
        locale.setlocale(locale.LC_CTYPE, "en_US.UTF-8")
    try:
        return os.fsencode(path).decode()
    except UnicodeDecodeError as error:
        raise SEACError(f"The path of {_valid(path.name)} is not UTF-8. Rename the file or its folder.") from error


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()

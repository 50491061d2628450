"""The bytes of image files, where SimpleITK does not read them faithfully."""

from __future__ import annotations

import gzip
import math
import os
import re
import struct
import zlib
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from SEACLib.errors import SEACError
from SEACLib.io.checks import check_size, damaged

_NIFTI_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
_NIFTI_HEADER_BYTES = 348
_NIFTI_SCALING_AT = 112  # also where MRIcro and SPM keep an Analyze file's scale factor
_META_BYTES = {"CHAR": 1, "SHORT": 2, "INT": 4, "LONG": 4, "FLOAT": 4, "DOUBLE": 8, "LONG_LONG": 8}
_META_HEADER_BYTES = 1 << 20


def read_nifti(path: Path, fields: Mapping[str, str], shape: tuple[int, ...]) -> NDArray[Any]:
    """The voxels of a NIfTI or Analyze file, of which SimpleITK has read the header into ``fields``.

    SimpleITK itself would fill in a cut-off file, turn NaN into 0 and ignore Analyze's scale factor.
    """
    stored = _NIFTI_TYPES.get(int(fields["datatype"]))
    if stored is None:
        raise SEACError(f"{path.name} holds colours or complex numbers. Export the magnitude images.")
    header_path, voxel_path = _part(path, ".hdr"), _part(path, ".img")
    voxels = np.empty(shape, stored)
    try:
        with _open(header_path) as stream:
            header = stream.read(_NIFTI_HEADER_BYTES)
        with _open(voxel_path) as stream:
            stream.seek(int(float(fields["vox_offset"])))
            for plane in voxels.reshape(-1, *shape[-2:]):
                if stream.readinto(plane) < plane.nbytes:
                    raise damaged(voxel_path)
            stream.seek(0, os.SEEK_END)  # gzip compares its checksum at the end
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise damaged(voxel_path) from error
    order = "<" if struct.unpack_from("<i", header) == (_NIFTI_HEADER_BYTES,) else ">"
    if not np.dtype(order + stored).isnative:
        voxels.byteswap(inplace=True)
    slope, intercept = np.nan_to_num(struct.unpack_from(order + "2f", header, _NIFTI_SCALING_AT))
    if slope != 0 and (slope, intercept) != (1, 0):
        voxels = voxels.astype(np.float32, copy=False)
        voxels *= slope
        voxels += intercept
    return voxels


def check_metaimage(path: Path) -> None:
    """Refuse a damaged MetaImage before SimpleITK prints its own account of it."""
    with path.open("rb") as file:
        header = re.match(rb"(?s).*?ElementDataFile\s*=[^\n]*\n?", file.read(_META_HEADER_BYTES))
    if header is None:
        raise damaged(path)
    fields = dict(re.findall(r"(\w+)\s*=\s*(.*\S)", header[0].decode(errors="replace")))
    size = [int(number) for number in re.findall(r"\d+", fields.get("DimSize", ""))]
    check_size(path.name, *size)
    name = fields.get("ElementDataFile", "LOCAL")
    data, start = (path, header.end()) if name.upper() == "LOCAL" else (path.parent / name, 0)
    if not data.is_file():
        return  # a list or pattern of files
    voxel_bytes = _META_BYTES.get(re.sub(r"^MET_U?", "", fields.get("ElementType", "")), 1)
    if fields.get("CompressedData", "").lower() == "true":
        _check_compressed(data, start)
    elif data.stat().st_size - start < math.prod(size) * voxel_bytes:
        raise damaged(data)


def nrrd_header(path: Path) -> tuple[dict[str, str], int]:
    """The standard fields of a NRRD file, of which SimpleITK drops some, and where its header ends."""
    with path.open("rb") as file:
        text = "".join(takewhile(str.strip, (line.decode(errors="replace") for line in file)))
        return dict(re.findall(r"(?m)^([\w ]+): +(.*\S)", text)), file.tell()


def check_nrrd(path: Path) -> None:
    fields, end = nrrd_header(path)
    data, start = (path.parent / fields["data file"], 0) if "data file" in fields else (path, end)
    if fields.get("encoding") in ("gzip", "gz") and data.is_file():
        _check_compressed(data, start)


def _check_compressed(path: Path, start: int) -> None:
    """SimpleITK ignores checksums, so it would read the zeros that an interrupted copy leaves as voxels."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a zlib or a gzip header
    with path.open("rb") as file, suppress(zlib.error):
        file.seek(start)
        while not stream.eof and (block := file.read(1 << 16)):
            stream.decompress(block)
    if not stream.eof:
        raise damaged(path)


def _part(path: Path, suffix: str) -> Path:
    """The .hdr or the .img file of a pair. A .nii file is both."""
    pair = re.fullmatch(r"(?i)(.*)\.(hdr|img)(\.gz)?", path.name)
    if pair is None:
        return path
    for ending in (suffix, suffix.upper(), f"{suffix}.gz", f"{suffix}.gz".upper()):
        if (part := path.with_name(pair[1] + ending)).exists():
            return part
    raise SEACError(f"{path.name} is one half of a pair of files. Put {pair[1]}{suffix} beside it.")


def _open(path: Path) -> Any:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")

"""Lays out the files of ``Testing/Stored``. Of an image, only the header is kept there: its voxels are made here."""

import gzip
import hashlib
import json
import math
import shutil
from pathlib import Path

import numpy as np

from SEACLib.io.integrity import text_header

STORED = Path(__file__).parents[1] / "Stored"
OUTLINE_VOXELS = {"lesion": 149, "corrected": 136, "Lesions": 148, "Experts": 136}
OUTLINE_VOXELS |= {"accepted": 149, "rejected": 149, "corrected-2": 20, "Remains": 37}
LATER_VOXELS = {"followed": 37, "gone": 0}
"""Of the outlines in folders of these names."""
TYPES = {"unsigned char": "u1", "short": "<i2", "int16": "<i2", "float": "<f4"}


def ball(count):
    """The voxels that are nearest to the lesion's centre, in whole numbers so that no rounding can change them."""
    k, j, i = np.indices((11, 19, 19))
    distance = (4 * k - 22) ** 2 + (2 * j - 18) ** 2 + (2 * i - 18) ** 2
    return (distance.argsort(axis=None, kind="stable").argsort() < count).reshape(distance.shape)


def voxels_of(name, count):
    if name in ("exam.seq", "Exam.seq", "Later.seq"):
        return np.array([100 + gain * ball(136) for gain in (0, 150, 110)])
    outline = OUTLINE_VOXELS.get(name.removesuffix(".seg"))
    return ball(outline) if outline else np.zeros(count)


def tie_to_outlines(path):
    """A record holds the digests of its outline files, whose bytes depend on the compressor that has made them."""
    record = json.loads(path.read_bytes())
    if outlines := [name for name in record.get("files", ()) if name.endswith(".nrrd")]:
        record["files"] |= {name: hashlib.sha256(path.with_name(name).read_bytes()).hexdigest() for name in outlines}
        path.write_text(json.dumps(record))


def lay_out(folder, version=1):
    """Write the files of a version into a folder, and its ``scene`` also as ``scene.mrb``."""
    shutil.copytree(STORED / str(version), folder, dirs_exist_ok=True)
    for header in list(folder.rglob("*.header")):
        fields, _ = text_header(header)
        voxels = voxels_of(header.stem, math.prod(map(int, fields["sizes"].split())))
        voxels = ball(LATER_VOXELS[header.parent.name]) if header.parent.name in LATER_VOXELS else voxels
        data = gzip.compress(voxels.astype(TYPES[fields["type"]]).tobytes())
        header.with_suffix(".nrrd").write_bytes(header.read_bytes() + b"\n" + data)
        header.unlink()
    for record in (*folder.glob("batch/*/case.json"), *folder.glob("batch/*/review.json")):
        tie_to_outlines(record)
    if (folder / "scene").is_dir():
        Path(shutil.make_archive(folder / "scene", "zip", folder, "scene")).rename(folder / "scene.mrb")
    return folder

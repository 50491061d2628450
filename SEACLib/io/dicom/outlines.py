"""The segments of a DICOM SEG or RTSTRUCT file."""

from __future__ import annotations

from pathlib import Path

from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io.checks import damaged
from SEACLib.io.dicom.header import is_dicom, parsing, read_dataset
from SEACLib.io.dicom.rtstruct import rtstruct_segments
from SEACLib.io.dicom.seg import seg_segments
from SEACLib.io.segments import Segments


def read_segments(path: Path, exam: Grid | None) -> Segments:
    if not is_dicom(path):
        raise SEACError(f"{path.name} is no outline. Give a NIfTI, NRRD or Analyze labelmap, a DICOM SEG or RTSTRUCT.")
    with parsing(path):
        dataset = read_dataset(path)
        if "Modality" not in dataset:
            raise damaged(path)
        if dataset.Modality == "SEG":
            return seg_segments(dataset, path)
        if dataset.Modality == "RTSTRUCT":
            return rtstruct_segments(dataset, path, exam)
    raise SEACError(f"{path.name} is a DICOM {dataset.Modality} file, not an outline. Give a SEG or RTSTRUCT file.")

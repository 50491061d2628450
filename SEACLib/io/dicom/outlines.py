"""The segments of a DICOM SEG or RTSTRUCT file."""

from __future__ import annotations

from pathlib import Path

from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io.checks import damaged, open_file
from SEACLib.io.dicom.header import Header, is_dicom, owner_of, parsing, read_dataset
from SEACLib.io.dicom.rtstruct import rtstruct_segments
from SEACLib.io.dicom.seg import seg_segments
from SEACLib.io.segments import Segments
from SEACLib.owner import Owner


def read_segments(path: Path, exam: Grid | None) -> tuple[Segments, Owner]:
    with open_file(path) as file, parsing(path):
        if not is_dicom(file):
            raise SEACError(f"{path.name} is no outline. Give a labelmap, such as NIfTI, a DICOM SEG or RTSTRUCT.")
        dataset = read_dataset(file, whole=True)
        if "Modality" not in dataset:
            raise damaged(path)
        owner = owner_of(Header.of_frames(dataset)[0])
        if exam and exam.owner:
            _check_owner(owner, exam.owner, path)
        if dataset.Modality == "SEG":
            return seg_segments(dataset, path, exam), owner
        if dataset.Modality == "RTSTRUCT":
            return rtstruct_segments(dataset, path, exam), owner
    raise SEACError(f"{path.name} is a DICOM {dataset.Modality} file, not an outline. Give a SEG or RTSTRUCT file.")


def _check_owner(own: Owner, exams: Owner, path: Path) -> None:
    if own.is_of_another_patient(exams):
        whose = "another patient"
    elif own.is_of_another_day(exams):
        whose = "a study of another day"
    else:
        return
    raise SEACError(
        f"{path.name} is of {whose} than the exam, or one of them was anonymised apart.\n"
        "Give the outline that was drawn on this exam or, if this is it, convert it to a labelmap."
    )

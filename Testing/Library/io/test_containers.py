"""Discs, zip archives and folders as they are handed over."""

import errno
import json
import os
import shutil
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nibabel as nib
import numpy as np
import pytest
from dicom_files import OBLIQUE, TIMES, random_phases, save, scan
from pydicom.fileset import FileSet

from SEACLib import Region, SEACError
from SEACLib.io import containers, dicom_source, read_grid, read_region, read_series, write_dicom_seg, write_image

PHASES = random_phases()
REGION = Region.from_mask(PHASES[0] > 500, OBLIQUE)


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The system's temporary folder, in which nothing may be left."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


def zipped(folder):
    archive = Path(shutil.make_archive(folder, "zip", folder))
    shutil.rmtree(folder)
    return archive


def test_a_disc_is_opened_by_its_dicomdir(tmp_path):
    disc = FileSet()
    for path in save(tmp_path / "loose", scan(PHASES, StudyTime="1200", StudyID="1")):
        disc.add(path)
    disc.write(tmp_path / "disc")
    assert np.array_equal(read_series(tmp_path / "disc" / "DICOMDIR").phases, PHASES)
    assert np.array_equal(read_series(zipped(tmp_path / "disc") / "DICOMDIR").phases, PHASES)


def test_an_exam_in_a_zip_is_read_and_gets_its_seg(tmp_path, temporary):
    save(tmp_path / "exam" / "visit 1", scan(PHASES))
    archive = zipped(tmp_path / "exam")
    series = read_series(archive)
    assert np.array_equal(series.phases, PHASES)
    assert read_grid(archive / "visit 1").matches(OBLIQUE)
    assert dicom_source(series.sources[1].files, series) == series.sources[1]
    (tmp_path / "seg").mkdir()
    write_dicom_seg({"a": REGION}, series, tmp_path / "seg" / "1-1.dcm")
    assert np.array_equal(read_region(zipped(tmp_path / "seg"), series.grid).mask, REGION.mask)


def test_a_file_within_a_zip_comes_with_its_other_half_and_its_sidecar(tmp_path, temporary):
    (tmp_path / "exam").mkdir()
    nib.save(nib.Nifti1Pair(PHASES.T, np.eye(4)), tmp_path / "exam" / "dyn.hdr")
    (tmp_path / "exam" / "dyn.json").write_text(json.dumps({"VolumeTiming": TIMES}))
    series = read_series(zipped(tmp_path / "exam") / "dyn.hdr")
    assert np.array_equal(series.phases, PHASES)
    assert series.times_s == TIMES


def test_no_member_of_a_zip_lands_outside_its_folder(tmp_path, temporary):
    with ZipFile(tmp_path / "exam.zip", "w") as archive:
        for name, phase in zip(["../../p0", f"{tmp_path}/p1"], PHASES, strict=False):
            write_image(phase, OBLIQUE, tmp_path / "phase.nii")
            archive.writestr(f"{name}.nii", (tmp_path / "phase.nii").read_bytes())
    with containers.unpacked([tmp_path / "exam.zip"]) as ((folder,), _):
        assert sorted(path.name for path in folder.rglob("*.nii")) == ["p0.nii", "p1.nii"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["exam.zip", "phase.nii", "temporary"]


@pytest.mark.parametrize(
    ("at", "data", "cause"),
    [
        (24, b"\xff\xff\xff\x7f", "over 1 GB"),
        (8, b"\x01", "password"),
        (10, b"\x09", "unusual"),
        (16, b"??", "damaged"),
    ],
    ids=["size", "encrypted", "deflate64", "checksum"],
)
def test_a_zip_that_cannot_be_unpacked_names_the_cause(tmp_path, temporary, at, data, cause):
    with ZipFile(path := tmp_path / "exam.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("IM1", bytes(1000))
    content = bytearray(path.read_bytes())
    start = content.index(b"PK\x01\x02") + at  # in the central directory
    content[start : start + len(data)] = data
    path.write_bytes(content)
    with pytest.raises(SEACError, match=cause):
        read_series(path)


def test_a_subfolder_that_cannot_be_opened_is_not_skipped(tmp_path, monkeypatch):
    save(tmp_path / "early", scan(PHASES))
    (tmp_path / "late").mkdir()

    def scandir(path, scandir=os.scandir):
        if Path(path).name == "late":
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(SEACError, match="folder late: Permission denied"):
        read_series(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="links need privileges")
def test_a_link_may_lead_in_a_circle_but_not_to_nothing(tmp_path):
    save(tmp_path, scan(PHASES))
    (tmp_path / "again").symlink_to(tmp_path)
    assert np.array_equal(read_series(tmp_path).phases, PHASES)
    (tmp_path / "late").symlink_to(tmp_path / "unplugged")
    with pytest.raises(SEACError, match="late is a link"):
        read_series(tmp_path)

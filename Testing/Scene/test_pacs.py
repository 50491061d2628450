"""A DICOM exam in a scene: whose it is, and what leaves for a PACS."""

import numpy as np
import pytest
from dicom_files import save, scan
from scenes import EXAM, reopen
from SEACModule.scene import loading

from SEACLib.io import read_series, write_dicom_seg


def saveExam(folder, **attributes):
    phases = [phase.astype(np.uint16) for phase in EXAM.series.phases]
    attributes = {"PatientID": "4711081", "PatientName": "Doe^Zoë", "SpecificCharacterSet": "ISO_IR 100"} | attributes
    return save(folder, scan(phases, grid=EXAM.series.grid, **attributes))


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return saveExam(tmp_path_factory.mktemp("Doe"))


@pytest.fixture
def exam(workspace, images):
    loading.loadExam(workspace.exams, images, contrasts=False)
    workspace.settle()
    return workspace.exam


def test_a_reopened_scene_refuses_another_patients_seg_and_names_nobody(workspace, exam, images, tmp_path):
    others = saveExam(tmp_path / "other", PatientID="P2", StudyInstanceUID="2.25.8", FrameOfReferenceUID="2.25.9")
    for name, files in (("own", images), ("others", others)):
        write_dicom_seg({name: EXAM.truth}, read_series(files), tmp_path / f"{name}.dcm")
    whole = exam.series.grid.owner
    reopen(workspace, tmp_path / "scene.mrml")
    loading.loadFinding(workspace.reading, tmp_path / "others.dcm")
    workspace.settle()
    assert "another patient" in workspace.status.message
    loading.loadFinding(workspace.reading, tmp_path / "own.dcm")
    workspace.settle()
    assert [lesion.region.voxel_count for lesion in workspace.exam.lesions] == [EXAM.truth.voxel_count]
    stored = (tmp_path / "scene.mrml").read_text()
    secrets = "4711081", "Doe", "20200102", "2.25.1", str(whole.day), whole.patient, whole.name, whole.date
    assert [secret for secret in secrets if secret in stored] == []

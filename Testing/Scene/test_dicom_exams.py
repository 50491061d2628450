"""A DICOM exam in a scene: whose it is, and what leaves for a PACS."""

import numpy as np
import pytest
from dicom_results import numbers, referenced, save_scanned
from scenes import EXAM, addTransform, reopen
from SEACModule.scene import exports, loading
from SEACModule.scene.archive import sourceFiles
from SEACModule.scene.images import Corrections

from SEACLib.io import read_region, read_series, write_dicom_seg
from SEACLib.lesion import Lesion


class Archive:
    """Holds one study."""

    def __init__(self, files=()):
        self.files, self.added = list(map(str, files)), []

    def studies(self):
        return ["2.25.5", "2.25.1"]

    def filesOfStudy(self, uid):
        return self.files if uid == "2.25.1" else []

    def add(self, files):
        self.added += files
        return True


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return save_scanned(tmp_path_factory.mktemp("Doe"), EXAM.series)


@pytest.fixture
def exam(workspace, images):
    loading.loadExam(workspace.exams, images, contrasts=False)
    workspace.settle()
    return workspace.exam


def test_a_reopened_scene_refuses_another_patients_seg_and_names_nobody(workspace, exam, images, tmp_path):
    other = {"PatientID": "P2", "StudyInstanceUID": "2.25.8", "FrameOfReferenceUID": "2.25.9"}
    others = save_scanned(tmp_path / "other", EXAM.series, **other)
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


def test_a_reopened_scene_finds_its_images_in_the_database_and_adds_its_results(workspace, exam, images, tmp_path):
    for truth in EXAM.truths:
        exam.addFinding(Lesion.of(truth, f"Mass of {truth.voxel_count}"))
    exam.correct(Corrections(leave_out=[1]))
    assert set(sourceFiles(exam, Archive())) == set(images)
    reopen(workspace, tmp_path / "scene.mrb")
    assert sourceFiles(workspace.exam, Archive()) == []
    archive = Archive(images)
    exports.saveForPacs(workspace.reading, tmp_path, found := sourceFiles(workspace.exam, archive), archive)
    exports.saveDicomSeg(workspace.reading, tmp_path / "both.dcm", found, archive)
    workspace.settle()
    (folder,) = tmp_path.glob("DICOM *")
    assert sorted(archive.added) == sorted([*folder.iterdir(), tmp_path / "both.dcm"])
    early = {image.uid for image in read_series(images).sources[2].images.values()}
    for end, lesion, truth in zip(("", "-2"), workspace.exam.lesions, EXAM.truths, strict=True):
        assert numbers(folder / f"measurements{end}.dcm")["118565006"][0] == pytest.approx(truth.volume_ml, rel=1e-5)
        for path in (folder / f"lesion{end}.dcm", tmp_path / "both.dcm"):
            assert np.array_equal(read_region(path, EXAM.series.grid, segment=lesion.name).mask, truth.mask)
            assert {uid for uid, _ in referenced(path)} <= early


def test_an_exam_that_was_moved_gets_no_dicom_files(workspace, exam, images, tmp_path):
    exam.addFinding(Lesion.of(EXAM.truth))
    exam.source.frame.SetAndObserveTransformNodeID(addTransform(workspace.scene).GetID())
    workspace.settle()
    exam.source.frame.HardenTransform()
    workspace.settle()
    exports.saveForPacs(workspace.reading, tmp_path, images, Archive())
    workspace.settle()
    assert "was moved" in workspace.status.message
    assert list(tmp_path.iterdir()) == []

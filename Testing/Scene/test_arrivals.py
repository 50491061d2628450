"""Images that Slicer itself has loaded end in an open exam."""

import numpy as np
import pytest
from dicom_files import OBLIQUE, TIMES, random_phases, save, scan_per_phase
from scenes import EXAM, addVolume
from SEACModule.scene.arrivals import openArrivals, openVolumes
from SEACModule.scene.sources import addSequence

from SEACLib.io import write_image, write_series
from SEACLib.series import Series

PHASES = random_phases()


class Database(dict):
    """The file of each instance of one study."""

    def fileOf(self, uid):
        return str(self.get(uid, ""))

    def studyOf(self, _file):
        return list(map(str, self.values()))


def arrive(workspace, files=()):
    openArrivals(workspace.exams, Database(files))
    workspace.settle()
    return workspace.exam


def load(scene, className, path):
    node = scene.AddNewNodeByClass(className, path.stem)
    isSequence = className == "vtkMRMLSequenceNode"
    storage = scene.AddNewNodeByClass(f"vtkMRMLVolume{'Sequence' if isSequence else 'Archetype'}StorageNode")
    storage.SetFileName(str(path))
    node.SetAndObserveStorageNodeID(storage.GetID())
    assert storage.ReadData(node)
    return node


def loadPhase(scene, folder, number):
    folder.mkdir(exist_ok=True)
    write_image(EXAM.series.phases[number], EXAM.series.grid, folder / f"phase{number}.nrrd")
    return load(scene, "vtkMRMLScalarVolumeNode", folder / f"phase{number}.nrrd")


@pytest.fixture
def study(tmp_path):
    """The file of each instance of a study that has a series for each phase, in the order of phases and slices."""
    datasets = scan_per_phase(PHASES)
    return dict(zip((each.SOPInstanceUID for each in datasets), save(tmp_path, datasets), strict=True))


def test_a_sequence_opens_once_with_its_times(workspace, tmp_path):
    write_series(EXAM.series, tmp_path / "exam.seq.nrrd")
    sequence = load(workspace.scene, "vtkMRMLSequenceNode", tmp_path / "exam.seq.nrrd")
    browser = workspace.scene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode")
    browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
    exam = arrive(workspace)
    assert (exam.source.nodes, exam.series.times_s) == ([sequence], EXAM.series.times_s)
    own = workspace.exams.add(EXAM.series, "Own")
    assert (arrive(workspace), list(workspace.exams)) == (own, [exam, own])


def test_volumes_open_in_the_order_of_their_files_and_a_single_one_waits(workspace, tmp_path):
    volumes = {2: loadPhase(workspace.scene, tmp_path, 2)}
    assert arrive(workspace) is None
    volumes |= {number: loadPhase(workspace.scene, tmp_path, number) for number in (0, 3, 1)}
    assert arrive(workspace).source.nodes == [volumes[number] for number in range(4)]


def test_volumes_of_two_folders_are_not_mixed_though_they_share_a_grid(workspace, tmp_path):
    loaded = {name: [loadPhase(workspace.scene, tmp_path / name, number) for number in range(3)] for name in "ab"}
    assert [arrive(workspace).source.nodes for _ in loaded] == list(loaded.values())


def test_volumes_from_the_dicom_module_get_their_order_and_times_from_their_files(workspace, study):
    uids, volumes = np.reshape(list(study), (len(PHASES), -1)), {}
    for number in (1, 3, 0, 2):
        volumes[number] = addVolume(workspace.scene, PHASES[number], OBLIQUE)
        volumes[number].SetAttribute("DICOM.instanceUIDs", " ".join(uids[number]))
    exam = arrive(workspace, study)
    assert exam.source.nodes == [volumes[number] for number in range(4)]
    assert exam.series.times_s == pytest.approx(np.subtract(TIMES[:4], TIMES[0]))
    assert exam.dicomFiles


def test_a_sequence_whose_phases_are_out_of_order_is_read_anew_and_not_offered_again(workspace, study):
    loadFromDicom(workspace.scene, PHASES[::-1], study)
    exam = arrive(workspace, study)
    assert np.array_equal(exam.series.phases, PHASES)
    assert workspace.exams.sources == [exam.source.nodes]


def loadFromDicom(scene, phases, uids):
    sequence = addSequence(scene, Series(tuple(phases), OBLIQUE), "From DICOM")
    sequence.RemoveAttribute("SEAC.Seen")
    sequence.SetAttribute("DICOM.instanceUIDs", " ".join(uids))
    scene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode").SetAndObserveMasterSequenceNodeID(sequence.GetID())


@pytest.mark.parametrize("isInDatabase", [True, False])
def test_a_sequence_without_its_pre_contrast_series_is_completed_or_said_to_lack_it(workspace, tmp_path, isInDatabase):
    datasets = scan_per_phase(PHASES, descriptions=["ax dyn pre", *["ax dyn post"] * 3])
    files = dict(zip((each.SOPInstanceUID for each in datasets), save(tmp_path, datasets), strict=True))
    loaded = {uid: files[uid] for uid in list(files)[OBLIQUE.size[2] :]}
    loadFromDicom(workspace.scene, PHASES[1:], loaded)
    exam, message = arrive(workspace, files if isInDatabase else loaded), workspace.status.message
    if isInDatabase:
        assert np.array_equal(exam.series.phases, PHASES)
        assert "3 of this exam's 4 phases" in message
    else:
        assert (exam, workspace.status.isError, "pre-contrast" in message, "--" in message) == (None, True, True, False)


@pytest.mark.parametrize("names", [("pre", "post 1", "post 2", "post 10"), ("8: dyn", "9: dyn", "10: dyn", "11: dyn")])
def test_volumes_chosen_in_any_order_are_ordered_by_their_names(workspace, names):
    series = EXAM.series
    volumes = {n: addVolume(workspace.scene, series.phases[n], series.grid, names[n]) for n in (3, 1, 0, 2)}
    openVolumes(workspace.exams, list(volumes.values()), Database(), isOrdered=False)
    assert workspace.exam.source.nodes == [volumes[number] for number in range(4)]


def test_chosen_volumes_get_order_and_times_from_their_files_unless_the_user_orders_them(workspace, study):
    uids, volumes = np.reshape(list(study), (len(PHASES), -1)), {}
    for number in (1, 3, 0):
        volumes[number] = addVolume(workspace.scene, PHASES[number], OBLIQUE)
        volumes[number].SetAttribute("DICOM.instanceUIDs", " ".join(uids[number]))
    for isOrdered, order, times in ((False, (0, 1, 3), (0, TIMES[1], TIMES[3])), (True, (1, 3, 0), None)):
        openVolumes(workspace.exams, list(volumes.values()), Database(study), isOrdered=isOrdered)
        workspace.settle()
        assert workspace.exam.source.nodes == [volumes[number] for number in order]
        assert (workspace.exam.series.times_s, "order" in workspace.exam.series.stated) == (times, isOrdered)


@pytest.mark.parametrize("hasExam", [False, True])
def test_volumes_that_are_no_series_are_an_error_only_without_an_exam(workspace, tmp_path, hasExam):
    exam = workspace.exams.add(EXAM.series, "Own") if hasExam else None
    for number in range(2):
        loadPhase(workspace.scene, tmp_path, number)
    (tmp_path / "phase1.nrrd").write_text("no image")
    assert arrive(workspace) is exam
    assert workspace.status.isError != hasExam

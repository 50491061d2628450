"""From Slicer's DICOM module to a PACS, and back into Slicer."""

import numpy as np
import pydicom
import slicer
from desktop_exams import reopen, shownMask, twoLesions
from desktop_user import User
from dicom_files import save
from dicom_results import numbers, referenced, scanned
from DICOMLib import DICOMUtils

from SEACLib.io import read_region


def loadAsSequence(user, folder, database):
    """As the DICOM module does with its default settings."""
    slicer.util.selectModule("Data")
    DICOMUtils.importDicom(str(folder), database)
    plugin = slicer.modules.dicomPlugins["MultiVolumeImporterPlugin"]()
    loadables = plugin.examine([list(database.filesForSeries(uid)) for uid in database.seriesForStudy("2.25.1")])
    plugin.load(next(each for each in loadables if getattr(each, "loadAsVolumeSequence", False)))
    slicer.util.selectModule("SEAC")
    user.wait()


def exportForPacs(user, parent):
    """The only question is where to."""
    parent.mkdir()
    with user.answering(parent):
        user.pick("export", "PACS")
    assert "added it to the DICOM database" in user.find("message").text
    (folder,) = parent.iterdir()
    return folder


def test_a_sequence_of_the_dicom_module_leaves_for_a_pacs_even_after_reopening(user: User, tmp_path):
    exam = twoLesions()
    save(tmp_path / "images", datasets := scanned(exam.series))
    with DICOMUtils.TemporaryDICOMDatabase(str(tmp_path / "database")) as database:
        loadAsSequence(user, tmp_path / "images", database)
        (sequence,), grid = user.workspace.exam.source.nodes, user.workspace.exam.series.grid
        assert sequence.GetAttribute("MultiVolume.FrameLabels")
        assert not sequence.GetAttribute("DICOM.instanceUIDs")
        user.clickVoxel(grid.voxel_at(exam.series.grid.to_lps(exam.click)))
        mask, early = shownMask(user), user.workspace.exam.preparing.phasing["early"]
        first = exportForPacs(user, tmp_path / "fresh")
        reopen(user, tmp_path / "scene.mrb")
        folder = exportForPacs(user, tmp_path / "reopened")
        for file in (*first.iterdir(), *folder.iterdir()):
            assert database.fileForInstance(pydicom.dcmread(file).SOPInstanceUID).startswith(str(tmp_path / "database"))
        assert np.array_equal(read_region(folder / "lesion.dcm", grid).mask, mask)
        phases = {each.SOPInstanceUID: number // grid.size[2] for number, each in enumerate(datasets)}
        assert {phases[uid] for uid, _ in referenced(folder / "lesion.dcm")} == {early}
        assert np.isclose(numbers(folder / "measurements.dcm")["118565006"][0], mask.sum() * grid.voxel_ml)
        names = "measurements.dcm", "key-slice.dcm", "key-overview.dcm"
        DICOMUtils.loadSeriesByUID([str(pydicom.dcmread(folder / name).SeriesInstanceUID) for name in names])
        (table,) = (each for each in slicer.util.getNodesByClass("vtkMRMLTableNode") if "SEAC meas" in each.GetName())
        assert (table.GetColumnName(1), table.GetCellText(0, 0)) == ("Volume [cm3]", "Lesion 1")
        user.clickItem("experts", "Lesion 1")
        assert user.rows("scores")["Hausdorff distance"] == ["0.00 mm"]

"""From Slicer's DICOM module to a PACS, and back into Slicer."""

import numpy as np
import pydicom
import slicer
from desktop_exams import reopen, shownMask, twoLesions
from desktop_user import User
from dicom_files import save, scan_per_phase
from dicom_results import numbers, referenced, scanned
from DICOMLib import DICOMUtils

from SEACLib.io import read_region


def loadWithDicomModule(user, folder, database):
    slicer.util.selectModule("DICOM")
    DICOMUtils.importDicom(str(folder), database)
    browser = slicer.modules.DICOMWidget.browserWidget
    browser.dicomBrowser.dicomTableManager().patientsTable().selectAll()
    user.idle(0.3)
    user.press(browser.loadButton)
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


def test_an_exam_of_the_dicom_module_leaves_for_a_pacs_even_after_reopening(user: User, tmp_path):
    exam = twoLesions()
    save(tmp_path / "images", datasets := scanned(exam.series, scan_per_phase))
    with DICOMUtils.TemporaryDICOMDatabase(str(tmp_path / "database")) as database:
        loadWithDicomModule(user, tmp_path / "images", database)
        grid = user.workspace.exam.series.grid
        user.clickVoxel(grid.voxel_at(exam.series.grid.to_lps(exam.click)))
        mask, early = shownMask(user), user.workspace.exam.preparing.phasing["early"]
        first = exportForPacs(user, tmp_path / "fresh")
        reopen(user, tmp_path / "scene.mrb")
        folder = exportForPacs(user, tmp_path / "reopened")
        for file in (*first.iterdir(), *folder.iterdir()):
            assert database.fileForInstance(pydicom.dcmread(file).SOPInstanceUID).startswith(str(tmp_path / "database"))
        assert np.array_equal(read_region(folder / "lesion.dcm", grid).mask, mask)
        numbered = {each.SOPInstanceUID: each.SeriesNumber for each in datasets}
        assert {numbered[uid] for uid, _ in referenced(folder / "lesion.dcm")} == {5 + early}
        assert np.isclose(numbers(folder / "measurements.dcm")["118565006"][0], mask.sum() * grid.voxel_ml)
        DICOMUtils.loadSeriesByUID([str(pydicom.dcmread(folder / "measurements.dcm").SeriesInstanceUID)])
        (table,) = (each for each in slicer.util.getNodesByClass("vtkMRMLTableNode") if "SEAC meas" in each.GetName())
        assert (table.GetColumnName(1), table.GetCellText(0, 0)) == ("Volume [cm3]", "Lesion 1")
        user.clickItem("experts", "Lesion 1")
        assert user.rows("scores")["Hausdorff distance"] == ["0.00 mm"]

import numpy as np
import qt
import slicer
from desktop_exams import layers, shownMask
from desktop_user import User

from SEACLib.io import read_region
from SEACLib.io.tables import read_table


def openBatch(user, folder):
    with user.answering(folder):
        user.pick("open", "batch")


def test_cases_are_rejected_corrected_and_accepted_over_two_sittings(user: User, batch_folder):
    openBatch(user, batch_folder)
    assert "outside the image" in user.find("caseProblem").text
    user.press("note")
    user.write("no lesion in it")
    user.type("X")
    user.pick("case", "c0")
    user.press("curveType")
    user.press("sideBySide")
    assert user.find("acceptCase").text == "Accept"
    i, j, k = user.workspace.lesion.anchor
    dice = user.find("caseDice").text
    user.clickVoxel((i + 4, j, k), modifiers=qt.Qt.ControlModifier)
    assert user.find("caseDice").text == f"Dice {user.rows('scores')['Dice'][0]}" != dice
    mask, grid = shownMask(user), user.workspace.exam.series.grid
    assert user.find("acceptCase").text == "Save correction"
    user.type(".")
    assert not user.find("answers").visibleRegion().isEmpty()
    user.clickItem("answers", "Stay")
    user.type("A")
    assert (user.find("case").currentText, layers()[1], user.find("sideBySide").checked) == ("c1", "Curve type", True)
    user.press("closeBatch")
    assert not user.find("reviewBar").visible
    assert not slicer.util.getNodesByClass("vtkMRMLVolumeNode")
    openBatch(user, batch_folder)
    assert (user.find("case").currentText, user.find("reviewBar").title) == ("c1", "Review: 2 of 3 cases decided")
    user.press("editByHand")
    user.press(slicer.util.findChild(slicer.util.getModuleWidget("SegmentEditor").editor, "Erase"))
    user.clickVoxel(user.workspace.lesion.anchor)
    slicer.util.selectModule("SEAC")
    user.wait()
    assert user.find("acceptCase").text == "Save correction"
    user.type("Ctrl+Z")
    user.press("acceptCase")
    rows = read_table(batch_folder / "results.csv").rows
    assert [row["review"] for row in rows] == ["corrected", "accepted", "rejected"]
    assert rows[2]["review_note"] == "no lesion in it"
    assert np.array_equal(read_region(batch_folder / "c0" / "corrected.seg.nrrd", grid).mask, mask)
    with user.answering(batch_folder / "agreement.html"):
        user.press("batchAgreement")
    page = (batch_folder / "agreement.html").read_text("utf-8")
    assert all(words in page for words in ("SEAC and Reference", "Not an independent reading", "image/png"))
    user.press("closeBatch")

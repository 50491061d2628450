"""Report: the page, the table and the outlines, as files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import slicer
from slicer.i18n import tr as _

from SEACModule.panel import files
from SEACModule.panel.dependencies import ensurePackages
from SEACModule.panel.section import Section, step
from SEACModule.scene import exports
from SEACModule.scene.exam import Exam
from SEACModule.scene.workspace import Workspace


class ReportSection(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, step("reportSection", _("Report")))
        tip = _("One HTML page of all lesions, to print or send. It does not name the patient.")
        page = self.button("report", _("Report…"), tip, self._saveReport)
        table = self.button("table", _("Table (CSV)…"), _("The figures of all lesions."), self._saveTable)
        formats: dict[str, Callable[[], object]] = {
            _("All lesions as DICOM SEG…"): self._saveDicomSeg,
            _("All lesions as a labelmap in the scene"): partial(exports.addLabelmap, workspace),
            _("This lesion as .seg.nrrd or NIfTI…"): self._saveOutline,
            _("Its PrEIm…"): partial(self._saveImage, "preim"),
            _("Its tensor gradient…"): partial(self._saveImage, "gradient"),
        }
        others = self.menuButton("export", _("Export"), _("Outlines and images, for other programs."), formats)
        self._buttons = self.addRow(page, table, others)

    def update(self) -> None:
        exam = self.workspace.exam
        self._buttons.enabled = bool(exam and any(lesion.region for lesion in exam.lesions))

    def _saveReport(self) -> None:
        ensurePackages()
        if path := files.chooseTarget(_("Save the report"), "report", {".html": "HTML"}):
            exports.saveReport(self.workspace, path)

    def _saveTable(self) -> None:
        if path := files.chooseTarget(_("Save the table"), "measurements", {".csv": "CSV"}):
            exports.saveTable(self.workspace, path)

    def _saveOutline(self) -> None:
        formats = {".seg.nrrd": _("Slicer segmentation"), ".nii.gz": "NIfTI"}
        if path := files.chooseTarget(_("Save the outline"), "lesion", formats):
            exports.saveOutline(self.workspace, path)

    def _saveImage(self, role: str) -> None:
        if path := files.chooseTarget(_("Save the image"), role, {".nrrd": "NRRD", ".nii.gz": "NIfTI"}):
            exports.saveImage(self.workspace, path, isGradient=role == "gradient")

    def _saveDicomSeg(self) -> None:
        exam = self.exam
        images = [] if exam.dicomSource else _filesInDatabase(exam)
        if not (exam.dicomSource or images):
            images = files.chooseFolder(_("A DICOM SEG refers to the exam's DICOM images. Where are they?"))
        if (exam.dicomSource or images) and (
            path := files.chooseTarget(_("Save the outlines"), "lesions", {".dcm": "DICOM SEG"})
        ):
            exports.saveDicomSeg(self.workspace, path, images)


def _filesInDatabase(exam: Exam) -> list[Path]:
    """The images of an exam that Slicer's DICOM module loaded."""
    database = getattr(slicer, "dicomDatabase", None)
    uids = [uid for node in exam.source.nodes for uid in (node.GetAttribute("DICOM.instanceUIDs") or "").split()]
    return [Path(name) for uid in uids if database and (name := database.fileForInstance(uid))]

"""Report: the page, the table and the outlines, as files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import qt
from slicer.i18n import tr as _

from SEACModule.panel import files
from SEACModule.panel.database import DicomDatabase
from SEACModule.panel.dependencies import ensurePackages
from SEACModule.panel.section import Section, named, step
from SEACModule.scene import exports
from SEACModule.scene.archive import sourceFiles
from SEACModule.scene.reading import Reading
from SEACModule.scene.workspace import Workspace


class ReportSection(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, step("reportSection", _("Report")))
        tip = _("Your own words to head the report, such as a case number. They are saved with the scene.")
        self._label = named(qt.QLineEdit(), "reportLabel", tip)
        self._label.placeholderText = _("Label (optional)")
        self.on(self._label, "textEdited(QString)", lambda text: self.exam.setReportLabel(text))
        self._label.connect("returnPressed()", self._label.clearFocus)  # gives the keys back to the shortcuts
        self.form.addRow(self._label)
        tip = _("One HTML page of the exam and its lesions, to print or send. Only your label can name the patient.")
        self._page = self.button("report", _("Report…"), tip, self._saveReport)
        table = self.button("table", _("Table (CSV)…"), _("The figures of all lesions."), self._saveTable)
        formats: dict[str, Callable[[], object]] = {
            _("All lesions for a PACS: outlines, figures, key images…"): self._saveForPacs,
            _("All lesions as DICOM SEG…"): self._saveDicomSeg,
            _("All lesions as a labelmap in the scene"): lambda: exports.addLabelmap(self.reading),
            _("This lesion as .seg.nrrd…"): partial(self._saveOutline, ".seg.nrrd"),
            _("This lesion as NIfTI…"): partial(self._saveOutline, ".nii.gz"),
            _("Its PrEIm as NRRD…"): partial(self._saveImage, "preim", ".nrrd"),
            _("Its PrEIm as NIfTI…"): partial(self._saveImage, "preim", ".nii.gz"),
            _("Its tensor gradient as NRRD…"): partial(self._saveImage, "gradient", ".nrrd"),
            _("Its tensor gradient as NIfTI…"): partial(self._saveImage, "gradient", ".nii.gz"),
        }
        others = self.menuButton("export", _("Export"), _("Outlines and images, for other programs."), formats)
        self._needOutline = table, others
        self.addRow(self._page, table, others)

    def update(self) -> None:
        reading = self.workspace.reading
        isOutlined = bool(reading and any(lesion.site for lesion in reading.exam.lesions))
        for button in self._needOutline:
            button.enabled = isOutlined
        self._page.enabled = isOutlined or bool(reading and reading.exam.preparing.ready)
        self._label.enabled = reading is not None
        if self._label.text != (label := reading.exam.reportLabel if reading else ""):
            self._label.text = label

    def _saveReport(self) -> None:
        ensurePackages()
        self._save(_("Save the report"), "report", ".html", exports.saveReport)

    def _saveTable(self) -> None:
        self._save(_("Save the table"), "measurements", ".csv", exports.saveTable)

    def _saveOutline(self, suffix: str) -> None:
        self._save(_("Save the outline"), "lesion", suffix, exports.saveOutline)

    def _saveImage(self, role: str, suffix: str) -> None:
        self._save(_("Save the image"), role, suffix, partial(exports.saveImage, isGradient=role == "gradient"))

    def _saveDicomSeg(self) -> None:
        reading = self.reading
        if (images := self._images()) and (path := files.chooseTarget(_("Save the outlines"), "lesions", ".dcm")):
            exports.saveDicomSeg(reading, path, images, DicomDatabase())

    def _saveForPacs(self) -> None:
        reading = self.reading
        for parent in files.chooseFolder(_("Save the DICOM files in")) if (images := self._images()) else ():
            exports.saveForPacs(reading, parent, images, DicomDatabase())

    def _images(self) -> list[Path]:
        question = _("DICOM results refer to the exam's DICOM images. Where are they?")
        return sourceFiles(self.exam, DicomDatabase()) or files.chooseFolder(question)

    def _save(self, title: str, stem: str, suffix: str, write: Callable[[Reading, Path], object]) -> None:
        reading = self.reading  # another exam may finish loading while the dialog is open
        if path := files.chooseTarget(title, stem, suffix):
            write(reading, path)

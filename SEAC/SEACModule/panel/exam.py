"""The exam that is being read, and the ways to open another."""

from __future__ import annotations

import qt
import slicer
from slicer.i18n import tr as _

from SEACLib.errors import SEACError
from SEACModule.panel import files
from SEACModule.panel.database import DicomDatabase
from SEACModule.panel.review import openBatch
from SEACModule.panel.section import Section, named, narrow, setItems, setText, textLabel
from SEACModule.panel.statusBar import NOTE_STYLE, WARNING_STYLE
from SEACModule.scene import loading
from SEACModule.scene.arrivals import openArrivals, openVolumes
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.nodes import Node
from SEACModule.scene.remarks import remarksOn
from SEACModule.scene.sources import SequenceSource, plainVolumes, sourceOf
from SEACModule.scene.workspace import Workspace


class ExamBar(Section):
    """Stays above the sections, so that the exam is always named, with whatever is out of the ordinary in it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, named(qt.QWidget(), "examBar"))
        self.form.setContentsMargins(6, 0, 4, 0)
        self._exams = self.comboBox("exam", _("The exams in the scene. Each keeps its own lesions."), self._choose)
        self._exams.placeholderText = _("No exam")
        openings = {
            _("Folder (DICOM)…"): lambda: self._load(files.chooseFolder(_("Open an exam's folder"))),
            _("Files, a zip or a DICOMDIR…"): lambda: self._load(files.chooseFiles(_("Open an exam"), several=True)),
            _("Volumes in the scene…"): self._combine,
            _("A batch to review…"): lambda: openBatch(workspace),
        }
        opener = self.menuButton("open", _("Open"), _("Read an exam as it came from the scanner or archive."), openings)
        opener.menu().addSeparator()
        self._asContrasts = opener.menu().addAction(_("As contrasts (T2, DWI, ADC), not phases"))
        self._asContrasts.checkable = True
        tip = _("Generate an exam to try things on. It is no patient's.")
        demo = self.button("demo", _("Demo"), tip, lambda: loading.loadDemo(workspace.exams))
        actions = {_("Rename…"): self._rename, _("Close"): self._close}
        self._menu = self.menuButton("examMenu", _("Exam"), _("Rename or close this exam."), actions)
        self.addRow(self._exams, narrow(opener), narrow(demo), narrow(self._menu))
        self._remarks = named(textLabel("remarks"), "remarks", _("Unfold the line of phases for the evidence."))
        self._remarksOf: Node | None = None
        self.form.addRow(self._remarks)
        self._retry = qt.QTimer()
        self._retry.setSingleShot(True)
        self._retry.connect("timeout()", workspace.wake)

    def update(self) -> None:
        exams, exam = self.workspace.exams, self.workspace.exam
        if slicer.app.activeModalWidget():  # Slicer may be halfway through loading the phases.
            self._retry.start(100)
        else:
            with self.workspace.status.catching():
                openArrivals(exams, DicomDatabase())
        sources = exams.sources
        current = sources.index(exam.source.nodes) if exam and exam.source.nodes in sources else -1
        setItems(self._exams, list(map(self._title, sources)), current)
        self._menu.enabled = exam is not None
        self._showRemarks(exam)
        if exam and isinstance(exam.source, SequenceSource):  # or the toolbar would name and play another exam
            slicer.modules.sequences.setToolBarActiveBrowserNode(exam.source.browser)

    def _showRemarks(self, exam: SceneExam | None) -> None:
        """While a correction is worked through the old ones stay, greyed, so that the panel does not jump."""
        isPending = bool(exam and exam.preparing.activity and exam.record.node is self._remarksOf)
        self._remarks.enabled, self._remarksOf = not isPending, exam and exam.record.node
        if isPending:
            return
        setText(self._remarks, " ".join(remarksOn(exam)).replace("\n", " ") if exam else "")
        surveyed = exam.preparing.surveyed if exam else None
        if self._remarks.styleSheet != (style := WARNING_STYLE if surveyed and surveyed.problem else NOTE_STYLE):
            self._remarks.styleSheet = style

    def _title(self, nodes: list[Node]) -> str:
        exam = self.workspace.exams.of(nodes)
        return exam.title if exam else sourceOf(nodes).name

    def _choose(self, number: int) -> None:
        self.workspace.exams.open(self.workspace.exams.sources[number])

    def _rename(self) -> None:
        if not (exam := self.workspace.exam):
            return
        dialog = qt.QInputDialog(slicer.util.mainWindow())
        dialog.windowTitle = _("Rename the exam")
        dialog.setLabelText(_("This name is saved with the scene, so keep the patient's out of it."))
        dialog.setTextValue(exam.name)
        if dialog.exec_():
            exam.rename(dialog.textValue())
        dialog.deleteLater()

    def _close(self) -> None:
        if not (exam := self.workspace.exam):
            return
        question = _("Close this exam? Its images and lesions leave the scene, and this cannot be undone.")
        hasWork = any(lesion.site for lesion in exam.lesions)
        if not hasWork or slicer.util.confirmOkCancelDisplay(question, _("Close exam")):
            self.workspace.exams.remove(exam)

    def _load(self, paths: list) -> None:
        if paths:
            loading.loadExam(self.workspace.exams, paths, contrasts=self._asContrasts.checked)

    def _combine(self) -> None:
        if len(volumes := plainVolumes(self.workspace.scene)) < 2:
            raise SEACError(_("The scene has fewer than two volumes. Load one for each phase first."))
        chosen, isOrdered = _chooseVolumes(volumes)
        if not chosen:
            return
        if self._asContrasts.checked:
            loading.combineContrasts(self.workspace.exams, chosen)
        else:
            openVolumes(self.workspace.exams, chosen, DicomDatabase(), isOrdered=isOrdered)


def _chooseVolumes(volumes: list[Node]) -> tuple[list[Node], bool]:
    """And whether the user vouches for their order."""
    dialog = qt.QDialog(slicer.util.mainWindow())
    dialog.windowTitle = _("Volumes of the exam")
    rows = named(qt.QListWidget(), "volumes")
    rows.dragDropMode = qt.QAbstractItemView.InternalMove
    for number, volume in enumerate(volumes):
        rows.addItem(volume.GetName())
        rows.item(number).setData(qt.Qt.UserRole, number)
        rows.item(number).setCheckState(qt.Qt.Checked)
    ordered = named(qt.QCheckBox(_("This is the order of time")), "isOrdered")
    rows.model().connect("rowsMoved(QModelIndex,int,int,QModelIndex,int)", lambda *_move: ordered.setChecked(True))
    buttons = qt.QDialogButtonBox()
    buttons.standardButtons = qt.QDialogButtonBox.Ok | qt.QDialogButtonBox.Cancel
    buttons.connect("accepted()", dialog.accept)
    buttons.connect("rejected()", dialog.reject)
    layout = qt.QVBoxLayout(dialog)
    for widget in (
        qt.QLabel(_("Tick the phases. SEAC finds their order, unless you drag them.")),
        rows,
        ordered,
        buttons,
    ):
        layout.addWidget(widget)
    items = map(rows.item, range(rows.count if dialog.exec_() else 0))
    chosen = [volumes[item.data(qt.Qt.UserRole)] for item in items if item.checkState() == qt.Qt.Checked]
    dialog.deleteLater()
    return chosen, ordered.checked

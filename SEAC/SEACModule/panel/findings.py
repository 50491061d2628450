"""The exam's lesions with their main figures, and the weights of the current one."""

from __future__ import annotations

from functools import partial

import qt
import slicer
from slicer.i18n import tr as _

from SEACLib.errors import SEACError
from SEACLib.figures import FIGURES, FigureValue
from SEACLib.measurement import Measurements
from SEACModule.panel import files
from SEACModule.panel.section import Section, named, setText, textLabel
from SEACModule.panel.settings import WeightRows
from SEACModule.panel.statusBar import WARNING_STYLE
from SEACModule.panel.table import compactTable
from SEACModule.panel.wholeExam import ProposalRow
from SEACModule.scene import loading
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.status import Question
from SEACModule.scene.workspace import Workspace

_ROWS_IN_SIGHT = 3
_MEASURED = ("longest_diameter_mm", "curve_type")


class FindingsBar(Section):
    """Stays above the sections, so that it needs no scrolling."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, named(qt.QWidget(), "findingsBar"))
        self.form.setContentsMargins(6, 0, 4, 0)
        self._addTable()
        self.add(ProposalRow(workspace))
        new = self.button("newLesion", _("New"), _("Start another lesion."), lambda: self._goTo(self.exam.addLesion()))
        tip = _("Go to the next lesion, or after the last to a new one (N).")
        following = self.button("nextLesion", _("Next"), tip, lambda: self._goTo(self.exam.nextLesion()))
        sources = {_("From a file…"): self._importFile, _("From a segment or labelmap in the scene"): self._importNode}
        tip = _("Measure and correct an outline that was made elsewhere. The original stays as it is.")
        imports = self.menuButton("import", _("Import"), tip, sources)
        self._delete = self.button("deleteLesion", _("Delete"), _("Delete this lesion and its clicks."), self._remove)
        tip = _("Return to the clicks, settings and outline before the last change (Ctrl+Z).")
        self._undo = self.button("undo", _("Undo"), tip, lambda: self.lesion.undo())
        self._redo = self.button("redo", _("Redo"), _("Repeat what was undone (Ctrl+Y)."), lambda: self.lesion.redo())
        self.addRow(following, new, imports, self._delete, self._undo, self._redo)
        self.add(WeightRows(workspace))
        self._doubts = textLabel("doubts")
        self._doubts.styleSheet = WARNING_STYLE
        self.form.addRow(self._doubts)  # last, so that it never moves a slider under the mouse
        self._listed: list[SceneLesion] = []

    def _addTable(self) -> None:
        table = self._table = compactTable("findings")
        named(table, "findings", _("Click a lesion to go to it. Double-click its name to change that."))
        table.setColumnCount(5)
        table.setHorizontalHeaderLabels([_("Lesion"), _("Volume"), _("Place"), _("Diameter"), _("Curve")])
        table.horizontalHeaderItem(2).setToolTip(_("The side, and the hour on a clock around the nipple."))
        table.horizontalHeaderItem(4).setToolTip(_("That of the most suspicious spot."))
        top = table.horizontalHeader()
        top.setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        top.setSectionResizeMode(0, qt.QHeaderView.Stretch)
        top.highlightSections = False
        table.editTriggers = qt.QAbstractItemView.DoubleClicked
        table.setFixedHeight(_ROWS_IN_SIGHT * table.verticalHeader().defaultSectionSize + top.sizeHint.height() + 4)
        self.on(table, "cellClicked(int,int)", lambda row, _column: self._goTo(self._listed[row]))
        self.on(table, "cellChanged(int,int)", self._rename)
        self.form.addRow(table)

    def update(self) -> None:
        reading, lesion, table = self.workspace.reading, self.workspace.lesion, self._table
        self.widget.enabled = reading is not None
        lesions = list(reading.exam.lesions) if reading else []
        if lesions != self._listed:
            self._listed = lesions
            table.setRowCount(0)  # ends any renaming
            table.setRowCount(len(lesions))
        for row, each in enumerate(lesions):
            self._fillRow(row, each, each is lesion)
        self._delete.enabled = lesion is not None
        self._undo.enabled = bool(lesion and (lesion.history.past or lesion.isOutlining))
        self._redo.enabled = bool(lesion and lesion.history.future)
        setText(self._doubts, " ".join(doubt.value for doubt in lesion.finding.doubts) if lesion else "")

    def _fillRow(self, row: int, lesion: SceneLesion, isCurrent: bool) -> None:
        table, palette = self._table, self._table.palette
        for column, text in enumerate(self._cells(lesion)):
            if not (item := table.item(row, column)):
                table.setItem(row, column, item := qt.QTableWidgetItem())
                item.setFlags(qt.Qt.ItemIsEnabled | (0 if column else qt.Qt.ItemIsEditable))
                item.setTextAlignment(qt.Qt.AlignVCenter | (qt.Qt.AlignRight if column else qt.Qt.AlignLeft))
            item.setText(text)
            item.setBackground(palette.highlight() if isCurrent else qt.QBrush())
            item.setForeground(palette.highlightedText() if isCurrent else palette.text())
        table.item(row, 2).setToolTip(self.reading.measuring.sentenceOn(lesion))
        name = table.item(row, 0)
        font = name.font()
        font.setItalic(lesion.isProposed)
        name.setFont(font)
        name.setData(qt.Qt.DecorationRole, qt.QColor.fromRgbF(*lesion.segment.colour))
        if isCurrent and not name.data(qt.Qt.UserRole):
            table.scrollToItem(name)
        name.setData(qt.Qt.UserRole, isCurrent)

    def _cells(self, lesion: SceneLesion) -> list[str]:
        """A figure that is being measured is blank, and never that of the outline before."""
        found, volume = self.reading.measuring.of(lesion), ""
        if lesion.outline.is_gone:
            return [lesion.title, _("no residual"), _place(found) if found else "", "", ""]
        if lesion.region:
            volume = FigureValue(FIGURES["volume_ml"], lesion.region.volume_ml).text
            volume = volume if lesion.finding.slice is None else _("{volume}, one slice").format(volume=volume)
        return [
            lesion.title,
            volume,
            _place(found) if found else "",
            *(FIGURES[key].of(found).text if found else "" for key in _MEASURED),
        ]

    def _goTo(self, lesion: SceneLesion) -> None:
        self.workspace.attention.excludes = False
        self.reading.framing.goTo(lesion)

    def _rename(self, row: int, column: int) -> None:
        self.exam.renameLesion(self._listed[row], self._table.item(row, column).text())

    def _importFile(self) -> None:
        for path in files.chooseFiles(_("Open an outline"), several=False):
            loading.loadFinding(self.reading, path)

    def _importNode(self) -> None:
        reading = self.reading
        if not (candidates := reading.experts.candidates):
            raise SEACError(_("The scene has no other segment or labelmap. Load one, or import it from its file."))

        def copy(candidate: object) -> None:
            self.workspace.status.tell("")
            if reading is self.workspace.reading:
                reading.experts.copyAsLesion(candidate)
                reading.framing.lookAtLesion()

        answers = {name: partial(copy, candidate) for name, candidate in candidates.items()}
        self.workspace.status.tell("", question=Question(_("Which outline? Click one:"), answers))

    def _remove(self) -> None:
        exam, lesion = self.exam, self.lesion
        question = _("Delete this lesion with its outline and clicks? This cannot be undone.")
        if not lesion.site or slicer.util.confirmOkCancelDisplay(question, _("Delete lesion")):
            exam.removeLesion(lesion)


def _place(found: Measurements) -> str:
    """The side, and the hour if there is one."""
    if not (found.location and (hour := found.location.clock)):
        return FIGURES["side"].of(found).text
    letter = {"right": _("R"), "left": _("L")}.get(found.side or "", "")
    return f"{letter} {hour}:00".strip()

"""The whole panel: its sections in the order of the work, the status bar and the keyboard shortcuts."""

from __future__ import annotations

from functools import partial

import qt
import slicer

from SEACModule.panel.compare import CompareSection
from SEACModule.panel.exam import ExamSection
from SEACModule.panel.find import FindSection
from SEACModule.panel.measure import MeasureSection
from SEACModule.panel.outline import OutlineSection
from SEACModule.panel.report import ReportSection
from SEACModule.panel.review import ReviewBar
from SEACModule.panel.section import Section, Widget, named, reveal
from SEACModule.panel.statusBar import StatusBar
from SEACModule.panel.texture import TextureSection
from SEACModule.scene.workspace import Workspace

SECTIONS = (ExamSection, FindSection, OutlineSection, MeasureSection, TextureSection, CompareSection, ReportSection)
SHORTCUTS = {
    "I": "include",
    "E": "exclude",
    "N": "nextLesion",
    "Ctrl+Z": "undo",
    "Ctrl+Y": "redo",
    "Ctrl+Shift+Z": "redo",
    "Esc": "cancel",
}
"""The button that each key presses, wherever the focus is, while the module is open."""


class Panel:
    """The sections scroll and the status bar does not, so that no message is missed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._isActive = workspace, False
        self.sections: list[Section] = [section(workspace) for section in SECTIONS]
        self._reviewBar, self._statusBar = ReviewBar(workspace), StatusBar(workspace)
        scroll = _scrolling([section.widget for section in self.sections])
        self.widget = named(qt.QWidget(), "SEACPanel")
        layout = qt.QVBoxLayout(self.widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._reviewBar.widget)
        layout.addWidget(scroll, 1)
        layout.addWidget(self._statusBar.widget)
        for section in self.sections:
            section.widget.connect("toggled(bool)", partial(self._onToggled, section.widget))
        self._shortcuts = [self._shortcut(key, name) for key, name in SHORTCUTS.items()]
        workspace.listeners.append(self.refresh)

    def setActive(self, isActive: bool) -> None:
        """Keys and clicks belong to the module only while it is open. Work under way goes on."""
        self._isActive = isActive
        for shortcut in self._shortcuts:
            shortcut.enabled = isActive
        if isActive:
            self._workspace.openTheOnlyExam()
        self._workspace.clicking.setActive(isActive)
        self._workspace.texture.watch(False)  # until its section is refreshed
        self._workspace.wake()

    def refresh(self) -> None:
        if self._isActive:
            for section in (self._reviewBar, *self.sections, self._statusBar):
                section.refresh()

    def close(self) -> None:
        self._workspace.listeners.remove(self.refresh)
        for shortcut in self._shortcuts:
            shortcut.setParent(None)

    def _shortcut(self, key: str, name: str) -> Widget:
        shortcut = qt.QShortcut(qt.QKeySequence(key), slicer.util.mainWindow() or self.widget)
        shortcut.enabled = False
        shortcut.connect("activated()", slicer.util.findChild(self.widget, name).click)
        return shortcut

    def _onToggled(self, frame: Widget, isOpen: bool) -> None:
        """Bring a section that has been opened into view."""
        if isOpen:
            self.refresh()
            reveal(frame)


def _scrolling(widgets: list[Widget]) -> Widget:
    column = qt.QWidget()
    layout = qt.QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(2)
    for widget in widgets:
        layout.addWidget(widget)
    layout.addStretch()
    scroll = named(qt.QScrollArea(), "sections")
    scroll.widgetResizable, scroll.frameShape = True, qt.QFrame.NoFrame
    scroll.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Ignored)  # or a message would scroll Slicer's panel
    scroll.setWidget(column)
    scroll.minimumWidth = column.minimumSizeHint.width() + scroll.verticalScrollBar().sizeHint.width()
    return scroll

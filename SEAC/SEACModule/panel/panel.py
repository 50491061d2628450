"""The whole panel: its sections in the order of the work, the status bar and the keyboard shortcuts."""

from __future__ import annotations

from functools import partial

import qt
import slicer

from SEACModule.panel.compare import CompareSection
from SEACModule.panel.exam import ExamBar
from SEACModule.panel.find import FindSection
from SEACModule.panel.findings import FindingsBar
from SEACModule.panel.followUp import FollowUpSection
from SEACModule.panel.measure import MeasureSection
from SEACModule.panel.outline import OutlineSection
from SEACModule.panel.phases import PhasesFold
from SEACModule.panel.pointer import Pointers
from SEACModule.panel.report import ReportSection
from SEACModule.panel.review import ReviewBar
from SEACModule.panel.section import Section, Widget, named, reveal
from SEACModule.panel.statusBar import StatusBar
from SEACModule.panel.texture import TextureSection
from SEACModule.scene.workspace import Workspace

BARS = (ReviewBar, ExamBar, FindingsBar)
SECTIONS = (
    PhasesFold,
    FindSection,
    OutlineSection,
    MeasureSection,
    FollowUpSection,
    TextureSection,
    CompareSection,
    ReportSection,
)
SHORTCUTS = {
    "I": "include",
    "E": "exclude",
    "N": "nextLesion",
    "K": "keepProposal",
    "D": "dismissProposal",
    "Ctrl+Z": "undo",
    "Ctrl+Y": "redo",
    "Ctrl+Shift+Z": "redo",
    "Esc": "cancel",
    "A": "acceptCase",
    "X": "rejectCase",
    ",": "previousCase",
    ".": "nextCase",
}
"""The button that each key presses, wherever the focus is, while the module is open."""


class Panel:
    """The sections scroll. The bars above and below them do not, so that no figure or message is missed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._pointers = workspace, Pointers(workspace)
        self.sections: list[Section] = [section(workspace) for section in SECTIONS]
        self._bars: list[Section] = [*(bar(workspace) for bar in BARS), StatusBar(workspace)]
        self.widget = named(qt.QWidget(), "SEACPanel")
        layout = qt.QVBoxLayout(self.widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for bar in self._bars:
            layout.addWidget(bar.widget)
        layout.insertWidget(len(BARS), _scrolling([section.widget for section in self.sections]), 1)
        for section in self.sections:
            section.widget.connect("toggled(bool)", partial(self._onToggled, section.widget))
        self._shortcuts = [self._shortcut(key, name) for key, name in SHORTCUTS.items()]
        self._space = SpareSpace()
        workspace.listeners.append(self.refresh)

    def setActive(self, isActive: bool) -> None:
        """Keys, clicks and views belong to the module only while it is open. Work under way goes on."""
        attention = self._workspace.attention
        attention.isActive, attention.showsTexture = isActive, False  # until its section is refreshed
        self._space.borrow(isActive)
        self._followInput()
        self._workspace.wake()

    def refresh(self) -> None:
        if self._workspace.attention.isActive:
            for section in (*self._bars[:-1], *self.sections, self._bars[-1]):
                section.refresh()
            self._followInput()

    def close(self) -> None:
        self.setActive(False)
        self._workspace.listeners.remove(self.refresh)
        for shortcut, _button in self._shortcuts:
            shortcut.setParent(None)

    def _followInput(self) -> None:
        """The key of a disabled button is left to Slicer."""
        self._pointers.refresh()
        for shortcut, button in self._shortcuts:
            shortcut.enabled = self._workspace.attention.isActive and button.enabled

    def _shortcut(self, key: str, name: str) -> tuple[Widget, Widget]:
        shortcut = qt.QShortcut(qt.QKeySequence(key), slicer.util.mainWindow() or self.widget)
        button = slicer.util.findChild(self.widget, name)
        shortcut.enabled = shortcut.autoRepeat = False
        shortcut.connect("activated()", button.click)
        return shortcut, button

    def _onToggled(self, frame: Widget, isOpen: bool) -> None:
        """Bring a section that has been opened into view."""
        if isOpen:
            self.refresh()
            reveal(frame)


class SpareSpace:
    """On a laptop, Slicer's logo and data probe take a third of the panel's height."""

    def __init__(self) -> None:
        self._borrowed: list[tuple[Widget, str, bool]] = []

    def borrow(self, isNeeded: bool) -> None:
        """The user can still open the data probe."""
        while self._borrowed:
            setattr(*self._borrowed.pop())
        window = slicer.util.mainWindow()
        changes = (("LogoLabel", "visible", False), ("DataProbeCollapsibleWidget", "collapsed", True))
        for name, setting, value in changes if isNeeded and window else ():
            for widget in slicer.util.findChildren(window, name):
                self._borrowed.append((widget, setting, getattr(widget, setting)))
                setattr(widget, setting, value)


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

"""Progress, the last message, and any question that work is waiting on."""

from __future__ import annotations

import qt
from slicer.i18n import tr as _

from SEACModule.panel.section import Section, named, narrow, setText, textLabel
from SEACModule.scene.workspace import Workspace

_BOX = "border-radius: 3px; padding: 4px; background: rgba({}, 60)"
ERROR_STYLE, WARNING_STYLE, NOTE_STYLE = (_BOX.format(rgb) for rgb in ("230, 60, 50", "240, 170, 20", "70, 140, 220"))


class StatusBar(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, qt.QWidget())
        self.form.setContentsMargins(6, 0, 4, 0)
        self._message = textLabel("message")
        self._answers = named(qt.QListWidget(), "answers")
        self._answers.setCursor(qt.QCursor(qt.Qt.PointingHandCursor))
        self._answers.setSpacing(2)
        for signal in ("itemClicked(QListWidgetItem*)", "itemActivated(QListWidgetItem*)"):
            self.on(self._answers, signal, self._answer)
        self._activity = textLabel("activity")
        self._activity.wordWrap = False
        self._progress = named(qt.QProgressBar(), "progress")
        self._progress.textVisible = False
        self._cancel = narrow(self.button("cancel", _("Cancel"), _("Stop the work under way (Esc)."), self._stop))
        self.addRow(self._message, self._activity, self._progress, self._cancel)
        line, self.widget = self.widget, named(qt.QWidget(), "statusBar")
        column = qt.QVBoxLayout(self.widget)  # a form would misjudge the height of a wrapped message
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(line)
        column.addWidget(self._answers)
        self._activity.minimumHeight = self._cancel.sizeHint.height()  # so that the panel does not jump
        self._offered: list[str] = []

    def update(self) -> None:
        status, question, tasks = self.workspace.status, self.workspace.question, self.workspace.tasks.labelled
        setText(self._message, question.text if question else status.message)
        style = WARNING_STYLE if question else ERROR_STYLE if status.isError else NOTE_STYLE
        if self._message.styleSheet != style:
            self._message.styleSheet = style
        self._offer(list(question.answers) if question else [])
        progress, hint = tasks[-1].progress if tasks else None, self._hint()
        self._activity.text, self._activity.visible = f"{tasks[-1].label}…" if tasks else hint, not self._message.text
        self._progress.visible = progress is not None
        self._progress.value = round(100 * (progress or 0))
        self._cancel.visible = bool(tasks or status.question)

    def _hint(self) -> str:
        lesion = self.workspace.lesion
        if not self.workspace.reading:
            return _("Choose or open an exam, or try the demo.")
        if activity := self.exam.preparing.activity:
            return f"{activity}…"
        if not self.exam.preparing.ready:
            return _("Correct the phases, or open another exam.")
        if self.reading.breasts.isPlacing:
            return _("Click the base of the nipple in a plane.")
        if lesion and lesion.outline.is_gone:
            return _("Click or draw on whatever remains.")
        if not (lesion and lesion.region):
            return _("Click inside a lesion.")
        if self.workspace.attention.excludes and self.workspace.attention.isActive:
            return _("Click or draw to leave out; with Ctrl to add.")
        return _("Click or draw to add; with Ctrl to leave out.")

    def _offer(self, answers: list[str]) -> None:
        self._answers.visible = bool(answers)
        if answers != self._offered:
            self._offered = answers
            self._answers.clear()
            self._answers.addItems(answers)
            self._answers.setFixedHeight(min(len(answers), 6) * (self._answers.sizeHintForRow(0) + 4) + 8)

    def _answer(self, item: qt.QListWidgetItem) -> None:
        if (question := self.workspace.question) and (answer := question.answers.get(item.text())):
            answer()

    def _stop(self) -> None:
        self.workspace.tasks.cancel()
        self.workspace.status.tell("")

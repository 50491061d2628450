"""Review: the cases of a batch, one after the other."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import qt
from slicer.i18n import tr as _

from SEACLib.cohort import Verdict
from SEACLib.figures import FIGURES
from SEACModule.panel import files
from SEACModule.panel.dependencies import ensurePackages
from SEACModule.panel.section import Section, named, narrow, setItems, setText, textLabel
from SEACModule.panel.statusBar import WARNING_STYLE
from SEACModule.scene.workspace import Workspace


def openBatch(workspace: Workspace) -> None:
    ensurePackages()
    choosers: dict[str, Callable[[], list[Path]]] = {
        _("A case list (CSV or Excel)…"): lambda: files.chooseFiles(_("Open the case list"), several=False),
        _("A MAMA-MIA folder…"): lambda: files.chooseFolder(_("Open the MAMA-MIA folder")),
    }
    for folder in files.chooseFolder(_("Open the folder that 'seac batch' wrote")):
        workspace.reviewing.open(folder, choosers)


class ReviewBar(Section):
    """Stays above the sections while a batch is open, so that a verdict needs no scrolling."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, named(qt.QGroupBox(), "reviewBar"))
        reviewing = workspace.reviewing
        tip = _("The batch's cases, worst first.")
        self._cases = self.comboBox("case", tip, lambda number: reviewing.go(list(reviewing.verdicts)[number]))
        self._cases.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Fixed)
        self._cases.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
        self._cases.placeholderText = _("Choose a case")
        agreementTip = _("Save Bland-Altman plots and the ICC of the batch's sizes: SEAC's, the references' and yours.")
        steps = (
            self.button("previousCase", _("Back"), _("Go to the case before (comma)."), lambda: reviewing.step(-1)),
            self.button(
                "nextCase", _("Skip"), _("Go to the next case without deciding (full stop)."), lambda: reviewing.step(1)
            ),
            self.button("batchAgreement", _("Agreement…"), agreementTip, self._saveAgreement),
            self.button(
                "closeBatch", _("Close"), _("End the review. Open the batch again to resume."), reviewing.close
            ),
        )
        self._navigation = self.addRow(self._cases, *map(narrow, steps))
        self._note = named(qt.QLineEdit(), "note", _("Is saved with the verdict."))
        self._note.placeholderText = _("Note")
        self.on(self._note, "textEdited(QString)", lambda text: setattr(reviewing, "note", text))
        self._note.connect("returnPressed()", self._note.clearFocus)  # gives the keys back to the shortcuts
        tip = _("Keep the outline as it is shown, and go on (A). A correction is saved beside the original.")
        self._accept = self.button("acceptCase", _("Accept"), tip, reviewing.accept)
        tip = _("Leave this case's measures out of the results, and go on (X).")
        self._reject = self.button("rejectCase", _("Reject"), tip, reviewing.reject)
        self._dice = named(qt.QLabel(), "caseDice", _("Of the outline as it is shown, against the case's reference."))
        self.addRow(self._note, self._dice, narrow(self._accept), narrow(self._reject))
        self._problem = textLabel("caseProblem")
        self._problem.styleSheet = WARNING_STYLE
        self.form.addRow(self._problem)  # last, so that the buttons stay under the mouse from case to case
        self.widget.hide()

    def update(self) -> None:
        reviewing = self.workspace.reviewing
        verdicts, case = reviewing.verdicts, reviewing.case
        self.widget.visible = self.widget.enabled = bool(verdicts)
        if not verdicts:
            return
        done = sum(map(bool, verdicts.values()))
        self.widget.title = _("Review: {done} of {count} cases decided").format(done=done, count=len(verdicts))
        words = {Verdict.ACCEPTED: _("accepted"), Verdict.CORRECTED: _("corrected"), Verdict.REJECTED: _("rejected")}
        items = [f"{name} ({words[verdict]})" if verdict else name for name, verdict in verdicts.items()]
        setItems(self._cases, items, list(verdicts).index(case.name) if case else -1)
        setText(self._problem, case.problem if case else "")
        reading = self.workspace.reading
        scores = reading.comparing.scores if reading and reviewing.canDecide else None
        dice = (FIGURES["dice"].of(each).text for each in (scores.withExperts.values() if scores else ()))
        setText(self._dice, next((_("Dice {dice}").format(dice=text) for text in dice), ""))
        if self._note.text != reviewing.note:
            self._note.text = reviewing.note
        self._navigation.enabled = not reviewing.isBusy
        self._accept.text = _("Save correction") if reviewing.isCorrected else _("Accept")
        self._note.enabled = self._reject.enabled = reviewing.canDecide
        self._accept.enabled = reviewing.canDecide and bool(reviewing.findings)

    def _saveAgreement(self) -> None:
        if path := files.chooseTarget(_("Save the agreement"), "agreement", ".html"):
            self.workspace.reviewing.saveAgreement(path)

"""Follow-up: the current lesion at other visits, and its change."""

from __future__ import annotations

import qt
from slicer.i18n import tr as _

from SEACLib.figures import CHANGE, VISIT, Figure
from SEACLib.followup import Course
from SEACLib.lesion import Doubt
from SEACModule.panel.section import Section, narrow, reveal, setItems, setText, step, textLabel
from SEACModule.panel.statusBar import WARNING_STYLE
from SEACModule.panel.table import FigureTable
from SEACModule.scene import loading
from SEACModule.scene.exam import SceneExam
from SEACModule.scene.pairs import Pair, Sighting
from SEACModule.scene.workspace import Workspace


class FollowUpSection(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, step("followUpSection", _("Follow-up")))
        tip = _("The patient's exam to follow this one's lesions to. Open it first.")
        self._later = self.comboBox("laterExam", tip, lambda _number: None)
        tip = _("Find this lesion's place in the later exam, and outline what remains there.")
        self._follow = self.button("follow", _("Follow"), tip, self._followLesion)
        tip = _("Follow each lesion of this exam that the later one lacks, but no proposal.")
        self._all = self.button("followAll", _("Follow all"), tip, self._followAll)
        self.addRow(self._later, narrow(self._follow), narrow(self._all), label=_("Later exam:"))
        tip = _("Pair this lesion by hand with the one that it was in an earlier exam. No outline changes.")
        self._earlier = self.comboBox("earlierLesion", tip, self._pair)
        self.addRow(self._earlier, label=_("Earlier lesion:"))
        tip = _("Show both visits side by side, at corresponding places. Click in the other one to work on it.")
        self._beside = self.toggle("bothVisits", _("Both visits"), tip, lambda isOn: self.reading.beside.show(isOn))
        tip = _("Empty this outline: there is no residual enhancement. Undo takes that back.")
        self._vanish = self.button("nothingRemains", _("Nothing remains"), tip, lambda: self.lesion.vanish())
        tip = _("The two lesions are not one finding. Both outlines stay.")
        self._unpair = self.button("unpair", _("Unpair"), tip, self._separate)
        self.addRow(self._beside, self._vanish, self._unpair)
        tip = _("Generate the demo's exam after treatment, to follow its mass to.")
        self._demo = self.button("demoVisit", _("Add the demo's later visit"), tip, self._addDemo)
        self.form.addRow(self._demo)
        self._change = self.add(ChangeRows(workspace))  # last, so that it never moves a button under the mouse
        self._exams: list[SceneExam] = []
        self._sightings: list[Sighting] = []

    @property
    def _own(self) -> Sighting:
        return Sighting(self.exam, self.lesion)

    def update(self) -> None:
        reading, lesion = self.workspace.reading, self.workspace.lesion
        self.widget.enabled = reading is not None
        self._listExams()
        self._listSightings()
        paired, lineage = reading and reading.changes.pair, lesion and lesion.outline.lineage
        self._beside.enabled = bool(reading and reading.beside.pair)
        self._beside.checked = bool(reading and reading.beside.isShown)
        self._vanish.enabled = bool(lineage and self.lesion.region)
        self._unpair.enabled = bool(paired or lineage)
        isFree = bool(self._exams) and not self.workspace.following.isRunning
        self._follow.enabled = isFree and bool(lesion and lesion.site)
        self._all.enabled = isFree and any(each.site for each in self.exam.lesions)
        self._demo.visible = bool(reading and loading.lacksDemoVisit(self.workspace.exams, reading.exam))

    def _listExams(self) -> None:
        """The choice stays. At first it is the exam that was opened last."""
        own, pairs = self.workspace.reading and self.exam, self.workspace.following.pairs
        chosen = self._exams[self._later.currentIndex] if self._exams else None
        others = [each for each in self.workspace.exams if own and each is not own and not pairs.precedes(each, own)]
        isKept = chosen in others and set(others) <= set(self._exams)
        self._exams = others
        setItems(
            self._later, [each.title for each in others], others.index(chosen) if chosen and isKept else len(others) - 1
        )
        self._later.enabled = bool(others)

    def _listSightings(self) -> None:
        lesion, pairs = self.workspace.lesion, self.workspace.following.pairs
        others = [each for each in self.workspace.exams if lesion and each is not self.exam]
        earlier = [each for each in others if not pairs.precedes(self.exam, each)]
        self._sightings = [each for each in pairs.sightings if each.exam in earlier and each.lesion.site]
        paired = pairs.leadingTo(self._own) if lesion else None
        number = self._sightings.index(paired.earlier) if paired and paired.earlier in self._sightings else -1
        setItems(self._earlier, [each.title for each in self._sightings], number)
        self._earlier.enabled = bool(self._sightings and self.lesion.site)

    def _followLesion(self) -> None:
        self.workspace.following.follow(self._own, self._exams[self._later.currentIndex])
        self._change.awaitsFigures = True

    def _followAll(self) -> None:
        self.workspace.following.followAll(self.exam, self._exams[self._later.currentIndex])
        self._change.awaitsFigures = True

    def _pair(self, number: int) -> None:
        self.workspace.following.pair(self._sightings[number], self._own)
        self._change.awaitsFigures = True

    def _separate(self) -> None:
        paired = self.reading.changes.pair
        self.workspace.following.unpair(paired.later.lesion if paired else self.lesion)

    def _addDemo(self) -> None:
        loading.loadDemoVisit(self.workspace.exams)


class ChangeRows(Section):
    """A figure that is being measured is blank, and never that of the outline before."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, qt.QWidget())
        self.form.setContentsMargins(0, 0, 0, 0)
        self._title, self._table, self._caveats = textLabel("visits"), FigureTable("changes"), textLabel("caveats")
        self._caveats.styleSheet = WARNING_STYLE
        for widget in (self._title, self._table.widget, self._caveats):
            self.form.addRow(widget)
        self.awaitsFigures = False

    def update(self) -> None:
        reading = self.workspace.reading
        if self.widget.parent().collapsed:
            return
        chain, course = (reading.changes.chain, reading.changes.course) if reading else ([], None)
        self._title.text = self._heading(chain)
        header = ["", _("Earlier"), _("Later"), _("Change"), *[_("Since first")] * (len(chain) > 1)]
        notes = _notes(course, chain[-1]) if course else {}
        rows = [[figure.label, *[""] * (len(header) - 1)] for figure in VISIT] + [[CHANGE[-1].label]]
        self._table.show(None, (_rows(course, notes) if course else rows) if chain else [], header)
        setText(self._caveats, "\n".join(f"{_mark(number)} {text}" for number, text in enumerate(notes, 1)))
        if course and self.awaitsFigures and not self.workspace.following.isRunning:
            self.awaitsFigures = False
            reveal(self.widget.parent())

    def _heading(self, chain: list[Pair]) -> str:
        if not chain:
            if (lesion := self.workspace.lesion) and lesion.outline.lineage:
                return _("This lesion follows one that is not in the scene.")
            return _("Open both exams. Outline a lesion in the earlier one, and follow it to the later one.")
        lines = [" → ".join(each.title for each in chain[-1])]
        if lacking := next((each for paired in chain for each in paired if not each.isMeasurable), None):
            lines.append(lacking.exam.images.problem or _("“{name}” has no outline.").format(name=lacking.title))
        elif chain[-1].later.lesion.outline.is_gone:
            lines.append(_("No residual enhancement. Where it was is outlined in pale blue."))
        return "\n".join(lines)


def _notes(course: Course, paired: Pair) -> dict[str, set[str]]:
    """Each sentence, with the changes that it bears on."""
    notes: dict[str, set[str]] = {}
    changes = {"{}": course.change} | (
        {_("Since the first: {}"): course.since_baseline} if len(course.visits) > 2 else {}
    )
    for words, change in changes.items():
        for field, texts in change.caveats.items():
            for text in texts:
                notes.setdefault(text if text in notes else words.format(text), set()).add(field)
    for words, each in zip((_("Earlier: {}"), _("Later: {}")), paired, strict=True):
        for doubt in (Doubt.OTHER_PHASES, Doubt.BED_ENHANCES):
            if doubt in each.lesion.finding.doubts:
                notes[words.format(doubt.value)] = {figure.path for figure in CHANGE}
    return notes


def _rows(course: Course, notes: dict[str, set[str]]) -> list[list[str]]:
    changes = [course.change, *[course.since_baseline] * (len(course.visits) > 2)]
    *percents, response = CHANGE

    def marked(words: str, change: Figure) -> str:
        return " ".join([words, *(_mark(n) for n, fields in enumerate(notes.values(), 1) if change.path in fields)])

    rows = []
    for figure, percent in zip(VISIT, percents, strict=True):
        values = *map(figure.of, course.visits[-2:]), *map(percent.of, changes)
        rows.append([marked(figure.label, percent), *(value.text for value in values)])
    return [*rows, [marked(f"{response.label}: {response.of(course.change).text}", response)]]


def _mark(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))

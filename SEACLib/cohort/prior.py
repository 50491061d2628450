"""What a case of a batch is followed from: its finding's earlier visits, as their reviews left them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from SEACLib.cohort.cases import Case
from SEACLib.cohort.failures import Failure
from SEACLib.cohort.records import digest
from SEACLib.errors import SEACError
from SEACLib.followup import Alignment, AlignmentError, Course, Visit, align, check_visits, follow, pair
from SEACLib.followup.visit import day_of
from SEACLib.lesion import Lesion
from SEACLib.report import Entry
from SEACLib.results.change import visit_record
from SEACLib.series import Series
from SEACLib.stored import Json

FOLLOWED = "followed"
"""The source of the click of a later visit that has neither click nor mask."""


@dataclass(frozen=True)
class Prior:
    """The ``visits`` so far, oldest first, and the row and the finding of the last of them."""

    case: Case
    lesion: Lesion
    visits: tuple[Visit, ...]
    exam_sha256: str

    @property
    def outlining(self) -> str:
        """A digest of what a followed outline depends on, and ``basis`` of what its change does."""
        return digest(self.exam_sha256, self.case.exam_options, self.lesion.id, self.lesion.digest, self.lesion.ftv.box)

    @property
    def basis(self) -> str:
        return digest(self.outlining, list(map(visit_record, self.visits)))


class Link:
    """Ties the finding of a case to its `Prior`, if it has one and the two exams can be visits of one patient."""

    def __init__(self, case: Case, series: Series, prior: Prior | None) -> None:
        self._plan, self._series, self._prior, self._refusal = case.appointment, series, prior, None
        if prior:
            try:
                self._earlier = prior.case.read_series()
                self._finding = replace(prior.lesion, grid=self._earlier.grid)
                check_visits(self._earlier, series)
            except (SEACError, OSError) as error:
                self._prior, self._refusal = None, Failure.of(error, prior.case).reason

    def followed(self) -> Lesion:
        if not self._prior:
            raise SEACError(self._refusal or "The first visit has no outline to follow. Mend that, or give a click.")
        try:
            return follow(self._earlier, self._finding, self._series)
        except AlignmentError as error:
            raise error.with_remedy("fill in i, j and k") from error

    def paired(self, lesion: Lesion) -> Lesion:
        """The finding as a later visit of the prior one or, without that, as no later visit of any in the list."""
        if not self._prior:
            return replace(lesion, lineage=None) if self._plan and not lesion.is_gone else lesion
        if lesion.lineage and (lesion.is_gone or lesion.lineage.earlier == self._finding.id):
            return replace(lesion, lineage=replace(lesion.lineage, track=self._finding.track, earlier=self._finding.id))
        return pair(self._finding, lesion, self._alignment)

    def with_course(self, entry: Entry) -> Entry:
        """Its day is the list's, or else by the dates of the two exams."""
        if not (self._prior and self._plan):
            return entry
        *before, last = self._prior.visits
        day, first, second = self._plan.day, day_of(self._earlier), day_of(self._series)
        if day is None and last.day is not None and first and second:
            day = last.day + second - first
        visit = replace(Visit.of(self._series, entry.lesion, entry.measurements, self._plan.label), day=day)
        return replace(entry, course=Course([*before, replace(last, shown=(self._earlier, self._finding)), visit]))

    def cells(self, entry: Entry) -> Json:
        """What the table of changes needs beyond each visit's own figures."""
        if self._prior and entry.course:
            return {"follows": self._prior.lesion.digest, "day": entry.course.visits[-1].day}
        return {"unfollowed": self._refusal} if self._refusal else {}

    @cached_property
    def _alignment(self) -> Alignment | None:
        with suppress(AlignmentError):
            return align(self._earlier, self._finding, self._series)
        return None

"""The work on one case of a batch. It may run on another machine, so it only reads, and hands its files back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from SEACLib import __version__
from SEACLib.cohort.case_folder import TILE, CaseRecord, Subject
from SEACLib.cohort.cases import Case
from SEACLib.cohort.columns import box_cells, descriptor_cells, measuring_cells
from SEACLib.cohort.decisions import Decision, Verdict
from SEACLib.cohort.failures import Failure
from SEACLib.cohort.prior import FOLLOWED, Link, Prior
from SEACLib.cohort.records import bytes_digests, digest, files_digest
from SEACLib.errors import NoLesionError, SEACError
from SEACLib.features import Recipe
from SEACLib.figures import FIGURES_VERSION
from SEACLib.geometry import Index
from SEACLib.lesion import FTV_LIMITS, FtvRule, Lesion
from SEACLib.proposals import find
from SEACLib.region import Region
from SEACLib.report import Entry, close_up
from SEACLib.results import OUTLINE, RECORD, Outputs, encode_result
from SEACLib.results.folder import CASE_RECORD
from SEACLib.results.pacs import dicom_files, encode_dicom
from SEACLib.segmentation import METHOD_VERSION, Segmenter
from SEACLib.series import Series
from SEACLib.settings import Settings
from SEACLib.stored import Json, exam_record, is_same_exam
from SEACLib.stored.exams import first_release_hashes
from SEACLib.stored.measures import DEFINITIONS
from SEACLib.view import png

PROPOSAL = "proposal"
"""The source of the click of a case that has neither click, mask nor reference."""
_TILE_PIXELS = 192


@dataclass(frozen=True)
class Earlier:
    """What a case's folder holds from before.

    Attributes:
        id: Of its finding, as is ``ftv``.
        edited: Its outline, if a person has changed that file.
        decided: The findings of the ``decision``.
        prior: What it is followed from, if it is a later visit.
    """

    record: CaseRecord | None = None
    id: str | None = None
    ftv: FtvRule = field(default_factory=FtvRule)
    edited: Lesion | None = None
    decision: Decision | None = None
    decided: list[Lesion] = field(default_factory=list)
    prior: Prior | None = None


@dataclass(frozen=True)
class Outcome:
    """The ``files`` for the folder of a case whose exam could be read. With a ``failure``, only its review's."""

    subject: Subject
    files: dict[str, bytes]
    failure: Failure | None


@dataclass(frozen=True)
class Job:
    """``with_aliases`` asks for the hashes by which version 1 knew each exam."""

    settings: Settings
    outputs: Outputs
    descriptors: Recipe | None
    with_aliases: bool = False

    def outlining(self, case: Case, prior: Prior | None) -> str:
        own = METHOD_VERSION, self.settings, case.pointers, files_digest(case.files("mask"))
        return digest(*own, prior and prior.outlining) if case.is_followed else digest(*own)

    def basis(self, case: Case, prior: Prior | None) -> str:
        files = [files_digest(case.files(column)) for column in ("series", "reference")]
        versions = __version__, FIGURES_VERSION, DEFINITIONS
        visits = [prior.basis, plan.label, plan.day] if prior and (plan := case.appointment) else []
        return digest(versions, self.outputs, self.descriptors, case.finding, case.instructions, files, *visits)

    def has_exported(self, result: Json, decision: Decision | None) -> bool:
        """False if DICOM files are due that a result lacks, as it was rejected when it was written."""
        is_rejected = decision is not None and decision.verdict is Verdict.REJECTED
        return not self.outputs.dicom or is_rejected or bool(dicom_files(result["files"]))

    def run(self, case: Case, earlier: Earlier) -> Outcome:
        basis, series = self.basis(case, earlier.prior), case.read_series()
        subject = Subject(exam_record(series), None, list(first_release_hashes(series)) if self.with_aliases else [])
        decision, files, failure = earlier.decision, {}, None
        fits = decision is not None and decision.fits(series)
        decided = [replace(lesion, grid=series.grid) for lesion in earlier.decided] if fits else []
        try:
            self.outputs.check(series)
            reference, mask = case.read_reference(series.grid), case.read_mask(series.grid)
            pointer = [FOLLOWED] if case.is_followed else case.click(reference) or [PROPOSAL]
            anchor, link = mask.digest if mask else " ".join(map(str, pointer)), Link(case, series, earlier.prior)
            subject = replace(subject, anchor=anchor)
            accepted = decided[0] if decided and decision and decision.verdict is Verdict.ACCEPTED else None
            lesion, outlining = self._finding(case, series, reference, mask, earlier, accepted, link)
            rule = mask.ftv if mask else FtvRule(lesion.ftv.box if lesion.lineage else None)
            lesion = link.paired(replace(lesion, ftv=rule)).with_ftv(**case.ftv_changes)
            decided[:1] = map(link.paired, decided[:1])
            decided = [_following(each, earlier.ftv, lesion.ftv, not number) for number, each in enumerate(decided)]
            references = {"Reference": reference} if reference else None
            is_proposed = anchor == PROPOSAL and not (accepted or earlier.edited)
            entry = link.with_course(
                Entry.of(series, lesion, case.finding or None, references, is_proposed=is_proposed)
            )
            reviewed = self._reviewed_dicom(case, series, decision if fits else None, decided, link)
            record = CaseRecord(outlining, basis, subject, {}, link.cells(entry))
            files = self._result(case, series, entry, record, reviewed)
        except Exception as error:  # noqa: BLE001 - its review is still brought up to date
            failure = Failure.of(error, case)
        if decision and fits:
            known = replace(decision, exam=subject.exam, anchor=subject.anchor or decision.anchor)
            decision = known.measured(series, decided, self.descriptors)
        return Outcome(subject, (replace(decision, basis=basis).encoded() if decision else {}) | files, failure)

    def _finding(
        self,
        case: Case,
        series: Series,
        reference: Region | None,
        mask: Lesion | None,
        earlier: Earlier,
        accepted: Lesion | None,
        link: Link,
    ) -> tuple[Lesion, str]:
        """The finding, and what it was outlined from. One that a person accepted or edited is not outlined again."""
        record = earlier.record
        is_same = record is not None and is_same_exam(record.subject.exam, series)
        if earlier.edited and not is_same:
            raise SEACError(f"Its {OUTLINE} was edited by hand, on another exam. Move that file, or use --overwrite.")
        if kept := earlier.edited or accepted:
            is_own = record and is_same and earlier.id == kept.id
            return replace(kept, grid=series.grid), record.outlining if record and is_own else ""
        segmenter = Segmenter(series)
        if mask or case.is_followed:
            lesion = segmenter.correct_further(mask or link.followed(), case.clicks(), self.settings)
        else:
            clicks = case.clicks(case.click(reference) or self._proposed(series))
            try:
                lesion = segmenter.segment(clicks, self.settings)
            except NoLesionError:
                if not earlier.prior:
                    raise
                lesion = segmenter.correct_further(link.followed(), clicks, self.settings)  # Treatment has dimmed it.
        id = earlier.id if is_same and earlier.id else lesion.id
        return replace(lesion, id=id), self.outlining(case, earlier.prior)

    def _proposed(self, series: Series) -> Index:
        if not (found := find(series, most=1, settings=self.settings)):
            raise SEACError("There is no click, and no lesion is proposed, which excludes none. Fill in i, j and k.")
        return found[0].clicks.seed

    def _reviewed_dicom(
        self, case: Case, series: Series, decision: Decision | None, decided: Sequence[Lesion], link: Link
    ) -> dict[str, bytes] | None:
        """DICOM files are of the outlines that a review left, as the table is. None if that is the automatic one."""
        if not (self.outputs.dicom and decision) or decision.verdict is Verdict.ACCEPTED:
            return None
        files: dict[str, bytes] = {}
        for number, lesion in enumerate(decided if decision.verdict is Verdict.CORRECTED else (), 1):
            entry = Entry.of(series, lesion, case.finding if case.finding and number == 1 else None)
            entry = link.with_course(entry) if number == 1 else entry
            files |= encode_dicom(series, entry, with_report=self.outputs.dicom_report, number=number)
        return files

    def _result(
        self, case: Case, series: Series, entry: Entry, record: CaseRecord, reviewed: dict[str, bytes] | None
    ) -> dict[str, bytes]:
        lesion, outputs = entry.lesion, self.outputs if reviewed is None else self.outputs.without_dicom
        files = (reviewed or {}) | encode_result(series, entry, outputs, (TILE, CASE_RECORD, *(reviewed or ())))
        cells = record.cells | box_cells(lesion, case.reference_box) | measuring_cells(series, entry)
        cells |= descriptor_cells(series, lesion, self.descriptors)
        if case.paths("mask"):
            cells["click_source"] = "mask"
        elif case.is_followed:
            cells["click_source"] = FOLLOWED
        elif lesion.clicks.include:
            cells |= dict(zip("ijk", lesion.clicks.seed, strict=True))
            cells["click_source"] = "list" if case.listed_click else "reference" if entry.references else PROPOSAL
        digests = bytes_digests({file: files[file] for file in (RECORD, OUTLINE)})
        tile = {TILE: png(close_up(series, entry, _TILE_PIXELS, case.reference_box))}
        return tile | replace(record, files=digests, cells=cells).encoded() | files


def _following(decided: Lesion, before: FtvRule, now: FtvRule, is_listed: bool) -> Lesion:
    """A reviewed finding's rule follows the list's, but for what the reviewer set. A box is the listed finding's."""
    names = (*FTV_LIMITS, "box") if is_listed else FTV_LIMITS
    unchanged = (name for name in names if getattr(decided.ftv, name) == getattr(before, name))
    return replace(decided, ftv=replace(decided.ftv, **{name: getattr(now, name) for name in unchanged}))

"""The unit of a lesion's undo, and how the lesion's record holds the present one."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field, replace

from SEACLib.clicks import Intent, Stroke
from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.stored import finding_record, restore_finding
from SEACLib.stored.findings import restore_stroke, stroke_record
from SEACModule.scene.preparing import Phasing
from SEACModule.scene.record import Record
from SEACModule.scene.segments import emptyRegion


@dataclass
class Step:
    """A finding, and what it was outlined with. What is unknown of its ``phasing`` is taken from the exam.

    Attributes:
        erased: What a person has taken out of it by hand since it was computed. Clicks elsewhere leave that out.
        pairedAs: The stamp of the pair that the finding's lineage was taken from.
    """

    finding: Lesion
    phasing: Phasing = field(default_factory=dict)
    isProposed: bool = False
    erased: Stroke | None = None
    pairedAs: str = ""

    @classmethod
    def restored(cls, record: Record, region: Region) -> Step:
        """With the voxels that its segment holds. A record without a finding gets a new one."""
        stored = record.get("finding")
        finding = restore_finding(stored, region) if stored else replace(Lesion.of(region), id=str(uuid.uuid4()))
        erased = record.get("erased")
        return cls(
            finding, record.get("phasing", {}), record.get("isProposed", False), erased and restore_stroke(erased)
        )

    def store(self, record: Record) -> None:
        record.set("finding", finding_record(self.finding))
        record.set("phasing", self.phasing)
        record.set("isProposed", self.isProposed)
        record.set("pairedAs", self.pairedAs)
        record.set("erased", self.erased and stroke_record(self.erased))

    def isOutdatedBy(self, phasing: Phasing) -> bool:
        return any(self.phasing[key] != phasing[key] for key in self.phasing.keys() & phasing.keys())

    def edited(self, region: Region) -> Step:
        """With the voxels that a person gave it."""
        once = self.finding | self.erased.on(region.grid) if self.erased else self.finding
        erased = Stroke.of(Intent.AVOID, once - region)
        finding = self.finding.redrawn(region)
        return replace(self, finding=finding, isProposed=False, erased=None if erased.box.is_empty else erased)

    def emptied(self) -> Step:
        """As before its first click, and so without a lineage."""
        finding = self.finding
        return Step(replace(Lesion.of(emptyRegion(finding.grid)), id=finding.id, ftv=replace(finding.ftv, box=None)))

    def moved(self, region: Region) -> Step:
        """With its voxels on the new grid of an exam that has moved. In a resampled one, the erased lie elsewhere."""
        erased = self.erased if region.grid.size == self.finding.grid.size else None
        return replace(self, finding=restore_finding(finding_record(self.finding), region), erased=erased)

    def inheriting(self, present: Step) -> Step:
        """With all that a finding keeps, whatever becomes of its outline."""
        kept = present.finding
        finding = replace(self.finding, id=kept.id, ftv=kept.ftv, lineage=kept.lineage)
        return replace(self, finding=finding, pairedAs=present.pairedAs)

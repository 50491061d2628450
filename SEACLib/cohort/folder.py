"""The folder of a batch. ``batch.json`` lists the cases, and each case's own folder says how far it has come.

``results.csv`` and the contact sheet are derived from those, so a run that is killed loses nothing.
"""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from SEACLib.cohort.decisions import Verdict, read_decision
from SEACLib.cohort.records import read_record, write_record
from SEACLib.errors import SEACError
from SEACLib.results import OUTLINE, RECORD

MANIFEST, TABLE, SHEET = "batch.json", "results.csv", "index.html"
CASE_RECORD, TILE = "case.json", "tile.png"


@dataclass
class Listing:
    """A case as the batch lists it.

    Attributes:
        recipe: A digest of its row and the settings. A result with another is from an earlier run.
        error: Why it failed in the last run.
    """

    recipe: str
    carried: dict[str, str]
    error: str | None = None


@dataclass
class BatchFolder:
    """``descriptors`` is None, or the slices that they are taken on: "largest" or "all"."""

    path: Path
    cases: dict[str, Listing]
    descriptors: str | None

    @classmethod
    def open(cls, path: Path) -> BatchFolder:
        manifest = read_record(path / MANIFEST)
        if manifest is None:
            raise SEACError(f"{path} holds no {MANIFEST}. Choose the folder that 'seac batch' wrote to.")
        cases = {name: Listing(**listing) for name, listing in manifest["cases"].items()}
        if any(Path(name).name != name or name == ".." for name in cases):
            raise SEACError(f"{MANIFEST} lists a case outside its folder. Run the batch again.")
        return cls(path, cases, manifest["descriptors"])

    def save(self) -> None:
        cases = {name: asdict(listing) for name, listing in self.cases.items()}
        write_record(self.path / MANIFEST, {"descriptors": self.descriptors, "cases": cases})

    def row(self, name: str) -> dict[str, Any]:
        """The case's own cells. Measures are of the outline that its review left, scores of the automatic one."""
        listing, folder = self.cases[name], self.path / name
        record = None if listing.error else finished_record(folder, listing.recipe)
        row = {
            "case": name,
            "status": "ok" if record else "failed" if listing.error else "pending",
            "error": listing.error,
        }
        measures = {}
        if record:
            measures = record["measures"]
            row |= record["cells"] | {"automatic_ml": measures["volume_ml"]}
        if (record or listing.error) and (decision := read_decision(folder)):
            row |= {"review": decision["verdict"], "review_note": decision["note"]}
            if decision["verdict"] != Verdict.ACCEPTED:
                measures = decision.get("measures", {})
        return row | measures


def finished_record(folder: Path, recipe: str) -> dict[str, Any] | None:
    """The record of a case whose folder is complete and was made by this recipe."""
    record = read_record(folder / CASE_RECORD)
    complete = (folder / RECORD).exists() and (folder / OUTLINE).exists()
    return record if record and complete and record["recipe"] == recipe else None

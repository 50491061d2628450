"""Stepping through a batch's cases to accept, correct or reject each."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from SEACLib.cohort.cases import read_cases
from SEACLib.cohort.decisions import CORRECTION, Verdict, save_correction, save_verdict
from SEACLib.cohort.folder import BatchFolder
from SEACLib.cohort.summary import quality, write_summary
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io import read_region
from SEACLib.region import Region
from SEACLib.results import OUTLINE, StoredResult, read_result, series_hash
from SEACLib.series import Series


class Review:
    """A batch's folder, open for review. Each decision is saved at once, so opening it again resumes.

    Results do not say where the exams are, as paths can name patients. So a review also needs the batch's
    ``case_list``, which `find_case_list` looks for.

    Attributes:
        names: The cases that the batch has reached, worst first.
    """

    def __init__(self, folder: str | Path, case_list: str | Path) -> None:
        self._batch = BatchFolder.open(Path(folder))
        self._cases = {case.name: case for case in read_cases(case_list)}
        if unlisted := [name for name in self._batch.cases if name not in self._cases]:
            raise SEACError(
                f"{Path(case_list).name} has no case {unlisted[0]!r}. Choose the list that the batch ran on."
            )
        ranks = {row["case"]: quality(row) for row in map(self.row, self._batch.cases) if row["status"] != "pending"}
        self.names = sorted(ranks, key=ranks.__getitem__)

    @staticmethod
    def find_case_list(folder: str | Path) -> Path | None:
        """A list of just the batch's cases in its folder or beside it, or the MAMA-MIA download that holds it."""
        folder = Path(folder).absolute()
        names = list(BatchFolder.open(folder).cases)
        for candidate in (*sorted(folder.glob("*.csv")), *sorted(folder.parent.glob("*.csv")), folder.parent):
            with suppress(SEACError, OSError):
                if [case.name for case in read_cases(candidate)] == names:
                    return candidate
        return None

    def row(self, name: str) -> dict[str, Any]:
        """The case's cells of ``results.csv``, such as status, error, doubts and dice, where it has them."""
        return self._batch.row(name)

    def verdict(self, name: str) -> Verdict | None:
        verdict = self.row(name).get("review")
        return Verdict(verdict) if verdict else None

    def next_open(self, after: str | None = None) -> str | None:
        """The first case without a verdict, from the one that follows ``after`` and round to it."""
        start = self.names.index(after) + 1 if after else 0
        return next((name for name in self.names[start:] + self.names[:start] if not self.verdict(name)), None)

    def result(self, name: str) -> StoredResult | None:
        """The clicks, settings and doubts of the automatic outline; None if the case failed."""
        return read_result(self._batch.path / name) if self.row(name)["status"] == "ok" else None

    def series(self, name: str) -> Series:
        """Read the exam, and make sure that it is the one that was outlined."""
        series, result = self._cases[name].read_series(), self.result(name)
        if result and result.input_hash != series_hash(series):
            raise SEACError(f"The exam of {name} is not the one that was outlined. Run the batch again.")
        return series

    def outline(self, name: str, grid: Grid) -> Region | None:
        """The correction if there is one, or else the automatic outline; None if there is neither."""
        if self.verdict(name) is Verdict.CORRECTED:
            return read_region(self._batch.path / name / CORRECTION, grid)
        return self.automatic_outline(name, grid)

    def automatic_outline(self, name: str, grid: Grid) -> Region | None:
        return read_region(self._batch.path / name / OUTLINE, grid) if self.result(name) else None

    def reference(self, name: str, grid: Grid) -> Region | None:
        return self._cases[name].read_reference(grid)

    def accept(self, name: str, note: str = "") -> None:
        """The automatic outline is right."""
        if not self.result(name):
            raise SEACError(f"{name} failed, so there is no outline to accept. Draw one, or reject the case.")
        save_verdict(self._batch.path / name, Verdict.ACCEPTED, note)
        write_summary(self._batch)

    def reject(self, name: str, note: str = "") -> None:
        """The case is not to be used: the table loses its measures."""
        save_verdict(self._batch.path / name, Verdict.REJECTED, note)
        write_summary(self._batch)

    def correct(self, name: str, series: Series, region: Region, note: str = "") -> None:
        """Save a better outline of ``self.series(name)`` beside the automatic one. The table takes its measures."""
        result = self.result(name)
        if result and result.input_hash != series_hash(series):
            raise SEACError(f"The correction is not on the exam of {name}. Open the case again.")
        save_correction(self._batch.path / name, series, region, note, self._batch.descriptors)
        write_summary(self._batch)

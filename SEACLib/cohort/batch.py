"""Outlines every case of a cohort."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from SEACLib import __version__
from SEACLib.cohort import figures
from SEACLib.cohort.cases import Case
from SEACLib.cohort.decisions import measure_correction_again
from SEACLib.cohort.failures import Failure, Progress, attempt_all
from SEACLib.cohort.folder import CASE_RECORD, MANIFEST, SHEET, TABLE, TILE, BatchFolder, Listing, finished_record
from SEACLib.cohort.records import digest, input_digest, read_record, write_record
from SEACLib.cohort.summary import write_summary
from SEACLib.cohort.workers import Workers
from SEACLib.errors import SEACError
from SEACLib.io.folders import check_folder
from SEACLib.report import Entry, close_up
from SEACLib.results import OUTLINE, RECORD, write_result
from SEACLib.segmentation import segment
from SEACLib.settings import Settings

_TILE_PIXELS = 192


@dataclass(frozen=True)
class BatchResult:
    """The ``rows`` of ``results.csv`` without descriptors, worst first, and how many were ``kept`` from earlier."""

    rows: list[dict[str, Any]]
    kept: int


def run_batch(
    cases: Sequence[Case],
    out: str | Path,
    settings: Settings | None = None,
    *,
    descriptors: str | None = None,
    workers: Workers | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> BatchResult:
    """Give each case a folder in ``out``, unless it has one from the same input and settings, and sum them up.

    Args:
        descriptors: Also describe each lesion's "largest" slice, or "all" its slices.
        overwrite: Do every case again, and replace results that no batch wrote.
    """
    job = _Job(Path(out).absolute(), settings or Settings(), descriptors, overwrite)
    _check_target(job, cases)
    batch = BatchFolder(job.out, {case.name: Listing(job.recipe(case), case.carried) for case in cases}, descriptors)
    job.out.mkdir(parents=True, exist_ok=True)
    batch.save()
    write_summary(batch)
    kept = 0
    try:
        for case, outcome in attempt_all(job.run, cases, workers or Workers(), progress):
            if isinstance(outcome, Failure):
                batch.cases[case.name].error = outcome.reason
            else:
                kept += not outcome
    finally:
        batch.save()
        rows = write_summary(batch)
    _sweep(job.out)
    return BatchResult(rows, kept)


@dataclass(frozen=True)
class _Job:
    out: Path
    settings: Settings
    descriptors: str | None
    overwrite: bool

    def recipe(self, case: Case) -> str:
        return digest(__version__, self.settings, self.descriptors, case.instructions)

    def run(self, case: Case) -> bool:
        """Outline a case, and say whether that was needed."""
        folder, recipe, source = self.out / case.name, self.recipe(case), input_digest(case)
        earlier = finished_record(folder, recipe)
        if earlier and earlier["input"] == source and not self.overwrite:
            return False
        box, series = case.reference_box, case.read_series()
        reference = case.read_reference(series.grid)
        click = case.click(reference)
        lesion = segment(series, [click], settings=self.settings)

        entry = Entry.of(series, lesion, references={"Reference": reference} if reference else None)
        cells = dict(zip("ijk", click, strict=True)) | figures.scores(entry, box)
        cells["click_source"] = "list" if case.listed_click else "reference"
        cells["doubts"] = " ".join(doubt.name.lower() for doubt in lesion.doubts)
        measures = figures.measures(series, entry, self.descriptors)
        record = {"recipe": recipe, "input": source, "cells": cells, "measures": measures}
        measure_correction_again(folder, series, self.descriptors)
        attachments = {
            TILE: partial(close_up(series, entry, _TILE_PIXELS).save, compress_level=1),
            CASE_RECORD: partial(write_record, content=record),
        }
        write_result(folder, series, lesion, reference=reference, attachments=attachments, overwrite=True)
        return True


def _sweep(out: Path) -> None:
    """Remove the half-written files of a killed run."""
    for scratch in (*out.glob(".seac-*/"), *out.glob("*/.seac-*/")):
        shutil.rmtree(scratch, ignore_errors=True)
    for name in (MANIFEST, TABLE, SHEET):
        for temporary in out.glob(f".????????-{name}"):
            temporary.unlink(missing_ok=True)


def _check_target(job: _Job, cases: Sequence[Case]) -> None:
    """A batch replaces only what a batch wrote, and only inside its folder."""
    if not cases:
        raise SEACError("There are no cases. List at least one.")
    check_folder(job.out, (TABLE, SHEET), job.overwrite or read_record(job.out / MANIFEST) is not None)
    for case in cases:
        folder = job.out / case.name
        if case.name.casefold() in (MANIFEST, TABLE, SHEET) or folder.is_symlink():
            raise SEACError(f"{case.row.place}: {folder} cannot be the folder of a case. Rename the case.")
        check_folder(folder, (RECORD, OUTLINE), job.overwrite or (folder / CASE_RECORD).exists())

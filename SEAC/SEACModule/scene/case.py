"""One case of a batch, read for review."""

from __future__ import annotations

from dataclasses import dataclass

from SEACLib.cohort import Review, Verdict
from SEACLib.errors import SEACError
from SEACLib.region import Region
from SEACLib.series import Series
from SEACModule.scene.outline import Outline, Request, digest


@dataclass(frozen=True)
class Case:
    """A case as the batch's folder has it.

    Attributes:
        note: The one saved with its verdict.
        problem: The batch's error or doubts, or why the case cannot be shown: then it has no ``series``.
        automatic: What the batch outlined, and ``saved`` the same or else an earlier correction.
    """

    name: str
    note: str
    problem: str
    series: Series | None = None
    automatic: Outline | None = None
    saved: Outline | None = None
    reference: Region | None = None


def readCase(review: Review, name: str) -> Case:
    """A case that cannot be read is still a case, so that it can be rejected."""
    row = review.row(name)
    note = row.get("review_note") or ""
    try:
        series, result = review.series(name), review.result(name)
        region, reference = review.outline(name, series.grid), review.reference(name, series.grid)
        original = review.automatic_outline(name, series.grid)
    except (SEACError, OSError) as error:
        return Case(name, note, str(error))
    automatic = None
    if result and original:
        clicks = result.clicks
        request = Request(clicks.include, clicks.exclude, clicks.limit, result.settings)
        automatic = Outline(request, original, digest(original), result.doubts)
    saved = automatic
    if region and review.verdict(name) is Verdict.CORRECTED:
        saved = Outline(automatic.request if automatic else Request(), region)
    problem = " ".join(doubt.value for doubt in result.doubts) if result else row["error"]
    return Case(name, note, problem, series, automatic, saved, reference)

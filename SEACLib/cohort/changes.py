"""``changes.csv``: a row for each later visit of a finding, by the outlines that the reviews left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from SEACLib import figures
from SEACLib.cohort.columns import COMPARED
from SEACLib.cohort.decisions import Verdict
from SEACLib.cohort.folder import BatchFolder, Standing
from SEACLib.followup import Course, Visit
from SEACLib.io.tables import encode_line, encode_table
from SEACLib.lesion import Origin
from SEACLib.results.change import restore_visit
from SEACLib.stored import Json

CHANGES = "changes.csv"
_PERCENTS = figures.CHANGE[:-1]
_CAVEATS = {figure.path: f"{figure.key.removesuffix('_percent')}_caveats" for figure in figures.CHANGE}
_COLUMNS = (
    *("patient", "finding", "visit", "case", "earlier_visit", "earlier_case", "day", "review", "error", "remarks"),
    *(figure.key for figure in (*figures.CHANGE, *figures.VISIT)),
    *(f"baseline_{figure.key}" for figure in _PERCENTS),
    *_CAVEATS.values(),
    "track",
)


@dataclass(frozen=True)
class _Seen:
    """A case's ``visit``, or the reason for its ``absence``.

    Attributes:
        outline: The digest of its outline, and ``follows`` of the earlier one that it was followed from.
    """

    visit: Visit | None
    absence: str | None
    review: str | None
    outline: str | None = None
    follows: str | None = None


class ChangeTable:
    """Holds each row as it is written. A change to one case costs the rows of its finding alone."""

    def __init__(self, batch: BatchFolder) -> None:
        self._batch = batch
        self._plans = {key: each.appointment for key, each in batch.cases.items() if each.appointment}
        self._seen: dict[str, _Seen] = {}
        self._lines: dict[str, bytes] = {}
        self._later: defaultdict[str, list[str]] = defaultdict(list)
        for key, plan in self._plans.items():
            for earlier in plan.earlier:
                self._later[earlier].append(key)

    def __bool__(self) -> bool:
        return bool(self._plans)

    def update(self, key: str, standing: Standing) -> None:
        if key in self._plans:
            self._seen[key] = self._read(key, standing)
            for each in (key, *self._later[key]):
                self._lines.pop(each, None)

    def before(self, key: str) -> dict[str, Visit]:
        """The earlier visits that have an outline, oldest first. There are none unless the first is among them."""
        earlier = self._plans[key].earlier if key in self._plans else ()
        visits = {each: seen.visit for each in earlier if (seen := self._seen.get(each)) and seen.visit}
        return visits if earlier and earlier[0] in visits else {}

    def encoded(self) -> Iterator[bytes]:
        plans = {key: plan for key, plan in self._plans.items() if plan.earlier or plan.problem}
        for key in plans.keys() - self._lines.keys():
            self._lines[key] = encode_line(map(self._row(key).get, _COLUMNS))
        order = sorted(plans, key=lambda key: (plans[key].earlier[:1] or (key,), len(plans[key].earlier)))
        return chain(encode_table([], _COLUMNS), [self._lines[key] for key in order])

    def _read(self, key: str, standing: Standing) -> _Seen:
        plan, decision, own = self._plans[key], standing.decision, standing.record.cells if standing.record else {}
        review = decision.verdict.value if decision else None
        if review == Verdict.REJECTED:
            return _Seen(None, "Its outline was rejected.", review)
        finding, cells = standing.result, own
        if decision and decision.findings:
            finding, cells = decision.findings[0]["finding"], decision.findings[0]["cells"]
        if not (finding and cells.get(COMPARED)) or own.get("unfollowed"):
            return _Seen(None, own.get("unfollowed") or standing.error or "Run the batch again.", review)
        day = plan.day if plan.day is not None else own.get("day") if plan.earlier else 0
        visit = replace(restore_visit(cells[COMPARED]), label=plan.label, day=day)
        follows = own.get("follows") if finding["origin"] == Origin.FOLLOWED else None
        return _Seen(visit, None, review, finding["outline_sha256"], follows)

    def _row(self, key: str) -> Json:
        listing, plan, seen, before = self._batch.cases[key], self._plans[key], self._seen[key], self.before(key)
        row: Json = {"patient": plan.patient, "finding": listing.finding, "visit": plan.label, "case": listing.case}
        row["review"] = seen.review
        if not (seen.visit and before):
            return row | {"error": plan.problem or seen.absence or "The first visit has no outline."}
        course, last = Course([*before.values(), seen.visit]), list(before)[-1]
        change, since_baseline = course.change, course.since_baseline
        row |= {"earlier_visit": before[last].label, "earlier_case": self._batch.cases[last].case}
        row |= {"day": seen.visit.day, "track": seen.visit.track}
        readings = (*figures.read(figures.CHANGE, change), *figures.read(figures.VISIT, seen.visit))
        row |= {each.figure.key: each.value for each in readings}
        row |= {f"baseline_{figure.key}": figure.of(since_baseline).value for figure in _PERCENTS}
        for path, column in _CAVEATS.items():
            row[column] = " ".join(
                dict.fromkeys((*change.caveats.get(path, ()), *since_baseline.caveats.get(path, ())))
            )
        remarks = {
            "No residual enhancement.": not seen.visit.foci,
            "A visit in between has no outline, and may have been the nadir.": len(before) < len(plan.earlier),
            "The earlier outline has changed since this one was followed from it. Run the batch again.": (
                seen.follows not in (None, self._seen[last].outline)
            ),
        }
        return row | {"remarks": " ".join(remark for remark, holds in remarks.items() if holds)}

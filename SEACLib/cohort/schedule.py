"""Which rows of a case list are visits of one finding, and their order, from the visits as people write them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import pairwise

from SEACLib.errors import SEACError

_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y", "%d%b%Y")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_TIME = re.compile(r"[T ]+\d?\d:\d\d.*")
_SPREADSHEET_ZERO = date(1899, 12, 30)
_STAGES = {
    r"screening": 0,
    r"(pre|before)(surgery|surgical|op|operative)": 7,
    r"(post|after)(surgery|surgical|op|operative)": 8,
    r"baseline|base|bl|initial|first|earlier|(pre|before)(treatment|therapy|tx|chemo\w*|nact?|nst)?": 1,
    r"early(treatment|therapy)?|second": 2,
    r"(mid|middle|interim|inter|during|on)(treatment|therapy|tx|regimen|chemo\w*|nact?|nst)?|third": 4,
    r"later?|fourth|(post|after)(treatment|therapy|tx|chemo\w*|nact?|nst)?": 5,
    r"end(oftreatment)?|eot|final|last": 6,
    r"followup|fu": 9,
}
"""The place in a treatment of each way to name one. A counted visit, such as T1 or week 6, has `_COUNTED`."""
_COUNTED = 3
_DAYS = {r"d|days?": 1, r"w|wks?|weeks?": 7, r"m|mos?|months?": 30.44, r"y|yrs?|years?": 365.25}
_MERE_COUNTS = re.compile(r"(v|visit|t|tp|timepoint|mri?|scan|exam)?(st|nd|rd|th)?(visit)?")


@dataclass(frozen=True)
class Appointment:
    """A row's place among the visits of its finding.

    Attributes:
        label: As the list has it. A date could identify the patient, and is the day since her first visit.
        earlier: The keys of the rows before it, oldest first.
        problem: Why the finding's visits have no order.
    """

    patient: str
    label: str
    day: int | None = None
    earlier: tuple[str, ...] = ()
    problem: str | None = None


def appointments(rows: Sequence[tuple[str, str, str, str]]) -> dict[str, Appointment]:
    """Of each key, from rows of a key, a patient, a finding's name and a visit."""
    orders = _date_orders([visit for *_, visit in rows])
    courses: defaultdict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)
    for key, patient, finding, visit in rows:
        courses[patient.casefold(), finding.casefold()].append((key, patient, visit))
    found = {}
    for course in courses.values():
        keys, patients, visits = zip(*course, strict=True)
        dates = [[_date(visit, order) for visit in visits] for order in orders]
        try:
            order, days = _by_dates(dates) if any(map(any, dates)) else (_by_names(visits), [None] * len(keys))
        except SEACError as error:
            for key, patient, visit, *read in zip(keys, patients, visits, *dates, strict=True):
                found[key] = Appointment(patient, "a date" if any(read) else visit, problem=str(error))
            continue
        for place, n in enumerate(order):
            label = visits[n] if not dates[0][n] else f"visit {place + 1}" if days[n] is None else f"day {days[n]}"
            found[keys[n]] = Appointment(patients[n], label, days[n], tuple(keys[each] for each in order[:place]))
    return found


def _date_orders(visits: Sequence[str]) -> list[tuple[str, ...]]:
    """Whether 01/02/2024 begins with its day or its month: each way that reads most of the column."""
    counts = {order: sum(bool(_date(each, order)) for each in visits) for order in (_DAY_FIRST, _MONTH_FIRST)}
    return [order for order, count in counts.items() if count == max(counts.values())]


def _date(visit: str, order: tuple[str, ...]) -> date | None:
    """Dots stand only after a day. Five digits are a date as spreadsheets count them."""
    text = _TIME.sub("", visit).removesuffix(".0")
    if re.fullmatch(r"[2-6]\d{4}", text):
        return _SPREADSHEET_ZERO + timedelta(int(text))
    words = " ".join(re.findall(r"\w+", text))
    for pattern in (*_DATES, *(_DAY_FIRST if "." in text else order)) if len(text) >= 6 else ():
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()
    return None


def _by_dates(readings: list[list[date | None]]) -> tuple[list[int], list[int | None]]:
    """The order of the visits and their days, as far as all ways to read the dates agree."""
    ordinals = [[each.toordinal() for each in dates if each] for dates in readings]
    if any(len(each) < len(readings[0]) for each in ordinals):
        raise SEACError("Some visits are dates and others are not. Write all of them alike.")
    orders = [_order([(each,) for each in days]) for days in ordinals]
    if orders[0] != orders[-1]:
        raise SEACError("The dates may begin with the day or with the month. Write them as 2024-01-31.")
    first, last = ([each - min(days) for each in days] for days in (ordinals[0], ordinals[-1]))
    return orders[0], [*first] if first == last else [None] * len(first)


def _by_names(visits: Sequence[str]) -> list[int]:
    if len(visits) == 1:
        return [0]
    places, scales = zip(*map(_place, visits), strict=True)
    if len({scale for scale in scales if scale is not None}) > 1 or () in places:
        raise SEACError("The order of the visits is not clear. Number them, as 1 and 2, or give their dates.")
    return _order(places)


def _place(visit: str) -> tuple[tuple[float, ...], str | None]:
    """What to sort it by, if anything, and what it counts in, which must be the same for all."""
    numbers = [float(each.replace(",", ".")) for each in re.findall(r"(?:(?<![\w-])-)?\d+(?:[.,]\d+)?", visit)]
    word = "".join(re.findall(r"[^\W\d_]", visit.casefold()))
    if (stage := next((stage for name, stage in _STAGES.items() if re.fullmatch(name, word)), None)) is not None:
        return (stage, *numbers), None
    if not numbers:
        return (), None
    if days := next((days for unit, days in _DAYS.items() if re.fullmatch(unit, word)), None):
        return (_COUNTED, days * numbers[0]), "days"
    return (_COUNTED, *numbers), "" if _MERE_COUNTS.fullmatch(word) else word


def _order(places: Sequence[tuple[float, ...]]) -> list[int]:
    order = sorted(range(len(places)), key=places.__getitem__)
    if any(places[first] == places[second] for first, second in pairwise(order)):
        raise SEACError("Two rows are of the same visit. Name each lesion in a column finding, alike at all visits.")
    return order

"""The report of an exam: a page that sums it up, and a page for each finding."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

from SEACLib import figures
from SEACLib.arguments import checked
from SEACLib.evaluation import agreement
from SEACLib.figures import Figure, FigureValue
from SEACLib.measurement import measure_parenchyma, separation
from SEACLib.preparation import prepare
from SEACLib.report import clock, pictures, wording
from SEACLib.report.chart import LIGHT, curve_chart
from SEACLib.report.course import course_page
from SEACLib.report.entry import Entry
from SEACLib.report.mips import NIPPLE, numbered_mips
from SEACLib.report.page import render_page
from SEACLib.report.planes import line_of
from SEACLib.report.remarks import remarks
from SEACLib.series import Series
from SEACLib.stored.findings import settings_record

PIXELS = 384


@checked
def render_report(series: Series, entries: Sequence[Entry], label: str = "") -> str:
    """The printable report of any number of findings, which it numbers from 1.

    Nothing in it names the patient, the source or the date, unless the ``label`` does, which heads it as it is.
    """
    exam, lesions = prepare(series), [entry.lesion for entry in entries]
    breasts = exam.anatomy.named if exam.anatomy else {}
    key = {"where it was" if lesion.is_gone else "finding": line_of(lesion)[0] for lesion in lesions}
    return render_page(
        "report.html",
        exam=exam,
        label=label.strip(),
        findings=[_finding(series, entries, number) for number in range(1, len(entries) + 1)],
        summary=_summary(entries),
        mips=numbered_mips(series, lesions),
        mip_key=key | ({"nipple": NIPPLE} if any(breast.nipple_lps for breast in breasts.values()) else {}),
        breasts=breasts,
        parenchyma=_rows(figures.PARENCHYMA, measure_parenchyma(series, [lesion.site for lesion in lesions])),
        separations=dict(_separations(entries)),
        clock=clock,
        wording=wording,
    )


def _summary(entries: Sequence[Entry]) -> dict[str, list[str]]:
    """The parts of the findings' sentences, in those columns that are not empty."""
    parts = {"Location": wording.place_words, "Size": wording.size_words, "Kinetics": wording.kinetics_words}
    columns = {heading: [wording.opening(words(entry)) for entry in entries] for heading, words in parts.items()}
    return {heading: cells for heading, cells in columns.items() if any(cells)}


def _finding(series: Series, entries: Sequence[Entry], number: int) -> dict[str, Any]:
    entry = entries[number - 1]
    found, settings = entry.measurements, entry.lesion.settings
    curves = [] if entry.lesion.is_gone else [curve_chart(series, found, 3 * PIXELS // 2, LIGHT)]
    return {
        "number": number,
        "entry": entry,
        "course": entry.course and course_page(entry.course, PIXELS),
        "dial": found.location and clock.dial_of(entries, found.side),
        "unlocated": None if found.location or not series.dynamic else clock.why_no_location(series, entry),
        "pictures": [*pictures.reading_images(series, entry, PIXELS), *curves],
        "key": pictures.colour_key(entry),
        "remarks": list(remarks(series, entry)),
        "sections": figures.sections(found),
        "comparisons": _rows(figures.COMPARISON, list(entry.comparisons.values())),
        "differences": [pictures.difference_image(series, entry, name, PIXELS) for name in entry.references],
        "difference_key": pictures.DIFFERENCES,
        "agreement": {
            pair: figures.read(figures.AGREEMENT, each) for pair, each in agreement(entry.references).items()
        },
        "settings": settings_record(settings) if settings else {},
        "method_pictures": pictures.method_images(series, entry, PIXELS // 2),
    }


def _separations(entries: Sequence[Entry]) -> Iterator[tuple[tuple[int, int], list[FigureValue]]]:
    """Of each pair, by its numbers, unless the two lie on opposite sides."""
    for (m, first), (n, second) in combinations(enumerate(entries, 1), 2):
        if {first.measurements.side, second.measurements.side} != {"left", "right"}:
            yield (m, n), figures.read(figures.SEPARATION, separation(first.lesion.site, second.lesion.site))


def _rows(catalogue: Iterable[Figure], sources: Sequence[Any]) -> list[list[FigureValue]]:
    """For each figure that any of the sources shows, its reading of all of them."""
    rows = (list(map(figure.of, sources)) for figure in catalogue)
    return [row for row in rows if any(each.is_shown for each in row)]

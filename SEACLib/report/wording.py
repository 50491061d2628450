"""A finding in the words of a radiologist's report. What the exam cannot tell is not said."""

from __future__ import annotations

import math

from SEACLib import figures
from SEACLib.arguments import checked
from SEACLib.followup import Change
from SEACLib.lesion import Doubt
from SEACLib.measurement.kinetics import ENHANCED_PERCENT
from SEACLib.report.entry import Entry

UNCHECKED = "SEAC proposed this finding, and nobody has checked it."
NO_RESIDUAL = "no residual enhancement"
_SAME_LENGTH_MM = 1.0


@checked
def sentence(entry: Entry) -> str:
    """One to paste into a report: where the finding lies, how large it is, and how it enhances."""
    place, course = place_words(entry), kinetics_words(entry)
    lesion = f"lesion of {size_words(entry)}" + (f", with {course}" if course else "")
    lesion = NO_RESIDUAL if entry.lesion.is_gone else lesion
    return opening(f"{place}: {lesion}." if place else f"{lesion}.")


@checked
def change_words(entry: Entry) -> str:
    """A sentence on its change since the visit before, or none if it has no earlier visits."""
    if not entry.course:
        return ""
    *percents, response = figures.read(figures.CHANGE, entry.course.change)
    known = [f"{each.label.removeprefix('Change in ')} {each.text}" for each in percents if each.value is not None]
    since = f"Since the visit before: {', '.join(known) or 'the change is unknown'}."
    return f"{since} By {response.label}, {response.text}." if response.value else since


def caveats(change: Change) -> dict[str, str]:
    """Each thing to mind about a change, with the figures that it bears on."""
    affected: dict[str, list[str]] = {}
    for figure in figures.CHANGE:
        for caveat in change.caveats.get(figure.path, ()):
            affected.setdefault(caveat, []).append(figure.label.removeprefix("Change in "))
    return {caveat: ", ".join(names) for caveat, names in affected.items()}


def caveat_sentences(change: Change) -> list[str]:
    return [f"{text} That affects: {names}." for text, names in caveats(change).items()]


def change_table(change: Change) -> str:
    """For a terminal: each figure, and under it what to mind about it."""
    lines = figures.as_text(figures.read(figures.CHANGE, change)).splitlines()
    rows = zip(lines, (change.caveats.get(figure.path, ()) for figure in figures.CHANGE), strict=True)
    return "\n".join("\n    ".join([line, *texts]) for line, texts in rows)


def opening(words: str) -> str:
    """With a capital, and with units such as mL as they are."""
    return words[:1].upper() + words[1:]


def place_words(entry: Entry) -> str:
    """Such as "right breast, 8 o'clock, lower outer quadrant, anterior third, 3 cm from the nipple"."""
    side, location = entry.measurements.side, entry.measurements.location
    if not location:  # It need not lie in a breast.
        return f"{side} side" if side else ""
    centimetres = math.floor(location.nipple_mm / 10 + 0.5)
    parts = (
        side and f"{side} breast",
        location.clock and f"{location.clock} o'clock",
        location.quadrant and f"{location.quadrant}{' quadrant' if location.clock else ''}",
        location.depth and f"{location.depth} third",
        f"{centimetres or 'under 1'} cm from the nipple",
    )
    return ", ".join(str(part) for part in parts if part)


def size_words(entry: Entry) -> str:
    """The three axes and the volume, or in a single slice the two diameters and the area."""
    if entry.lesion.is_gone:
        return NO_RESIDUAL
    size, reading = entry.measurements.size, figures.amount(entry.measurements)
    amount = f"{_roughly(float(reading.value or 0))} {reading.figure.unit}"
    is_flat = math.isnan(size.axes_mm[2])
    lengths = (size.in_plane_diameter_mm, size.perpendicular_mm) if is_flat else size.axes_mm
    across = f"{' × '.join(map(_millimetres, lengths))} mm"
    if size.foci > 1:  # To BI-RADS, a focus is a dot under 5 mm.
        across = f"{_millimetres(size.extent_mm)} mm in {size.foci} parts, the largest {across}"
        amount = f"together {amount}"
    elif size.longest_diameter_mm > lengths[0] + _SAME_LENGTH_MM:
        amount = f"longest diameter {_millimetres(size.longest_diameter_mm)} mm; {amount}"
    at_least = "at least " if Doubt.CUT_BY_IMAGE in entry.lesion.doubts else ""
    return f"{at_least}{across}{' in one slice' if size.slices == 1 else ''} ({amount})"


def kinetics_words(entry: Entry) -> str:
    """BI-RADS' initial and delayed class of the most suspicious curve. That of tissue which stays dark is noise."""
    kinetics = entry.measurements.kinetics
    if not kinetics or not (curve := kinetics.suspicious).initial:
        return ""
    if max(*curve.percent, *kinetics.mean.percent, kinetics.peak_enhancement_percent) < ENHANCED_PERCENT:
        return f"under {ENHANCED_PERCENT:g} % enhancement"
    return f"{curve.initial} initial enhancement{f' and {curve.delayed} kinetics' if curve.delayed else ''}"


def _roughly(amount: float) -> str:
    """Two digits, or the whole number."""
    return f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"


def _millimetres(length: float) -> str:
    return f"{max(length, 1):.0f}"

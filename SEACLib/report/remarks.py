"""Why figures are missing or fall short of the whole lesion, in sentences that every output repeats."""

from __future__ import annotations

from collections.abc import Iterator

from SEACLib.arguments import checked
from SEACLib.figures import FIGURES, FigureValue
from SEACLib.preparation import prepare
from SEACLib.preparation.timeline import INITIAL_S
from SEACLib.region import Region
from SEACLib.report.entry import Entry
from SEACLib.series import Series


def beyond_exam(region: Region, name: str = "The outline") -> Iterator[str]:
    """A sentence, if the region's file held more than the exam covers."""
    if region.beyond_ml:
        volume = FigureValue(FIGURES["beyond_exam_ml"], region.beyond_ml).text
        yield f"{name} reaches beyond the exam by {volume}, which no figure includes."


@checked
def remarks(series: Series, entry: Entry) -> Iterator[str]:
    yield from beyond_exam(entry.lesion)
    for name, reference in entry.references.items():
        yield from beyond_exam(reference, "The reference" if len(entry.references) == 1 else name)
    if entry.lesion.is_gone:
        yield "No residual enhancement does not exclude residual disease."
    if not (kinetics := entry.measurements.kinetics):
        return
    exam = prepare(series)
    if not exam.scale.has_percentages:
        yield f"{exam.scale.conclusion} So there are no classes, shares or FTV."
        return
    if exam.timeline.late is None and exam.timeline.early > exam.timeline.pre_contrast:
        yield f"The exam ends within {INITIAL_S / 60:g} minutes of the injection, so it has no delayed class or SER."
    elif exam.timeline.late is None:
        yield "The exam has one phase after contrast, so it has no delayed class or SER."
    if kinetics.ftv.box.is_empty:
        yield "The FTV's box lies outside the image."
    elif kinetics.ftv.box.size[2] == 1:
        yield "The FTV is that of one slice, not of the whole lesion."
    if entry.lesion.is_gone and kinetics.ftv_ml:
        yield "The FTV counts all that enhances in its box, such as vessels and glands."

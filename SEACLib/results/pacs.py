"""A finding as DICOM, for a PACS: its outline, its measurement report and its key images."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from PIL import Image

from SEACLib import figures
from SEACLib.geometry import Vector
from SEACLib.io.segments import COLOUR, SegmentContent
from SEACLib.io.source import referenced_images
from SEACLib.lesion import Doubt, Origin
from SEACLib.report import Entry, draw_overview, remarks, sentence
from SEACLib.report.captures import captioned_images
from SEACLib.report.overview import RESEARCH_USE
from SEACLib.report.wording import UNCHECKED, caveat_sentences, change_words
from SEACLib.results.record import DICOM_SEG
from SEACLib.series import DicomSource, Series

if TYPE_CHECKING:
    from pydicom import Dataset

    from SEACLib.io.dicom.sr_writer import Observations

DICOM_SR = "measurements.dcm"
KEY_IMAGES = ("key-slice.dcm", "key-surroundings.dcm", "key-overview.dcm")
DICOM_FILES = (DICOM_SEG, DICOM_SR, *KEY_IMAGES)
_PIXELS = 512
_ORIGINS = {
    Origin.COMPUTED: "outlined from clicks",
    Origin.EDITED: "outlined from clicks, then edited by hand",
    Origin.DRAWN: "outlined by hand or by another program",
    Origin.FOLLOWED: "carried over from an earlier visit",
    Origin.REVISED: "carried over from an earlier visit, then edited by hand",
}


def encode_dicom(
    series: Series,
    entry: Entry,
    *,
    with_report: bool = True,
    number: int = 1,
    colour: Vector = COLOUR,
    source: DicomSource | None = None,
    overview: Image.Image | None = None,
) -> dict[str, bytes]:
    """The SEG and, ``with_report``, the other `DICOM_FILES`. They refer to each other, so none is ever made alone.

    Args:
        number: Of the finding in its folder. The files of the second are ``lesion-2.dcm`` and so on.
        source: The images to refer to, if the series does not know them.
        overview: That of the entry, if it is drawn already.
    """
    from SEACLib.io.dicom.capture_writer import make_captures
    from SEACLib.io.dicom.derived import SourceImages, discreetly, encoded, new_series
    from SEACLib.io.dicom.seg_writer import make_seg
    from SEACLib.io.dicom.sr_writer import make_report

    with discreetly():
        images = SourceImages(source or referenced_images(series))
        seg = make_seg([SegmentContent(entry.lesion, colour, entry.is_proposed)], images)
        datasets: list[Dataset] = [seg]
        if with_report:
            found = _observations(series, entry, images.are_of_breasts)
            pictures = [(each.caption, each.image) for each in captioned_images(series, entry, _PIXELS)]
            sheet = [("Overview", overview or draw_overview(series, entry))]
            datasets.append(make_report(seg, images, found))
            for kind, shown in (("key images", pictures), ("overview", sheet)):
                datasets += make_captures(shown, images, new_series(kind, entry.lesion.name), found.side)
        names = (name.replace(".", f"-{number}.") if number > 1 else name for name in DICOM_FILES)
        return dict(zip(names, map(encoded, datasets), strict=False))


def dicom_files(names: Iterable[str]) -> list[str]:
    """Those of these names that `encode_dicom` gives."""
    return [name for name in names if re.sub(r"-\d+\.", ".", name) in DICOM_FILES]


def _observations(series: Series, entry: Entry, is_breast_exam: bool) -> Observations:
    from SEACLib.io.dicom.sr_writer import Observations

    measurements, doubts = entry.measurements, entry.lesion.doubts
    own = [each for section in figures.sections(measurements).values() for each in section]
    return Observations(
        figures=own + (figures.read(figures.CHANGE, entry.course.change) if entry.course else []),
        side=measurements.side,
        is_in_breast=measurements.location is not None or (is_breast_exam and Doubt.NOT_BREAST_TISSUE not in doubts),
        doubts=doubts,
        comments=list(_comments(series, entry)),
        parameters=list(_parameters(entry)),
    )


def _comments(series: Series, entry: Entry) -> Iterator[str]:
    yield sentence(entry)
    if entry.course:
        yield change_words(entry)
        yield from caveat_sentences(entry.course.change)
    if entry.is_proposed:
        yield UNCHECKED
    yield from (f"Check this outline. {doubt.value}" for doubt in entry.lesion.doubts)
    yield from remarks(series, entry)
    yield f"{RESEARCH_USE}."


def _parameters(entry: Entry) -> Iterator[str]:
    lesion, kinetics = entry.lesion, entry.measurements.kinetics
    method = f", method version {lesion.method_version}" if lesion.method_version else ""
    origin = "proposed without a click" if entry.is_proposed else _ORIGINS[lesion.origin]
    yield f"{origin}{method}, figures version {figures.FIGURES_VERSION}"
    if kinetics and math.isfinite(kinetics.ftv_ml):
        rule = lesion.ftv
        yield f"FTV thresholds: enhancement {rule.enhancement_percent:g} %, background {rule.background_percent:g} %"

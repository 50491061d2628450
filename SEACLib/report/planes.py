"""Outlines in the planes that show them best, for the report and for sheets of many cases."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from SEACLib.arguments import checked
from SEACLib.geometry import Box
from SEACLib.lesion import Lesion
from SEACLib.measurement import display_range, subtraction
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.report.annotation import annotated
from SEACLib.report.entry import Entry
from SEACLib.series import Series
from SEACLib.view import OUTLINE, Colour, View

REFERENCE: Colour = (64, 224, 240)
BED: Colour = (150, 170, 255)
_GAP_PIXELS = 2


def line_of(outline: Region) -> tuple[Colour, Region]:
    """What to draw of an outline, and in which colour: of a finding that is gone, where it was."""
    return (BED, outline.site) if isinstance(outline, Lesion) and outline.is_gone else (OUTLINE, outline)


@checked
def close_up(series: Series, entry: Entry, pixels: int, reference_box: Box | None = None) -> Image.Image:
    """An outline with its references, in three planes side by side or in its single slice. Each is ``pixels`` wide."""
    lesion, references = entry.lesion, [region.trimmed() for region in entry.references.values()]
    frame = reduce(or_, [each.box for each in references], lesion.site.box | (reference_box or lesion.box))
    views = largest_planes(lesion.site, frame, pixels)
    strip = Image.new("RGB", (len(views) * (pixels + _GAP_PIXELS) - _GAP_PIXELS, pixels), "white")
    for number, (view, image) in enumerate(zip(views, plain_images(series, views), strict=True)):
        if reference_box and not (reference_box & view.box).is_empty:
            image.paste(REFERENCE, mask=view.framed(reference_box))
        strip.paste(_outlined(image, view, references, lesion), (number * (pixels + _GAP_PIXELS), 0))
    return strip


def rival_images(
    series: Series, reference: Region, outlines: Sequence[Region | None], pixels: int
) -> list[Image.Image]:
    """Each outline, or its absence, with the reference. All show the same part of the reference's largest slice."""
    frame = reduce(or_, [each.box for each in outlines if each], reference.box)
    view = View.holding(series.grid, series.grid.around(frame, 2).in_slice(reference.largest_slice()), 2, pixels)
    (plain,) = plain_images(series, [view])
    return [_outlined(plain.copy(), view, [reference], outline) for outline in outlines]


def largest_planes(region: Region, frame: Box, pixels: int) -> list[View]:
    """Around ``frame``: the slice in which a region is largest and, unless that is its only one, the two across it."""
    k = region.largest_slice()
    if region.box.size[2] == 1:
        return [View.around(region.grid, frame.in_slice(k), k, pixels)]
    view = View.around(region.grid, frame, k, pixels)
    return [view, view.across(region, 0, frame), view.across(region, 1, frame)]


def plain_images(series: Series, views: Sequence[View]) -> list[Image.Image]:
    """The subtraction, or else the first contrast, in the grey levels of the first view."""
    exam = prepare(series)
    planes = [subtraction(series, view.box) if series.dynamic else exam.image(0, view.box) for view in views]
    white = display_range(planes[0])[1]
    return [view.grey(plane, view.shown, white) for view, plane in zip(views, planes, strict=True)]


def projected(maxima: NDArray, box: Box, view: View, white: float) -> Image.Image:
    """A picture of the maxima through a box, across the view's plane."""
    return view.grey(maxima, view.grid.cropped(_in_plane(box, view)), white)


def shadow(region: Region, view: View) -> Region:
    """What a region covers of the view's plane, seen across it."""
    return Region(region.grid, _in_plane(region.box, view), region.inside.max(axis=2 - view.normal, keepdims=True))


def _in_plane(box: Box, view: View) -> Box:
    corners = np.array([box.start, np.subtract(box.stop, 1)])
    corners[:, view.normal] = round(view.centre[view.normal])
    return Box.spanning(corners)


def _outlined(image: Image.Image, view: View, references: Sequence[Region], outline: Region | None) -> Image.Image:
    for reference in references:
        image.paste(REFERENCE, mask=view.outlined(reference))
    if outline:
        colour, line = line_of(outline)
        image.paste(colour, mask=view.outlined(line))
    return annotated(image, view)

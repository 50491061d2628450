"""The subtraction MIPs of a whole exam, with its findings numbered."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from SEACLib.anatomy import Breast
from SEACLib.geometry import Box, Floats, Grid
from SEACLib.measurement import display_range, in_breasts, subtraction
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.report.annotation import Picture, annotated, font, plane_name
from SEACLib.report.planes import line_of, projected, shadow
from SEACLib.series import Series
from SEACLib.view import LETTERED_PIXELS, OUTLINE, Colour, View

NIPPLE: Colour = (120, 200, 255)
_WIDE_PIXELS, _SIDE_PIXELS = 1200, 360
"""The widths of the picture of both breasts, and of the two that are stacked beside it."""
_HEIGHT_PIXELS, _LOW_PIXELS, _MANY = 720, 540, 4
"""From so many findings on, the lower pictures leave their summary room on the page."""
_BADGE_PIXELS = 18
"""The radius of a number's disc."""


def numbered_mips(series: Series, findings: Sequence[Region]) -> list[Picture]:
    """Both breasts from below and each from the side, or else three planes, or a single slice. Contrasts have none."""
    if not series.dynamic:
        return []
    anatomy, lines = prepare(series).anatomy, list(map(line_of, findings))
    findings = [region for _, region in lines]
    box = reduce(or_, [each.box for each in findings], anatomy.box if anatomy else series.grid.box)
    rise, breasts = _rise(series, box, findings), anatomy.named if anatomy else {}
    white = display_range(rise.max(axis=0), 99.7)[1]
    height, pictures = _HEIGHT_PIXELS if len(findings) < _MANY else _LOW_PIXELS, []
    for caption, view, part, shown in _views(series.grid, box, breasts, height):
        maxima = rise[part.within(box).slices].max(axis=2 - view.normal, keepdims=True)
        image = projected(maxima, part, view, white)
        for nipple in (view.points(breast.nipple_lps) for breast in shown if breast.nipple_lps):
            image.paste(NIPPLE, mask=view.stroked(*(nipple + arm for arm in ([(-7, 0), (7, 0)], [(0, -7), (0, 7)]))))
        seen = {n: (colour, shadow(each, view)) for n, (colour, each) in enumerate(lines, 1) if each.on(part).any()}
        _number(annotated(image, view), view, seen)
        pictures.append(Picture(caption, image))
    return pictures


def _rise(series: Series, box: Box, findings: Sequence[Region]) -> Floats:
    """The subtraction in the breasts, and in all of each finding: that may reach into the skin or the chest."""
    rise = subtraction(series, box)
    own = [(part := rise[each.box.within(box).slices], each.inside, part[each.inside]) for each in findings]
    in_breasts(series, rise, box)
    for part, inside, values in own:
        part[inside] = values
    return rise


def _views(
    grid: Grid, box: Box, breasts: Mapping[str, Breast], height: int
) -> Iterator[tuple[str, View, Box, Iterable[Breast]]]:
    """Each picture's caption and view, the part of the box that it looks through, and the breasts in that."""
    if len(breasts) < 2:
        for normal in (2, 0, 1) if box.size[2] > 1 else (2,):
            view = View.holding(grid, box, normal, LETTERED_PIXELS)
            yield plane_name(view), view, box, breasts.values()
        return
    sideways, _, upwards = np.abs(np.reshape(grid.direction, (3, 3))).argmax(axis=1).tolist()
    view = View.holding(grid, box, upwards, _WIDE_PIXELS, height / _WIDE_PIXELS)
    yield plane_name(view), view, box, breasts.values()
    view = View.holding(grid, box, sideways, _SIDE_PIXELS, height / 2 / _SIDE_PIXELS)
    tips = grid.to_ijk([breast.tip_lps for breast in breasts.values()])[:, sideways]
    for (name, breast), tip in zip(breasts.items(), tips, strict=True):
        corners = np.array([box.start, box.stop])
        corners[int(tip < tips.mean()), sideways] = round(tips.mean())
        yield name, view, Box(*corners), [breast]


def _number(image: Image.Image, view: View, shadows: dict[int, tuple[Colour, Region]]) -> None:
    """Outline each, and put its number where it hides least: clear of all outlines and numbers, near, and on dark."""
    if not shadows:
        return
    hidden = np.asarray(image.convert("L"), np.float32) / 255
    covered = {number: np.asarray(view.filled(region)) > 0 for number, (_, region) in shadows.items()}
    layers = np.sum(list(covered.values()), axis=0, dtype=np.float32)
    hidden[layers > 0] = 20
    hidden[: 2 * _BADGE_PIXELS, : 7 * _BADGE_PIXELS] = 20  # where the page puts the caption
    for colour, region in shadows.values():
        image.paste(colour, mask=view.outlined(region))
    for number, (colour, region) in shadows.items():
        place, edge = _free_place(hidden, layers - covered[number], view.points(region.positions))
        image.paste(colour, mask=view.stroked((edge, place)))
        _draw_badge(image, place, number)
        x, y = place.round().astype(int)
        hidden[max(y - _BADGE_PIXELS, 0) : y + _BADGE_PIXELS, max(x - _BADGE_PIXELS, 0) : x + _BADGE_PIXELS] = 50


def _free_place(hidden: NDArray, others: NDArray, points: Floats) -> tuple[Floats, Floats]:
    """A place beyond the outermost of (x, y) points in some direction, and that point, away from ``others``."""
    angles = np.radians(np.arange(-45, 315, 15))
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    edges, reaches = points[(points @ rays.T).argmax(axis=0)], _BADGE_PIXELS * np.array([2, 3, 4.5])
    places = (edges + reaches[:, None, None] * rays).clip(
        _BADGE_PIXELS, np.subtract(hidden.shape[::-1], _BADGE_PIXELS + 1)
    )
    costs = _around(hidden, places) + 20 * _around(others, edges) + reaches[:, None] / (25 * _BADGE_PIXELS)
    reach, ray = np.unravel_index(costs.argmin(), costs.shape)
    return places[reach, ray], edges[ray]


def _around(image: NDArray, places: Floats) -> Floats:
    """The mean of an image around (x, y) places, over a little more than a number's disc."""
    means = ndimage.uniform_filter(image, 2 * _BADGE_PIXELS + 6)
    return ndimage.map_coordinates(means, np.moveaxis(places, -1, 0)[::-1], order=0, mode="nearest")


def _draw_badge(image: Image.Image, place: Floats, number: int) -> None:
    disc = Image.new("L", (8 * _BADGE_PIXELS,) * 2)
    ImageDraw.Draw(disc).ellipse((0, 0, *disc.size), 255)
    x, y = place.round().astype(int).tolist()
    image.paste(OUTLINE, (x - _BADGE_PIXELS, y - _BADGE_PIXELS), disc.reduce(4))
    ImageDraw.Draw(image).text((x, y), str(number), "black", font(_BADGE_PIXELS + 6), "mm", stroke_width=0.5)

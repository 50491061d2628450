"""One picture of a result. It is drawn with Pillow alone, since a cohort needs hundreds."""

from __future__ import annotations

from collections.abc import Iterator

from PIL import Image, ImageDraw

from SEACLib.measurement import CURVE_COLOURS
from SEACLib.report.chart import SIDE, Chart, curve_chart
from SEACLib.report.entry import Entry
from SEACLib.report.pictures import OUTLINE, REFERENCE, Picture, font, key_images
from SEACLib.report.rows import Row, headline_rows
from SEACLib.report.view import Colour
from SEACLib.series import Series

COLUMNS, GAP, HEADER, CAPTION, FOOTER = 4, 12, 72, 28, 30
PAPER, PANEL, RULE = (17, 20, 26), (27, 31, 40), (52, 58, 70)
INK, MUTED, WARNING = (238, 241, 246), (150, 160, 176), (255, 160, 90)


def draw_overview(series: Series, entry: Entry) -> Image.Image:
    """The main figures, the key images with the outline, the curves and any doubts."""
    chart = curve_chart(series, entry.measurements)
    pictures = [*key_images(series, entry, SIDE), Picture(chart.caption, _draw_chart(chart))]
    rows = -(-len(pictures) // COLUMNS)
    bottom = HEADER + rows * (SIDE + CAPTION)
    sheet = Image.new("RGB", (GAP + COLUMNS * (SIDE + GAP), bottom + FOOTER + 20 * bool(entry.doubts)), PAPER)
    draw = ImageDraw.Draw(sheet)
    _draw_headline(draw, headline_rows(entry))
    for number, picture in enumerate(pictures):
        row, column = divmod(number, COLUMNS)
        x, y = GAP + column * (SIDE + GAP), HEADER + row * (SIDE + CAPTION)
        sheet.paste(picture.image, (x, y))
        draw.text((x, y + SIDE + 4), picture.caption, INK, font(13))
    _draw_key(draw, dict(_key(entry)), GAP, bottom + 12)
    draw.text((sheet.width - GAP, bottom + 12), "SEAC, for research use only", MUTED, font(12), "rm")
    if entry.doubts:
        doubts = " ".join(doubt.value for doubt in entry.doubts)
        draw.text((GAP, bottom + 34), f"Check this outline. {doubts}", WARNING, font(13), "lm")
    return sheet


def _key(entry: Entry) -> Iterator[tuple[str, Colour]]:
    yield "outline", OUTLINE
    if entry.references:
        yield "reference", REFERENCE
    if (kinetics := entry.measurements.kinetics) and kinetics.shares:
        for kind, colour in CURVE_COLOURS.items():
            yield f"{kind.name.lower()} {100 * kinetics.shares[kind.name.lower()]:.0f} %", colour


def _draw_headline(draw: ImageDraw.ImageDraw, rows: list[Row]) -> None:
    x = float(GAP)
    for row in rows:
        text = row.text.replace("mm²", "sq mm")
        draw.text((x, 12), row.label, MUTED, font(12))
        draw.text((x, 29), text, INK, font(23))
        x += 44 + max(font(12).getlength(row.label), font(23).getlength(text))


def _draw_key(draw: ImageDraw.ImageDraw, colours: dict[str, Colour], x: float, y: float) -> None:
    for name, colour in colours.items():
        draw.rectangle((x, y - 4, x + 8, y + 4), colour)
        draw.text((x + 14, y), name, MUTED, font(12), "lm")
        x += 30 + font(12).getlength(name)


def _draw_chart(chart: Chart) -> Image.Image:
    """Lines are drawn three times too large and reduced, as Pillow does not smooth them."""
    left, _, right, bottom = chart.frame
    large = Image.new("RGB", (3 * SIDE, 3 * SIDE), PANEL)
    draw = ImageDraw.Draw(large)
    for y in chart.y_ticks.values():
        draw.line((3 * left, 3 * y, 3 * right, 3 * y), RULE, 3)
    for line in chart.lines:
        points = [(3 * x, 3 * y) for x, y in line.points]
        draw.line(points, line.colour, 5, "curve")
        for x, y in points:
            draw.ellipse((x - 8, y - 8, x + 8, y + 8), line.colour)
    image = large.reduce(3)
    draw = ImageDraw.Draw(image)
    for label, y in chart.y_ticks.items():
        draw.text((left - 7, y), label, MUTED, font(11), "rm")
    for label, x in chart.x_ticks.items():
        draw.text((x, bottom + 7), label, MUTED, font(11), "mt")
    draw.text((right + 4, SIDE - 11), chart.x_label, MUTED, font(12), "rm")
    _draw_key(draw, {line.name: line.colour for line in chart.lines}, 8, SIDE - 11)
    return image

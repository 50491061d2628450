"""One picture of a result."""

from __future__ import annotations

from textwrap import wrap

from PIL import Image, ImageDraw

from SEACLib.arguments import checked
from SEACLib.figures import FigureValue
from SEACLib.report.annotation import font
from SEACLib.report.chart import DARK, curve_chart
from SEACLib.report.entry import Entry
from SEACLib.report.pictures import colour_key, key_images
from SEACLib.report.remarks import remarks
from SEACLib.report.wording import UNCHECKED, caveat_sentences, change_words, sentence
from SEACLib.series import Series
from SEACLib.view import Colour

SIDE, COLUMNS, GAP, HEADER, CAPTION, FOOTER = 256, 4, 12, 72, 28, 30
LINE, LINE_LETTERS = 20, 160
RESEARCH_USE = "SEAC, for research use only"
PAPER, INK, MUTED, WARNING = (17, 20, 26), (238, 241, 246), (150, 160, 176), (255, 160, 90)


@checked
def draw_overview(series: Series, entry: Entry) -> Image.Image:
    """The main figures, the key images with the outline, the curves, the sentence, and any doubts and remarks."""
    pictures = key_images(series, entry, SIDE)
    pictures += [] if entry.lesion.is_gone else [curve_chart(series, entry.measurements, SIDE, DARK)]
    doubts = " ".join(doubt.value for doubt in entry.lesion.doubts)
    warnings = [*([f"Check this outline. {doubts}"] if doubts else []), *remarks(series, entry)]
    warnings = [UNCHECKED, *warnings] if entry.is_proposed else warnings
    if entry.course:
        warnings += caveat_sentences(entry.course.change)
    texts = [(sentence(entry), INK), (change_words(entry), INK), *((warning, WARNING) for warning in warnings)]
    lines = [(line, colour) for text, colour in texts for line in wrap(_lettered(text), LINE_LETTERS)]
    rows = -(-len(pictures) // COLUMNS)
    bottom = HEADER + rows * (SIDE + CAPTION)
    sheet = Image.new("RGB", (GAP + COLUMNS * (SIDE + GAP), bottom + FOOTER + LINE * len(lines)), PAPER)
    draw = ImageDraw.Draw(sheet)
    _draw_headline(draw, entry.headline, sheet.width - 2 * GAP)
    for number, picture in enumerate(pictures):
        row, column = divmod(number, COLUMNS)
        x, y = GAP + column * (SIDE + GAP), HEADER + row * (SIDE + CAPTION)
        sheet.paste(picture.image, (x, y))
        draw.text((x, y + SIDE + 4), picture.caption, INK, font(13))
    _draw_key(draw, colour_key(entry), GAP, bottom + 12)
    draw.text((sheet.width - GAP, bottom + 12), RESEARCH_USE, MUTED, font(12), "rm")
    for number, (line, colour) in enumerate(lines):
        draw.text((GAP, bottom + 34 + LINE * number), line, colour, font(13), "lm")
    return sheet


def _lettered(text: str) -> str:
    """In the letters that the `font` has."""
    return text.replace("mm²", "sq mm").replace("×", "x")


def _draw_headline(draw: ImageDraw.ImageDraw, rows: list[FigureValue], room: int) -> None:
    texts = [(row.label, _lettered(row.text)) for row in rows]
    widths = [max(font(12).getlength(label), font(23).getlength(text)) for label, text in texts]
    x, space = float(GAP), min(44, (room - sum(widths)) / (len(rows) - 1))
    for (label, text), width in zip(texts, widths, strict=True):
        draw.text((x, 12), label, MUTED, font(12))
        draw.text((x, 29), text, INK, font(23))
        x += width + space


def _draw_key(draw: ImageDraw.ImageDraw, colours: dict[str, Colour], x: float, y: float) -> None:
    for name, colour in colours.items():
        draw.rectangle((x, y - 4, x + 8, y + 4), colour)
        draw.text((x + 14, y), name, MUTED, font(12), "lm")
        x += 30 + font(12).getlength(name)

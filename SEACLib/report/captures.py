"""Key images that are seen without a page around them, and so say themselves what they show."""

from __future__ import annotations

from PIL import Image, ImageDraw

from SEACLib.report.annotation import Picture, font
from SEACLib.report.entry import Entry
from SEACLib.report.overview import CAPTION, GAP, INK, MUTED, PAPER, RESEARCH_USE, WARNING
from SEACLib.report.pictures import measuring_images
from SEACLib.report.wording import UNCHECKED
from SEACLib.series import Series


def captioned_images(series: Series, entry: Entry, pixels: int) -> list[Picture]:
    """The slice with the diameters, and the lesion's surroundings. Both have one size."""
    warning = UNCHECKED if entry.is_proposed else "Check this outline." if entry.lesion.doubts else ""
    return [
        Picture(each.caption, _captioned(each, pixels, warning)) for each in measuring_images(series, entry, pixels)
    ]


def _captioned(picture: Picture, pixels: int, warning: str) -> Image.Image:
    sheet = Image.new("RGB", (pixels, pixels + CAPTION * (2 if warning else 1)), PAPER)
    sheet.paste(picture.image)
    draw, middle = ImageDraw.Draw(sheet), pixels + CAPTION // 2
    draw.text((GAP, middle), picture.caption, INK, font(15), "lm")
    draw.text((pixels - GAP, middle), RESEARCH_USE, MUTED, font(12), "rm")
    draw.text((GAP, middle + CAPTION), warning, WARNING, font(15), "lm")
    return sheet

"""Self-contained HTML pages. Templates extend ``page.html``, and every value that they show is escaped."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING, Any

from PIL import Image

from SEACLib import __version__
from SEACLib.evaluation import Comparison, agreement
from SEACLib.measurement import CURVE_COLOURS
from SEACLib.report.chart import curve_chart
from SEACLib.report.entry import Entry
from SEACLib.report.pictures import DIFFERENCES, OUTLINE, REFERENCE, difference_image, key_images
from SEACLib.report.rows import Row, comparison_rows, headline_rows, measurement_sections, symmetric_rows
from SEACLib.series import Series

if TYPE_CHECKING:
    from jinja2 import Environment

PIXELS = 384


def render_report(series: Series, entries: Sequence[Entry]) -> str:
    """The printable report of one or several lesions. Nothing in it names the patient, the source or the date."""
    return render_page("report.html", series=series, lesions=[_lesion(series, entry) for entry in entries])


def render_page(template: str, **values: Any) -> str:
    """Fill a file of ``templates/``. Its filter ``data_uri`` embeds a Pillow image."""
    return _environment().get_template(template).render(version=__version__, **values)


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("SEACLib.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["data_uri"] = _data_uri
    return environment


def _data_uri(image: Image.Image) -> str:
    file = BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _lesion(series: Series, entry: Entry) -> dict[str, Any]:
    kinetics = entry.measurements.kinetics
    key = {"outline": OUTLINE} | ({"reference": REFERENCE} if entry.references else {})
    if kinetics and kinetics.shares:
        key |= {kind.name.lower(): colour for kind, colour in CURVE_COLOURS.items()}
    return {
        "entry": entry,
        "headline": headline_rows(entry),
        "pictures": key_images(series, entry, PIXELS),
        "key": key,
        "chart": curve_chart(series, entry.measurements),
        "sections": measurement_sections(entry.measurements),
        "comparisons": _columns(entry.comparisons),
        "differences": [difference_image(series, entry, name, PIXELS) for name in entry.references],
        "difference_key": DIFFERENCES,
        "agreement": {pair: symmetric_rows(comparison) for pair, comparison in agreement(entry.references).items()},
        "settings": asdict(entry.settings) if entry.settings else {},
    }


def _columns(comparisons: Mapping[str, Comparison]) -> list[tuple[Row, ...]]:
    """For each measure, its row of every comparison."""
    return list(zip(*map(comparison_rows, comparisons.values()), strict=True))

"""Lesions for people to read: tables, pictures and the printable page."""

from SEACLib.report.entry import Entry
from SEACLib.report.overview import draw_overview
from SEACLib.report.page import render_page, render_report
from SEACLib.report.pictures import close_up
from SEACLib.report.rows import (
    Row,
    as_text,
    comparison_rows,
    headline_rows,
    measurement_rows,
    measurement_sections,
    write_measurements,
)

__all__ = [
    "Entry",
    "Row",
    "as_text",
    "close_up",
    "comparison_rows",
    "draw_overview",
    "headline_rows",
    "measurement_rows",
    "measurement_sections",
    "render_page",
    "render_report",
    "write_measurements",
]

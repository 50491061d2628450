"""Lesions for people to read: tables, pictures and the printable page."""

from SEACLib.report.document import render_report
from SEACLib.report.entry import Entry
from SEACLib.report.overview import draw_overview
from SEACLib.report.page import render_page
from SEACLib.report.planes import close_up
from SEACLib.report.remarks import remarks
from SEACLib.report.table import encode_measurements, write_measurements
from SEACLib.report.wording import change_table, change_words, sentence

__all__ = [
    "Entry",
    "change_table",
    "change_words",
    "close_up",
    "draw_overview",
    "encode_measurements",
    "remarks",
    "render_page",
    "render_report",
    "sentence",
    "write_measurements",
]

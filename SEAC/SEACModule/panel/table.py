"""A table of figures."""

from __future__ import annotations

from collections.abc import Sequence

import qt

from SEACModule.panel.section import Widget, named


def compactTable(name: str) -> Widget:
    """It is read-only, and leaves the keys to the shortcuts."""
    table = named(qt.QTableWidget(), name)
    table.editTriggers, table.selectionMode = qt.QAbstractItemView.NoEditTriggers, qt.QAbstractItemView.NoSelection
    table.focusPolicy, table.showGrid, table.alternatingRowColors, table.wordWrap = qt.Qt.NoFocus, False, True, False
    table.verticalHeader().hide()
    table.verticalHeader().minimumSectionSize = 1
    table.verticalHeader().defaultSectionSize = table.fontMetrics().height() + 4
    return table


class FigureTable:
    """Read-only, and as tall as its rows, or ``maxRows`` of them. A row of one cell is a heading."""

    def __init__(self, name: str, maxRows: int | None = None) -> None:
        self._maxRows = maxRows
        self.widget = table = compactTable(name)
        table.verticalScrollBarPolicy = qt.Qt.ScrollBarAsNeeded if maxRows else qt.Qt.ScrollBarAlwaysOff
        table.hide()
        self._shown: object = None
        self._subject: object = None

    def show(
        self, subject: object, rows: Sequence[Sequence[str]], header: Sequence[str] = (), isPending: bool = False
    ) -> None:
        """While new figures of the same subject are pending the old stay, greyed, so that the panel does not jump."""
        table, isPending, self._subject = self.widget, isPending and subject is self._subject, subject
        table.enabled = not isPending
        if isPending or (rows, header) == self._shown:
            return
        self._shown = rows, header
        table.visible = bool(rows)
        table.clear()
        table.clearSpans()
        table.setRowCount(len(rows))
        table.setColumnCount(columns := max(map(len, rows), default=1))
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                table.setItem(row, column, _item(text, isFigure=column > 0, isHeading=len(cells) == 1))
            if len(cells) == 1 < columns:
                table.setSpan(row, 0, 1, columns)
        table.setHorizontalHeaderLabels(list(header))
        top = table.horizontalHeader()
        top.visible = bool(header)
        for column in range(columns):
            top.setSectionResizeMode(column, qt.QHeaderView.ResizeToContents if column else qt.QHeaderView.Stretch)
        height = len(rows[: self._maxRows]) * table.verticalHeader().defaultSectionSize
        table.setFixedHeight(height + bool(header) * top.sizeHint.height() + 4)


def _item(text: str, isFigure: bool, isHeading: bool) -> object:
    item = qt.QTableWidgetItem(text)
    item.setTextAlignment(qt.Qt.AlignVCenter | (qt.Qt.AlignRight if isFigure else qt.Qt.AlignLeft))
    font = item.font()
    font.setBold(isHeading)
    item.setFont(font)
    return item

"""File dialogs. They start where the last one ended."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import qt
import slicer

from SEACModule.panel.section import Widget


def chooseFolder(title: str) -> list[Path]:
    return _run(_dialog(title, qt.QFileDialog.Directory))


def chooseFiles(title: str, *, several: bool) -> list[Path]:
    return _run(_dialog(title, qt.QFileDialog.ExistingFiles if several else qt.QFileDialog.ExistingFile))


def chooseTarget(title: str, stem: str, formats: Mapping[str, str]) -> Path | None:
    """A file to write, which the user has agreed to replace if it exists. ``formats`` names each suffix."""
    dialog = _dialog(title, qt.QFileDialog.AnyFile)
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}

    def setFormat(chosen: str) -> None:
        dialog.defaultSuffix = suffixes[chosen]
        dialog.selectFile(stem + suffixes[chosen])

    dialog.acceptMode = qt.QFileDialog.AcceptSave
    dialog.setNameFilters(list(suffixes))
    dialog.connect("filterSelected(QString)", setFormat)
    setFormat(next(iter(suffixes)))
    return next(iter(_run(dialog)), None)


def _dialog(title: str, mode: int) -> Widget:
    dialog = qt.QFileDialog(slicer.util.mainWindow(), title)
    dialog.fileMode = mode
    return dialog


def _run(dialog: Widget) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec_() else []
    dialog.deleteLater()
    return paths

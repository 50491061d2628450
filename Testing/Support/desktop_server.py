"""Runs inside Slicer: answers the requests of `desktop.application`, each on an empty scene with the module open."""

import json
import os
import runpy
import sys
import traceback
import warnings
from pathlib import Path

import qt
import slicer

MAILBOX = Path(os.environ["SEAC_MAILBOX"])
sys.path += [str(Path(__file__).parent), str(MAILBOX / "packages")]
warnings.filterwarnings("error", category=DeprecationWarning, module="SEAC")
_LEVEL, _ORIGIN = 2, 3  # columns of the error log
_OF_SLICER = (
    "In vtkmSlice.cxx",  # from a VTK that was built with Viskores, whenever a box or a brush is drawn
    "Geometric issues were found",  # the DICOM module's advice on what it loads
    "No geometry information available",  # and on any secondary capture
    "and vtkSlicerMarkupsLogic with priority 0 already exists",
    "SetColumnLongName is deprecated",  # its own reader of measurement reports calls this and the next
    "SetUseColumnNameAsColumnHeader is deprecated",
)


def loggedErrors():
    """Errors and warnings since the last call. But for deprecations, Qt's are about the display and the desktop."""
    slicer.app.processEvents()
    log = slicer.app.errorLogModel()
    entries = [
        (log.index(row, _LEVEL).data(), log.index(row, _ORIGIN).data(), log.logEntryDescription(row))
        for row in range(log.logEntryCount())
    ]
    log.clear()
    return [
        f"Logged by {origin}: {text}"
        for level, origin, text in entries
        if level in ("Warning", "Error", "Critical", "Fatal")
        and (origin != "Qt" or "deprecat" in text.lower())
        and text.strip()
        if level != "Warning" or not any(words in text for words in _OF_SLICER)
    ]


def answer(request):
    from desktop_user import User

    user = User()
    try:
        return runpy.run_path(request["file"])[request["name"]](user, **request["arguments"])
    finally:
        user.leave()


def poll():
    if not (MAILBOX / "request").exists():
        qt.QTimer.singleShot(20, poll)
        return
    text = (MAILBOX / "request").read_text()
    (MAILBOX / "request").unlink()
    request = json.loads(text, object_hook=lambda value: Path(value["path"]) if [*value] == ["path"] else value)
    if request is None:
        slicer.util.exit()
        return
    result, errors = None, []
    try:
        result = answer(request)
    except Exception:  # noqa: BLE001 - the test fails with it
        errors.append(traceback.format_exc())
    (MAILBOX / "answer").write_text(json.dumps({"result": result, "errors": errors + loggedErrors()}))
    (MAILBOX / "answer").replace(MAILBOX / "reply")
    poll()


qt.QTimer.singleShot(0, poll)

"""Runs the application's one workspace from Qt's event loop."""

from functools import cache

import qt
import slicer

from SEACModule.scene.workspace import Workspace


@cache
def sharedWorkspace() -> Workspace:
    timer = qt.QTimer()
    timer.setSingleShot(True)
    workspace = Workspace(slicer.mrmlScene, onWake=lambda: timer.start(0))

    def tick() -> None:
        if workspace.tick():
            timer.start(0)

    def close() -> None:
        workspace.close()
        timer.stop()
        sharedWorkspace.cache_clear()

    timer.connect("timeout()", tick)
    slicer.app.connect("aboutToQuit()", close)
    workspace.wake()
    return workspace

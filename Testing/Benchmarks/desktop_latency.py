"""How long the user waits in the Slicer application, on a full-size exam of 448 × 448 × 160 × 5.

    python Testing/Benchmarks/desktop_latency.py

The exam is a generated lesion in a frame of noise. Each figure is a median of five, and is also given in G, the time
of Grow from seeds on a 60 mm cube. "Blocked" is the longest gap between the ticks of a 1 ms timer.
"""

import statistics
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from SEACLib.geometry import Box
from SEACLib.phantom import LesionSpec, make_exam

SIZE, REPEATS = (448, 448, 160), 5


def full_size_exam():
    exam = make_exam(LesionSpec("lobulated", 20), spacing=(0.76, 0.76, 1.1), surround_mm=40)
    small = exam.series.grid
    box = small.box.shifted(np.subtract(SIZE, small.size) // 2)
    phases = np.random.default_rng(0).integers(0, 20, (5, *SIZE[::-1]), np.int16)
    phases[:, *box.slices] = exam.series.phases
    grid = small.cropped(Box((0, 0, 0), SIZE).within(box))
    return replace(exam.series, phases=tuple(phases), grid=grid), tuple(np.add(exam.click, box.start).tolist())


def measure_in_slicer(user):
    """Runs inside Slicer. For each action: seconds until its result is drawn, and seconds blocked."""
    import qt
    import slicer

    series, click = full_size_exam()
    workspace = user.workspace
    workspace.add(series, "Exam")
    user.wait()
    view = slicer.app.layoutManager().sliceWidget("Red").sliceView()

    def timed(act):
        """``act`` calls what it is given just before the mouse event that starts the work."""
        ticks, drawn, timer = [], [], qt.QTimer()
        before = workspace.lesion.outline

        def noteDrawn(*_event):
            if workspace.lesion.outline is not before and ticks:
                drawn.append(time.perf_counter())

        def start():
            ticks.append(time.perf_counter())
            timer.start(1)

        timer.connect("timeout()", lambda: ticks.append(time.perf_counter()))
        observer = view.renderWindow().AddObserver("EndEvent", noteDrawn)
        act(start)
        user.wait(lambda: drawn, 10)
        timer.stop()
        view.renderWindow().RemoveObserver(observer)
        return drawn[0] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))

    def redraw():
        start = time.perf_counter()
        slicer.util.forceRenderAllViews()
        return (time.perf_counter() - start,) * 2

    def exclude(start):
        user.type("E")
        user.clickVoxel((workspace.lesion.region.box.stop[0] - 3, *click[1:]), onRelease=start)

    def sweep(start):
        user.slide("alphaSlider", *np.linspace(0.55, 0.15, 20), onRelease=start)

    actions = {
        "First click": lambda start: user.clickVoxel(click, onRelease=start),
        "New β": lambda start: (
            start(),
            user.find("betaSlider").triggerAction(qt.QSlider.SliderPageStepAdd),
            user.wait(),
        ),
        "End of 20 quick slider moves": sweep,
        "Exclude click": exclude,
    }
    figures = {name: [] for name in (*actions, "Slicer redraws its views")}
    for _ in range(REPEATS):
        for name, act in actions.items():
            figures[name].append(timed(act))
        figures["Slicer redraws its views"].append(redraw())
        workspace.exam.removeLesion(workspace.lesion)
        user.wait()
    return {name: [statistics.median(column) for column in zip(*runs, strict=True)] for name, runs in figures.items()}


def main():
    sys.path.append(str(Path(__file__).parents[1] / "Support"))
    import desktop
    from peers import grow_from_seeds_seconds

    if reason := desktop.why_unavailable():
        sys.exit(f"This benchmark {reason}.")
    with desktop.application() as call:
        figures = call(Path(__file__).resolve(), "measure_in_slicer")
    unit = grow_from_seeds_seconds(*full_size_exam())
    print(f"G = {1000 * unit:.0f} ms\n\n| Action | Until drawn | In G | Longest blocked |\n|---|---|---|---|")
    for name, (waited, blocked) in figures.items():
        print(f"| {name} | {1000 * waited:.0f} ms | {waited / unit:.2f} | {1000 * blocked:.0f} ms |")


if __name__ == "__main__":
    main()

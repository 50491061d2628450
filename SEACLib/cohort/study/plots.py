"""The figures of the study."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from SEACLib.cohort.study.scores import Scores
from SEACLib.cohort.study.trials import PRESETS, REPRESENTATIONS, Design
from SEACLib.geometry import Floats
from SEACLib.report.plotting import rendered

_PANELS = {
    "Boundary term alone": ("boundary", REPRESENTATIONS),
    "Region term alone": ("region", REPRESENTATIONS),
    "Hybrid, weights held out": ("hybrid", REPRESENTATIONS),
    "Presets": ("preset", PRESETS),
}


def plot_dice(scores: Scores) -> Image.Image:
    """Each patient's Dice with each method."""
    figure = Figure((12, 3.8), dpi=130, layout="constrained")
    panels = figure.subplots(1, len(_PANELS), sharey=True, width_ratios=[len(names) for _, names in _PANELS.values()])
    for axes, (title, (experiment, methods)) in zip(panels, _PANELS.items(), strict=True):
        for position, method in enumerate(methods):
            _strip(axes, position, scores.of_patients(experiment, method, "dice").ravel())
        axes.set_xticks(range(len(methods)), [name.replace(" ", "\n") for name in methods.values()], fontsize=8)
        axes.set(title=title, ylim=(-0.02, 1.02), xlim=(-0.5, len(methods) - 0.5))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Dice of each patient, and the mean")
    return rendered(figure)


def plot_weights(scores: Scores, design: Design) -> Image.Image:
    """Mean Dice over the grid of α and β."""
    figure = Figure((12, 3.5), dpi=130, layout="constrained")
    count, ticks = len(design.weights), [f"{weight:g}" for weight in design.weights]
    for axes, (method, title) in zip(figure.subplots(1, len(REPRESENTATIONS)), REPRESENTATIONS.items(), strict=True):
        dice = scores.of_patients("grid", method, "dice").mean(axis=0).reshape(count, count)
        axes.imshow(dice, origin="lower", vmin=0, vmax=1)
        for (row, column), value in np.ndenumerate(dice):
            style = {
                "color": "black" if value > 0.55 else "white",
                "weight": "bold" if value == dice.max() else "normal",
            }
            axes.text(column, row, f"{value:.2f}".removeprefix("0"), style, ha="center", va="center", fontsize=7.5)
        axes.set_xticks(range(count), ticks, fontsize=8)
        axes.set_yticks(range(count), ticks, fontsize=8)
        axes.set(title=title, xlabel="β (boundary)", ylabel="α (region)")
    figure.suptitle("Mean Dice at each pair of weights")
    return rendered(figure)


def _strip(axes: Axes, position: int, values: Floats) -> None:
    axes.plot(position + np.linspace(-0.2, 0.2, values.size), values, "o", color="#1f5c99", markersize=4, alpha=0.6)
    axes.hlines(values.mean(), position - 0.33, position + 0.33, "black")

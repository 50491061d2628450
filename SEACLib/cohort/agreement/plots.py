"""Bland and Altman's plots."""

from __future__ import annotations

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from SEACLib.cohort.agreement.sizes import RatedSizes
from SEACLib.evaluation import Limits
from SEACLib.report.plotting import rendered

_DOTS, _LINES = "#1f5c99", "#1b2130"


def plot_agreement(first: str, second: str, sizes: Sequence[RatedSizes]) -> Image.Image:
    """A row for each size: its differences over its means, in its own unit and in percent."""
    figure = Figure((11, 0.4 + 2.6 * len(sizes)), dpi=130, layout="constrained")
    for row, size in zip(figure.subplots(len(sizes), 2, squeeze=False), sizes, strict=True):
        for axes, (unit, differences) in zip(row, size.differences.items(), strict=True):
            axes.axhline(0, color="#b8bfcc", linewidth=0.8)
            axes.plot(size.means, differences, "o", color=_DOTS, markersize=4, alpha=0.6)
            axes.set(xlabel=f"{size.label}, mean of both ({size.unit})", ylabel=f"Difference ({unit})")
            axes.spines[["top", "right"]].set_visible(False)
            if not math.isnan(size.limits[unit].bias.value):
                _draw_limits(axes, size.limits[unit])
    figure.suptitle(f"{first} minus {second}")
    return rendered(figure)


def _draw_limits(axes: Axes, limits: Limits) -> None:
    """The labels lean away from the mean's, so that close lines can be read."""
    lower, bias, upper = limits.lower.value, limits.bias.value, limits.upper.value
    lines = [("+1.96 SD", upper, "--", "bottom"), ("−1.96 SD", lower, "--", "top")] if upper > lower else []
    for name, value, style, side in (("Mean", bias, "-", "center"), *lines):
        axes.axhline(value, color=_LINES, linestyle=style, linewidth=1)
        text = f" {name}: {value:z.{2 if upper - lower < 10 else 1}f}".replace("-", "−")
        axes.text(1, value, text, transform=axes.get_yaxis_transform(), va=side, fontsize=8)
    axes.margins(y=0.12)

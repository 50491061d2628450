"""How much more a tissue enhances than normal tissue that looks the same before contrast."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Box, Floats, Mask
from SEACLib.preparation import PreparedExam
from SEACLib.segmentation.tuned import NOISE_BLUR_MM
from SEACLib.segmentation.window import Window

KINDS = 8
"""Normal tissue is sorted into so many kinds by its signal before contrast, from air or fat to gland."""
MOST_SAMPLES = 1_500_000
_MOST_VALUES = 40_000
_MIDDLE_HALF = 1.349
"""Of a Gaussian, in its deviations."""


@dataclass(frozen=True, eq=False)
class EarlyRise:
    """On a ``window``: the signal before contrast, and the ``gained`` signal of one phase. Both are 0 without data."""

    window: Window
    baseline: Floats
    gained: Floats

    @classmethod
    def around(cls, exam: PreparedExam, phase: int, box: Box, reach_mm: float, k: int | None) -> EarlyRise:
        """Within a distance of a box, and in slice ``k`` alone if that is given."""

        def images(part: Box) -> Floats:
            baseline = exam.baseline(part)
            both = np.stack([baseline, exam.image(phase, part) - baseline])
            return np.where(np.isfinite(both[1]), both, 0)

        grid = exam.grid
        bounds = grid.box if k is None else grid.box.in_slice(k)
        window = Window.over(grid, bounds, grid.around(box, reach_mm) & bounds, MOST_SAMPLES)
        return cls(window, *window.read(images, NOISE_BLUR_MM))

    def excess(self, normal: Mask) -> Floats:
        """What each sample has gained beyond the median of the ``normal`` ones of its kind."""
        signals, kinds = self._kinds(self.gained, normal)
        return self.gained - np.interp(self.baseline, signals, list(map(np.median, kinds))).astype(np.float32)

    def spread(self, image: Floats, normal: Mask) -> Floats:
        """The deviation of an image among the ``normal`` samples of each one's kind, by their middle half."""
        signals, kinds = self._kinds(image, normal)
        deviations = [np.ptp(np.percentile(kind, (25, 75))) / _MIDDLE_HALF for kind in kinds]
        return np.interp(self.baseline, signals, deviations).astype(np.float32)

    def _kinds(self, image: Floats, normal: Mask) -> tuple[list[float], list[Floats]]:
        """The signal of each kind before contrast, and its values in an image."""
        normal = normal if normal.any() else ~normal
        step = max(1, np.count_nonzero(normal) // _MOST_VALUES)
        signals, values = self.baseline[normal][::step], image[normal][::step]
        kinds = [each for each in np.array_split(np.argsort(signals, kind="stable"), KINDS) if each.size]
        return [float(np.median(signals[kind])) for kind in kinds], [values[kind] for kind in kinds]

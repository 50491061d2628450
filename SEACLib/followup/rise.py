"""How much more a tissue enhances than normal tissue that looks the same before contrast."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Box, Floats, Mask
from SEACLib.preparation import PreparedExam
from SEACLib.segmentation.window import Window

NOISE_BLUR_MM, SPOT_BLUR_MM = 0.7, 1.6
KINDS = 8
"""Normal tissue is sorted into so many kinds by its signal before contrast, from air or fat to gland."""
_MOST_VALUES = 40_000
_ONE_DEVIATION = 84.13


@dataclass(frozen=True, eq=False)
class EarlyRise:
    """On a ``window``: the signal before contrast, and its ``rise`` by the early phase. Both are 0 without data."""

    window: Window
    baseline: Floats
    rise: Floats

    @classmethod
    def read(cls, exam: PreparedExam, window: Window) -> EarlyRise:
        def images(box: Box) -> Floats:
            baseline = exam.baseline(box)
            both = np.stack([baseline, exam.image(exam.timeline.early_phase, box) - baseline])
            return np.where(np.isfinite(both[1]), both, 0)

        return cls(window, *window.read(images, NOISE_BLUR_MM))

    def excess(self, normal: Mask) -> tuple[Floats, Floats]:
        """The rise beyond that of the ``normal`` samples of each one's kind, and the deviation of that among them."""
        normal = normal if normal.any() else ~normal
        step = max(1, np.count_nonzero(normal) // _MOST_VALUES)
        signals, rises = self.baseline[normal][::step], self.rise[normal][::step]
        kinds = [each for each in np.array_split(np.argsort(signals), KINDS) if each.size]
        places = [np.median(signals[kind]) for kind in kinds]
        usual, high = np.transpose([np.percentile(rises[kind], (50, _ONE_DEVIATION)) for kind in kinds])
        expected, spread = (np.interp(self.baseline, places, each).astype(np.float32) for each in (usual, high - usual))
        return self.rise - expected, spread

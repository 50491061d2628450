"""What the default method reads of an exam: for each voxel a curve that is zero in tissue of no interest.

No curve depends on an offset of the exam's values, and all that is made of them is the same at any scale.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from SEACLib.geometry import Box, Floats, Index
from SEACLib.preparation import PreparedExam
from SEACLib.segmentation import tuned
from SEACLib.segmentation.window import Window

_MEDIAN_DIFFERENCE = 0.954
"""Of two values with Gaussian noise, in its deviations."""


@dataclass(frozen=True, eq=False)
class Enhancement:
    """A dynamic exam, read as each phase after the contrast less the baseline.

    The phases up to the early one weigh 1 together, and the later ones `tuned.LATE_WEIGHT`, however many they are.
    """

    exam: PreparedExam

    def read(self, window: Window) -> Floats:
        """Shaped (point, k, j, i)."""
        return self._gains(window.read(self.exam.curves, tuned.NOISE_BLUR_MM)) * self._weights[:, None, None, None]

    def uptake(self, curves: Floats) -> Floats:
        """The weighted mean enhancement of curves (point, ...)."""
        return np.tensordot(self._weights / np.square(self._weights).sum(), curves, 1)

    def early(self, curves: Floats) -> Floats:
        """Their points up to the early phase."""
        return curves[: self._counts[0]]

    def floors(self, box: Box) -> tuple[float, float]:
        """The noise in the uptake of a box's voxels, as a deviation, and the uptake that normal tissue may have."""
        phases = self.exam.curves(box).reshape(len(self.exam.phases), -1)
        uptake = self.uptake(self._gains(phases) * self._weights[:, None])
        noise = np.median(np.abs(np.diff(uptake, append=0))) / _MEDIAN_DIFFERENCE
        signal = np.median(phases[0]) if self.exam.scale.has_percentages else 0
        return float(noise), float(tuned.LEAST_ENHANCEMENT * signal)

    def _gains(self, phases: Floats) -> Floats:
        before = self.exam.timeline.pre_contrast
        return phases[before:] - phases[:before].mean(axis=0)

    @property
    def _counts(self) -> tuple[int, int]:
        """Of the phases after the contrast up to the early one, and after that."""
        timeline = self.exam.timeline
        return timeline.early + 1 - timeline.pre_contrast, len(timeline.phases) - 1 - timeline.early

    @property
    def _weights(self) -> Floats:
        counts = self._counts
        return np.repeat((1, tuned.LATE_WEIGHT) / np.sqrt(np.maximum(counts, 1)), counts).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Likeness:
    """Contrasts such as T2 and ADC, where a lesion may be neither brightest nor darkest, read as likeness to a click.

    Attributes:
        centre: The click's value in each contrast.
        unit: The difference from it, in each contrast, that halves the likeness.
    """

    exam: PreparedExam
    centre: Floats
    unit: Floats

    @classmethod
    def to(cls, exam: PreparedExam, bounds: Box, click: Index) -> Likeness:
        """Each contrast counts by its own spread near the click, so that their units do not matter."""
        at = Window.over(exam.grid, bounds, Box.spanning(click))
        centre = at.read(exam.curves, tuned.NOISE_BLUR_MM)
        near = exam.curves(exam.grid.around(at.box, tuned.REACH_MM) & bounds)
        spread = near.std(axis=(1, 2, 3), keepdims=True)
        spread[spread == 0] = np.inf
        typical = np.median(np.linalg.norm((near - centre) / spread, axis=0))
        return cls(exam, centre, spread * np.float32(tuned.ALIKE * typical or 1))

    def read(self, window: Window) -> Floats:
        """The likeness, and its product with each contrast's difference; shaped (1 + contrast, k, j, i)."""

        def images(box: Box) -> Floats:
            differences = (self.exam.curves(box) - self.centre) / self.unit
            return np.concatenate([np.ones_like(differences[:1]), differences]) / (
                1 + np.square(differences).sum(axis=0)
            )

        return window.read(images, tuned.NOISE_BLUR_MM)

    def early(self, curves: Floats) -> Floats:
        """The likeness stands in for the early phases."""
        return curves[:1]


Curves = Enhancement | Likeness


def curves_at(exam: PreparedExam, bounds: Box, click: Index) -> Curves:
    """Those that suit the kind of exam, for a click that may read the voxels of ``bounds``."""
    return Enhancement(exam) if exam.dynamic else Likeness.to(exam, bounds, click)

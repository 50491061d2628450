"""The one settings object of the library, the command line and the panel."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from SEACLib.arguments import checked
from SEACLib.errors import SEACError

PRESETS: dict[str, dict[str, Any]] = {
    "default": {"alpha": 1.6, "beta": 1.6, "sigma": 3.0},
    "paper": {"alpha": 0.4, "beta": 6.4, "sigma": 1.5},
}
"""What each preset takes for the settings that are not given."""
REPRESENTATIONS = ("spectral", "pca", "fcm", "peak")
WEIGHT_GRID = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8)
"""The values of α and of β that the paper tried."""
LIMITS = {"alpha": (0, 100), "beta": (0, 100), "zeta": (0, 10), "sigma": (0.1, 10), "max_window_mm": (20, 500)}
"""The least and greatest value of each numeric setting."""
_OF_THE_PRESET: Any = object()


@checked
@dataclass(frozen=True)
class Settings:
    """How to outline. α, β and σ are the preset's unless they are given. Change one with `dataclasses.replace`.

    Attributes:
        preset: The method: "default", or "paper" for the published one.
        representation: What the contour sees: the spectral embedding, principal components, fuzzy c-means
            memberships or the phase of peak enhancement.
        alpha: Weight of the region term. Raising it follows each voxel's curve more closely.
        beta: Weight of the boundary term. Raising it gives a smoother, tighter outline that keeps to strong edges.
        zeta: Weight of the term that keeps the paper's level set regular. It acts in that preset only.
        sigma: Width of the embedding's kernel, in RMS spreads of the curves.
        single_slice: Outline the clicked slice k alone. The paper preset always does.
        max_window_mm: The window around the click grows to at most this width.
        bias_correction: Remove the bias field (N4) first.
    """

    preset: str = "default"
    representation: str = "spectral"
    alpha: float = _OF_THE_PRESET
    beta: float = _OF_THE_PRESET
    zeta: float = 1.0
    sigma: float = _OF_THE_PRESET
    single_slice: bool = False
    max_window_mm: float = 200.0
    bias_correction: bool = False

    def __post_init__(self) -> None:
        for name, choices in (("preset", tuple(PRESETS)), ("representation", REPRESENTATIONS)):
            if getattr(self, name) not in choices:
                raise SEACError(f"There is no {name} {getattr(self, name)!r}. Choose one of {', '.join(choices)}.")
        for name, value in PRESETS[self.preset].items():
            if getattr(self, name) is _OF_THE_PRESET:
                object.__setattr__(self, name, value)
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if not (math.isfinite(value) and low <= value <= high):
                raise SEACError(f"{name} is {value}. Give a number from {low:g} to {high:g}.")
        if self.alpha == self.beta == 0:
            raise SEACError("alpha and beta are both 0, so nothing moves the contour. Raise one of them.")
        if self.preset == "paper":
            object.__setattr__(self, "single_slice", True)

    @classmethod
    def from_preset(cls, preset: str = "default", **changes: Any) -> Settings:
        """The same as ``Settings(preset, **changes)``."""
        return cls(preset, **changes)

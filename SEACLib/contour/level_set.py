"""The published minimiser of the hybrid energy: gradient descent on a level set (Eqs. 13 and 14).

Arrays have two or three axes, lengths are in pixels, and φ is positive inside.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from SEACLib.geometry import Floats

HALF_WIDTH = 1.5
"""The smoothed δ is zero beyond this value of φ."""
HEIGHT = 3.0
"""φ is a signed distance up to this value, and flat beyond."""
BAND = 3
"""Only pixels this near to the contour change. Farther away, Eq. 9 would breed islands."""


@dataclass(frozen=True)
class Weights:
    """α, β and ζ of Eq. 13, and an outward pressure that acts where the image is flat, as a share of β."""

    alpha: float
    beta: float
    zeta: float
    balloon: float = 0.0

    def time_step(self, dimensions: int) -> float:
        """Short enough for the two smoothing terms to stay stable."""
        return 1 / max(2.5 * dimensions * self.zeta + self.beta, 2)


def energy(phi: Floats, log_ratio: Floats, g: Floats, weights: Weights) -> float:
    """Eq. 13, less a constant: ``log_ratio`` is log p(v|θ1) − log p(v|θ2), and ``g`` is Eq. 8."""
    inside, slope = _heaviside(phi), _length(_gradient(phi))
    region = -(inside * log_ratio).sum(dtype=float)
    boundary = (g * (_delta(phi) * slope - weights.balloon * inside)).sum(dtype=float)
    regular = np.square(slope - 1).sum(dtype=float) / 2
    return float(weights.alpha * region + weights.beta * boundary + weights.zeta * regular)


def descend(phi: Floats, log_ratio: Floats, g: Floats, weights: Weights, steps: int) -> Floats:
    """φ after some steps of Eq. 14 with the region statistics fixed."""
    inside = phi > 0
    band = ndimage.maximum_filter(inside, 2 * BAND + 1) & ~ndimage.minimum_filter(inside, 2 * BAND + 1)
    pace = band * np.float32(weights.time_step(phi.ndim))
    pressure = weights.alpha * log_ratio + weights.beta * weights.balloon * g
    for _ in range(steps):
        slopes = _gradient(phi)
        length = _length(slopes) + 1e-6
        normal = [slope / length for slope in slopes]
        boundary = _divergence([g * component for component in normal])
        regular = _laplacian(phi) - _divergence(normal)
        change = _delta(phi) * (pressure + weights.beta * boundary) + weights.zeta * regular
        phi = np.minimum(np.maximum(phi + pace * change, -HEIGHT), HEIGHT)
    return phi


def _heaviside(phi: Floats) -> Floats:
    x = np.clip(phi / HALF_WIDTH, -1, 1)
    return (1 + x + np.sin(np.pi * x) / np.pi) / 2


def _delta(phi: Floats) -> Floats:
    return (1 + np.cos(np.minimum(np.abs(phi), HALF_WIDTH) * (np.pi / HALF_WIDTH))) / (2 * HALF_WIDTH)


def _length(vector: list[Floats]) -> Floats:
    return np.sqrt(sum(component * component for component in vector))


def _derivative(image: Floats, axis: int) -> Floats:
    return ndimage.correlate1d(image, (-0.5, 0, 0.5), axis)


def _gradient(image: Floats) -> list[Floats]:
    return [_derivative(image, axis) for axis in range(image.ndim)]


def _divergence(vector: list[Floats]) -> Floats:
    return np.add.reduce([_derivative(component, axis) for axis, component in enumerate(vector)])


def _laplacian(image: Floats) -> Floats:
    return np.add.reduce([ndimage.correlate1d(image, (1, -2, 1), axis) for axis in range(image.ndim)])

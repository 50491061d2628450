"""The tensor gradient of a vector image (Eqs. 2 to 4)."""

import numpy as np

from SEACLib.geometry import Floats, Vector


def tensor_gradient(channels: Floats, sampling: Vector) -> Floats:
    """γ = √(λ1 − λ2) of the two largest eigenvalues of the structure tensor, in channel units for each mm.

    ``channels`` is (channel, k, j, i) and ``sampling`` the spacing along (k, j, i). Of one channel, γ is the
    gradient's magnitude; of identical slices, it is the paper's 2D formula.
    """
    slopes = [
        np.gradient(channels, step, axis=axis) for axis, step in enumerate(sampling, 1) if channels.shape[axis] > 1
    ]
    slopes += [np.zeros_like(channels)] * (2 - len(slopes))

    def rho(a: int, b: int) -> Floats:
        return np.einsum("c...,c...->...", slopes[a], slopes[b])

    if len(slopes) == 2:
        return np.sqrt(np.hypot(rho(0, 0) - rho(1, 1), 2 * rho(0, 1)))
    return np.sqrt(_eigenvalue_gap(rho(0, 0), rho(1, 1), rho(2, 2), rho(0, 1), rho(0, 2), rho(1, 2)))


def _eigenvalue_gap(xx: Floats, yy: Floats, zz: Floats, xy: Floats, xz: Floats, yz: Floats) -> Floats:
    """λ1 − λ2 of symmetric 3 × 3 matrices, by the trigonometric solution of the characteristic cubic."""
    mean = (xx + yy + zz) / 3
    xx, yy, zz = xx - mean, yy - mean, zz - mean
    radius = np.sqrt((xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    scale = 1 / np.maximum(radius, 1e-18)
    xx, yy, zz, xy, xz, yz = (entry * scale for entry in (xx, yy, zz, xy, xz, yz))
    determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz)
    angle = np.arccos(np.clip(determinant / 2, -1, 1)) / 3
    return np.maximum(12**0.5 * radius * np.sin(np.pi / 3 - angle), 0)

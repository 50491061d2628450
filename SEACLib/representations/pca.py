"""Principal components of the time curves."""

import numpy as np

from SEACLib.geometry import Floats


def principal_components(curves: Floats, count: int = 3) -> Floats:
    """The coordinates (component, voxel) of curves (phase, voxel) along their axes of greatest variance."""
    centred = curves - curves.mean(axis=1, keepdims=True, dtype=float).astype(curves.dtype)
    _, axes = np.linalg.eigh(centred @ centred.T)
    leading = axes[:, ::-1][:, :count].T
    return (leading * np.where(leading.sum(axis=1, keepdims=True) < 0, -1, 1).astype(curves.dtype)) @ centred

"""What the contour sees: each voxel's time curve as up to three numbers, and their tensor gradient."""

from SEACLib.representations.gradient import tensor_gradient
from SEACLib.representations.image import ParametricImage, represent

__all__ = ["ParametricImage", "represent", "tensor_gradient"]

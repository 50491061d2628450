"""The 48 Gabor operators: six wavelengths at eight angles."""

import numpy as np
from scipy import ndimage

from SEACLib.geometry import Floats

WAVELENGTHS = 2 ** np.linspace(2.5, 5, 6)
"""From 5.7 to 32 pixels, half an octave apart."""
ANGLES = np.arange(8) * 22.5
"""Directions of the wave in degrees, from x towards y."""
ENVELOPE = 0.56
"""The Gaussian envelope's standard deviation, in wavelengths. It is cut off at three of these."""


def gabor_maps(images: Floats) -> dict[str, Floats]:
    """The responses of (..., y, x) images to a cosine under a Gaussian that sums to 1."""
    return {
        f"gabor_w{wavelength:02.0f}_a{int(angle):03d}": _response(images, wavelength, np.radians(angle))
        for wavelength in WAVELENGTHS
        for angle in ANGLES
    }


def _response(images: Floats, wavelength: float, angle: float) -> Floats:
    """The envelope is round and cos(u + v) = cos u cos v − sin u sin v, so two separable filters make the kernel."""
    sigma = ENVELOPE * wavelength
    reach = np.ceil(3 * sigma)
    offsets = np.arange(-reach, reach + 1)
    envelope = np.exp(-0.5 * (offsets / sigma) ** 2)
    envelope /= envelope.sum()
    phase = 2 * np.pi * offsets / wavelength

    def separable(wave: np.ufunc) -> Floats:
        along_x = ndimage.correlate1d(images, envelope * wave(phase * np.cos(angle)), axis=-1, mode="nearest")
        return ndimage.correlate1d(along_x, envelope * wave(phase * np.sin(angle)), axis=-2, mode="nearest")

    return separable(np.cos) - separable(np.sin)

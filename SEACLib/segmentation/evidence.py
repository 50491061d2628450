"""The default method's region term: for each voxel near the body, the log odds that it is lesion.

Odds are in units of the lesion's contrast with its surroundings: +0.5 in typical lesion, −0.5 in typical background.
"""

import math
from dataclasses import dataclass

import numpy as np

from SEACLib.contour.statistics import discriminant
from SEACLib.geometry import Floats, Mask
from SEACLib.representations import represent
from SEACLib.segmentation.body import Body
from SEACLib.segmentation.signal import Signal
from SEACLib.segmentation.window import Window
from SEACLib.settings import Settings

BLUR_MM = 0.6
LEVEL_PERCENTILE = 70.0
"""The lesion's level is this percentile of the uptake in its body."""
BAND_MM = (1.5, 9.5)
"""The background's level is the median at these distances from the body."""

THRESHOLD = 0.45
"""The odds are even at this share of the way from the background's level to the lesion's, …"""
VIGOUR_SHIFT = 0.14
"""… less this much in a lesion that enhances twice as strongly as most, whose fainter margin is still abnormal, …"""
SIZE_SHIFT = 0.15
"""… and in a single slice up to this much less in a thin one, which is often only grazed by the slice."""
THICK_MM = 8.0
"""A body of this depth is not thin."""

MOST_ODDS = 0.5
"""No voxel counts for more, so that a bright vessel cannot pay for any boundary."""
REACH_MM = 11.5
"""At this distance from the body, tissue is taken for background however it enhances. Thin tissue reaches less far."""
SOLID_SHARE_2D, SOLID_SHARE_3D = 0.35, 0.6
"""Tissue is thin if it keeps less than this share of the lesion's contrast under 2 mm of blur."""
SURE_SHARE = 0.8
"""With this share of the lesion's contrast, tissue of the body is lesion whatever the weights."""
CLEFT_MM = 2.5
"""At this depth in the body, tissue is taken for lesion however it enhances."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Images on one window.

    Attributes:
        channels: The representation, (channel, k, j, i), scaled so that lesion and background lie 1 apart.
        odds: The bounded log ratio of the two regions in that space, plus a prior on the distance from the body.
        distance: Millimetres from the body, negative inside it.
        body: The enhancing part of the body.
        core: What is lesion for sure: the deep part of the body, and the part near the lesion's level.
    """

    channels: Floats
    odds: Floats
    distance: Floats
    body: Mask
    core: Mask


def weigh(signal: Signal, body: Body, window: Window, settings: Settings) -> Evidence:
    """Embed the curves in a window around the body, and tell lesion from background in the embedding."""
    images = signal.read(window, BLUR_MM)
    uptake = signal.uptake(images)
    distance, rough = (body.window.onto(window, image) for image in (body.distance, body.rough))
    inside = (rough > 0.5) & (distance < 0.5)
    inside = inside if inside.any() else rough == rough.max()
    around = (rough < 0.5) & (distance > BAND_MM[0]) & (distance < BAND_MM[1])

    level = float(np.percentile(uptake[inside], LEVEL_PERCENTILE))
    floor = min(float(np.median(uptake[around])), 0.8 * level) if around.any() else 0.0
    share = np.clip((uptake - floor) / (level - floor), 0, 1)
    thinness = 0 if window.deep.all() else np.log(np.clip(THICK_MM / max(-distance.min(), 1), 0.75, math.e))
    threshold = THRESHOLD - VIGOUR_SHIFT * signal.vigour(level, images[:, inside]) - SIZE_SHIFT * float(thinness)

    channels = _embedded(signal.curves(images, level), inside, around, settings)
    odds = np.minimum(_log_ratio(channels, share, threshold), MOST_ODDS) - _remoteness(window, share, distance)
    return Evidence(channels, odds, distance, inside, inside & (share >= SURE_SHARE) | (distance < -CLEFT_MM))


def _embedded(curves: Floats, inside: Mask, around: Mask, settings: Settings) -> Floats:
    """Centred, and scaled so that α and β mean the same in every exam and representation."""
    channels = represent(curves, settings.representation, settings.sigma, curves[:, inside].mean(axis=1))
    channels -= channels.mean(axis=(1, 2, 3), keepdims=True)
    background = channels[:, around].mean(axis=1) if around.any() else 0
    return channels / (np.linalg.norm(channels[:, inside].mean(axis=1) - background) or 1)


def _log_ratio(channels: Floats, share: Floats, threshold: float) -> Floats:
    """The embedding is not linear, so its midpoint is no margin: zero is put where voxels have the threshold share."""
    ratio = discriminant(channels.reshape(len(channels), -1), share.ravel()).reshape(share.shape)
    marginal = 1 / (1 + np.square(np.square((share - threshold) / 0.05)))
    return ratio - np.vdot(marginal, ratio) / marginal.sum()


def _remoteness(window: Window, share: Floats, distance: Floats) -> Floats:
    """Grows with the distance from the body, and sooner along what blur fades: vessels, skin, strands of gland."""
    solid = SOLID_SHARE_3D if window.deep.all() else SOLID_SHARE_2D
    thickness = np.clip(window.smooth(share, 2.0) / solid, 0.1, 1)
    reach = REACH_MM * thickness * np.sqrt(thickness)
    return np.minimum(np.square(np.maximum(distance, 0) / reach) / 2, 1)

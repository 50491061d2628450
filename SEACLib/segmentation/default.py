"""The default method: the hybrid energy on the embedded enhancement around the lesion's body, minimised globally."""

from collections.abc import Iterator

import numpy as np

from SEACLib.contour.relaxation import minimise
from SEACLib.contour.statistics import discriminant
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.region import Region
from SEACLib.representations import ParametricImage, represent, tensor_gradient
from SEACLib.segmentation.body import MARGIN_MM, Body
from SEACLib.segmentation.candidates import Candidate
from SEACLib.segmentation.morphology import filled, pieces
from SEACLib.segmentation.window import Window
from SEACLib.settings import Settings

MOST_SAMPLES = 600_000
BLUR_MM = 0.6
THRESHOLD = 0.5
CAP = 0.9
PE = 0.08
EDGE_MM = 10.0
LENGTH_MM = 0.2
SATELLITE = 0.05
Q = 60
REACH_MM = 12.0
THICK = 0.45
TP = 1.5
SZ = 0.08
DEEP = 3.0
SAT_MM = 6.0
CALM = 0.8
FQ = 50
IN = 0.5


class DefaultMethod:
    def __init__(self, candidate: Candidate, limit: Box, settings: Settings) -> None:
        signal, body = candidate.view.signal, Body.of(candidate)
        self.window = window = Window.over(body.window.exam, body.window.bounds, body.window.box, MOST_SAMPLES)
        images = signal.read(window, BLUR_MM)
        uptake = signal.uptake(images)
        distance, rough = (body.window.onto(window, image) for image in (body.distance, body.rough))
        inside = (rough > 0.5) & (distance < IN)
        if not inside.any():
            inside = rough >= rough.max()
        around = (rough < 0.5) & (distance > 1.5) & (distance < 9.5)
        calm = window.smooth(uptake, CALM)
        level = np.percentile(calm[inside], Q)
        floor = np.percentile(calm[around], FQ) if around.any() else 0
        floor = min(floor, 0.8 * level)
        share = np.clip((uptake - floor) / np.float32(level - floor), 0, 1)
        threshold = THRESHOLD - PE * signal.vigour(level, images[:, inside]) + SZ * np.clip(np.log(max(-body.distance.min(), 1) / 8), -1, 0.3)
        curves = signal.curves(images, level)
        channels = represent(curves, settings.representation, settings.sigma, curves[:, inside].mean(axis=1))
        channels = channels - channels.mean(axis=(1, 2, 3), keepdims=True)
        channels /= np.linalg.norm(channels[:, inside].mean(axis=1) - (channels[:, around].mean(axis=1) if around.any() else 0)) or 1
        self.image = ParametricImage(window.grid, channels, tensor_gradient(channels, window.sampling))
        ratio = discriminant(channels.reshape(len(channels), -1), share.ravel()).reshape(window.shape)
        near = 1 / (1 + ((share - threshold) / 0.05) ** 4)
        ratio -= (near * ratio).sum() / near.sum()
        thick = window.smooth(share, 2.0)
        reach = REACH_MM * np.clip(thick / THICK, 0.1, 1) ** TP
        ratio = np.minimum(ratio, CAP - threshold) - np.minimum(0.5 * (np.maximum(distance, 0) / reach) ** 2, 1)
        ratio = np.maximum(ratio, np.minimum(-distance - DEEP, 1) * 0.3 - 9 * (distance > 0))
        self.near = distance < SAT_MM
        self.core = inside & (calm >= level)
        self.inside = inside
        self.ratio = ratio.astype(np.float32)
        self.allowed = window.within(limit) & (distance < MARGIN_MM)
        self.level, self.floor, self.signal = level, floor, signal

    def evolve(self, settings: Settings) -> Iterator[Region]:
        samples = Box.bounding((self.ratio > 0) & self.allowed | self.core).grown(1) & self.image.grid.box
        cut, window = samples.slices, self.window.cropped(samples)
        voxels = Window.over(window.exam, window.bounds, window.box)
        cost = (settings.beta * LENGTH_MM + 1e-6) / (1 + EDGE_MM * self.image.gradient[cut])
        for u in minimise(settings.alpha * self.ratio[cut], cost, self.core[cut], self.allowed[cut], window.sampling):
            yield Region(window.exam, window.box, window.onto(voxels, u) > 0.5)
        labels = pieces(u > 0.5)
        sizes = np.bincount(labels.ravel())
        keep = sizes >= SATELLITE * sizes[1:].sum()
        keep &= np.bincount(labels[self.near[cut]], minlength=len(keep)) > 0
        keep[labels[self.inside[cut]]] = True
        keep[0] = False
        yield Region(window.exam, window.box, window.onto(voxels, filled(keep[labels]).astype(np.float32)) > 0.5)

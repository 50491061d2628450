"""What treatment might do to the tumour of any exam. Each function takes and gives a series and an outline."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from SEACLib import Region, prepare

NORMAL = 0.1
"""Where the tumour has gone, tissue enhances by this part of its signal."""


class _Tumour:
    """The voxels around a tumour: ``rises`` of each phase over the first, and distances in mm."""

    def __init__(self, series, region):
        self.series, self.box = series, series.grid.around(region.box, 25)
        self.inside, sampling = region.on(self.box), series.grid.sampling
        self.phases = np.array([phase[self.box.slices] for phase in series.phases], np.float32)
        self.rises = self.phases - self.phases[0]
        self.depth = ndimage.distance_transform_edt(self.inside, sampling)
        self.distance = ndimage.distance_transform_edt(~self.inside, sampling)
        self.centre = np.reshape(ndimage.center_of_mass(self.inside), (3, 1, 1, 1))
        self.offsets = (np.indices(self.box.shape) - self.centre) * np.reshape(sampling, (3, 1, 1, 1))

    def soft(self, mask):
        return ndimage.gaussian_filter(mask.astype(np.float32), 0.5 / np.array(self.series.grid.sampling))

    def cleared(self, margin_mm, spared, strength=1.0):
        """With normal tissue in its place and within a margin, but where it is ``spared``."""
        noise = np.random.default_rng(0).normal(0, 0.05, self.rises.shape)
        normal = self.phases[0] * (NORMAL + noise) * (np.arange(len(self.phases)) > 0)[:, None, None, None]
        treated = normal + self.soft(spared) * (strength * self.rises - normal)
        rises = self.rises + self.soft(self.distance <= margin_mm) * (treated - self.rises)
        return self.result(self.phases[0] + rises, spared & self.inside)

    def scaled(self, images, factor):
        """About its centre. The tissue beyond it follows less and less."""
        reach_mm = np.linalg.norm(self.offsets[:, self.inside], axis=0).max()
        beyond = (np.linalg.norm(self.offsets, axis=0) - factor * reach_mm) / (reach_mm + 22 - factor * reach_mm)
        stretch = 1 + (1 / factor - 1) * (1 - beyond.clip(0, 1)) ** 2
        places = self.centre + (np.indices(self.box.shape) - self.centre) * stretch
        return np.array([ndimage.map_coordinates(each, places, np.float32, order=1, mode="nearest") for each in images])

    def result(self, images, inside):
        phases = [phase.astype(np.float32) for phase in self.series.phases]
        for phase, image in zip(phases, images, strict=True):
            phase[self.box.slices] = image
        return replace(self.series, phases=phases), Region(self.series.grid, self.box, inside).trimmed()

    @property
    def core(self):
        """Its deeper half."""
        depth = ndimage.gaussian_filter(self.depth, 2 / np.array(self.series.grid.sampling))
        return self.inside & (depth > np.median(depth[self.inside]))

    def strength_for(self, percent):
        early = prepare(self.series).timeline.early_phase
        return percent / 100 * self.phases[0][self.inside].mean() / self.rises[early][self.inside].mean()


def unchanged(series, region):
    return series, region


def peeled(series, region):
    """Its outer half is gone."""
    tumour = _Tumour(series, region)
    return tumour.cleared(3, tumour.core)


def halved(series, region):
    """One side is gone, and all just beyond the outline enhances as before."""
    tumour = _Tumour(series, region)
    return tumour.cleared(0, tumour.offsets.sum(axis=0) > 0)


def contracted(series, region, factor=0.7):
    """It is smaller, and has drawn the tissue around it along, also before contrast."""
    tumour = _Tumour(series, region)
    *phases, inside = tumour.scaled([*tumour.phases, tumour.inside], factor)
    return tumour.result(phases, inside > 0.5)


def swollen(series, region):
    """It is larger, and has pushed the tissue aside."""
    return contracted(series, region, 1.2)


def spread(series, region):
    """A larger copy of its enhancement covers the tissue, which stays where it is."""
    tumour = _Tumour(series, region)
    *rises, share, near = tumour.scaled([*tumour.rises, tumour.inside, tumour.distance <= 2], 1.25)
    phases = tumour.phases[0] + tumour.rises + near * np.maximum(rises - tumour.rises, 0)
    return tumour.result(phases, (share > 0.5) | tumour.inside)


def faded(series, region):
    """It enhances half as much."""
    tumour = _Tumour(series, region)
    return tumour.cleared(3, tumour.distance <= 3, 0.5)


def faint(series, region):
    """Its outer half is gone, and the rest enhances by 30 %."""
    tumour = _Tumour(series, region)
    return tumour.cleared(3, tumour.core, tumour.strength_for(30))


def fragmented(series, region):
    """Gaps of 5 mm cut it in four."""
    tumour = _Tumour(series, region)
    return tumour.cleared(2, (np.abs(tumour.offsets[1:]) > 2.5).all(axis=0))


def removed(series, region, margin_mm=3):
    tumour = _Tumour(series, region)
    return tumour.cleared(margin_mm, np.zeros_like(tumour.inside))


def hollowed(series, region):
    """It is gone, and all just beyond the outline enhances as before."""
    return removed(series, region, 0)


TREATMENTS = (unchanged, peeled, halved, contracted, swollen, spread, faded, faint, fragmented, removed, hollowed)

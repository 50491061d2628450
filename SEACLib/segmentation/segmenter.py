from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np
from scipy import ndimage

from SEACLib.clicks import Clicks
from SEACLib.errors import NoLesionError
from SEACLib.geometry import Box, as_index
from SEACLib.lesion import Lesion
from SEACLib.representations import ParametricImage, represent, tensor_gradient
from SEACLib.series import Series
from SEACLib.settings import Settings


class Segmenter:
    def __init__(self, series: Series) -> None:
        self.series = series

    def evolve(self, clicks: Clicks, settings: Settings) -> Iterator[Lesion]:
        grid = self.series.grid
        clicks.check_inside(grid)
        box = grid.around(Box.spanning(clicks.seed), 40)
        if settings.single_slice:
            box &= Box((0, 0, clicks.seed[2]), (*grid.size[:2], clicks.seed[2] + 1))
        curves = self.series.curves(box)
        curves = ndimage.gaussian_filter(curves[1:] - curves[0], (0, *(0.7 / np.array(grid.sampling))))
        at = tuple(np.subtract(clicks.seed, box.start)[::-1])
        if curves[0][at] <= 0.1 * curves[0].max():
            raise NoLesionError("The click is not in enhancing tissue. Click inside the lesion.")
        channels = represent(curves, settings.representation, settings.sigma, curves[:, *at])
        image = ParametricImage(grid.cropped(box), channels, tensor_gradient(channels, grid.sampling))
        for step, share in enumerate(np.linspace(0.9, 0.5 + 0.02 * (settings.beta - settings.alpha), 6)):
            pieces, _ = ndimage.label(curves[0] >= min(share, 1) * curves[0][at])
            inside = (pieces == pieces[at]) & Lesion(grid, box, pieces > 0, clicks, settings, image).on(box)
            tight = Box.bounding(inside)
            yield Lesion(grid, tight.shifted(box.start), inside[tight.slices], clicks, settings, image, step)

    def segment(self, clicks: Clicks, settings: Settings) -> Lesion:
        return deque(self.evolve(clicks, settings), maxlen=1)[0]


def segment(
    series: Series,
    include: Iterable[Iterable[int]],
    exclude: Iterable[Iterable[int]] = (),
    *,
    limit: Box | None = None,
    settings: Settings | None = None,
) -> Lesion:
    clicks = Clicks(tuple(map(as_index, include)), tuple(map(as_index, exclude)), limit)
    return Segmenter(series).segment(clicks, settings or Settings())

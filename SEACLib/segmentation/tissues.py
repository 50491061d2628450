"""Tells the tissue at a voxel from the others in one window: from fat, and from the gland or vessel that it touches."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from SEACLib.geometry import Floats, Index, Mask
from SEACLib.segmentation import models, tuned
from SEACLib.segmentation.curves import Curves, Enhancement
from SEACLib.segmentation.morphology import enclosed, long_axes, width
from SEACLib.segmentation.settling import is_settled, settle
from SEACLib.segmentation.start import Place, Start, sprawls
from SEACLib.segmentation.window import ROUNDING_MM, Window

MOST_NEIGHBOURS = 3
APART = 2 * tuned.WEAK
"""Tissues are clearly distinct at this separation. Each further doubling of their widths' ratio lets less suffice."""


@dataclass(frozen=True, eq=False)
class Tissues:
    """The ``values`` of the ``curves`` in one window, of which only the samples ``allowed`` can be lesion."""

    curves: Curves
    place: Place
    window: Window
    values: Floats
    allowed: Mask

    @cached_property
    def uptake(self) -> Floats:
        """Only a dynamic exam has one."""
        assert isinstance(self.curves, Enhancement)
        return self.curves.uptake(self.values)

    @cached_property
    def blurred_uptake(self) -> Floats:
        return self.window.smooth(self.uptake, tuned.JOIN_MM)

    def level(self, mask: Mask) -> float:
        """Of the uptake there."""
        return models.level(self.uptake[mask])

    def lesion_at(self, voxel: Index, within: Mask, normal: float = 0) -> Start:
        """The enhancing piece at a voxel, less each tissue in it that is far wider than the voxel's and unlike it.

        Tissue whose uptake is ``normal`` at most need not be wider. Brighter tissue all around the voxel's stays.
        """
        spot = self.spot(voxel)
        found = outer = self._piece(spot, within)
        for _ in range(MOST_NEIGHBOURS):
            if self._width(outer.lesion) < tuned.WIDER * self._width(spot):
                break
            inner = self._piece(spot, self._grown(outer.lesion), outer)
            if np.count_nonzero(inner.lesion) <= 2**inner.lesion.ndim:  # One cell of samples fits any model.
                inner = replace(inner, lesion=spot)
            if self.is_dim_centre(inner.lesion, inner.neighbours[-1]):
                break
            wider = self._width(outer.lesion) / self._width(inner.lesion)
            pure = inner.neighbours[-1] & ~self._grown(~outer.lesion)
            apart = models.separation(self.values, inner.lesion, pure)
            is_normal = normal > 0 and self.level(outer.lesion) <= normal < self.level(inner.lesion)
            if is_normal or (wider > tuned.WIDER and apart > max(tuned.WEAK, APART / math.log2(wider))):
                found = replace(inner, outer_mm=self._width(outer.lesion) if self._is_mass(outer.lesion) else 0)
            elif apart < APART or is_settled(inner.lesion, outer.lesion):
                return replace(found, inner_mm=self._width(inner.lesion))
            outer = inner  # A vessel may go first, and leave the lesion in gland that is as wide as before.
        return found

    def stands_out(self, lesion: Mask) -> bool:
        """Whether it lies far apart from what is around it."""
        return models.separation(self.values, lesion, self.window.ring(self._grown(lesion), tuned.GAP_MM)) > APART

    def is_dim_centre(self, centre: Mask, around: Mask) -> bool:
        """Whether it lags behind the tissue that encloses it, as the middle of a tumour that is dead or fills late.

        A lesion that has caught up with its gland by the early phase does not.
        """
        if not around.any():
            return False
        own, other = (np.median(self.curves.early(self.values)[:, each], axis=1) for each in (centre, around))
        lags = other.max() > 0 and (own < tuned.KEPT * other)[other >= other.max() / 2].all()
        return bool(lags and enclosed(around)[centre].mean() > 1 / 2)

    def spot(self, voxel: Index) -> Mask:
        """The samples for which a click there stands."""
        reach = max(tuned.CLICK_MM, min(self.window.sampling)) + ROUNDING_MM
        spot = (self.window.distance_to(voxel) <= reach) & self.allowed
        spot[self.window.sample_at(voxel)] = True
        return spot

    def _is_mass(self, piece: Mask) -> bool:
        """Whether it ends within the window and is compact, as neither gland nor a vessel is."""
        return not (any(piece.take((0, -1), axis).any() for axis in long_axes(piece)) or sprawls(piece, self.window))

    def _piece(self, first: Mask, tissue: Mask, outer: Start | None = None) -> Start:
        """What is told from tissue that does not enhance and, within an ``outer`` piece, from the rest of that."""

        def neighbours_of(lesion: Mask) -> tuple[Mask, ...]:
            return (*outer.neighbours, tissue & ~self._grown(lesion)) if outer else ()

        def share_given(lesion: Mask) -> Floats:
            share = models.share_of_curve(self.values, lesion)
            return np.minimum(share, models.share(self.values, lesion, neighbours_of(lesion))) if outer else share

        # Nothing is known of the surroundings yet, and even fat enhances a little.
        lesion, _ = settle(
            share_given, first, self.window, tissue & self.allowed, in_gland=bool(outer), from_floor=True
        )
        return Start(self.place, self.window, lesion, neighbours_of(lesion))

    def _grown(self, mask: Mask) -> Mask:
        return self.window.grown(mask, tuned.GAP_MM)

    def _width(self, mask: Mask) -> float:
        return width(mask, self.window.sampling)

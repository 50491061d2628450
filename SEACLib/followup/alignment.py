"""Which tissue of a later exam is which of an earlier one, around a finding."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.followup.deformation import Deformation
from SEACLib.followup.pattern import Pattern, Sampler, noise_on, positions_of
from SEACLib.followup.search import Pose, poses
from SEACLib.followup.visit import check_visits
from SEACLib.geometry import Box, Floats, Grid, as_index, as_vector
from SEACLib.lesion import Lesion
from SEACLib.preparation import PreparedExam, prepare
from SEACLib.region import Region
from SEACLib.segmentation.morphology import distance_from
from SEACLib.segmentation.window import Window
from SEACLib.series import Series

Progress = Callable[[float], None]
"""Is told the share of the work that is done. It may raise to cancel."""

REACH_MM = 40.0
"""The tissue within this distance of a finding's box is aligned."""
CLEAR_MM = 3.0
"""That within this distance of the finding is not: it changes with the tumour."""
COARSE_MM, FINE_MM = 4.0, 2.0
MOST_SAMPLES = 250_000
POSES = 4
LEAST_LIKENESS = 0.4
"""The skin of any two breasts can be brought to fit, so a likeness is that of the worst quarter of the tissue."""
ABOVE_NOISE = 1.3
"""Tissue has a pattern if its contrast is so many times the noise."""
ALIKE = 0.9
"""A pose that reaches this part of the best one's likeness is as good."""
LEAST_SAMPLES = 4
"""Along each axis of both exams, of `COARSE_MM` each."""
_LATTICE_MM = 3.0
_BY_HAND = "outline the later lesion, and pair the two"


class AlignmentError(SEACError):
    """The place of a finding cannot be found in a later exam."""

    def with_remedy(self, words: str) -> AlignmentError:
        """With a program's own words for how to pair two findings by hand."""
        return AlignmentError(str(self).replace(_BY_HAND, words))


@dataclass(frozen=True, eq=False)
class Alignment:
    """Maps positions between two visits, best around the finding that it was made for. Get one from `align`.

    Attributes:
        likeness: The correlation that the two aligned patterns reach in three quarters of the tissue there.
        grid: That of the later exam.
    """

    deformation: Deformation
    likeness: float
    grid: Grid

    def to_later(self, lps: ArrayLike) -> Floats:
        """Where positions of the earlier exam, shaped (..., 3), lie in the later one."""
        return self.deformation.forward(lps)

    def to_earlier(self, lps: ArrayLike) -> Floats:
        return self.deformation.backward(lps)

    def origins(self, window: Window) -> Floats:
        """`to_earlier` of all samples of a window of the later exam, shaped (k, j, i, 3)."""
        count = np.prod(np.ceil(np.multiply(window.shape, window.sampling) / _LATTICE_MM) + 1)
        lattice = Window.over(window.exam, window.bounds, window.box, max(count, 64))
        places = np.moveaxis(self.to_earlier(positions_of(lattice.grid)), -1, 0)
        return np.moveaxis(lattice.onto(window, places.astype(np.float32)), 0, -1)

    @checked
    def carried(self, region: Region) -> Region:
        """Voxels of the earlier exam on the later one's grid. One that is thinner than those keeps its nearest."""
        region, grid = region.trimmed(), self.grid
        if region.box.is_empty:
            return Region(grid, region.box, region.inside)
        voxels = np.rint(grid.to_ijk(self.to_later(region.positions))).astype(int)
        box = grid.around(Box.spanning(voxels), max(region.grid.spacing))
        if box.is_empty:
            return Region(grid, box, np.zeros(box.shape, bool)).trimmed()
        margined = region.box.grown(1)
        origins = self.origins(Window.over(grid, grid.box, box))
        inside = Sampler(region.grid.cropped(margined), origins)(region.on(margined)) > 0.5
        if not inside.any():
            inside[*(voxels[[voxel in box for voxel in voxels]] - box.start).T[::-1]] = True
        return Region(grid, box, inside).trimmed()


@checked
def align(earlier: Series, finding: Region, later: Series, progress: Progress | None = None) -> Alignment:
    """Align two visits by the tissue around a finding of the earlier one, as it looks before contrast.

    Raises:
        AlignmentError: No place in the later exam looks like that.
        SEACError: As `check_visits` does.
    """
    check_visits(earlier, later)
    finding.check_on(earlier.grid)
    lesion, tell = Lesion.of(finding), progress or (lambda done: None)
    if lesion.extent.box.is_empty:
        raise SEACError("The outline is empty, so there is nothing to follow. Outline the lesion first.")
    centre = lesion.extent.positions.mean(axis=0)
    if earlier.grid.matches(later.grid) and all(map(np.array_equal, earlier.phases, later.phases)):
        return Alignment(Deformation.rigid(Pose(centre, centre, np.eye(3)), earlier.grid), 1.0, later.grid)
    if (
        min(np.multiply(each.grid.size, each.grid.spacing).min() for each in (earlier, later))
        < LEAST_SAMPLES * COARSE_MM
    ):
        raise AlignmentError(f"An exam has too few slices to be aligned. To compare all the same, {_BY_HAND}.")
    matcher = _Matcher(prepare(earlier), lesion.extent, prepare(later))
    rough: list[Alignment] = []
    for pose in matcher.poses(centre):
        tell(0.3 + 0.4 * len(rough) / POSES)
        rough.append(matcher.rough(pose))
    best = max((each.likeness for each in rough), default=0)
    good = [each for each in rough if each.likeness >= min(ALIKE * best, best)]
    tell(0.7)
    nearest = min(good, key=lambda each: math.dist(each.to_later(centre), centre), default=None)
    found = nearest and matcher.fine(nearest.deformation)
    tell(1.0)
    if not found or found.likeness < LEAST_LIKENESS:
        raise AlignmentError(
            "Nothing in the later exam looks like the tissue around the finding: it may be of another patient or "
            f"breast, or not reach that far.\nIf it is the right exam, {_BY_HAND}."
        )
    return found


@dataclass(frozen=True, eq=False)
class _Patterns:
    """Of two exams at one scale. The earlier one's samples have ``weights``: most near the finding, none in noise."""

    earlier: Pattern
    later: Pattern
    weights: Floats

    def aligned(self, fit: Deformation, steps: int) -> Alignment:
        fit = fit.fitted(self.earlier, self.later, steps)
        moved = fit.pose.sign * self.later.at(fit.forward(positions_of(self.earlier.window.grid)))
        correlations, sizes = self.earlier.compared(moved)
        order = np.argsort(correlations, axis=None)
        totals = (sizes * self.weights).flat[order].cumsum(dtype=float)
        likeness = correlations.flat[order[np.searchsorted(totals, totals[-1] / 4)]]
        return Alignment(fit, float(likeness) if totals[-1] else 0.0, self.later.window.exam)


class _Matcher:
    """The patterns of two exams: around a finding in the earlier one, and all over the later one."""

    def __init__(self, earlier: PreparedExam, finding: Region, later: PreparedExam) -> None:
        self._earlier, self._finding, self._later = earlier, finding, later
        self._box = earlier.grid.around(finding.box, REACH_MM)
        step_mm = _step_mm(later.grid, later.grid.box, COARSE_MM, 4 * MOST_SAMPLES)
        self._coarse = self._patterns(step_mm, later.grid.box, aligned=False)

    def poses(self, centre: Floats) -> list[Pose]:
        """Where both exams show both breasts, none in the other one."""
        found = poses(self._coarse.earlier, centre, self._coarse.later, POSES)
        side = _side(self._earlier, centre)
        return [pose for pose in found if not side or _side(self._later, pose.lps) in (None, side)]

    def rough(self, pose: Pose) -> Alignment:
        fit = Deformation.rigid(pose, self._earlier.grid.cropped(self._box))
        return self._coarse.aligned(fit.fitted(self._coarse.earlier, self._coarse.later, 3, bends=False), 3)

    def fine(self, fit: Deformation) -> Alignment | None:
        fit, grid = fit.fitted(self._coarse.earlier, self._coarse.later, 20), self._later.grid
        reached = np.rint(grid.to_ijk(fit.forward(positions_of(self._coarse.earlier.window.grid))))
        if (box := grid.around(Box.spanning(reached), COARSE_MM)).is_empty:
            return None
        step_mm = _step_mm(self._earlier.grid, self._box, FINE_MM, MOST_SAMPLES)
        return self._patterns(step_mm, box, aligned=True).aligned(fit, 5)

    def _patterns(self, step_mm: float, later_box: Box, *, aligned: bool) -> _Patterns:
        """Both are as sharp as the thickest slice allows. Heart and lungs lie otherwise at each breath."""
        earlier, later = self._earlier, self._later
        blur_mm = max(step_mm / 2, max(*earlier.grid.spacing, *later.grid.spacing) / 3)
        own, other = _lattice(earlier.grid, self._box, step_mm), _lattice(later.grid, later_box, step_mm)
        share = own.read(lambda box: self._finding.on(box)[None].astype(np.float32), blur_mm)[0]
        away_mm = distance_from(share >= 0.3 * share.max(), own.sampling)
        used = (away_mm > CLEAR_MM + blur_mm) & ~own.sampled(Region(earlier.grid, own.box, earlier.off_limits(own.box)))
        pattern = Pattern.of(earlier, own, blur_mm, used, aligned=aligned)
        weights = np.exp(-2 * np.square(away_mm / REACH_MM)) * (
            pattern.contrast > ABOVE_NOISE * noise_on(earlier, own, blur_mm)
        )
        return _Patterns(pattern, Pattern.of(later, other, blur_mm, aligned=aligned), weights)


def _step_mm(grid: Grid, box: Box, least_mm: float, most_samples: int) -> float:
    return max(least_mm, (1000 * grid.voxel_ml * math.prod(box.size) / most_samples) ** (1 / 3))


def _lattice(grid: Grid, box: Box, step_mm: float) -> Window:
    """Cubes of that size all over a box."""
    stride, length = step_mm / np.array(grid.sampling), np.array(box.shape) - 1
    count = np.maximum(length // stride, 1)
    first = box.start[::-1] + (length - count * stride) / 2
    return Window(grid, grid.box, first, stride, as_index(count + 1))


def _side(exam: PreparedExam, lps: Floats) -> str | None:
    """Known whatever the origin is, and so only in an exam of both breasts."""
    anatomy = exam.anatomy
    breast = anatomy.breast_at(as_vector(lps)) if anatomy and len(anatomy.breasts) == 2 else None
    return breast.side if breast else None

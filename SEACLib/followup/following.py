"""From a finding to the one that it has become at a later visit."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from SEACLib.arguments import checked
from SEACLib.doubts import judged
from SEACLib.errors import SEACError
from SEACLib.followup.alignment import Alignment, AlignmentError, Progress, align
from SEACLib.followup.residual import residual
from SEACLib.followup.visit import check_visits
from SEACLib.geometry import Box
from SEACLib.lesion import FtvRule, Lesion, Lineage, Origin, lasting_id
from SEACLib.measurement import separation
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.segmentation import METHOD_VERSION
from SEACLib.series import Series

WHOLE, MOST = 0.95, 0.5
"""An exam shows all of a finding's place if it shows the first part of it. With less than the second, it is refused."""
APART_MM = 10.0


@checked
def follow(
    earlier: Series,
    finding: Region,
    later: Series,
    alignment: Alignment | None = None,
    progress: Progress | None = None,
) -> Lesion:
    """What remains in a later exam of a finding of an earlier one. If nothing does, the result `is_gone`.

    Raises:
        AlignmentError: The finding's place cannot be found in the later exam, or lies outside it.
        SEACError: As `check_visits` does.
    """
    check_visits(earlier, later)
    finding.check_on(earlier.grid)
    lesion, tell = Lesion.of(finding), progress or (lambda done: None)
    alignment = alignment or align(earlier, lesion, later, lambda done: tell(0.7 * done))
    bed, seen = alignment.carried(lesion.extent), _share_seen(lesion, alignment, later)
    unseen = AlignmentError(
        f"Of the place where the lesion was, {100 * (1 - seen):.0f} % lies outside the later image, so what remains "
        "cannot be told. Give an exam that shows all of it."
    )
    if seen < MOST or bed.box.is_empty:
        raise unseen
    region, doubts = residual(prepare(earlier), lesion, prepare(later), alignment, bed)
    if region.box.is_empty and seen < WHOLE:
        raise unseen
    tell(1.0)
    found = Lesion(
        later.grid,
        region.box,
        region.inside,
        id=lasting_id(lesion.id, later.grid.size, prepare(later).baseline(bed.box, aligned=False).tobytes()),
        name=lesion.name,
        origin=Origin.FOLLOWED,
        method_version=METHOD_VERSION,
        doubts=doubts,
        single_slice=lesion.slice is not None,
        ftv=_carried_rule(lesion, alignment),
        lineage=Lineage(lesion.track, lesion.id, bed, is_whole=seen >= WHOLE),
    )
    return judged(later, found)


@checked
def pair(finding: Region, later: Region, alignment: Alignment | None = None) -> Lesion:
    """A finding of a later exam as the one that ``finding`` has become, on a person's word.

    It keeps its outline and its `Lesion.id`. Its FTV is taken as the earlier one's was, unless it has its own rule.
    An alignment that carries the earlier finding elsewhere is wrong, and counts as none.
    """
    earlier, lesion = Lesion.of(finding), Lesion.of(later)
    if not (earlier.site.voxel_count and lesion.site.voxel_count):
        raise SEACError("An outline is empty, so there is nothing to pair. Outline the lesion at both visits.")
    bed = alignment.carried(earlier.extent) if alignment else lesion.site
    if bed.box.is_empty or separation(bed, lesion.site).edges_mm > APART_MM:
        bed, alignment = lesion.site, None
    rule = _carried_rule(earlier, alignment) if lesion.ftv == FtvRule() else lesion.ftv
    lineage = Lineage(earlier.track, earlier.id, bed, is_aligned=alignment is not None)
    return replace(lesion, ftv=rule, lineage=lineage)


def _share_seen(lesion: Lesion, alignment: Alignment, later: Series) -> float:
    """Of a finding's place, the part for which the later exam has data. Files mark its lack by NaN, or by zeros."""
    voxels = np.floor(later.grid.to_ijk(alignment.to_later(lesion.site.positions)) + 0.5).astype(int)
    within = voxels[((voxels >= 0) & (voxels < later.grid.size)).all(axis=1)]
    values = np.array([later.phases[number][*within.T[::-1]] for number in prepare(later).phases])
    return int(np.count_nonzero(np.isfinite(values).all(axis=0) & values.any(axis=0))) / len(voxels)


def _carried_rule(lesion: Lesion, alignment: Alignment | None) -> FtvRule:
    """The same thresholds. A box that the user set keeps its size, and moves with its middle."""
    if not (lesion.ftv.box and alignment):
        return replace(lesion.ftv, box=None)
    corners, grid = lesion.grid.cropped(lesion.ftv.box).corners, alignment.grid
    middle = corners.mean(axis=0)
    voxels = grid.to_ijk(corners - middle + alignment.to_later(middle))
    box = Box(np.rint(voxels.min(axis=0) + 0.5), np.rint(voxels.max(axis=0) + 0.5)) & grid.box
    return replace(lesion.ftv, box=None if box.is_empty else box)

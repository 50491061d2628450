"""The doubts that an exam casts on an outline, however that was made."""

from __future__ import annotations

from dataclasses import replace

from scipy import ndimage

from SEACLib.lesion import Doubt, Lesion
from SEACLib.preparation import prepare
from SEACLib.series import Series


def judged(series: Series, lesion: Lesion) -> Lesion:
    """The finding with the doubts about motion, the image's edge and the anatomy as they hold now. Others stay."""
    lesion.check_on(series.grid)
    box = lesion.trimmed().box
    if box.is_empty:
        return lesion
    axes = (axis for axis in range(3 if lesion.slice is None else 2) if series.grid.size[axis] > 1)
    meets_edge = any(box.start[axis] <= 0 or box.stop[axis] >= series.grid.size[axis] for axis in axes)
    exam, around = prepare(series), box.grown((1, 1, lesion.slice is None)) & series.grid.box
    gaps = exam.missing(around)
    meets_gap = bool(gaps.any() and gaps[ndimage.binary_dilation(lesion.on(around))].any())
    raised = {
        Doubt.MOTION: series.dynamic and exam.motion.is_doubtful(box),
        Doubt.CUT_BY_IMAGE: meets_edge or meets_gap or lesion.beyond_ml > 0,
        Doubt.BED_ENHANCES: False,
        Doubt.NOT_BREAST_TISSUE: exam.anatomy and exam.anatomy.is_astray(lesion),
    }
    doubts = tuple(doubt for doubt in Doubt if raised.get(doubt, doubt in lesion.doubts))
    return lesion if doubts == lesion.doubts else replace(lesion, doubts=doubts)

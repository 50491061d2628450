"""What is true of a whole exam. Each part is worked out once, when it is first needed."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from SEACLib.anatomy import Acquisition, Anatomy, find_anatomy
from SEACLib.arguments import checked
from SEACLib.errors import NoLesionError, SEACError
from SEACLib.geometry import Box, Floats, Mask
from SEACLib.preparation.bias import BiasField, estimate_bias
from SEACLib.preparation.motion import Motion
from SEACLib.preparation.roles import Roles, find_roles
from SEACLib.preparation.scale import Scale, find_scale
from SEACLib.preparation.survey import survey
from SEACLib.preparation.timeline import Timeline
from SEACLib.series import Series


@checked
class PreparedExam:
    """An exam as outlines, figures, maps and descriptors read it. Get one from `prepare`.

    Its voxels have one scale, and lie where the early phase shows them. Those of contrasts are as they were read.
    """

    def __init__(self, series: Series) -> None:
        self._series = replace(series)  # another object, or the exam would keep its own key alive
        self.grid, self.dynamic = series.grid, series.dynamic
        self._bias: BiasField | None = None

    @cached_property
    def roles(self) -> Roles:
        """Which phase is which. Contrasts have none, and raise a `SEACError`."""
        if not self.dynamic:
            raise SEACError(
                "These images are contrasts, not phases, so they show no enhancement. Load a dynamic series."
            )
        return find_roles(self._series, self._survey)

    @cached_property
    def timeline(self) -> Timeline:
        """Raises any `problem` as a `SEACError`, as does all that follows from it."""
        if self.roles.problem:
            raise SEACError(self.roles.problem)
        return Timeline.of(self._series, self.roles)

    @cached_property
    def scale(self) -> Scale:
        return find_scale(self._survey, self.grid, self.phases, self.phases[self.timeline.pre_contrast - 1])

    @cached_property
    def _survey(self) -> Floats:
        return survey(self._series.phases, self.grid)

    @cached_property
    def motion(self) -> Motion:
        phases = {number: self._series.phases[number] for number in self.phases}
        motion = Motion(phases, self.grid, self.timeline.early_phase, is_undone=self._series.motion_correction)
        return vars(self).setdefault("motion", motion)  # Two threads that got here share one, and so its work.

    @cached_property
    def anatomy(self) -> Anatomy | None:
        """The breasts and the chest. None for contrasts, and unless the image shows a whole breast on its wall."""
        if not self.dynamic or self.problem:
            return None
        numbers = self.phases[self.timeline.pre_contrast - 1], self.timeline.early_phase
        baseline, early = (Acquisition(self._series.phases[number], self.scale.gains[number]) for number in numbers)
        return find_anatomy(self.grid, baseline, early, self._series.nipples_lps)

    def take_over(self, other: PreparedExam) -> None:
        """Spare the work on phases and motion that was done for an exam whose series differs in its nipples alone."""
        done = vars(other).copy()
        vars(self).update({key: done[key] for key in done.keys() & {"_survey", "roles", "timeline", "scale", "motion"}})

    def off_limits(self, box: Box) -> Mask:
        """Where no lesion of the breast can be: heart, lungs and abdomen. Nowhere if the `anatomy` is unknown."""
        return self.anatomy.inner_chest(box) if self.anatomy else np.zeros(box.shape, bool)

    @cached_property
    def moved_mm(self) -> float:
        """How far any tissue outside the inner chest lay from where the early phase shows it."""
        if not self.dynamic:
            return 0.0
        return self.motion.farthest_mm(lambda voxel: not self.off_limits(Box.spanning(voxel)).any())

    @property
    def phases(self) -> tuple[int, ...]:
        """The series' number of the phase, or contrast, at each point of a curve."""
        return self.timeline.phases if self.dynamic else tuple(range(len(self._series.phases)))

    @property
    def problem(self) -> str | None:
        """Why a dynamic exam has no `timeline`, and so no outline or figure."""
        return self.roles.problem if self.dynamic else None

    @property
    def labels(self) -> list[str]:
        """What each phase of the series is, such as "post-contrast, early, 61 s after the injection"."""
        if not self.dynamic:
            return [""] * len(self._series.phases)
        labels = [str(role) for role in self.roles.of_phases]
        for point, number in enumerate(() if self.problem else self.phases):
            labels[number] = ", ".join([labels[number], *self.timeline.remarks(point)])
        return labels

    @property
    def facts(self) -> dict[str, Any]:
        """The `conclusions`, and the same for programs. Phases have the series' numbers."""
        facts: dict[str, Any] = {"conclusions": self.conclusions, "problem": self.problem}
        if not self.dynamic or self.problem:
            return facts
        return facts | {
            "roles": [role.name.lower() for role in self.roles.of_phases],
            "phases": self.phases,
            "since_injection_s": self.timeline.seconds,
            "early_phase": self.timeline.early_phase,
            "late_phase": self.timeline.late_phase,
            "gains": self.scale.gains,
            "has_percentages": self.scale.has_percentages,
            "motion_correction": self._series.motion_correction,
            "motion_mm": self.moved_mm,
            "anatomy": self.anatomy and self.anatomy.facts,
        }

    @property
    def conclusions(self) -> dict[str, str]:
        """What was concluded and from what, by topic, in words that name neither the patient nor a file."""
        if not self.dynamic:
            return {"Contrasts": " ".join(self._series.notes) or "No enhancement is assumed."}
        if self.problem:
            return {"Phases": " ".join([self.roles.conclusion, *self.problem.splitlines()]).strip()}
        return {
            "Phases": self.roles.conclusion,
            "Times": self.timeline.conclusion,
            "Values": self.scale.conclusion,
            "Motion": self.motion.conclusion(self.moved_mm),
            "Anatomy": self.anatomy.conclusion if self.anatomy else "No whole breast on its chest wall was found.",
        }

    @cached_property
    def unshaded(self) -> PreparedExam:
        """The same exam without the coil's bias field."""
        if not self.dynamic:
            raise SEACError("Bias correction applies to the phases of a dynamic exam only. Turn it off.")
        self.motion, self.anatomy  # noqa: B018 - for the copy to share
        exam = copy(self)
        exam._bias = estimate_bias(self._series.phases[self.phases[0]], self.grid)
        return exam

    def image(self, number: int, box: Box, *, aligned: bool = True) -> NDArray[np.float32]:
        """A copy of the series' phase ``number`` in a box. One that no curve uses is not aligned.

        A voxel's value does not depend on the box.
        """
        if self.dynamic and aligned and number in self.phases:
            image = self.motion.aligned(number, box)
        else:
            image = self._series.phases[number][box.slices].astype(np.float32)
        if self.dynamic and (gain := self.scale.gains[number]) != 1:
            image /= gain
        if self._bias:
            image /= self._bias.on(box)
        return image

    def baseline(self, box: Box, *, aligned: bool = True) -> NDArray[np.float32]:
        """The mean of the pre-contrast phases."""
        first, *others = self.phases[: self.timeline.pre_contrast]
        total = self.image(first, box, aligned=aligned)
        for number in others:
            total += self.image(number, box, aligned=aligned)
        return np.divide(total, len(others) + 1, out=total) if others else total

    def curves(self, box: Box) -> NDArray[np.float32]:
        """The `image` of each of `phases`, shaped (point, k, j, i). A voxel that is `missing` has no signal in any."""
        curves = self._images(box)
        if self._may_lack_data:
            curves[:, ~np.isfinite(curves).all(axis=0)] = 0
        return curves

    def missing(self, box: Box) -> Mask:
        """Where a phase has no data, which files mark by NaN."""
        if not (self._may_lack_data and self._has_gap_near(box)):
            return np.zeros(box.shape, bool)
        return np.logical_or.reduce(~np.isfinite(self._images(box)))

    def check_has_data(self, box: Box) -> None:
        """Raise if no voxel of a box, such as a click's, has data in all phases."""
        if self.missing(box).all():
            raise SEACError("A phase holds NaN or infinite values there. Replace them, or leave the phase out.")

    def check_within_limits(self, box: Box) -> None:
        """Raise if all of a box, such as a click's, is `off_limits`."""
        if self.off_limits(box).all():
            raise NoLesionError(
                "The click is behind the chest wall, among heart, lungs and liver. Click in the breast.\n"
                "To outline something there all the same, give a limiting box."
            )

    @property
    def _may_lack_data(self) -> bool:
        return any(phase.dtype.kind == "f" for phase in self._series.phases)

    def _has_gap_near(self, box: Box) -> bool:
        """Whether a phase as acquired lacks data within the reach of its motion. Aligning makes no new gap."""
        tracks = self.motion.tracks.values() if self.dynamic and self.motion.is_undone else ()
        near = self.grid.around(box, max((float(np.abs(track.shifts).max()) for track in tracks), default=0))
        return not all(np.isfinite(self.image(number, near, aligned=False)).all() for number in self.phases)

    def _images(self, box: Box) -> NDArray[np.float32]:
        images = np.empty((len(self.phases), *box.shape), np.float32)
        for image, number in zip(images, self.phases, strict=True):
            image[:] = self.image(number, box)
        return images


_prepared: WeakKeyDictionary[Series, PreparedExam] = WeakKeyDictionary()


@checked
def prepare(series: Series) -> PreparedExam:
    """The one prepared exam of a series. This call takes no time."""
    return _prepared.get(series) or _prepared.setdefault(series, PreparedExam(series))

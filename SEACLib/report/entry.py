"""One finding, measured for its outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from SEACLib import figures
from SEACLib.arguments import checked
from SEACLib.classification import Model
from SEACLib.doubts import judged
from SEACLib.evaluation import Comparison, compare
from SEACLib.followup import Course, Visit
from SEACLib.lesion import Lesion
from SEACLib.measurement import Measurements, measure
from SEACLib.region import Region
from SEACLib.report.score import LesionScore
from SEACLib.series import Series


@checked
@dataclass(frozen=True)
class Entry:
    """A finding with its measurements, and the references to compare it with. Each is worked out once.

    Attributes:
        score: A model's, if the report is to show one.
        course: Its earlier visits and, last, this one, if the outputs are to show its change.
    """

    lesion: Lesion
    measurements: Measurements
    references: Mapping[str, Region] = field(default_factory=dict)
    score: LesionScore | None = None
    is_proposed: bool = field(default=False, kw_only=True)
    course: Course | None = field(default=None, kw_only=True)

    @classmethod
    def of(
        cls,
        series: Series,
        outline: Region,
        name: str | None = None,
        references: Mapping[str, Region] | None = None,
        *,
        is_proposed: bool = False,
    ) -> Entry:
        """Measure a finding, or any outline, and give it the doubts that the exam casts on it.

        Of one that ``is_proposed``, all outputs say that nobody has checked it.
        """
        lesion = judged(series, Lesion.of(outline, name))
        return cls(lesion, measure(series, lesion), references or {}, is_proposed=is_proposed)

    def after(self, series: Series, earlier: Sequence[Visit], label: str = "") -> Entry:
        """With the visits before this one, oldest first, if there are any. ``label`` names this one."""
        if not earlier:
            return self
        return replace(self, course=Course([*earlier, Visit.of(series, self.lesion, self.measurements, label)]))

    def scored(self, series: Series, model: Model | None) -> Entry:
        """With the score of a model, if there is one and something remains to score."""
        return (
            replace(self, score=LesionScore.of(series, self.lesion, model))
            if model and not self.lesion.is_gone
            else self
        )

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        return {name: compare(self.lesion, reference) for name, reference in self.references.items()}

    @property
    def comparison(self) -> Comparison | None:
        """With the reference, if there is just one."""
        return next(iter(self.comparisons.values())) if len(self.references) == 1 else None

    @property
    def headline(self) -> list[figures.FigureValue]:
        return figures.headline(self.measurements, self.comparison)

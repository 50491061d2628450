"""Where the places of one visit lie in another. No scene stores that, as it can be worked out again."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from threading import Lock

from SEACLib.followup import Alignment, AlignmentError, align
from SEACModule.scene.pairs import Pair


class Aligning:
    """Aligns the exams of a pair once, for whichever task asks first. It keeps no node."""

    def __init__(self, paired: Pair, alignment: Alignment | None = None) -> None:
        self._series = paired.earlier.exam.series, paired.later.exam.series
        self._finding = paired.earlier.lesion.outline
        self._alignment, self._isSought, self._lock = alignment, alignment is not None, Lock()

    def serves(self, paired: Pair) -> bool:
        series = paired.earlier.exam.series, paired.later.exam.series
        return (series, paired.earlier.lesion.outline.id) == (self._series, self._finding.id)

    def alignment(self, progress: Callable[[float], None] = lambda _done: None) -> Alignment | None:
        """For a task, as it may take seconds. None if the breasts cannot be matched."""
        with self._lock:
            if not self._isSought:
                earlier, later = self._series
                with suppress(AlignmentError):
                    self._alignment = align(earlier, self._finding, later, progress)
                self._isSought = True
            return self._alignment

"""A finding through the visits of one patient. docs/follow-up.md describes the method."""

from SEACLib.followup.alignment import Alignment, AlignmentError, align
from SEACLib.followup.course import Change, Course, Response
from SEACLib.followup.following import follow, pair
from SEACLib.followup.visit import Visit, check_visits

__all__ = [
    "Alignment",
    "AlignmentError",
    "Change",
    "Course",
    "Response",
    "Visit",
    "align",
    "check_visits",
    "follow",
    "pair",
]

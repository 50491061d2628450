"""Generated breast exams whose lesions are known exactly, for the demo, tests and benchmarks.

exam = make_exam(LesionSpec(shape="rim", diameter_mm=30), spacing=(0.7, 0.7, 3))
lesion = SEACLib.segment(exam.series, [exam.click])  # to be compared with exam.truth
"""

from SEACLib.phantom.exam import Exam, demo_exam, make_exam
from SEACLib.phantom.lesions import LesionSpec
from SEACLib.phantom.pair import make_pair, nipples_of
from SEACLib.phantom.visits import Posture, demo_visit, revisit

__all__ = [
    "Exam",
    "LesionSpec",
    "Posture",
    "demo_exam",
    "demo_visit",
    "make_exam",
    "make_pair",
    "nipples_of",
    "revisit",
]

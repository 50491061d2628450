"""Small generated visits of one patient, each made once."""

from dataclasses import replace
from functools import cache

from SEACLib import Lesion
from SEACLib.followup import align, follow
from SEACLib.phantom import LesionSpec, Posture, make_exam, revisit

MASS = LesionSpec("lobulated", 20, touching="vessel")
LATER = {
    "smaller": [replace(MASS, diameter_mm=13, touching=None)],
    "faint": [LesionSpec("round", 14, "persistent", enhancement=0.3)],
    "pieces": [LesionSpec(diameter_mm=7, offset_mm=(x, 0, 0), enhancement=e) for x, e in ((-6, 1.4), (6, 1.0))],
    "larger": [replace(MASS, diameter_mm=26, touching=None)],
    "gone": [replace(MASS, diameter_mm=8, enhancement=0.1, offset_mm=(1, 0, 0))],
}
"""What may become of the mass. Where it is gone, a scar is left, and the vessel runs through its place."""


def scan(lesions, reach_mm, **options):
    options = {"spacing": (1.2, 1.2, 2), "phases": 3, "background": 0.1} | options
    return make_exam(lesions, surround_mm=reach_mm - max(each.radius_mm for each in lesions), **options)


@cache
def first():
    """The first exam and its finding, which is the true outline."""
    exam = scan([MASS], 26)
    return exam.series, Lesion.of(exam.truth, "Mass")


@cache
def later(name):
    """A later exam with three times the gain, and how the patient lies in it."""
    exam = scan(LATER[name], 29)
    posture = Posture.drawn(exam.series.grid, list(LATER).index(name), 30, 8, 5)
    return revisit(exam, posture, gain=3), posture


@cache
def alignment_to(name):
    return align(*first(), later(name)[0].series)


@cache
def followed(name):
    return follow(*first(), later(name)[0].series, alignment_to(name))

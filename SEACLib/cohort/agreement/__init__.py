"""How well the sizes of a cohort's lesions agree between SEAC and readers. docs/study.md describes it."""

from SEACLib.cohort.agreement.readings import Readings, patient_of
from SEACLib.cohort.agreement.tables import PAGE, Agreement, plots_in

__all__ = ["PAGE", "Agreement", "Readings", "patient_of", "plots_in"]

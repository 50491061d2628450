"""Many cases at once: the batch, its review, and the paper's study. docs/cohorts.md describes them."""

from SEACLib.cohort.batch import run_batch
from SEACLib.cohort.cases import Case, read_cases
from SEACLib.cohort.decisions import Verdict
from SEACLib.cohort.review import Review
from SEACLib.cohort.workers import Workers

__all__ = ["Case", "Review", "Verdict", "Workers", "read_cases", "run_batch"]

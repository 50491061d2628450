"""The experiments of Agner, Xu and Madabhushi (2013) on any cohort with references. docs/study.md describes them."""

from SEACLib.cohort.study.run import run_study
from SEACLib.cohort.study.trials import Design

__all__ = ["Design", "run_study"]

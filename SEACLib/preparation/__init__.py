"""Optional corrections of an exam before it is outlined: the coil's bias field, and motion between phases."""

from SEACLib.preparation.motion import motion_mm
from SEACLib.preparation.prepared import PreparedSeries, prepare

__all__ = ["PreparedSeries", "motion_mm", "prepare"]

"""How well an outline agrees with a reference."""

from SEACLib.evaluation.boxes import BoxScore, score_box
from SEACLib.evaluation.comparison import Comparison, agreement, compare, dice
from SEACLib.evaluation.overlap import Disagreement, disagreement
from SEACLib.evaluation.reliability import Interval, Limits, icc, limits_of_agreement
from SEACLib.evaluation.weights import weight_map

__all__ = [
    "BoxScore",
    "Comparison",
    "Disagreement",
    "Interval",
    "Limits",
    "agreement",
    "compare",
    "dice",
    "disagreement",
    "icc",
    "limits_of_agreement",
    "score_box",
    "weight_map",
]

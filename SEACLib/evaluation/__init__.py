"""How well an outline agrees with a reference."""

from SEACLib.evaluation.boxes import BoxScore, score_box
from SEACLib.evaluation.comparison import Comparison, agreement, compare, dice
from SEACLib.evaluation.overlap import Disagreement, disagreement
from SEACLib.evaluation.weights import weight_map

__all__ = [
    "BoxScore",
    "Comparison",
    "Disagreement",
    "agreement",
    "compare",
    "dice",
    "disagreement",
    "score_box",
    "weight_map",
]

"""Shape, texture and textural kinetics of a lesion (Agner et al. 2011)."""

from SEACLib.features.catalogue import COLUMNS, DESCRIPTORS, Descriptor
from SEACLib.features.descriptors import Descriptors, describe
from SEACLib.features.operators import OPERATORS
from SEACLib.features.parametric import OperatorMap, operator_map

__all__ = [
    "COLUMNS",
    "DESCRIPTORS",
    "OPERATORS",
    "Descriptor",
    "Descriptors",
    "OperatorMap",
    "describe",
    "operator_map",
]

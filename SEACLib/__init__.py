"""One-click lesion outlines in breast DCE-MRI with a spectral embedding based active contour.

    series = SEACLib.read_series("exam")
    lesion = SEACLib.segment(series, include=[(86, 46, 48)])

Names are imported at first use, so that the command line and the Slicer module start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from SEACLib.clicks import Clicks
    from SEACLib.errors import SEACError
    from SEACLib.followup import follow
    from SEACLib.geometry import Box, Grid
    from SEACLib.io import read_series
    from SEACLib.lesion import FtvRule, Lesion
    from SEACLib.preparation import prepare
    from SEACLib.proposals import find
    from SEACLib.region import Region
    from SEACLib.segmentation import Segmenter, correct, segment
    from SEACLib.series import Series
    from SEACLib.settings import Settings

__version__ = "0.4.0"
__all__ = [
    "Box",
    "Clicks",
    "FtvRule",
    "Grid",
    "Lesion",
    "Region",
    "SEACError",
    "Segmenter",
    "Series",
    "Settings",
    "correct",
    "find",
    "follow",
    "prepare",
    "read_series",
    "segment",
]

_HOMES = {
    "Box": "geometry",
    "Clicks": "clicks",
    "FtvRule": "lesion",
    "Grid": "geometry",
    "Lesion": "lesion",
    "Region": "region",
    "SEACError": "errors",
    "Segmenter": "segmentation",
    "Series": "series",
    "Settings": "settings",
    "correct": "segmentation",
    "find": "proposals",
    "follow": "followup",
    "prepare": "preparation",
    "read_series": "io",
    "segment": "segmentation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

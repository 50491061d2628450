"""The codes of SEAC's DICOM files. Those of the standard come from pydicom's copy of it.

Receivers store the codes of the scheme `PRIVATE`: never change one.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from SEACLib.figures import CHANGE, FIGURES
from SEACLib.lesion import Doubt

PRIVATE = "99SEAC"
"""The standard keeps the designators that begin with 99 for private schemes."""
_VALUE_LENGTH = 16
_DCM, _SCT = codes.DCM, codes.SCT
_CATALOGUE = FIGURES | {figure.key: figure for figure in CHANGE}

CATEGORY, LESION = _SCT.MorphologicallyAbnormalStructure, _SCT.Lesion
BREAST, ANY_SITE = _SCT.Breast, Code(_SCT.BodyStructure.value, "SCT", "Body structure")
SIDES = {"left": _SCT.Left, "right": _SCT.Right}
BREAST_MRI, ANY_MRI, ANY_IMAGING = _SCT.MRIOfBreast, codes.LN.MRIUnspecifiedBodyRegion, _SCT.ImagingProcedure
ALGORITHM_FAMILY = _DCM.DeformableModels
SOURCE_IMAGE, SEGMENTATION = _DCM.SourceImageForImageProcessingOperation, codes.cid7203.SegmentationImageDerivation
COMMENT, DEVICE = _DCM.Comment, _DCM.Device
RESPONSE_METHOD = _DCM.ResponseEvaluationMethod, _DCM.RECIST1Point1
DOUBT = Code("DOUBT", PRIVATE, "Reason to check the outline")
DOUBTS = {each: Code(each.name[:_VALUE_LENGTH], PRIVATE, each.name.replace("_", " ").capitalize()) for each in Doubt}

UNITS = {
    "mL": codes.UCUM.CubicCentimeter,
    "mm": codes.UCUM.Millimeter,
    "mm²": codes.UCUM.SquareMillimeter,
    "%": codes.UCUM.Percent,
    "": codes.UCUM.NoUnits,
}


@dataclass(frozen=True)
class Quantity:
    """A number's name, how it was derived from others of that name, and by which method."""

    name: Code
    derivation: Code | None = None
    method: Code | None = None


@dataclass(frozen=True)
class Classes:
    """The name of a choice, and the code of each value that its figure can have."""

    name: Code
    values: Mapping[object, Code]


def _own(**values: str) -> dict[str, Quantity]:
    return {key: Quantity(_own_name(key, value)) for key, value in values.items()}


def _own_name(key: str, value: str) -> Code:
    return Code(value, PRIVATE, _CATALOGUE[key].label)


QUANTITIES = {
    "volume_ml": Quantity(_SCT.Volume, method=_DCM.SumOfSegmentedVoxelMethodForVolume),
    "longest_diameter_mm": Quantity(_SCT.Diameter, derivation=_SCT.Maximum),
    "in_plane_diameter_mm": Quantity(_SCT.LongAxis),
    "perpendicular_mm": Quantity(_SCT.ShortAxis),
    "largest_area_mm2": Quantity(_SCT.Area, method=Code("LARGEST_SLICE", PRIVATE, "In the largest slice")),
    **_own(focus_count="FOCI", extent_mm="EXTENT"),
    "nipple_mm": Quantity(_DCM.DistanceFromNipple),
    "skin_mm": Quantity(_DCM.DistanceFromSkin),
    "chest_wall_mm": Quantity(_DCM.DistanceFromChestWall),
    **_own(
        ftv_ml="FTV",
        enhancing_volume_ml="ENHANCING_VOL",
        peak_enhancement_percent="PEAK_PE",
        peak_ser="PEAK_SER",
        persistent_share_percent="PERSISTENT_SHARE",
        plateau_share_percent="PLATEAU_SHARE",
        washout_share_percent="WASHOUT_SHARE",
        mean_initial_percent="MEAN_INITIAL",
        mean_delayed_percent="MEAN_DELAYED",
        mean_ser="MEAN_SER",
        suspicious_initial_percent="SUSP_INITIAL",
        suspicious_delayed_percent="SUSP_DELAYED",
        diameter_percent="CHANGE_DIAMETER",
        volume_percent="CHANGE_VOLUME",
        ftv_percent="CHANGE_FTV",
        enhancement_percent="CHANGE_PE",
    ),
}
"""The numbers that a measurement report holds, by their keys in `SEACLib.figures`."""

_INITIAL: dict[object, Code] = {
    speed: Code(speed.upper(), PRIVATE, f"{speed.capitalize()} initial phase") for speed in ("slow", "medium", "fast")
}
_DELAYED: dict[object, Code] = {
    "persistent": codes.cid6345.PersistentDelayedPhase,
    "plateau": codes.cid6345.PlateauDelayedPhase,
    "washout": codes.cid6345.WashoutDelayedPhase,
}
CLASSES = {
    "clock": Classes(_DCM.ClockfaceOrRegion, {hour: getattr(_SCT, f"_{hour}OClockPosition") for hour in range(1, 13)}),
    "quadrant": Classes(
        _DCM.QuadrantLocation,
        {
            "upper outer": _SCT.UpperOuterQuadrantOfBreast,
            "upper inner": _SCT.UpperInnerQuadrantOfBreast,
            "lower outer": _SCT.LowerOuterQuadrantOfBreast,
            "lower inner": _SCT.LowerInnerQuadrantOfBreast,
            "central": _SCT.CentralRegionOfBreast,
        },
    ),
    "depth": Classes(_DCM.Depth, {key.lower(): code for key, code in codes.cid6024.concepts.items()}),
    "mean_initial": Classes(_own_name("mean_initial", "MEAN_INIT_CLASS"), _INITIAL),
    "mean_delayed": Classes(_own_name("mean_delayed", "MEAN_DEL_CLASS"), _DELAYED),
    "suspicious_initial": Classes(_own_name("suspicious_initial", "SUSP_INIT_CLASS"), _INITIAL),
    "curve_type": Classes(_own_name("curve_type", "SUSP_DEL_CLASS"), _DELAYED),
    "response": Classes(
        _DCM.CurrentResponse,
        {
            "complete response": _DCM.TargetLesionCompleteResponse,
            "partial response": _DCM.TargetLesionPartialResponse,
            "stable disease": _DCM.TargetLesionStableDisease,
            "progressive disease": _DCM.TargetLesionProgressiveDisease,
        },
    ),
}
"""The choices that it holds."""

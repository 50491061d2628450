"""What a frame shows. Frames on the same grid are phases of one another only if they are of the same kind."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from SEACLib.io.candidates import Rank
from SEACLib.io.dicom.header import Header
from SEACLib.io.names import COMPUTED, DIFFUSION, words

_SURVEY = frozenset({"loc", "localizer", "localiser", "scout", "survey", "calibration", "cal", "mosaic"})
_NOT_SIGNAL = frozenset({"projection", "phase", "real", "imaginary", "p", "r", "i"})
_NOT_WATER = frozenset({"fat", "inphase", "outphase", "f", "ip", "op", "in", "opp", "oppphase", "label"})
_WATER = frozenset({"water", "w"})
_DIXON_AFFIX = re.compile(r"(?i)\b(?:fat|inphase|outphase)(?=:)|(?<=_)(?:f|in|opp)$")  # GE's 'FAT: x', Siemens' 'x_F'
_REWORKED = frozenset({"moco", "mpr", "reformatted", "reformat", "cropped", "registered"})
_FAT_SUPPRESSION = frozenset({"FS", "SFS", "WE"})
_GE_COMPONENTS = {1.0: "PHASE", 2.0: "REAL", 3.0: "IMAGINARY"}


@dataclass(frozen=True)
class Kind:
    """The image type and contrast settings. A setting that the file lacks is 0."""

    types: frozenset[str]
    rank: Rank
    fat_suppressed: bool
    echo: float
    b_value: float
    echo_time: float
    repetition_time: float
    flip_angle: float

    @classmethod
    def of(cls, header: Header) -> Kind:
        image_type = " ".join(
            [
                header.text("FrameType", "ImageType"),
                header.text("ComplexImageComponent"),
                header.text("ASLContext", "PhilipsLabelType"),
                _GE_COMPONENTS.get(header.number("GEComponent"), ""),
            ]
        )
        sequence = {*header.values("ScanningSequence"), header.text("EchoPulseSequence")}
        gradient_echo = sequence.isdisjoint({"EP", "SE", "SPIN"}) and header.text("Modality") == "MR"
        # GE adds 1e9 to some b-values, and other sequences use its attribute for other things.
        b_tags = ("DiffusionBValue", "SiemensBValue", "PhilipsBValue") + ("GEBValue",) * ("EP" in sequence)
        b_value = header.number(*b_tags, default=0) % 1e9
        types, rank = _classify(image_type, header.text("SeriesDescription"), gradient_echo)
        return cls(
            types,
            Rank.NEVER if b_value else rank,
            any(str(option).strip() in _FAT_SUPPRESSION for option in header.values("ScanOptions")),
            header.number("EchoNumbers", default=0) or 1,
            b_value,
            header.number("EffectiveEchoTime", "EchoTime", default=0),
            header.number("RepetitionTime", default=0),
            header.number("FlipAngle", default=0),
        )

    @property
    def is_survey(self) -> bool:
        return not self.types.isdisjoint(_SURVEY)

    def resembles(self, other: Kind) -> bool:
        """Whether both could be phases of one acquisition. Scanners adjust timings a little from scan to scan."""
        return (
            (self.types, self.fat_suppressed, self.echo, self.b_value)
            == (other.types, other.fat_suppressed, other.echo, other.b_value)
            and math.isclose(self.flip_angle, other.flip_angle, rel_tol=0.05)
            and math.isclose(self.echo_time, other.echo_time, rel_tol=0.15)
            and math.isclose(self.repetition_time, other.repetition_time, rel_tol=0.2)
        )


@lru_cache(maxsize=256)
def _classify(image_type: str, description: str, gradient_echo: bool) -> tuple[frozenset[str], Rank]:
    """The words of the image type, and those of the description that name one: not all scanners set the type."""
    types = set(words(image_type.replace("_PHASE", "PHASE").replace("_OF", "")))
    types |= set(words(description)) & (COMPUTED | DIFFUSION | _SURVEY | _REWORKED)
    types |= {affix.casefold() for affix in _DIXON_AFFIX.findall(description)}
    if types & (COMPUTED | DIFFUSION | _SURVEY | _NOT_SIGNAL):
        rank = Rank.NEVER
    elif not gradient_echo or types & _NOT_WATER:
        rank = Rank.POSSIBLE
    elif types & _REWORKED or ("derived" in types and not types & _WATER):
        rank = Rank.DERIVED
    else:
        rank = Rank.LIKELY
    return frozenset(types), rank

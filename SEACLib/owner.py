"""Whose an image is, and of which study: enough to tell two apart, without what identifies either."""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

_VEILED_DIGITS = 4


class Owner(NamedTuple):
    """Each text is the `text_digest` of a DICOM attribute. Compare two owners by the methods, not by the fields.

    Attributes:
        patient: Of the patient's ID. ``study`` and ``frame`` are of the UIDs of the study and the frame of reference.
        day: The ordinal of the study's date, or 0. It puts visits in order.
    """

    patient: str
    name: str
    date: str
    study: str
    frame: str
    day: int = 0
    is_veiled: bool = False

    @property
    def veiled(self) -> Owner:
        """What may be stored. A whole digest of an ID, a name or a date gives that away to whoever tries them all.

        So only 16 bits of each are kept. There are few enough dates for even those to tell, so the date's depend on
        the patient too.
        """
        if self.is_veiled:
            return self
        person = self.patient or self.name
        name, date = (text and person and text_digest(person + text) for text in (self.name, self.date))
        patient, name, date = (text[:_VEILED_DIGITS] for text in (self.patient, name, date))
        return Owner(patient, name, date, self.study, self.frame, is_veiled=True)

    def agreements(self, other: Owner) -> dict[str, bool]:
        """Whether they are the same, for each of the five attributes that both have."""
        one, other = (self.veiled, other.veiled) if self.is_veiled or other.is_veiled else (self, other)
        pairs = {field: (getattr(one, field), getattr(other, field)) for field in self._fields[:5]}
        return {field: a == b for field, (a, b) in pairs.items() if a and b}

    def is_of_another_patient(self, other: Owner) -> bool:
        same = self.agreements(other)
        return not same.get("patient", True) or not (self._is_linked(other) or same.get("name", True))

    def is_of_another_day(self, other: Owner) -> bool:
        return not (self._is_linked(other) or self.agreements(other).get("date", True))

    def _is_linked(self, other: Owner) -> bool:
        """Anonymisers renew UIDs, so only a UID in common tells anything."""
        same = self.agreements(other)
        return same.get("study", False) or same.get("frame", False)


def text_digest(text: str) -> str:
    """Empty for no text. Letter case and punctuation, such as the carets that pad a name, make no difference."""
    plain = " ".join(re.findall(r"\w+", text)).casefold()
    return hashlib.sha256(plain.encode()).hexdigest() if plain else ""

"""Which columns of a case list would put a patient's identity into the results."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from SEACLib.io.names import words

_PERSON = r"(patient|patients|patienten|pat|pt|p|subject|subj|participant|person|hospital|medicalrecord)s?"
_KEY = r"(ids?|uid|no|nr|num|number|nummer|code|name)"
_NAMES_THE_PATIENT = re.compile(rf"(other)?{_PERSON}{_KEY}|mrn(no|number)?|(full)?name")
_IDENTIFYING = re.compile(
    r"(first|last|given|family|middle|maiden|birth|sur|fore|vor|nach|file)name|birth(day|date)|dob|geburtsdatum|"
    r"accession|address|street|postcode|zipcode|phone|telephone|email|ssn|nhs|insurance|initials|mrn|uid|"
    r"physician|physicians|operator|operators|date|datetime|datum|path|filepath|file|folder|directory|dir|url|"
    r"(study|series|acquisition|exam|scan)(date|description|id|instanceuid)|accessionnumber|patient(birthdate|comments)"
)
_MERELY_ALIKE = re.compile(r"path(cr|stage|grade|response|result|type|size|diagnosis|[tnm])")  # of pathology


def is_identifying(column: str) -> bool:
    parts = words(column)
    joined = [*parts, *map("".join, pairwise(parts))]
    is_named = names_the_patient(column) or any(map(_IDENTIFYING.fullmatch, joined))
    return is_named and not _MERELY_ALIKE.fullmatch("".join(parts))


def names_the_patient(column: str) -> bool:
    return bool(_NAMES_THE_PATIENT.fullmatch("".join(words(column))))


def tells_patients_apart(column: str) -> bool:
    return column.casefold() in ("patient", "subject", "participant") or names_the_patient(column)


def without_identifiers(rows: Sequence[Mapping[str, str]], cases: Sequence[str]) -> list[dict[str, str]]:
    """The rows without their identifying columns.

    One that tells patients apart stays, with the name of the patient's first case for its value: a classifier needs
    it to keep their rows in one fold.
    """
    columns = dict.fromkeys(column for row in rows for column in row)
    kept = {column: names_the_patient(column) for column in columns}
    kept = {column: is_key for column, is_key in kept.items() if is_key or not is_identifying(column)}
    stand_ins: dict[tuple[str, str], str] = {}
    return [
        {
            column: stand_ins.setdefault((column, cell.casefold()), case) if cell and kept[column] else cell
            for column, cell in row.items()
            if column in kept
        }
        for row, case in zip(rows, cases, strict=True)
    ]

"""Two exams or outlines are told apart alike by whole owners and by the veiled ones that a scene stores."""

from itertools import product

import pytest

from SEACLib.owner import Owner, text_digest


def owner(patient="P1", name="Doe^Jane", date="20200102", study="2.25.1"):
    return Owner(*map(text_digest, (patient, name, date, study, "")))


@pytest.mark.parametrize(
    ("other", "patient_differs", "day_differs"),
    [
        (owner(name="DOE^JANE^^", study="2.25.7"), False, False),
        (owner(date="20200607", study="2.25.7"), False, True),
        (owner(name="Anonymous", date="19000101"), False, False),
        (owner(patient="", name="", date="", study=""), False, False),
        (owner(patient="P2"), True, False),
        (owner(name="Roe^Mary", study="2.25.7"), True, False),
    ],
)
def test_a_veil_changes_no_answer(other, patient_differs, day_differs):
    for one, two in product((owner(), owner().veiled), (other, other.veiled)):
        assert one.is_of_another_patient(two) == two.is_of_another_patient(one) == patient_differs
        assert one.is_of_another_day(two) == day_differs


def test_a_veiled_owner_fits_many_patients_and_shows_no_date():
    stored = owner("100000").veiled
    assert sum(text_digest(str(id)).startswith(stored.patient) for id in range(100_000, 300_000)) > 1
    assert stored.date != owner("100001").veiled.date
    assert owner(patient="", name="")._replace(day=737426).veiled._replace(study="") == Owner(*[""] * 5, 0, True)

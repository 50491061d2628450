"""What Slicer's extension catalogue builds and shows."""

import json
import re

import pytest
from cmake_lists import INSTALLED, ROOT, up_to_date

import SEACLib


def setting(name):
    return re.search(rf'set\(EXTENSION_{name} "([^"]*)"\)', (ROOT / "CMakeLists.txt").read_text())[1]


@pytest.mark.parametrize("cmake", INSTALLED, ids=["library", "module"])
def test_cmake_lists_every_file_and_no_other(cmake):
    assert cmake.read_text() == up_to_date(cmake), "run: python Testing/Support/cmake_lists.py"


def test_the_description_names_the_patents():
    assert all(words in setting("DESCRIPTION") for words in ("US 9,721,338", "PCT/US2009/034505", "grants no rights"))


def test_the_catalogue_entry_agrees_with_cmake():
    (project,) = re.findall(r"^project\((\w+)\)", (ROOT / "CMakeLists.txt").read_text(), re.MULTILINE)
    entry = json.loads((ROOT / f"{project}.json").read_text())
    assert (";".join(entry["build_dependencies"]) or "NA") == setting("DEPENDS")


def test_the_citation_is_of_this_version():
    assert f"\nversion: {SEACLib.__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")

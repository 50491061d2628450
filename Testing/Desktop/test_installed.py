"""The module as CMake installs it. pytest runs the test, and Slicer the other functions."""

import re
import subprocess
import sys
from pathlib import Path

import desktop

ROOT = Path(__file__).parents[2]


def test_the_module_outlines_from_the_tree_that_cmake_installs(in_slicer, tmp_path):
    import pytest  # Slicer has none

    build_tree = Path(in_slicer(__file__, "slicerHome"))
    if not (build_tree / "SlicerConfig.cmake").exists():
        pytest.skip("only a Slicer that was built from source can build extensions")
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (build_tree / "CMakeCache.txt").read_text(), re.MULTILINE))
    tools = [f"-D{name}={cache[name]}" for name in ("CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER") if name in cache]
    build, prefix = tmp_path / "build", tmp_path / "installed"
    for arguments in (
        ["-S", ROOT, "-B", build, "-G", cache["CMAKE_GENERATOR"], f"-DSlicer_DIR={build_tree}", *tools],
        ["--build", build, "--config", "Release"],
        ["--install", build, "--config", "Release", "--prefix", prefix, "--component", "RuntimeLibraries"],
    ):
        subprocess.run([cache["CMAKE_COMMAND"], *arguments], check=True)
    (description,) = prefix.rglob("SEAC.s4ext")
    assert "US 9,721,338 and PCT/US2009/034505" in description.read_text()
    (entry,) = prefix.rglob("SEAC.py")
    with desktop.application(module=entry.parent) as call:
        files = call(__file__, "outline", folder=tmp_path)
    assert all(Path(file).is_relative_to(prefix) for file in files)


def slicerHome(_user):
    import slicer

    return slicer.app.slicerHome


def outline(user, folder):
    """Returns the files of SEAC that were used."""
    from desktop_exams import openTwoLesions, shownMask
    from SEACModule.paths import RESOURCES

    exam = openTwoLesions(user, folder)
    user.clickVoxel(exam.click)
    mask, truth = shownMask(user), exam.truth.mask
    assert (mask & truth).sum() > 0.7 * (mask | truth).sum()
    modules = [module for name, module in sys.modules.items() if name.startswith("SEAC")]
    assert "SEACEditorEffect" in sys.modules
    return [*(module.__file__ for module in modules), str((RESOURCES / "Icons" / "SEAC.png").resolve(strict=True))]

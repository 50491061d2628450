"""The manual's ``python`` and ``sh`` blocks run, in order, in a folder that holds ``seac demo --out demo``."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from SEACLib import __version__
from SEACLib.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "demo"
    assert main(["demo", "--out", str(folder)]) == 0
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {}
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            for library in re.findall(r"^(?:from|import) (dcmri|mirp)\b", code, re.MULTILINE):
                pytest.importorskip(library, reason=f"the rest of {page.name} needs {library}")
            exec(compile(code, page.name, "exec"), names)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run(line)


def run(line):
    """A plain `seac` command runs in this process, which spares its imports. Anything else is for the shell."""
    if line.startswith("seac ") and not set(line) & set("|&;<>$`*?~#"):
        assert main(shlex.split(line)[1:]) == 0, line
    else:
        subprocess.run(["sh", "-ec", line], check=True)


def test_the_command_is_installed():
    command = shutil.which("seac", path=Path(sys.executable).parent)
    assert subprocess.check_output([command, "--version"], text=True).split() == ["seac", __version__]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"

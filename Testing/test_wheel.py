import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "SEACLib", source / "SEACLib")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    install = ["-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target", installed, source]
    subprocess.run([sys.executable, *install], check=True)

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        return subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=environment, text=True)

    assert str(installed) in python("-c", "import SEACLib; print(SEACLib.__file__)")
    python("-m", "SEACLib", "demo", "--report")
    written = {path.name for path in (tmp_path / "seac-demo").iterdir()}
    assert {"lesion.seg.nrrd", "result.json", "overview.png", "report.html"} <= written

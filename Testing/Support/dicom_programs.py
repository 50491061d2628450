"""dciodvfy and dcmqi, as independent readers. A test that needs one is skipped where it is not installed."""

import json
import shutil
import subprocess

import pytest

_PACKAGES = {"dciodvfy": "Debian's dicom3tools", "tid1500reader": "dcmqi", "segimage2itkimage": "dcmqi"}


def run_program(name, *arguments):
    if not (program := shutil.which(name)):
        pytest.skip(f"{name} is not on PATH: install {_PACKAGES[name]}")
    return subprocess.run([program, *map(str, arguments)], capture_output=True, errors="replace", timeout=60)


def dciodvfy_errors(paths):
    results = [run_program("dciodvfy", path) for path in paths]
    assert results
    errors = [line for each in results for line in each.stderr.splitlines() if line.startswith("Error")]
    return errors or [each.stderr for each in results if each.returncode]


def read_with_dcmqi(path):
    run_program("tid1500reader", "--inputDICOM", path, "--outputMetadata", listing := path.with_suffix(".json"))
    (group,) = json.loads(listing.read_bytes())["Measurements"]
    return group

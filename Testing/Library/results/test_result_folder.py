import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from SEACLib import Box, Clicks, SEACError, Settings, segment
from SEACLib.lesion import Doubt
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.report import Entry
from SEACLib.results import Outputs, read_record, read_result, save_result, write_result
from SEACLib.series import DicomSource
from SEACLib.stored import is_same_exam

PLAIN = {"lesion.seg.nrrd", "overview.png", "result.json"}
EVERYTHING = {"report": True, "extras": ("nifti", "preim", "gradient")}


@pytest.fixture(scope="module")
def exam():
    return make_exam(LesionSpec(diameter_mm=12), surround_mm=10)


@pytest.fixture(scope="module")
def lesion(exam):
    return segment(exam.series, [exam.click])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def voxels(path):
    return sitk.GetArrayFromImage(sitk.ReadImage(path))


def test_the_files_hold_the_outline_its_images_and_its_figures(tmp_path, exam, lesion):
    record = write_result(tmp_path / "new" / "result", exam.series, lesion, reference=exam.truth, **EVERYTHING)
    folder = tmp_path / "new" / "result"
    assert set(contents(folder)) == {*record["files"], "result.json"}
    assert record == json.loads((folder / "result.json").read_text())
    assert np.array_equal(voxels(folder / "lesion.seg.nrrd"), lesion.mask)
    assert np.array_equal(voxels(folder / "lesion.nii.gz"), lesion.mask)
    assert np.array_equal(voxels(folder / "preim.nrrd"), lesion.image.preim)
    assert np.array_equal(voxels(folder / "gradient.nrrd"), lesion.image.gradient)
    assert record["measurements"]["size"]["volume_ml"] == pytest.approx(lesion.volume_ml)
    assert record["comparison"]["reference_ml"] == pytest.approx(exam.truth.volume_ml)


def test_the_same_input_gives_the_same_bytes_whatever_it_was_called(tmp_path, exam, lesion):
    write_result(tmp_path / "one", exam.series, lesion, **EVERYTHING)
    sources = (DicomSource(exam.series.grid, (Path("/Doe"),), (), {}),) * len(exam.series.phases)
    write_result(tmp_path / "two", replace(exam.series, description="Doe", sources=sources), lesion, **EVERYTHING)
    assert contents(tmp_path / "one") == contents(tmp_path / "two")


def test_clicks_settings_and_doubts_come_back_whole(tmp_path, exam, lesion):
    doubts = Doubt.WEAK_BOUNDARY, Doubt.LARGEST_WINDOW, Doubt.UNSTABLE, Doubt.OTHER_PHASES
    clicks = Clicks([exam.click, (5, 6, 7)], [(1, 2, 3)], Box((0, 1, 2), exam.series.grid.size))
    settings = Settings.from_preset("paper", alpha=0.1 + 0.2, bias_correction=True)
    write_result(tmp_path, exam.series, replace(lesion, clicks=clicks, settings=settings, doubts=doubts))
    stored = read_result(tmp_path)
    assert (stored.clicks, stored.settings, stored.doubts) == (clicks, settings, doubts)
    assert (stored.id, stored.origin, stored.method_version) == (lesion.id, "computed", lesion.method_version)
    assert np.array_equal(stored.mask, lesion.mask)


def test_a_key_that_is_not_known_is_passed_over(tmp_path, exam, lesion):
    record = write_result(tmp_path, exam.series, lesion)
    for part in (record, record["settings"], record["clicks"], record["input"]):
        part["later"] = 1
    record["doubts"].append("later")
    (tmp_path / "result.json").write_text(json.dumps(record))
    assert (read_result(tmp_path).settings, read_result(tmp_path).clicks) == (lesion.settings, lesion.clicks)


def test_an_exam_is_known_by_its_voxels_and_grid_alone(tmp_path, exam, lesion):
    series = exam.series
    stored = write_result(tmp_path, series, lesion)["input"]
    edited = [phase.copy() for phase in series.phases]
    edited[-1][-1, -1, -1] += 1
    assert not is_same_exam(stored, replace(series, phases=edited))
    assert not is_same_exam(stored, replace(series, grid=replace(series.grid, origin=(1, 2, 3))))
    for change in (
        {"times_s": None, "pre_contrast": 2},
        {"phases": [np.asfortranarray(phase, ">f8") for phase in series.phases]},
        {"phases": series.phases[:0:-1], "times_s": None},
        {"grid": replace(series.grid, spacing=np.float32(series.grid.spacing))},
    ):
        assert is_same_exam(stored, replace(series, **change))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "holds no result.json"),
        ('{"format_version": 5}', "newer SEAC"),
        ('{"format_version": 1, "cli', "damaged"),
        ("[]", "damaged"),
    ],
)
def test_a_missing_newer_or_damaged_record_is_refused(tmp_path, text, message):
    if text:
        (tmp_path / "result.json").write_text(text)
    with pytest.raises(SEACError, match=message):
        read_result(tmp_path)


@pytest.mark.parametrize("file", ["result.json", "lesion.seg.nrrd", "lesion.nii.gz"])
def test_nothing_is_overwritten_unasked(tmp_path, exam, lesion, file):
    (tmp_path / file).write_bytes(b"mine")
    with pytest.raises(SEACError, match=f"already holds {file}"):
        write_result(tmp_path, exam.series, lesion, extras=["nifti"])
    assert contents(tmp_path) == {file: b"mine"}


def test_overwriting_removes_what_described_the_old_outline_and_nothing_else(tmp_path, exam, lesion):
    save_result(
        tmp_path, exam.series, Entry.of(exam.series, lesion), Outputs(extras=["gradient"]), {"exam.txt": b"exam"}
    )
    (tmp_path / "lesion.nii.gz").write_text("an expert's")
    write_result(tmp_path, exam.series, lesion, name="Second", overwrite=True)
    assert set(contents(tmp_path)) == PLAIN | {"exam.txt", "lesion.nii.gz"}
    assert read_record(tmp_path)["name"] == read_result(tmp_path).name == "Second"


@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
def test_a_failure_midway_leaves_no_new_file_and_keeps_the_earlier_result(tmp_path, exam, lesion, failure):
    def fail():
        yield b"half"
        raise failure

    write_result(tmp_path, exam.series, lesion)
    before = contents(tmp_path)
    for folder in (tmp_path, tmp_path / "new" / "result"):
        with pytest.raises(failure):
            save_result(folder, exam.series, Entry.of(exam.series, lesion, "Other"), Outputs(), {"last": fail()}, True)
    assert contents(tmp_path) == before


def test_a_result_needs_no_package_that_slicer_lacks_but_that_of_its_chart(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["skimage", "sklearn", "filelock", "jinja2", "tqdm", "threadpoolctl"]))
from SEACLib import phantom, results, segment
exam = phantom.make_exam(phantom.LesionSpec(diameter_mm=10), surround_mm=8)
results.write_result(sys.argv[1], exam.series, segment(exam.series, [exam.click]), reference=exam.truth)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert set(contents(tmp_path)) == PLAIN

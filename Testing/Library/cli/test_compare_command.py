import json
from dataclasses import replace

import numpy as np
import pytest
from known_shapes import TURN, block

from SEACLib import Grid
from SEACLib.cli.main import main
from SEACLib.io import write_image

GRID = Grid((30, 24, 12), (0.5, 1, 2), (7, 8, 9), TURN)
OURS, THEIRS = block(GRID, (8, 5, 4), (18, 15, 9)), block(GRID, (8, 5, 2), (18, 15, 8))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flipped = Grid.from_affine(GRID.size, GRID.affine @ [[-1, 0, 0, 29], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    for name, (mask, grid) in {
        "ours.nii.gz": (OURS.mask, GRID),
        "cropped.nrrd": (OURS.inside, GRID.cropped(OURS.box)),
        "theirs.nrrd": (255 * THEIRS.mask, GRID),
        "flipped.nii": (THEIRS.mask[..., ::-1], flipped),
        "labels.nrrd": (3 * THEIRS.mask + block(GRID, (0, 0, 0), (2, 2, 2)).mask, GRID),
        "empty.nrrd": (np.zeros(GRID.shape), GRID),
        "far.nrrd": (THEIRS.mask, replace(GRID, origin=(500, 0, 0))),
    }.items():
        write_image(mask.astype(np.uint8), grid, name)


def scores(capsys, *words):
    assert main(["compare", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    "words",
    [
        "ours.nii.gz theirs.nrrd",
        "ours.nii.gz flipped.nii",
        "cropped.nrrd flipped.nii",
        "cropped.nrrd flipped.nii --image empty.nrrd",
        "ours.nii.gz labels.nrrd --segment 3",
    ],
)
def test_outlines_are_compared_in_the_patient_however_they_were_saved(capsys, words):
    found = scores(capsys, *words.split())
    expected = {"dice": 8 / 11, "result_ml": 0.5, "reference_ml": 0.6, "hausdorff_mm": 4, "hausdorff_px": 2}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_one_slice_or_a_segment_of_the_mask_can_be_chosen(capsys):
    assert scores(capsys, "ours.nii.gz", "theirs.nrrd", "--slice", 5)["dice"] == 1
    assert scores(capsys, "labels.nrrd", "theirs.nrrd", "--mask-segment", 3)["dice"] == 1
    assert scores(capsys, "labels.nrrd", "labels.nrrd", "--segment", 1)["result_ml"] == pytest.approx(0.008)


def test_an_empty_mask_scores_zero_in_valid_json(capsys):
    found = scores(capsys, "empty.nrrd", "theirs.nrrd")
    assert (found["dice"], found["hd95_mm"]) == (0, None)


def test_the_table_gives_each_measure_with_its_unit(capsys):
    assert main(["compare", "ours.nii.gz", "theirs.nrrd"]) == 0
    lines = {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()}
    assert lines >= {"Dice 0.727", "Hausdorff distance 4.00 mm", "Volume error -16.7 %"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ours.nii.gz empty.nrrd", "empty.nrrd is empty"),
        ("ours.nii.gz far.nrrd", "do not overlap"),
        ("ours.nii.gz labels.nrrd", "2 segments"),
        ("labels.nrrd theirs.nrrd", "--mask-segment"),
        ("ours.nii.gz theirs.nrrd --slice 12", "no slice 12"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(capsys, words, cause):
    assert main(["compare", *words.split()]) == 1
    assert cause in capsys.readouterr().err


def test_a_real_rtstruct_equals_the_labelmap_made_from_it(capsys, real_data):
    folder = real_data / "formats" / "sarcoma_rtstruct" / "STS_002_T1"
    assert scores(capsys, folder / "nifti/mask/mask.nii.gz", folder / "dicom/mask/RS.dcm")["dice"] == 1

"""The functions of docs/other-tools.md, on exams whose answer is known."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

import SEACLib
from SEACLib import Grid, Region, Series

PAGE = Path(__file__).parents[1] / "docs" / "other-tools.md"
GRID = Grid((52, 44, 22), (0.8, 0.9, 1.7), (-80, -60, 5), Rotation.from_rotvec((0.3, -0.2, 0.6)).as_matrix())
SEMI_AXES = np.array([15, 10, 7])
OFFSETS = GRID.to_lps(np.indices(GRID.shape)[::-1].transpose(1, 2, 3, 0)) - GRID.corners.mean(axis=0)
INSIDE = np.linalg.norm(OFFSETS / SEMI_AXES, axis=-1) < 1
LESION = Region.from_mask(INSIDE, GRID)


def recipe(name):
    """A function of the page, with the imports of its block."""
    block = next(
        code for code in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S) if f"def {name}" in code
    )
    kept = [node for node in ast.parse(block).body if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)]
    exec(compile(ast.Module(kept, []), PAGE.name, "exec"), names := {"SEACLib": SEACLib})
    return names[name]


def parker_in_plasma(minutes):
    """Parker et al. (2006), with a haematocrit of 0.45."""
    passes = ((0.809, 0.17046, 0.0563), (0.330, 0.365, 0.132))
    blood = sum(a / (s * np.sqrt(2 * np.pi)) * np.exp(-((minutes - t) ** 2) / (2 * s**2)) for a, t, s in passes)
    return (blood + 1.05 * np.exp(-0.1685 * minutes) / (1 + np.exp(-38.078 * (minutes - 0.483)))) / 0.55


@pytest.mark.parametrize(("ktrans", "ve"), [(0.1, 0.5), (0.5, 0.3)])
def test_dcmri_finds_the_constants_that_made_the_signal(ktrans, ve):
    pytest.importorskip("dcmri", reason="needs dcmri: pip install '.[test]'")
    minutes, starts_s = np.linspace(0, 6, 7201), np.arange(-20, 300, 10)
    decay = np.exp(-ktrans / ve * minutes)
    concentration = ktrans * decay * cumulative_trapezoid(parker_in_plasma(minutes) / decay, minutes, initial=0)
    relaxed = np.exp(-0.005 * (1 / 1.4 + 4.5 * np.interp((starts_s + 5 - 12) / 60, minutes, concentration)))
    signal = 1e4 * (1 - relaxed) / (1 - np.cos(np.radians(12)) * relaxed)
    phases = [np.where(INSIDE, each, signal[0]).astype(np.float32) for each in signal]
    series = Series(phases, GRID, starts_s, injection_s=0, motion_correction=False)
    found = recipe("tofts")(series, LESION, tr_s=0.005, flip_degrees=12, t1_s=1.4, relaxivity=4.5, delay_s=12)
    assert found == pytest.approx((ktrans, ve), rel=0.02)


def test_mirp_sees_the_lesions_shape_in_millimetres_and_its_enhancement():
    pytest.importorskip("mirp", reason="needs MIRP: pip install '.[peers]'")
    before, rise = np.full(GRID.shape, 200.0), INSIDE * (300 + 8 * OFFSETS[..., 0])
    series = Series([before, before + rise, before + 0.8 * rise], GRID, motion_correction=False)
    found = recipe("radiomics")(series, LESION, base_feature_families=["morphology", "statistics"])
    assert found["morph_vol_approx"] == pytest.approx(4 / 3 * np.pi * SEMI_AXES.prod(), rel=0.02)
    axes = [found[f"morph_pca_{name}_axis"] for name in ("maj", "min", "least")]
    assert axes == pytest.approx(4 * SEMI_AXES / np.sqrt(5), rel=0.02)
    assert (found["stat_mean"], found["stat_var"]) == pytest.approx((rise[INSIDE].mean(), rise[INSIDE].var()), rel=1e-5)

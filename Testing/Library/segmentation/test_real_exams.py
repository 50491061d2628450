import numpy as np
import pytest

from SEACLib import Box, read_series, segment
from SEACLib.errors import NoLesionError
from SEACLib.evaluation import dice, score_box
from SEACLib.io import read_region


def test_the_duke_mass_fills_its_box_and_the_fat_around_it_is_no_lesion(real_data):
    series = read_series(real_data / "exams/duke_153")
    lesion = segment(series, [(86, 46, 48)])
    assert 3 <= lesion.volume_ml <= 6
    assert score_box(lesion, Box.spanning([(70, 31, 40), (104, 66, 57)])).inside >= 0.97
    for click in np.random.default_rng(0).integers(0, series.grid.size, (10, 3)):
        with pytest.raises(NoLesionError):
            segment(series, [click])


def test_the_ucsf_tumour_is_found_whole(real_data):
    series = read_series(real_data / "exams/ucsf_br_06")
    lesion = segment(series, [series.grid.voxel_at((123.8, -39.9, -19.7))])
    assert 30 <= lesion.volume_ml <= 52
    assert score_box(lesion, Box.spanning([(40, 72, 9), (147, 195, 50)])).inside >= 0.97


def test_a_prostate_lesion_is_outlined_on_t2_adc_and_dwi(real_data):
    folder = real_data / "formats/prostate_multiparametric_expert_mask"
    series = read_series(folder / "dicom", contrasts=True, choose="4,7,8")
    expert = read_region(folder / "mask_original/11373_1001396.nii.gz", series.grid)
    assert dice(segment(series, [series.grid.voxel_at((28.05, 33.23, -38.47))]), expert) > 0.5


def test_the_non_mass_area_behind_the_duke_mass_is_one_finding_without_the_masses(real_data):
    area = segment(read_series(real_data / "exams/duke_153"), [(62, 115, 55)])
    assert (63, 172, 67) in area  # 45 mm farther back
    assert not any(mass in area for mass in ((86, 46, 48), (58, 82, 59)))
    assert area.volume_ml < 12

"""What each term of the default method contributes, shown by exchanging one step at a time."""

from dataclasses import replace

import numpy as np
import pytest
from hard_exams import BY_CURVE, hard_exam, point_at_90_s, subtraction_at
from scipy.stats import multivariate_normal

from SEACLib import Clicks, Grid, Segmenter, Series, Settings
from SEACLib.evaluation import dice
from SEACLib.geometry import Box
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.results import read_record, write_result
from SEACLib.segmentation import Steps, default, models, tuned
from SEACLib.segmentation.start import Start
from SEACLib.segmentation.window import Window


def outline(exam, settings=None, **steps):
    return Segmenter(exam.series, Steps(**steps)).segment(Clicks([exam.click]), settings or Settings())


@pytest.mark.parametrize("kind", [kind for kind in BY_CURVE if "gland" in kind])
def test_the_embedding_finds_what_the_subtraction_at_90_s_cannot(kind):
    exam = hard_exam(kind, 16, seed=3)
    assert dice(outline(exam), exam.truth) >= 0.88
    assert dice(outline(exam, embed=subtraction_at(point_at_90_s(exam))), exam.truth) < 0.7


def test_the_boundary_term_keeps_noise_out_of_the_outline():
    exam = make_exam(LesionSpec(enhancement=0.8, diameter_mm=24), noise=0.35, phases=2)
    wrong = [(outline(exam, Settings(beta=beta)).mask != exam.truth.mask).sum() for beta in (Settings().beta, 0)]
    assert wrong[0] < 0.9 * wrong[1]


def test_the_tensor_gradient_holds_the_contour_on_the_margin():
    def without_edges(*arguments):
        image = default.embed(*arguments)
        return replace(image, gradient=np.zeros_like(image.gradient))

    exam, settings = make_exam(), Settings(beta=6.4)
    assert dice(outline(exam, settings), exam.truth) > 0.93
    assert dice(outline(exam, settings, embed=without_edges), exam.truth) < 0.7


def test_the_models_forget_a_poor_start():
    exam = make_exam(LesionSpec("lobulated", 14))

    def small_cube(curves, place):
        window = Window.over(curves.exam.grid, place.bounds, place.bounds)
        return Start(place, window, window.within(Box.spanning(place.click).grown((2, 2, 1))))

    assert dice(outline(exam, start=small_cube), outline(exam)) > 0.93


def test_the_share_is_the_log_ratio_of_two_gaussians_with_the_surroundings_covariance():
    random, lesion = np.random.default_rng(0), np.arange(3000).reshape(1, 1, -1) < 500
    values = np.array([[1, 0.6, 0], [0, 1, 0.3], [0, 0, 1]]) @ random.normal(size=(3, 3000))
    values[:, :500] += [[4], [0], [2]]
    inside, outside = values[:, :500], values[:, 500:]
    contrast = inside.mean(axis=1) - outside.mean(axis=1)
    covariance = np.cov(outside, bias=True) + tuned.RIDGE * (contrast @ contrast) * np.eye(3)
    ratio = np.subtract(
        *(multivariate_normal(part.mean(axis=1), covariance).logpdf(values.T) for part in (inside, outside))
    )
    ratio -= np.percentile(ratio[500:], 100 - tuned.LEVEL_PERCENTILE)
    share = models.share(values.reshape(3, 1, 1, -1).astype(np.float32), lesion, [~lesion])
    np.testing.assert_allclose(share.ravel(), ratio / np.percentile(ratio[:500], tuned.LEVEL_PERCENTILE), atol=0.01)


def test_an_open_rim_takes_in_its_centre():
    y, x = np.indices((80, 80)) - 40
    radius, gap = np.hypot(x, y), (x > 0) & (np.abs(y) < 3)
    rim = (radius > 12) & (radius < 17) & ~gap
    series = Series([np.full((1, 80, 80), 100.0), 100 + 150.0 * rim[None]], Grid((80, 80, 1)))
    for click in ((40, 40, 0), (25, 40, 0)):
        mask = Segmenter(series).segment(Clicks([click]), Settings()).mask[0]
        assert mask[radius < 16].mean() > 0.9
        assert not mask[radius > 19].any()


def test_the_tuned_constants_are_few_and_recorded_with_a_result(tmp_path):
    exam = make_exam()
    write_result(tmp_path, exam.series, outline(exam))
    constants = read_record(tmp_path)["constants"]
    assert constants["even_share"] == tuned.EVEN_SHARE
    assert len(constants) <= 25

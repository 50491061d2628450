import numpy as np
import pytest
from cohorts import write_cohort

from SEACLib.cohort import read_cases
from SEACLib.cohort.study import examples as module
from SEACLib.cohort.study.scores import Scores
from SEACLib.cohort.study.trials import Design, run_trials
from SEACLib.report.planes import REFERENCE, rival_images
from SEACLib.view import OUTLINE


def test_the_page_draws_the_outlines_that_were_scored_worst_first(tmp_path, monkeypatch):
    cases, design, drawn = read_cases(write_cohort(tmp_path, 2)), Design(weights=(0.2, 6.4), seeds=2), []

    def draw(series, reference, outlines, pixels):
        drawn.append(
            [
                2 * (each & reference).voxel_count / (each.voxel_count + reference.voxel_count) if each else 0
                for each in outlines
            ]
        )
        return rival_images(series, reference, outlines, pixels)

    monkeypatch.setattr(module, "rival_images", draw)
    found = list(module.examples(cases, Scores(["a", "b"], [run_trials(case, design)[0] for case in cases]), design))
    stated = [[float(picture.caption.rpartition(" ")[2]) for picture in example.pictures] for example in found]
    assert np.array(stated) == pytest.approx(np.array(drawn), abs=0.005)
    assert found[0].pictures[3].caption.startswith("Spectral")
    assert drawn[0][3] <= drawn[1][3]
    assert {OUTLINE, REFERENCE} <= set(map(tuple, np.reshape(found[0].pictures[-1].image, (-1, 3)).tolist()))

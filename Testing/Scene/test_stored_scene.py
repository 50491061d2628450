"""A scene as version 1 of the format wrote it, from a generated exam. It must always open: never renew it."""

import shutil
from pathlib import Path

from scenes import addBundle


def test_a_scene_opens_with_its_lesion_clicks_settings_and_expert(workspace, tmp_path):
    addBundle(workspace, Path(shutil.copy(Path(__file__).parents[1] / "Stored" / "1" / "scene.mrb", tmp_path)))
    (lesion,) = workspace.exam.lesions
    request = lesion.outline.request
    assert workspace.exam.series.times_s == (0, 90, 450)
    assert (lesion.name, lesion.region.voxel_count, lesion.outline.isEdited) == ("Mass", 148, False)
    assert (request.include, request.exclude, request.settings.beta) == (((9, 9, 5),), ((2, 2, 2),), 3.2)
    assert list(workspace.comparing.references(lesion)) == ["Known outline"]

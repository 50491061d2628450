"""A scene as version 1 of the format wrote it, with generated voxels. It must always open: never renew it."""

from scenes import addBundle
from stored import lay_out


def test_a_scene_opens_with_its_lesion_clicks_settings_and_expert(workspace, tmp_path):
    addBundle(workspace, lay_out(tmp_path) / "scene.mrb")
    (lesion,) = workspace.exam.lesions
    request = lesion.outline.request
    assert workspace.exam.series.times_s == (0, 90, 450)
    assert (lesion.name, lesion.region.voxel_count, lesion.outline.isEdited) == ("Mass", 148, False)
    assert (request.include, request.exclude, request.settings.beta) == (((9, 9, 5),), ((2, 2, 2),), 3.2)
    assert list(workspace.comparing.references(lesion)) == ["Known outline"]

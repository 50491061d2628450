import csv
from dataclasses import replace

import numpy as np
import pytest
import slicer
from scenes import EXAM, addVolume, click, eraseSlice, maskOf
from scipy.spatial.transform import Rotation
from SEACModule.scene import exports
from SEACModule.scene.segments import Segment
from SEACModule.scene.volumes import gridOf, voxelsOf

from SEACLib.errors import SEACError

OBLIQUE = replace(EXAM.series.grid, direction=Rotation.from_euler("xyz", (20, -15, 35), degrees=True).as_matrix())


@pytest.fixture
def exam(workspace):
    return workspace.exams.add(replace(EXAM.series, grid=OBLIQUE, description="Jane Doe"), "Jane Doe")


@pytest.fixture
def lesions(workspace, exam, lesion):
    exam.addLesion()
    click(workspace, EXAM.clicks[1])
    eraseSlice(exam.lesion, EXAM.clicks[1][2] + 1)
    workspace.exam.renameLesion(lesion, "<script>")
    workspace.exam.renameLesion(exam.lesion, "=1+1")
    workspace.settle()
    return exam.lesions


def readWithSlicer(scene, className, path):
    node = scene.AddNewNodeByClass(className)
    storage = node.CreateDefaultStorageNode()
    storage.UnRegister(None)
    storage.SetFileName(str(path))
    assert storage.ReadData(node)
    return node


def test_the_labelmap_numbers_the_lesions_on_the_exams_grid(workspace, lesions):
    labelmap = exports.addLabelmap(workspace.reading)
    assert gridOf(labelmap, None).matches(OBLIQUE)
    assert np.array_equal(slicer.util.arrayFromVolume(labelmap), lesions[0].region.mask + 2 * lesions[1].region.mask)


def test_saved_outlines_open_in_slicer_on_the_right_voxels(workspace, exam, lesions, tmp_path):
    for name in ("lesion.seg.nrrd", "lesion.nii.gz"):
        exports.saveOutline(workspace.reading, tmp_path / name)
    workspace.settle()
    (segment,) = Segment.allOf(readWithSlicer(workspace.scene, "vtkMRMLSegmentationNode", tmp_path / "lesion.seg.nrrd"))
    assert (segment.name, segment.colour) == ("=1+1", pytest.approx(exam.lesion.segment.colour))
    assert np.array_equal(maskOf(segment, exam.source.frame), exam.lesion.region.mask)
    labelmap = readWithSlicer(workspace.scene, "vtkMRMLLabelMapVolumeNode", tmp_path / "lesion.nii.gz")
    assert gridOf(labelmap, None).matches(OBLIQUE)
    assert np.array_equal(voxelsOf(labelmap.GetImageData()), exam.lesion.region.mask)


@pytest.mark.parametrize(("role", "kind"), [("preim", "Vector"), ("gradient", "Scalar")])
def test_saved_images_open_in_slicer_as_they_are_shown(workspace, exam, lesion, tmp_path, role, kind):
    exports.saveImage(workspace.reading, tmp_path / "image.nrrd", isGradient=role == "gradient")
    workspace.settle()
    saved, shown = (
        readWithSlicer(workspace.scene, f"vtkMRML{kind}VolumeNode", tmp_path / "image.nrrd"),
        exam.record.part(role),
    )
    assert gridOf(saved, None).matches(gridOf(shown, None))
    assert np.array_equal(voxelsOf(saved.GetImageData()), voxelsOf(shown.GetImageData()))


def test_report_and_table_hold_every_lesion_as_text_and_nothing_of_the_patient(workspace, exam, lesions, tmp_path):
    workspace.reading.experts.choose(lesions[0], workspace.reading.experts.add(EXAM.truth, "Dr A"), True)
    labelmap = addVolume(
        workspace.scene, EXAM.truth.mask.astype("i2"), OBLIQUE, "Jane_mask", "vtkMRMLLabelMapVolumeNode"
    )
    workspace.reading.experts.choose(lesions[0], labelmap, True)
    exports.saveReport(workspace.reading, tmp_path / "report.html")
    exports.saveTable(workspace.reading, tmp_path / "table.csv")
    workspace.settle()
    page, table = ((tmp_path / name).read_text(encoding="utf-8-sig") for name in ("report.html", "table.csv"))
    assert all(words in page for words in ("&lt;script&gt;", "=1+1", "Dr A", "Reference 2", "by hand"))
    assert not any(words in page + table for words in ("Jane", str(tmp_path)))
    assert "<script>" not in page
    volumes = {
        row["lesion"]: float(row["value"]) for row in csv.DictReader(table.splitlines()) if row["measure"] == "Volume"
    }
    assert list(volumes.values()) == pytest.approx([each.region.volume_ml for each in lesions], abs=0.005)
    assert not any(name.startswith("=") for name in volumes)


def test_there_is_nothing_to_export_before_a_click_and_a_bad_path_gets_a_message(workspace, exam, tmp_path):
    with pytest.raises(SEACError, match="Outline a lesion first"):
        exports.saveTable(workspace.reading, tmp_path / "table.csv")
    exam.addLesion()
    click(workspace, EXAM.click)
    (tmp_path / "file").touch()
    exports.saveTable(workspace.reading, tmp_path / "file" / "table.csv")
    workspace.settle()
    assert workspace.status.isError
    assert [path.name for path in tmp_path.iterdir()] == ["file"]

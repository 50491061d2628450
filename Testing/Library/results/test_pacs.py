"""A finding's DICOM files: the SEG, the measurement report and the key images."""

import json
import warnings
from dataclasses import replace
from uuid import UUID

import highdicom as hd
import numpy as np
import pydicom
import pytest
from dicom_files import enhanced, save, scan, scan_per_phase
from dicom_programs import dciodvfy_errors, read_with_dcmqi, run_program
from dicom_results import items, measurement_group, numbers, referenced, save_scanned, scanned
from PIL import Image
from pydicom.sr.codedict import codes
from scipy import ndimage

from SEACLib import Region, figures
from SEACLib.cli.main import main
from SEACLib.cohort import Review, Workers, read_cases, run_batch
from SEACLib.followup import Response
from SEACLib.io import adjust_series, read_region, read_series, write_dicom_seg, write_region, write_series
from SEACLib.io.dicom import concepts
from SEACLib.lesion import Doubt, Lesion
from SEACLib.phantom import LesionSpec, make_exam
from SEACLib.report import Entry
from SEACLib.results import read_record, write_result
from SEACLib.results.pacs import DICOM_FILES, encode_dicom

EXAM = make_exam([LesionSpec("round", 11)], spacing=(1.3, 1.3, 2.0), phases=4, surround_mm=8, density=0.1)
EARLY = 1
VOLUME = codes.SCT.Volume.value


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pacs")
    save_scanned(folder / "exam", EXAM.series, BodyPartExamined="BREAST")
    return folder


@pytest.fixture(scope="module")
def series(home):
    return read_series(home / "exam")


@pytest.fixture(scope="module")
def result(home):
    assert segment(home / "exam", home / "result", "--dicom-sr", "--name", "Läsion 腫瘍") == 0
    return home / "result"


def segment(exam, out, *options):
    return main(list(map(str, ["segment", exam, "--ijk", *EXAM.click, "--out", out, *options])))


def written(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def test_the_report_holds_the_results_figures_with_their_units(result):
    known, found = read_record(result)["figures"], numbers(result / "measurements.dcm")
    standard = {
        VOLUME: ("volume_ml", "cm3"),
        "81827009": ("longest_diameter_mm", "mm"),
        "103339001": ("in_plane_diameter_mm", "mm"),
        "103340004": ("perpendicular_mm", "mm"),
        "42798000": ("largest_area_mm2", "mm2"),
    }
    own = {"FTV": ("ftv_ml", "cm3"), "WASHOUT_SHARE": ("washout_share_percent", "%"), "MEAN_SER": ("mean_ser", "1")}
    for code, (key, unit) in (standard | own).items():
        assert found[code] == (pytest.approx(known[key], rel=1e-5), unit)
    assert known["nipple_mm"] is None
    assert len(found) == sum(known.get(key) is not None for key in concepts.QUANTITIES)


def test_the_files_join_the_study_and_the_report_refers_to_the_segment(result, series):
    seg, report, *captures = files = [pydicom.dcmread(result / name) for name in DICOM_FILES]
    assert {(str(each.PatientName), each.PatientID, each.StudyInstanceUID) for each in files} == {
        ("Doe^Zoë", "4711081", "2.25.1")
    }
    group, (described,) = measurement_group(result / "measurements.dcm"), seg.SegmentSequence
    assert report.ContentTemplateSequence[0].TemplateIdentifier == "1500"
    assert [each.CodingSchemeDesignator for each in report.CodingSchemeIdentificationSequence] == ["99SEAC"]
    assert group.referenced_segment.referenced_sop_instance_uid == seg.SOPInstanceUID
    assert group.referenced_segment.referenced_segment_numbers == [described.SegmentNumber]
    assert group.tracking_uid == described.TrackingUID == f"2.25.{UUID(read_record(result)['id']).int}"
    assert group.tracking_identifier == described.TrackingID == "Läsion 腫瘍"
    assert numbers(result / "measurements.dcm")[VOLUME][0] == pytest.approx(
        seg.pixel_array.sum() * series.grid.voxel_ml, rel=1e-5
    )
    assert {each.SOPClassUID for each in captures} == {pydicom.uid.SecondaryCaptureImageStorage}
    assert len({(each.SeriesInstanceUID, each.Rows, each.Columns) for each in captures}) == 2
    assert np.array_equal(captures[-1].pixel_array, Image.open(result / "overview.png"))
    assert np.array_equal(read_series([series.sources[0].files[0].parent, result]).phases, series.phases)


def test_dciodvfy_finds_no_error(result):
    assert dciodvfy_errors([result / name for name in DICOM_FILES]) == []


def test_dcmqi_reads_the_figures_and_the_voxels_back(result, series, tmp_path):
    (tmp_path / "sr.dcm").write_bytes((result / "measurements.dcm").read_bytes())
    group = read_with_dcmqi(tmp_path / "sr.dcm")
    found = {
        each["quantity"]["CodeValue"]: (float(each["value"]), each["units"]["CodeValue"])
        for each in group["measurementItems"]
    }
    assert found == numbers(result / "measurements.dcm")
    assert (group["FindingSite"]["CodeMeaning"], group["ReferencedSegment"]) == ("Breast", 1)
    assert group["segmentationSOPInstanceUID"] == pydicom.dcmread(result / "lesion.dcm").SOPInstanceUID
    run_program("segimage2itkimage", "--inputDICOM", result / "lesion.dcm", "--outputDirectory", tmp_path)
    assert np.array_equal(
        read_region(tmp_path / "1.nrrd", series.grid).mask, read_region(result / "lesion.seg.nrrd").mask
    )


def as_one_file(phases, **attributes):
    return [enhanced(scan(phases, **attributes))]


@pytest.mark.parametrize("layout", [scan, scan_per_phase, as_one_file])
def test_the_seg_refers_to_the_images_of_the_early_phase_even_if_phases_are_left_out(tmp_path, layout):
    datasets = scanned(EXAM.series, layout)
    save(tmp_path / "exam", datasets)
    whole, by_uid = read_series(tmp_path / "exam"), {each.SOPInstanceUID: each for each in datasets}
    slices = np.flatnonzero(EXAM.truth.mask.any(axis=(1, 2)))
    for series, early in ((whole, EARLY), (adjust_series(whole, leave_out=[EARLY]), EARLY + 1)):
        write_dicom_seg({"a": EXAM.truth}, series, path := tmp_path / "seg.dcm")
        seg = pydicom.dcmread(path)
        places = (each.PlanePositionSequence[0].ImagePositionPatient for each in seg.PerFrameFunctionalGroupsSequence)
        ks = [series.grid.voxel_at(place)[2] for place in places]
        assert sorted(ks) == list(slices)
        for k, (uid, frame) in zip(ks, referenced(path), strict=True):
            pixels = by_uid[uid].pixel_array
            assert np.array_equal(pixels[frame - 1] if frame else pixels, whole.phases[early][k])
            assert by_uid[uid].SeriesInstanceUID == seg.ReferencedSeriesSequence[0].SeriesInstanceUID


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    """The files of a proposal with all doubts, in an exam that has lost whatever an anonymiser can take."""
    folder = tmp_path_factory.mktemp("stripped")
    lost = "PatientID", "PatientName", "StudyInstanceUID", "FrameOfReferenceUID", "Modality"
    odd = {"StudyDate": "", "PatientAge": "0Y", "StudyDescription": "x" * 70, "DeidentificationMethod": ["y" * 40] * 2}
    with warnings.catch_warnings(action="ignore"):
        save_scanned(folder / "exam", EXAM.series, **odd, **dict.fromkeys(lost))
    entry = Entry.of(series := read_series(folder / "exam"), EXAM.truth, "a\\b\n" * 30, is_proposed=True)
    entry = replace(entry, lesion=replace(entry.lesion, doubts=tuple(Doubt)))
    return written(folder, encode_dicom(series, replace(entry, measurements=replace(entry.measurements, side="left"))))


def test_files_without_a_study_get_one_and_doubts_are_coded_and_worded(stripped):
    seg, report, *_ = files = list(map(pydicom.dcmread, stripped))
    assert len({each.StudyInstanceUID for each in files}) == 1
    assert seg.SegmentSequence[0].SegmentAlgorithmType == "AUTOMATIC"
    assert len(set(items(stripped[1], concepts.DOUBT.meaning))) == len(Doubt)
    comments = " ".join(items(stripped[1], "Comment"))
    assert all(words in comments for words in ("nobody has checked", *(doubt.value for doubt in Doubt)))
    (site,) = measurement_group(stripped[1]).finding_sites
    assert (site.value.meaning, site.laterality) == ("Body structure", codes.SCT.Left)
    assert (report.VerificationFlag, report.DeidentificationMethod) == ("UNVERIFIED", ["y" * 40] * 2)
    assert not {"PatientAge", "StudyDescription"} & set(report.dir())


def test_dciodvfy_finds_no_error_in_those_either(stripped):
    assert dciodvfy_errors(stripped) == []


@pytest.fixture(scope="module")
def visits(home, result):
    """The results of two later visits: with a smaller outline, and then with none."""
    earlier, exam = result, home / "exam"
    write_region(Region.from_mask(ndimage.binary_erosion(EXAM.truth.mask), EXAM.series.grid), home / "rest.nrrd")
    for number, options in ((2, ["--mask", home / "rest.nrrd"]), (3, ["--nothing-remains"])):
        later = home / f"exam{number}"
        study = {"StudyDate": f"20200{number}02", "StudyInstanceUID": f"2.25.1{number}"}
        save_scanned(later, replace(EXAM.series, phases=[each + number for each in EXAM.series.phases]), **study)
        arguments = [earlier, "--earlier", exam, "--later", later, *options, "--out", home / f"result{number}"]
        assert main(["follow", *map(str, arguments), "--dicom-sr"]) == 0
        earlier, exam = home / f"result{number}", later
    return home / "result2", home / "result3"


def test_a_finding_keeps_its_tracking_uid_and_later_reports_hold_its_change(result, visits):
    reports = [folder / "measurements.dcm" for folder in (result, *visits)]
    assert [pydicom.dcmread(path).StudyInstanceUID for path in reports] == ["2.25.1", "2.25.12", "2.25.13"]
    tracked = {pydicom.dcmread(path.with_name("lesion.dcm")).SegmentSequence[0].TrackingUID for path in reports}
    assert len(tracked | {measurement_group(path).tracking_uid for path in reports}) == 1
    first, second, last = map(numbers, reports)
    assert "CHANGE_VOLUME" not in first
    assert second["CHANGE_VOLUME"] == (pytest.approx(100 * (second[VOLUME][0] / first[VOLUME][0] - 1), abs=0.01), "%")
    assert (last[VOLUME][0], last["CHANGE_DIAMETER"][0]) == (0, -100)
    assert not {"MEAN_INITIAL", "PEAK_SER", "CHANGE_PE"} & set(last)
    assert items(reports[2], "Current Response") == [codes.DCM.TargetLesionCompleteResponse.value]
    assert "o residual enhancement" in items(reports[2], "Comment")[0]
    assert not pydicom.dcmread(visits[1] / "lesion.dcm").pixel_array.any()


def test_other_programs_take_a_finding_that_is_gone(visits):
    assert dciodvfy_errors([visits[1] / name for name in DICOM_FILES]) == []
    assert float(read_with_dcmqi(visits[1] / "measurements.dcm")["measurementItems"][0]["value"]) == 0


def test_every_code_is_of_a_figure_and_is_its_own():
    named = concepts.QUANTITIES | concepts.CLASSES
    assert set(named) <= {*figures.FIGURES, *(each.key for each in figures.CHANGE)}
    values = [each.name.value for each in named.values()]
    assert len(set(values)) == len(values)
    assert max(map(len, values)) <= 16
    assert set(concepts.CLASSES["response"].values) == set(Response)


def test_no_report_stays_beside_another_outline(home, series, tmp_path):
    write_result(tmp_path, series, EXAM.truth, extras=["dicom-sr"])
    assert hd.seg.segread(tmp_path / "lesion.dcm").SegmentSequence[0].SegmentAlgorithmType == "MANUAL"
    write_result(tmp_path, series, EXAM.truth, extras=["dicom-seg"], overwrite=True)
    assert [path.name for path in tmp_path.glob("*.dcm")] == ["lesion.dcm"]


@pytest.mark.parametrize("command", ["segment --ijk 1 1 1", "measure --mask absent.nrrd", "find"])
def test_an_exam_that_is_not_dicom_is_refused_before_any_work(tmp_path, capsys, command):
    write_series(EXAM.series, exam := tmp_path / "exam.seq.nrrd")
    name, *options = command.split()
    assert main([name, str(exam), *options, "--dicom-sr", "--out", str(tmp_path / "out")]) == 1
    assert "not from DICOM" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [exam]


def test_a_batchs_dicom_files_are_of_the_outlines_that_its_review_left(home, series, tmp_path):
    (cases := tmp_path / "cases.csv").write_text(
        f"case,series,i,j,k\na,{home / 'exam'},{','.join(map(str, EXAM.click))}"
    )
    out, folder = tmp_path / "out", tmp_path / "out" / "a"

    def run():
        kept = run_batch(read_cases(cases), out, extras=["dicom-sr"], workers=Workers(1)).kept
        return kept, [numbers(path)[VOLUME][0] for path in sorted(folder.glob("measurements*.dcm"), reverse=True)]

    _, automatic = run()
    tracked = measurement_group(folder / "measurements.dcm").tracking_uid
    k = EXAM.click[2]
    parts = [
        Region.from_mask(EXAM.truth.mask & keep[:, None, None], series.grid)
        for keep in np.arange(series.grid.size[2]) // k == [[0], [1]]
    ]
    Review(out, cases).correct("a", series, [parts[0], Lesion.of(parts[1], "Added")])
    assert list(folder.glob("*.dcm")) == []
    assert run() == (0, pytest.approx([part.volume_ml for part in parts], rel=1e-5))
    assert measurement_group(folder / "measurements.dcm").tracking_uid == tracked
    Review(out, cases).reject("a")
    assert list(folder.glob("*.dcm")) == []
    assert [run(), run()] == [(0, []), (1, [])]
    Review(out, cases).accept("a")
    assert [run(), run()] == [(0, automatic), (1, automatic)]
    assert set(DICOM_FILES) <= set(json.loads((folder / "result.json").read_bytes())["files"])

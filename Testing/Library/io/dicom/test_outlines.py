"""DICOM SEG, read and written, and RTSTRUCT."""

import os
import zlib
from contextlib import nullcontext
from dataclasses import replace

import highdicom as hd
import numpy as np
import pydicom
import pytest
from dicom_files import OBLIQUE, TIMES, decimals, enhanced, item, random_phases, save, scan
from pydicom import uid

from SEACLib import Grid, Region, SEACError, Series
from SEACLib.cli.main import main
from SEACLib.io import AmbiguousSegmentError, dicom_source, read_grid, read_region, read_series, write_dicom_seg

PHASES = random_phases()
MASKS = {"Läsion 腫瘍": PHASES[0] > 500, "Second": (PHASES[0] > 300) & (np.arange(4) % 3 == 0)[:, None, None]}
REGIONS = {name: Region.from_mask(mask, OBLIQUE) for name, mask in MASKS.items()}
WIDE = replace(OBLIQUE, size=(40, 40, 6))


@pytest.fixture
def series(tmp_path):
    save(tmp_path / "exam", scan(PHASES, PatientName="Müller^Zoë", SpecificCharacterSet="ISO_IR 100"))
    return read_series(tmp_path / "exam")


def save_seg(path, frames, kind, grid=OBLIQUE, stated_mm=None):
    """A SEG of one segment with a byte for each voxel, whose frames run against the normal."""
    dataset = enhanced(scan([frames.astype(np.int16)], grid=grid, Modality="SEG")[::-1])
    dataset.SliceThickness = stated_mm
    dataset.SegmentationType, dataset.MaximumFractionalValue = kind, 255
    dataset.SegmentSequence = [item(SegmentNumber=2, SegmentLabel="Mask")]
    dataset.set_pixel_data(frames[::-1].astype(np.uint8), "MONOCHROME2", 8)
    dataset.save_as(path, enforce_file_format=True)


def square(k, low, high, kind="CLOSED_PLANAR"):
    """The outline of the voxels from ``low`` to ``high`` in slice k."""
    a, b = low - 0.4, high + 0.4
    points = WIDE.to_lps([(a, a, k), (b, a, k), (b, b, k), (a, b, k)])
    return item(ContourGeometricType=kind, ContourData=decimals(points))


def save_rtstruct(path, structures, implicit_vr=True, **attributes):
    dataset = item(
        **attributes,
        Modality="RTSTRUCT",
        SOPClassUID=pydicom.uid.RTStructureSetStorage,
        SOPInstanceUID="2.25.3",
        StructureSetROISequence=[item(ROINumber=n, ROIName=name) for n, (name, _) in enumerate(structures)][::-1],
        ROIContourSequence=[item(ReferencedROINumber=n, ContourSequence=c) for n, (_, c) in enumerate(structures)],
    )
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit_vr else uid.ExplicitVRLittleEndian
    dataset.save_as(path, enforce_file_format=True)


@pytest.mark.parametrize("multi_frame", [False, True])
def test_overlapping_segments_come_back_exactly_on_oblique_geometry(tmp_path, multi_frame):
    datasets = scan(PHASES)
    save(tmp_path, [enhanced(datasets)] if multi_frame else datasets)
    write_dicom_seg(REGIONS, read_series(tmp_path), tmp_path / "seg.dcm")
    for name, mask in MASKS.items():
        assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE, segment=name).mask, mask)
    assert np.array_equal(read_series(tmp_path).phases, PHASES)


def test_highdicom_finds_each_source_image_in_the_seg(series, tmp_path):
    write_dicom_seg(REGIONS, series, tmp_path / "seg.dcm", colours={"Second": (0, 0, 1)})
    seg = hd.seg.segread(tmp_path / "seg.dcm")
    images = [pydicom.dcmread(path) for path in series.sources[1].files]
    assert np.array_equal([image.pixel_array for image in images], PHASES[1])
    pixels = seg.get_pixels_by_source_instance([image.SOPInstanceUID for image in images])
    assert np.array_equal(np.moveaxis(pixels, -1, 0), list(MASKS.values()))
    assert (seg.PatientName, seg.StudyInstanceUID, seg.FrameOfReferenceUID) == ("Müller^Zoë", "2.25.1", "2.25.2")
    colour = hd.color.CIELabColor.from_dicom_value(seg.SegmentSequence[1].RecommendedDisplayCIELabValue)
    assert colour.to_rgb(clip=True) == (0, 0, 255)


def test_an_exam_that_another_program_loaded_the_other_way_round_gets_a_seg(series, tmp_path):
    flipped = Grid.from_affine(OBLIQUE.size, OBLIQUE.affine @ [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 3], [0, 0, 0, 1]])
    files = [tmp_path / "exam"]
    loaded = Series(tuple(2.5 * PHASES[:, ::-1]), flipped, TIMES)
    assert dicom_source(files, loaded) == series.sources[1]
    loaded = replace(loaded, sources=series.sources)
    write_dicom_seg({"a": Region.from_mask(MASKS["Läsion 腫瘍"][::-1], flipped)}, loaded, tmp_path / "seg.dcm")
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE).mask, MASKS["Läsion 腫瘍"])
    for change in ({"grid": replace(OBLIQUE, origin=(0, 0, 0))}, {"phases": random_phases(seed=1)}):
        with pytest.raises(SEACError, match="not the exam's DICOM images"):
            dicom_source(files, replace(series, **change))


def test_a_seg_without_source_images_or_voxels_is_refused(series, tmp_path):
    with pytest.raises(SEACError, match="not from DICOM"):
        write_dicom_seg(REGIONS, replace(series, sources=()), tmp_path / "seg.dcm")
    with pytest.raises(SEACError, match="empty"):
        write_dicom_seg({"a": Region.from_mask(PHASES[0] < 0, OBLIQUE)}, series, tmp_path / "seg.dcm")
    series.sources[1].files[0].unlink()
    with pytest.raises(SEACError, match="no longer"):
        write_dicom_seg(REGIONS, series, tmp_path / "seg.dcm")
    assert [path.name for path in tmp_path.iterdir()] == ["exam"]


def test_a_fractional_voxel_is_inside_from_one_half(tmp_path):
    fractions = np.clip(PHASES[0] - 600, 0, 255)
    save_seg(tmp_path / "seg.dcm", fractions, "FRACTIONAL")
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE).mask, fractions >= 128)


def test_a_binary_seg_may_have_each_frame_deflated(series, tmp_path):
    write_dicom_seg({"a": REGIONS["Second"]}, series, tmp_path / "seg.dcm")
    seg = pydicom.dcmread(tmp_path / "seg.dcm")
    frames = [zlib.compress(np.packbits(frame, bitorder="little"), wbits=-15) for frame in seg.pixel_array]
    seg.PixelData, seg.file_meta.TransferSyntaxUID = pydicom.encaps.encapsulate(frames), uid.JPEGBaseline8Bit
    seg.save_as(path := tmp_path / "seg.dcm")  # pydicom writes no transfer syntax that it does not know
    path.write_bytes(path.read_bytes().replace(uid.JPEGBaseline8Bit.encode(), b"1.2.840.10008.1.2.8.1\0"))
    assert np.array_equal(read_region(path, OBLIQUE).mask, MASKS["Second"])


def test_frames_of_a_segment_that_is_not_listed_are_not_dropped_in_silence(series, tmp_path):
    write_dicom_seg(REGIONS, series, path := tmp_path / "seg.dcm")
    seg = pydicom.dcmread(path)
    del seg.SegmentSequence[1]
    seg.save_as(path)
    with pytest.raises(SEACError, match="does not list"):
        read_region(path)


def test_a_labelmap_seg_holds_segment_numbers(tmp_path):
    save_seg(tmp_path / "seg.dcm", PHASES[0] % 3, "LABELMAP")
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE).mask, PHASES[0] % 3 == 2)


def test_masks_packed_into_bits_are_offered_one_by_one(tmp_path):
    packed = np.array([0, 1, 2, 17, 33, 49], np.int16)[PHASES[0] % 6]
    save_seg(tmp_path / "seg.dcm", packed, "FRACTIONAL")
    with pytest.raises(AmbiguousSegmentError):
        read_region(tmp_path / "seg.dcm")
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE, segment="Mask: no bit set").mask, packed == 0)
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE, segment="Mask: bit 32").mask, packed >= 32)


def test_contours_may_have_holes_skip_slices_and_share_a_name(tmp_path):
    ring = [square(1, 5, 20), square(1, 10, 12), square(4, 30, 45)]
    save_rtstruct(tmp_path / "rs", [("GTV", [square(0, 1, 2)]), ("Unused", []), ("GTV", ring)])
    expected = np.zeros(WIDE.shape, bool)
    expected[1, 5:21, 5:21] = expected[4, 30:, 30:] = True
    expected[1, 10:13, 10:13] = False
    assert np.array_equal(read_region(tmp_path / "rs", WIDE, segment="GTV (2)").mask, expected)


def contoured(tmp_path, contours, grid=WIDE, **options):
    save_rtstruct(tmp_path / "rs", [("GTV", contours)], **options)
    return read_region(tmp_path / "rs", grid)


def squares(*parts):
    mask = np.zeros(WIDE.shape, bool)
    for k, low, high, inside in parts:
        mask[k, low : high + 1, low : high + 1] = inside
    return mask


@pytest.mark.filterwarnings("ignore:The value length")
@pytest.mark.parametrize("kind", ["INTERPOLATED_PLANAR", "CLOSEDPLANAR_XOR", ""])
def test_a_contour_of_any_closed_type_counts(tmp_path, kind):
    region = contoured(tmp_path, [square(1, 5, 9), square(2, 5, 9, kind), square(3, 5, 9)])
    assert np.array_equal(region.mask, squares((slice(1, 4), 5, 9, True)))


def test_what_contours_hold_beyond_the_exam_is_told(tmp_path):
    region = contoured(tmp_path, [square(k, 30, 45) for k in (WIDE.size[2] - 1, WIDE.size[2])])
    assert 0 < region.voxel_count < 16**2
    assert region.volume_ml + region.beyond_ml == pytest.approx(2 * 16**2 * WIDE.voxel_ml)


def test_a_contour_within_one_voxel_keeps_it(tmp_path):
    region = contoured(tmp_path, [square(2, 5, 9), square(2, 20.5, 19.9)])
    assert np.array_equal(region.mask, squares((2, 5, 9, True), (2, 20, 20, True)))


def test_a_deflated_rtstruct_is_not_called_cut_off(tmp_path):
    save_rtstruct(tmp_path / "rs", [("GTV", [square(2, 5, 9)] * 30)])
    dataset = pydicom.dcmread(tmp_path / "rs")
    dataset.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    dataset.save_as(tmp_path / "rs", enforce_file_format=True)
    assert np.array_equal(read_region(tmp_path / "rs", WIDE).mask, squares((2, 5, 9, True)))


def test_an_open_line_is_not_dropped_in_silence(tmp_path):
    with pytest.raises(SEACError, match="open lines"):
        contoured(tmp_path, [square(1, 5, 9), square(2, 5, 9, "OPEN_PLANAR")])


@pytest.mark.parametrize(
    ("kind", "drawn", "parts"),
    [
        ("CLOSED_PLANAR", [(5, 15), (10, 22)], [(5, 15, True), (10, 22, True)]),
        ("CLOSED_PLANAR", [(5, 15), (5, 15)], [(5, 15, True)]),
        ("CLOSED_PLANAR", [(10, 12), (2, 30), (6, 20)], [(2, 30, True), (6, 20, False), (10, 12, True)]),
        ("CLOSEDPLANAR_XOR", [(5, 15), (10, 22)], [(5, 15, True), (10, 22, True), (10, 15, False)]),
    ],
)
def test_contours_that_overlap_are_joined_unless_their_type_says_otherwise(tmp_path, kind, drawn, parts):
    region = contoured(tmp_path, [square(2, low, high, kind) for low, high in drawn])
    assert np.array_equal(region.mask, squares(*((2, *part) for part in parts)))


@pytest.mark.parametrize(
    ("planes", "slices"),
    [((1, 4), range(6)), ((1.5, 3.5), range(1, 5)), ((2.3,), [2]), ((1.08, 1.93, 3.05), range(1, 4))],
)
def test_a_contour_stands_for_a_slice_of_the_series_that_it_was_drawn_on(tmp_path, planes, slices):
    region = contoured(tmp_path, [square(k, 5, 9) for k in planes])
    assert np.array_equal(region.mask, squares((list(slices), 5, 9, True)))


def test_contours_of_two_foci_are_not_as_thick_as_they_are_far_apart(tmp_path):
    region = contoured(tmp_path, [square(0.3, 5, 9), square(5.3, 5, 9)])
    assert np.array_equal(region.mask, squares(([0, 5], 5, 9, True)))


def test_contours_in_crossing_planes_are_refused(tmp_path):
    upright = square(0, 1, 2)
    upright.ContourData = decimals(WIDE.to_lps([(6, 6, 0), (9, 6, 0), (9, 6, 3), (6, 6, 3)]))
    with pytest.raises(SEACError, match="not in parallel planes"):
        contoured(tmp_path, [square(1, 5, 30), upright])


@pytest.mark.filterwarnings("ignore:The value for the data element")
def test_a_contour_of_over_64_kb_is_read(tmp_path):
    angles, circle = np.linspace(0, 2 * np.pi, 3000), square(2, 0, 0)
    circle.ContourData = decimals(WIDE.to_lps([(20 + 9.6 * np.cos(a), 20 + 9.6 * np.sin(a), 2) for a in angles]))
    region = contoured(tmp_path, [circle], implicit_vr=False)
    assert b"\x06\x30\x50\x00UN" in (tmp_path / "rs").read_bytes()
    assert np.array_equal(region.mask[2], np.hypot(*(np.indices((40, 40)) - 20)) < 9.6)


@pytest.mark.parametrize("stated_mm", [1, 2.4, 2.5, None])
@pytest.mark.parametrize("shift", [0, 0.3])
def test_a_seg_on_some_slices_leaves_the_others_empty(tmp_path, stated_mm, shift):
    exam = replace(OBLIQUE, size=(7, 6, 12))
    drawn = replace(
        OBLIQUE, size=(7, 6, 3), spacing=(0.7, 0.9, 12.5 if shift else 5), origin=exam.to_lps((0, 0, shift))
    )
    masks = PHASES[0, :3] > 500
    save_seg(tmp_path / "seg.dcm", 2 * masks, "LABELMAP", drawn, stated_mm)
    expected = np.zeros(exam.shape, bool)
    expected[[0, 5, 10] if shift else [0, 2, 4]] = masks
    assert np.array_equal(read_region(tmp_path / "seg.dcm", exam).mask, expected)


def test_a_seg_of_thicker_slices_fills_them(tmp_path):
    exam = replace(OBLIQUE, size=(7, 6, 12), spacing=(0.7, 0.9, 2.5 / 3), origin=OBLIQUE.to_lps((0, 0, -1 / 3)))
    save_seg(tmp_path / "seg.dcm", 2 * (PHASES[0] > 500), "LABELMAP", OBLIQUE, 2.5)
    assert np.array_equal(read_region(tmp_path / "seg.dcm", exam).mask, np.repeat(PHASES[0] > 500, 3, axis=0))


@pytest.mark.parametrize(
    ("attributes", "whose"),
    [
        ({"PatientID": "P2", "StudyInstanceUID": "2.25.1"}, "another patient"),
        ({"PatientID": "P1", "PatientName": "Other^One"}, "another patient"),
        ({"PatientID": "P1", "StudyDate": "20200607"}, "another day"),
        ({"PatientID": "P1", "StudyDate": "20200607", "StudyInstanceUID": "2.25.1"}, None),
        ({"PatientID": "", "StudyInstanceUID": "2.25.77"}, None),
    ],
)
def test_an_outline_of_another_patient_or_visit_is_refused(series, tmp_path, attributes, whose):
    for grid in (series.grid, read_grid(tmp_path / "exam")):
        with pytest.raises(SEACError, match=whose) if whose else nullcontext():
            assert contoured(tmp_path, [square(1, 2, 3)], grid, **attributes).voxel_count == 4


def test_two_patients_segs_are_not_compared(series, tmp_path, capsys):
    save(tmp_path / "other", scan(PHASES, PatientID="P2"))
    for name, exam in (("a", series), ("b", read_series(tmp_path / "other"))):
        write_dicom_seg({"Lesion": REGIONS["Second"]}, exam, tmp_path / name)
    assert [main(["compare", str(tmp_path / "a"), str(tmp_path / name)]) for name in "ab"] == [0, 1]
    assert "another patient" in capsys.readouterr().err


def test_contours_drawn_on_another_series_keep_their_volume_and_place(tmp_path):
    save_rtstruct(tmp_path / "rs", [("GTV", [square(k, 5, 24) for k in range(1, 5)])])
    centre = WIDE.to_lps((14.5, 14.5, 2.5))
    exam = Grid((60, 60, 60), (0.6, 0.6, 0.6), centre - 18)
    region = read_region(tmp_path / "rs", exam)
    assert region.volume_ml == pytest.approx(19.8**2 * 4 * WIDE.voxel_ml, rel=0.02)
    assert exam.to_lps(np.argwhere(region.mask).mean(axis=0)[::-1]) == pytest.approx(centre, abs=0.15)
    with pytest.raises(SEACError, match="not overlap"):
        read_region(tmp_path / "rs", replace(exam, origin=(300, 0, 0)))


@pytest.mark.parametrize("share", [0.1, 0.3, 0.6, 0.9, 0.999])
def test_a_cut_off_seg_or_rtstruct_is_refused(series, tmp_path, share):
    write_dicom_seg(REGIONS, series, tmp_path / "seg")
    save_rtstruct(tmp_path / "rs", [("Second", [square(k, 5, 24) for k in range(6)])])
    for path in (tmp_path / "seg", tmp_path / "rs"):
        os.truncate(path, int(path.stat().st_size * share))
        with pytest.raises(SEACError, match=f"{path.name} is cut off"):
            read_region(path, OBLIQUE, segment="Second")

"""DICOM SEG, read and written, and RTSTRUCT."""

import os
from dataclasses import replace

import highdicom as hd
import numpy as np
import pydicom
import pytest
from dicom_files import OBLIQUE, decimals, enhanced, item, random_phases, save, scan

from SEACLib import Grid, Region, SEACError, Series
from SEACLib.io import AmbiguousSegmentError, dicom_source, read_region, read_series, write_dicom_seg

PHASES = random_phases()
MASKS = {"Läsion 腫瘍": PHASES[0] > 500, "Second": (PHASES[0] > 300) & (np.arange(4) % 3 == 0)[:, None, None]}
REGIONS = {name: Region.from_mask(mask, OBLIQUE) for name, mask in MASKS.items()}
WIDE = replace(OBLIQUE, size=(40, 40, 6))


@pytest.fixture
def series(tmp_path):
    save(tmp_path / "exam", scan(PHASES, PatientName="Müller^Zoë", SpecificCharacterSet="ISO_IR 100"))
    return read_series(tmp_path / "exam")


def save_seg(path, frames, kind):
    """A SEG of one segment with a byte for each voxel, whose frames run against the normal."""
    dataset = enhanced(scan([frames], Modality="SEG")[::-1])
    dataset.SegmentationType, dataset.MaximumFractionalValue = kind, 255
    dataset.SegmentSequence = [item(SegmentNumber=2, SegmentLabel="Mask")]
    dataset.set_pixel_data(frames[::-1].astype(np.uint8), "MONOCHROME2", 8)
    dataset.save_as(path, enforce_file_format=True)


def square(k, low, high):
    """The outline of the voxels from ``low`` to ``high`` in slice k."""
    a, b = low - 0.4, high + 0.4
    points = WIDE.to_lps([(a, a, k), (b, a, k), (b, b, k), (a, b, k)])
    return item(ContourGeometricType="CLOSED_PLANAR", ContourData=decimals(points))


def save_rtstruct(path, structures):
    dataset = item(
        Modality="RTSTRUCT",
        SOPClassUID=pydicom.uid.RTStructureSetStorage,
        SOPInstanceUID="2.25.3",
        StructureSetROISequence=[item(ROINumber=n, ROIName=name) for n, (name, _) in enumerate(structures)][::-1],
        ROIContourSequence=[item(ReferencedROINumber=n, ContourSequence=c) for n, (_, c) in enumerate(structures)],
    )
    dataset.save_as(path, implicit_vr=True, enforce_file_format=True)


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
    images = [pydicom.dcmread(path) for path in series.source.files]
    assert np.array_equal([image.pixel_array for image in images], PHASES[0])
    pixels = seg.get_pixels_by_source_instance([image.SOPInstanceUID for image in images])
    assert np.array_equal(np.moveaxis(pixels, -1, 0), list(MASKS.values()))
    assert (seg.PatientName, seg.StudyInstanceUID, seg.FrameOfReferenceUID) == ("Müller^Zoë", "2.25.1", "2.25.2")
    colour = hd.color.CIELabColor.from_dicom_value(seg.SegmentSequence[1].RecommendedDisplayCIELabValue)
    assert colour.to_rgb(clip=True) == (0, 0, 255)


def test_an_exam_that_another_program_loaded_the_other_way_round_gets_a_seg(series, tmp_path):
    flipped = Grid.from_affine(OBLIQUE.size, OBLIQUE.affine @ [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 3], [0, 0, 0, 1]])
    files = [tmp_path / "exam"]
    loaded = Series(tuple(PHASES[:, ::-1]), flipped, source=dicom_source(files, flipped))
    write_dicom_seg({"a": Region.from_mask(MASKS["Läsion 腫瘍"][::-1], flipped)}, loaded, tmp_path / "seg.dcm")
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE).mask, MASKS["Läsion 腫瘍"])
    with pytest.raises(SEACError, match="was moved"):
        dicom_source(files, replace(OBLIQUE, origin=(0, 0, 0)))


def test_a_seg_without_source_images_or_voxels_is_refused(series, tmp_path):
    with pytest.raises(SEACError, match="not from DICOM"):
        write_dicom_seg(REGIONS, replace(series, source=None), tmp_path / "seg.dcm")
    with pytest.raises(SEACError, match="empty"):
        write_dicom_seg({"a": Region.from_mask(PHASES[0] < 0, OBLIQUE)}, series, tmp_path / "seg.dcm")
    series.source.files[1].unlink()
    with pytest.raises(SEACError, match="no longer"):
        write_dicom_seg(REGIONS, series, tmp_path / "seg.dcm")
    assert [path.name for path in tmp_path.iterdir()] == ["exam"]


def test_a_fractional_voxel_is_inside_from_one_half(tmp_path):
    fractions = np.clip(PHASES[0] - 600, 0, 255)
    save_seg(tmp_path / "seg.dcm", fractions, "FRACTIONAL")
    assert np.array_equal(read_region(tmp_path / "seg.dcm", OBLIQUE).mask, fractions >= 128)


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

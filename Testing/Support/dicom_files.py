"""DICOM files as scanners write them, for the cases that no public file shows."""

import numpy as np
import pydicom
from pydicom import uid
from pydicom.valuerep import format_number_as_ds
from scipy.spatial.transform import Rotation

from SEACLib.geometry import Grid

OBLIQUE = Grid((7, 6, 4), (0.7, 0.9, 2.5), (-31.5, 12.25, 80.0), Rotation.from_rotvec([0.3, -0.5, 0.2]).as_matrix())
TIMES = (0, 95, 185, 280)
NOON = 12 * 3600


def random_phases(count=4, grid=OBLIQUE, seed=0):
    """Noise that brightens after the first phase, so that no two slices are alike."""
    noise = np.random.default_rng(seed).integers(100, 900, (count, *grid.shape), dtype=np.int16)
    noise[1:] += 500
    return noise


def clock(seconds):
    """Seconds after noon, as a DICOM time."""
    minutes, second = divmod((NOON + seconds) % (24 * 3600), 60)
    return f"{int(minutes // 60):02}{int(minutes % 60):02}{second:09.6f}"


def decimals(values):
    return [format_number_as_ds(float(value)) for value in np.ravel(values)]


def scan(phases, number=5, description="ax dyn", *, grid=OBLIQUE, times=TIMES, **attributes):
    """One classic series, as a dataset for each slice of each phase.

    An attribute may be a function of (phase, k), or None to leave it out.
    """
    datasets = []
    for phase, volume in enumerate(phases):
        for k, pixels in enumerate(volume):
            values = {
                "SOPClassUID": uid.MRImageStorage,
                "SOPInstanceUID": uid.generate_uid(),
                "Modality": "MR",
                "PatientID": "P1",
                "PatientName": "Test^Phantom",
                "StudyInstanceUID": "2.25.1",
                "StudyDate": "20200102",
                "FrameOfReferenceUID": "2.25.2",
                "SeriesInstanceUID": uid.generate_uid(entropy_srcs=[str(number), attributes.get("StudyDate", "")]),
                "SeriesNumber": number,
                "SeriesDescription": description,
                "InstanceNumber": phase * len(volume) + k + 1,
                "ImageType": ["ORIGINAL", "PRIMARY", "M"],
                "ScanningSequence": "GR",
                "ScanOptions": "FS",
                "RepetitionTime": 5.0,
                "EchoTime": 2.4,
                "FlipAngle": 10,
                "AcquisitionTime": clock(times[phase]) if times else None,
                "ImagePositionPatient": decimals(grid.to_lps((0, 0, k))),
                "ImageOrientationPatient": decimals(np.reshape(grid.direction, (3, 3)).T[:2]),
                "PixelSpacing": decimals(grid.spacing[1::-1]),
                "SliceThickness": 1,
            } | attributes
            dataset = pydicom.Dataset()
            for keyword, value in values.items():
                value = value(phase, k) if callable(value) else value
                if value is not None:
                    setattr(dataset, keyword, value)
            dataset.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)
            datasets.append(dataset)
    return datasets


def scan_per_phase(phases, numbers=range(5, 99), descriptions=("ax dyn",) * 9, *, times=TIMES, **attributes):
    """A series for each phase."""
    return [
        dataset
        for n, volume in enumerate(phases)
        for dataset in scan([volume], numbers[n], descriptions[n], times=times and times[n:], **attributes)
    ]


def enhanced(datasets):
    """Classic slices as the frames of one enhanced file."""
    whole = pydicom.Dataset()
    for keyword in ("Modality", "PatientID", "StudyInstanceUID", "SeriesInstanceUID", "SeriesNumber", "ImageType"):
        whole[keyword] = datasets[0][keyword]
    whole.SOPClassUID = uid.EnhancedMRImageStorage
    whole.PerFrameFunctionalGroupsSequence = [
        item(
            FrameContentSequence=[item(FrameAcquisitionDateTime="20200102" + frame.AcquisitionTime)],
            PlanePositionSequence=[item(ImagePositionPatient=frame.ImagePositionPatient)],
            PlaneOrientationSequence=[item(ImageOrientationPatient=frame.ImageOrientationPatient)],
            PixelMeasuresSequence=[item(PixelSpacing=frame.PixelSpacing)],
            PixelValueTransformationSequence=[item(RescaleSlope=frame.get("RescaleSlope", 1), RescaleIntercept=0)],
        )
        for frame in datasets
    ]
    whole.set_pixel_data(np.array([frame.pixel_array for frame in datasets]), "MONOCHROME2", 16)
    return whole


def item(**attributes):
    dataset = pydicom.Dataset()
    dataset.update(attributes)
    return dataset


def save(folder, datasets):
    """Write the datasets under names that say nothing of their order, and return their paths."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"IM{number}" for number in np.random.default_rng(1).permutation(len(datasets))]
    for dataset, path in zip(datasets, paths, strict=True):
        dataset.save_as(path, enforce_file_format=True)
    return paths

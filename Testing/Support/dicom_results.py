"""A generated exam as DICOM, and SEAC's DICOM results as highdicom and pydicom read them."""

import highdicom as hd
import numpy as np
import pydicom
from dicom_files import save, scan

PATIENT = {"PatientID": "4711081", "PatientName": "Doe^Zoë", "SpecificCharacterSet": "ISO_IR 100"}


def scanned(series, layout=scan, **attributes):
    """The datasets of a generated exam."""
    phases = [phase.astype(np.uint16) for phase in series.phases]
    return layout(phases, grid=series.grid, times=series.times_s, **PATIENT | attributes)


def save_scanned(folder, series, **attributes):
    return save(folder, scanned(series, **attributes))


def measurement_group(path):
    (group,) = hd.sr.srread(path).content.get_volumetric_roi_measurement_groups()
    return group


def numbers(path):
    """Each value and its UCUM unit, by its code's value."""
    return {each.name.value: (each.value, each.unit.value) for each in measurement_group(path).get_measurements()}


def items(path, name):
    """The codes' values, or the texts, of the measurement group's items that have this meaning."""
    found = [item.value for item in measurement_group(path)[0].ContentSequence if item.name.meaning == name]
    return [getattr(each, "value", each) for each in found]


def referenced(path):
    """The UID and the frame's number of the image under each frame of a SEG."""
    groups = pydicom.dcmread(path).PerFrameFunctionalGroupsSequence
    images = (each.DerivationImageSequence[0].SourceImageSequence[0] for each in groups)
    return [(image.ReferencedSOPInstanceUID, image.get("ReferencedFrameNumber")) for image in images]

"""Exams, outlines and clicks from files, and results to files. docs/formats.md describes the formats."""

from SEACLib.io.checks import AmbiguousSegmentError, AmbiguousSeriesError, MissingPhaseError
from SEACLib.io.exams import read_grid, read_series
from SEACLib.io.images import array_to_sitk, write_image
from SEACLib.io.options import ExamOptions, adjust_series
from SEACLib.io.points import read_points
from SEACLib.io.regions import read_lesion, read_region, write_region
from SEACLib.io.resampling import resample_region, series_from_contrasts
from SEACLib.io.sequences import with_attributes, write_series
from SEACLib.io.simpleitk import region_from_sitk, region_to_sitk, series_from_sitk, series_to_sitk
from SEACLib.io.source import dicom_source, whole_exam, write_dicom_seg
from SEACLib.io.writing import write_file

__all__ = [
    "AmbiguousSegmentError",
    "AmbiguousSeriesError",
    "ExamOptions",
    "MissingPhaseError",
    "adjust_series",
    "array_to_sitk",
    "dicom_source",
    "read_grid",
    "read_lesion",
    "read_points",
    "read_region",
    "read_series",
    "region_from_sitk",
    "region_to_sitk",
    "resample_region",
    "series_from_contrasts",
    "series_from_sitk",
    "series_to_sitk",
    "whole_exam",
    "with_attributes",
    "write_dicom_seg",
    "write_file",
    "write_image",
    "write_region",
    "write_series",
]

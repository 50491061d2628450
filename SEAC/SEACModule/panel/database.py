"""Slicer's DICOM database, as the scene layer asks it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctk
import pydicom
import slicer


class DicomDatabase:
    """It knows nothing while none is open."""

    def fileOf(self, uid: str) -> str:
        return database.fileForInstance(uid) if (database := _opened()) else ""

    def studyOf(self, file: Path) -> list[str]:
        if not ((database := _opened()) and (series := database.seriesForFile(file.as_posix()))):
            return []
        return self.filesOfStudy(database.studyForSeries(series))

    def studies(self) -> list[str]:
        database = _opened()
        return [
            uid for patient in (database.patients() if database else ()) for uid in database.studiesForPatient(patient)
        ]

    def filesOfStudy(self, uid: str) -> list[str]:
        database = _opened()
        return [
            name
            for each in (database.seriesForStudy(uid) if database else ())
            for name in database.filesForSeries(each)
        ]

    def add(self, files: Sequence[Path]) -> bool:
        """Copies, as the user may move or replace the files. A patient who is not in the database stays out of it."""
        header = pydicom.dcmread(files[0], specific_tags=["StudyInstanceUID", "SOPInstanceUID"])
        if not self.filesOfStudy(str(header.StudyInstanceUID)):
            return False
        indexer = ctk.ctkDICOMIndexer()
        indexer.addListOfFiles(_opened(), [file.as_posix() for file in files], True)
        indexer.waitForImportFinished()
        return bool(self.fileOf(str(header.SOPInstanceUID)))


def _opened() -> Any:
    database = getattr(slicer, "dicomDatabase", None)
    return database if database and database.isOpen else None

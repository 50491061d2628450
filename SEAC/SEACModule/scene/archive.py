"""Finding an exam's DICOM files again, although a scene stores no path of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

import slicer

from SEACLib.io.containers import stored_at
from SEACLib.owner import text_digest
from SEACModule.scene.arrivals import Database, dicomFiles
from SEACModule.scene.exam import SceneExam


class Archive(Database, Protocol):
    """Slicer's DICOM database, which also takes files in."""

    def studies(self) -> Iterable[str]:
        """Their UIDs."""

    def filesOfStudy(self, uid: str) -> list[str]:
        """Those of all its series."""

    def add(self, files: Sequence[Path]) -> bool:
        """Take in copies of these files of one study, if it has that study. Says whether it did."""


def sourceFiles(exam: SceneExam, archive: Archive) -> list[Path]:
    """Files among which are the exam's images, if it is known where any are."""
    if exam.dicomFiles and all(stored_at(file).is_file() for file in exam.dicomFiles):
        return exam.dicomFiles
    digests = set(filter(None, _studyDigests(exam)))
    studies = (uid for uid in (archive.studies() if digests else ()) if text_digest(uid) in digests)
    files = [file for uid in studies for file in map(Path, archive.filesOfStudy(uid)) if file.is_file()]
    return files or dicomFiles(exam.source.nodes, archive)


def _studyDigests(exam: SceneExam) -> Iterable[str]:
    """SEAC's own, and that of the study under which the DICOM module has put the exam in the Data module."""
    if owner := exam.series.grid.owner:
        yield owner.study
    hierarchy = exam.scene.GetSubjectHierarchyNode()
    if item := hierarchy.GetItemByDataNode(exam.source.frame):
        name = slicer.vtkMRMLSubjectHierarchyConstants.GetDICOMUIDName()
        yield text_digest(hierarchy.GetItemUID(hierarchy.GetItemParent(item), name))

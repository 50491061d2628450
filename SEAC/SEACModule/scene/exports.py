"""Results that leave the scene, written in the background. Each is a snapshot of the moment it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from SEACLib import io
from SEACLib.errors import SEACError
from SEACLib.io.segments import SegmentContent
from SEACLib.io.source import encode_dicom_seg
from SEACLib.io.tables import write_table
from SEACLib.io.writing import check_folder, write_folder
from SEACLib.lesion import Lesion
from SEACLib.report import Entry, render_report, write_measurements
from SEACLib.results.pacs import encode_dicom
from SEACModule.scene.archive import Archive
from SEACModule.scene.i18n import _
from SEACModule.scene.lesion import SceneLesion
from SEACModule.scene.nodes import Node
from SEACModule.scene.reading import Reading
from SEACModule.scene.saving import coded
from SEACModule.scene.tasks import Task
from SEACModule.scene.volumes import setVoxels


def addLabelmap(reading: Reading) -> Node:
    """A new labelmap on the exam's grid, with 1 for the first lesion, 2 for the second, and so on."""
    findings, exam = [lesion.finding for lesion in _outlined(reading)], reading.exam
    labels = np.zeros(exam.series.grid.shape, np.min_scalar_type(len(findings)))
    for label, finding in enumerate(findings, 1):
        labels[finding.box.slices][finding.inside] = label
    node = exam.scene.AddNewNodeByClass("vtkMRMLLabelMapVolumeNode", coded(_("Lesions labelmap")))
    setVoxels(node, labels, exam.series.grid)
    exam.space.adopt(node)
    node.CreateDefaultDisplayNodes()
    reading.tasks.status.tell(_("Added “{name}” to the scene.").format(name=node.GetName()))
    return node


def saveReport(reading: Reading, path: Path) -> None:
    """It may have no finding."""
    exam, model = reading.exam, reading.texture.model
    series, label = exam.series, exam.reportLabel
    entries = [_entry(reading, lesion, lesion.finding) for lesion in exam.lesions if lesion.site]

    def write() -> None:
        io.write_file(path, render_report(series, [each().scored(series, model) for each in entries], label).encode())

    _save(reading, path, write)


def saveTable(reading: Reading, path: Path) -> None:
    entries = [_entry(reading, lesion, _marked(lesion)) for lesion in _outlined(reading)]
    _save(reading, path, lambda: write_measurements(path, [entry() for entry in entries]))


def saveDescriptors(reading: Reading, path: Path) -> None:
    findings = [_marked(lesion) for lesion in _outlined(reading) if lesion.region]
    described = partial(reading.texture.recipe.describe, reading.exam.series)
    _save(
        reading, path, lambda: write_table(path, [{"lesion": each.name} | described(each).row() for each in findings])
    )


def saveOutline(reading: Reading, path: Path) -> None:
    """The current lesion, as .seg.nrrd or NIfTI."""
    if not ((lesion := reading.exam.lesion) and lesion.site):
        raise SEACError(_("Outline a lesion first."))
    _save(reading, path, partial(io.write_region, _marked(lesion), path, colour=lesion.segment.colour))


def saveDicomSeg(reading: Reading, path: Path, images: Sequence[Path], archive: Archive) -> None:
    """All lesions in one file. ``images`` are files or folders that hold the exam's DICOM images."""
    series = reading.exam.series
    segments = [SegmentContent(_marked(each), each.segment.colour, each.isProposed) for each in _outlined(reading)]
    if len({segment.lesion.name for segment in segments}) < len(segments):
        raise SEACError(_("Each lesion needs a name of its own."))

    def write() -> list[Path]:
        io.write_file(path, encode_dicom_seg(segments, io.dicom_source(images, series)))
        return [path]

    _save(reading, path, write, archive)


def saveForPacs(reading: Reading, parent: Path, images: Sequence[Path], archive: Archive) -> None:
    """Each lesion's SEG, measurement report and key images, in a new folder in ``parent``."""
    series, folder = reading.exam.series, parent / coded("DICOM")
    lesions = [(_entry(reading, each, _marked(each)), each.segment.colour) for each in _outlined(reading)]

    def write() -> list[Path]:
        source = io.dicom_source(images, series)
        files: dict[str, bytes] = {}
        for number, (entry, colour) in enumerate(lesions, 1):
            files |= encode_dicom(series, entry(), number=number, colour=colour, source=source)
        check_folder(folder, files, overwrite=False)
        write_folder(folder, files)
        return [folder / name for name in files]

    _save(reading, folder, write, archive)


def saveImage(reading: Reading, path: Path, isGradient: bool) -> None:
    """The current lesion's PrEIm or tensor gradient."""
    if not (image := reading.exam.lesion.image if reading.exam.lesion else None):
        raise SEACError(_("Press PrEIm first. Only an outline that SEAC has computed has one."))
    _save(reading, path, lambda: io.write_image(image.gradient if isGradient else image.preim, image.grid, path))


def _outlined(reading: Reading) -> list[SceneLesion]:
    if not (lesions := [lesion for lesion in reading.exam.lesions if lesion.site]):
        raise SEACError(_("Outline a lesion first."))
    return lesions


def _marked(lesion: SceneLesion) -> Lesion:
    """For a file that has only the name to tell a proposal by."""
    return replace(lesion.finding, name=lesion.title)


def _entry(reading: Reading, lesion: SceneLesion, finding: Lesion) -> Callable[[], Entry]:
    """A function that needs no node. It measures the lesion only if the panel has not yet, and its earlier visits."""
    references, found = reading.experts.reportedReferences(lesion), reading.measuring.of(lesion)
    series, isProposed, earlier = reading.exam.series, lesion.isProposed, reading.changes.earlierVisits(lesion)
    label = reading.exam.reportLabel

    def entry() -> Entry:
        if found:
            own = Entry(finding, found, references, is_proposed=isProposed)
        else:
            own = Entry.of(series, finding, references=references, is_proposed=isProposed)
        return own.after(series, [visit() for visit in earlier], label)

    return entry


def _save(reading: Reading, path: Path, write: Callable[[], Any], archive: Archive | None = None) -> None:
    """It goes on if the user turns to another exam. An ``archive`` is given the files that ``write`` returns."""
    tasks = reading.tasks.root

    def finish(files: Any) -> None:
        isAdded = archive and archive.add(files)
        message = _("Saved {name}, and added it to the DICOM database.") if isAdded else _("Saved {name}.")
        tasks.status.tell(message.format(name=path.name))

    tasks.start(path, Task(lambda _report: write(), finish, _("Saving {name}").format(name=path.name)))

"""Writing a result: all of its files or none."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from SEACLib.errors import SEACError
from SEACLib.io import write_dicom_seg, write_image, write_region
from SEACLib.io.folders import Writer, check_folder, write_folder
from SEACLib.lesion import Lesion
from SEACLib.region import Region
from SEACLib.report import Entry, draw_overview, render_report, write_measurements
from SEACLib.results.record import RECORD, as_json, make_record, read_result
from SEACLib.series import Series

OUTLINE, OVERVIEW = "lesion.seg.nrrd", "overview.png"
REPORT, TABLE = "report.html", "measurements.csv"
EXTRAS = {"nifti": "lesion.nii.gz", "dicom-seg": "lesion.dcm", "preim": "preim.nrrd", "gradient": "gradient.nrrd"}
"""The optional files, by the names that ask for them."""


def write_result(
    folder: str | Path,
    series: Series,
    lesion: Lesion,
    *,
    reference: Region | None = None,
    report: bool = False,
    extras: Collection[str] = (),
    name: str = "Lesion",
    attachments: Mapping[str, Writer] | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write ``lesion.seg.nrrd``, ``overview.png`` and ``result.json``, and return the content of the last.

    Args:
        reference: An outline to compare the lesion with.
        report: Also write ``report.html`` and ``measurements.csv``.
        extras: Keys of `EXTRAS`.
        attachments: Further files by name, each with the function that writes it to a given path.
        overwrite: Replace an earlier result, with those of its files that would describe another outline.
    """
    folder = Path(folder)
    if unknown := sorted(set(extras) - set(EXTRAS)):
        raise SEACError(f"There is no output {unknown[0]!r}. Choose from {', '.join(EXTRAS)}.")
    entry = Entry.of(series, lesion, name, {"Reference": reference} if reference else None)
    image = lesion.image
    available: dict[str, Writer] = {
        OUTLINE: lambda path: write_region(lesion, path, name=name),
        OVERVIEW: lambda path: draw_overview(series, entry).save(path, compress_level=1),
        REPORT: lambda path: path.write_bytes(render_report(series, [entry]).encode()),
        TABLE: lambda path: write_measurements(path, [entry]),
        EXTRAS["nifti"]: lambda path: write_region(lesion, path, name=name),
        EXTRAS["dicom-seg"]: lambda path: write_dicom_seg({name: lesion}, series, path),
        EXTRAS["preim"]: lambda path: write_image(image.preim, image.grid, path),
        EXTRAS["gradient"]: lambda path: write_image(image.gradient, image.grid, path),
    }
    wanted = [*map(EXTRAS.__getitem__, extras), OUTLINE, OVERVIEW, *([REPORT, TABLE] if report else [])]
    writers = {file: available[file] for file in wanted} | dict(attachments or {})
    check_free(folder, overwrite, writers)
    record = make_record(series, entry, list(writers))
    writers[RECORD] = lambda path: path.write_bytes(f"{as_json(record)}\n".encode())
    write_folder(folder, writers, stale=_earlier_files(folder) & set(available))
    return record


def check_free(folder: str | Path, overwrite: bool = False, files: Iterable[str] = ()) -> None:
    """Raise unless a result, with these further files, may be written to ``folder``. Other files may be there."""
    check_folder(Path(folder), (RECORD, OUTLINE, OVERVIEW, *files), overwrite)


def _earlier_files(folder: Path) -> set[str]:
    with suppress(SEACError):
        return set(read_result(folder).record.get("files", ()))
    return set()

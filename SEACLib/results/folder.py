"""Writing a result: all of its files or none."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.io.images import encode_image
from SEACLib.io.regions import encode_region
from SEACLib.io.source import check_from_dicom
from SEACLib.io.writing import Content, check_folder, recover, write_folder
from SEACLib.region import Region
from SEACLib.report import Entry, draw_overview, encode_measurements, render_report
from SEACLib.results.change import CHANGE_RECORD, encode_change
from SEACLib.results.pacs import DICOM_FILES, DICOM_SR, dicom_files, encode_dicom
from SEACLib.results.record import DICOM_SEG, LABELMAP, OUTLINE, RECORD, RESULT, make_record, read_record
from SEACLib.series import Series
from SEACLib.stored import Json
from SEACLib.view import png

OVERVIEW, REPORT, TABLE = "overview.png", "report.html", "measurements.csv"
EXTRAS = {
    "nifti": LABELMAP,
    "dicom-seg": DICOM_SEG,
    "dicom-sr": DICOM_SR,
    "preim": "preim.nrrd",
    "gradient": "gradient.nrrd",
}
"""The optional files, by the names that ask for them. The measurement report brings all `DICOM_FILES`."""
FILES = (OUTLINE, OVERVIEW, REPORT, TABLE, *EXTRAS.values(), CHANGE_RECORD, RECORD)
CASE_RECORD = "case.json"
"""Marks a result as one of a batch, whose table shows its figures."""


@dataclass(frozen=True)
class Outputs:
    """What a result holds beyond the outline, the overview and the record.

    Attributes:
        report: ``report.html`` and ``measurements.csv``.
        extras: Keys of `EXTRAS`. The PrEIm and the gradient exist only for a finding that has just been computed.
        label: The user's own text, to head the report.
    """

    report: bool = False
    extras: Collection[str] = ()
    label: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "extras", tuple(sorted(set(self.extras))))
        if unknown := sorted(set(self.extras) - set(EXTRAS)):
            raise SEACError(f"There is no output {unknown[0]!r}. Choose from {', '.join(EXTRAS)}.")

    @property
    def files(self) -> list[str]:
        extras = [*map(EXTRAS.__getitem__, self.extras), *(DICOM_FILES if self.dicom_report else ())]
        return [*dict.fromkeys(extras), OUTLINE, OVERVIEW, *([REPORT, TABLE] if self.report else [])]

    @property
    def dicom(self) -> bool:
        return DICOM_SEG in self.files

    @property
    def dicom_report(self) -> bool:
        return "dicom-sr" in self.extras

    @property
    def without_dicom(self) -> Outputs:
        return replace(self, extras=[extra for extra in self.extras if EXTRAS[extra] not in DICOM_FILES])

    @checked
    def check(self, series: Series) -> None:
        """Raise unless this exam can give them: call it before the work."""
        if self.dicom:
            check_from_dicom(series)


@checked
def write_result(
    folder: str | Path,
    series: Series,
    lesion: Region,
    *,
    reference: Region | None = None,
    report: bool = False,
    extras: Collection[str] = (),
    label: str = "",
    name: str | None = None,
    overwrite: bool = False,
) -> Json:
    """Write ``lesion.seg.nrrd``, ``overview.png`` and ``result.json``, and return the content of the last.

    Args:
        lesion: A finding, or any outline.
        reference: An outline to compare it with.
        report: This, ``extras`` and ``label`` are those of `Outputs`.
        overwrite: Replace an earlier result, with those of its files that would describe another outline.
    """
    entry = Entry.of(series, lesion, name, {"Reference": reference} if reference else None)
    return save_result(Path(folder), series, entry, Outputs(report, extras, label), overwrite=overwrite)


@checked
def save_result(
    folder: Path,
    series: Series,
    entry: Entry,
    outputs: Outputs,
    attachments: Mapping[str, Content] | None = None,
    overwrite: bool = False,
) -> Json:
    """As `write_result`, for a finding that is measured already, and with any further files."""
    attached = dict(attachments or {})
    check_free(folder, overwrite, (*outputs.files, *attached))
    files = encode_result(series, entry, outputs, attached)
    write_folder(folder, {**attached, **files}, stale_files(folder))
    return json.loads(files[RECORD])


@checked
def encode_result(series: Series, entry: Entry, outputs: Outputs, attached: Iterable[str] = ()) -> dict[str, bytes]:
    """The files by name. The record comes last, and lists the others and those that will be ``attached``."""
    lesion, overview = entry.lesion, draw_overview(series, entry)
    encoders: dict[str, Callable[[], bytes]] = {
        OUTLINE: lambda: encode_region(lesion, OUTLINE),
        OVERVIEW: lambda: png(overview),
        REPORT: lambda: render_report(series, [entry], outputs.label).encode(errors="replace"),
        TABLE: lambda: encode_measurements([entry]),
        LABELMAP: lambda: encode_region(lesion, LABELMAP),
    }
    if image := lesion.image:
        encoders[EXTRAS["preim"]] = lambda: encode_image(image.preim, image.grid, EXTRAS["preim"])
        encoders[EXTRAS["gradient"]] = lambda: encode_image(image.gradient, image.grid, EXTRAS["gradient"])
    files = {file: encoders[file]() for file in outputs.files if file in encoders}
    if outputs.dicom:
        files |= encode_dicom(series, entry, with_report=outputs.dicom_report, overview=overview)
    files |= {CHANGE_RECORD: encode_change(entry.course)} if entry.course else {}
    return files | {RECORD: RESULT.encoded(make_record(series, entry, (*files, *attached)))}


@checked
def check_free(folder: str | Path, overwrite: bool = False, files: Iterable[str] = ()) -> None:
    """Raise unless a result, with these further files, may be written to ``folder``. Other files may be there."""
    recover(Path(folder))
    if Path(folder, CASE_RECORD).exists():
        raise SEACError(
            f"{folder} is a case of a batch, whose table would no longer fit it.\n"
            "Change its row of the list and run the batch again, correct it in a review, or choose another folder."
        )
    check_folder(Path(folder), (RECORD, OUTLINE, OVERVIEW, *files), overwrite)


@checked
def stale_files(folder: Path) -> list[str]:
    """Those that describe the outline of an earlier result."""
    with suppress(SEACError):
        listed = read_record(folder)["files"]
        return list(dict.fromkeys([*(file for file in FILES if file in listed), *dicom_files(listed)]))
    return []

"""The maps of an exam as image files, for any viewer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from numpy.typing import NDArray

from SEACLib import measurement
from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid, as_vector
from SEACLib.io.images import encode_image
from SEACLib.io.writing import check_folder, recover, write_folder
from SEACLib.series import Series


@dataclass(frozen=True)
class MapKind:
    compute: Callable[[Series], NDArray]
    meaning: str


_CODES = ", ".join(f"{kind.value} {kind.name.lower()}" for kind in measurement.CURVE_COLOURS)
MAPS = {
    "subtraction": MapKind(measurement.subtraction, "the early phase minus the baseline"),
    "mip": MapKind(measurement.subtraction_mip, "the subtraction's maximum through the slices"),
    "pe": MapKind(measurement.percent_enhancement, "early enhancement, in percent"),
    "ser": MapKind(measurement.signal_enhancement_ratio, "early over late enhancement"),
    "curve-type": MapKind(measurement.curve_types, _CODES),
}


@checked
def write_maps(
    folder: str | Path,
    series: Series,
    names: Sequence[str] = tuple(MAPS),
    *,
    nifti: bool = False,
    overwrite: bool = False,
) -> dict[str, str]:
    """Write those of these `MAPS` that the exam can give, all or none, and return why it cannot give each other one.

    With ``overwrite``, an earlier file of such another one is removed, as it would pass for this exam's.

    Raises:
        SEACError: The exam can give none of them.
    """
    paths = check_free_for_maps(Path(folder), names, nifti, overwrite)
    files, reasons = {}, {}
    for name, file in paths.items():
        try:
            image = MAPS[name].compute(series)
        except SEACError as error:
            reasons[name] = str(error)
        else:
            files[file] = encode_image(image, series.grid if len(image) > 1 else _as_one_slice(series.grid), file)
    if not files:
        raise SEACError(next(iter(reasons.values()), f"No map is asked for. Choose from {', '.join(MAPS)}."))
    write_folder(Path(folder), files, paths.values())
    return reasons


def check_free_for_maps(folder: Path, names: Iterable[str], nifti: bool, overwrite: bool) -> dict[str, str]:
    """Raise unless these maps may be written to ``folder``, and return the file of each."""
    files = {name: name + (".nii.gz" if nifti else ".nrrd") for name in names}
    if unknown := [name for name in files if name not in MAPS]:
        raise SEACError(f"There is no map {unknown[0]!r}. Choose from {', '.join(MAPS)}.")
    recover(folder)
    check_folder(folder, files.values(), overwrite)
    return files


def _as_one_slice(grid: Grid) -> Grid:
    """The same rows and columns, as thick as all slices, so that a viewer lays a projection over each of them."""
    (columns, rows, slices), (across, down, thickness) = grid.size, grid.spacing
    middle = as_vector(grid.to_lps((0, 0, (slices - 1) / 2)))
    return replace(grid, size=(columns, rows, 1), spacing=(across, down, slices * thickness), origin=middle)

"""Series, regions and arrays to and from SimpleITK's images. Voxels are copied, so neither side changes the other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from SEACLib.arguments import checked
from SEACLib.errors import SEACError
from SEACLib.geometry import Grid
from SEACLib.io.conclusions import in_order_of
from SEACLib.io.images import Volumes, array_to_sitk, layout, volumes_of
from SEACLib.io.labelmaps import image_segments
from SEACLib.io.options import adjust_series
from SEACLib.io.phase_files import joined
from SEACLib.io.regions import pick_segment, place_region
from SEACLib.io.resampling import series_from_contrasts
from SEACLib.io.sequences import series_fields, with_attributes
from SEACLib.region import Region
from SEACLib.series import Series

_PHASE_FIELD = "SEAC_Phase"


@checked
def series_from_sitk(
    images: sitk.Image | Iterable[sitk.Image], *, times_s: Sequence[float] | None = None, contrasts: bool = False
) -> Series:
    """From a 4D image, a vector image with a component for each phase, or a 3D or 2D image for each phase, in order.

    Args:
        times_s: Of each phase. Without them, the times are those that `series_to_sitk`, `write_series` or Slicer's
            MultiVolume importer left in the metadata, or else unknown. A fourth axis' spacing is never taken for time.
        contrasts: They are co-registered contrasts (T2, DWI, ADC), which may be on different grids.
    """
    given = [images] if isinstance(images, sitk.Image) else images
    held = [_HeldImage.of(image, f"image {number}") for number, image in enumerate(given)]
    if (count := sum(image.count for image in held)) < 2:
        raise SEACError(f"The images hold {count} phase. Give a 4D or vector image, or a list with an image for each.")
    if contrasts:
        series = series_from_contrasts([(volume, image.grid) for image in held for volume in image.voxels])
    else:
        series = joined(held)
        numbers = [image.fields.get(_PHASE_FIELD) for image in held]
        is_as_stored = len(held) == 1 or numbers == list(map(str, range(len(held))))
        series = with_attributes(series, held[0].fields) if is_as_stored else in_order_of(series, None)
    return adjust_series(series, times_s=times_s)


@checked
def series_to_sitk(series: Series, form: str = "list") -> list[sitk.Image] | sitk.Image:
    """The phases as they were read: a "list" of 3D images, one "4d" image, or one "vector" image.

    The times are in the metadata, where `series_from_sitk` finds them, and not in the fourth axis' spacing.
    """
    fields, grid = series_fields(series), series.grid
    if form == "list":
        phases = enumerate(series.phases)
        return [array_to_sitk(phase, grid, fields | {_PHASE_FIELD: str(number)}) for number, phase in phases]
    if form == "vector":
        return array_to_sitk(np.stack(series.phases, axis=-1), grid, fields)
    if form != "4d":
        raise SEACError(f"There is no form {form!r} of a series in SimpleITK. Give 'list', '4d' or 'vector'.")
    dtype = np.result_type(*series.phases)
    image = sitk.JoinSeries([array_to_sitk(np.asarray(phase, dtype), grid) for phase in series.phases])
    for key, value in fields.items():
        image.SetMetaData(key, value)
    return image


@checked
def region_from_sitk(image: sitk.Image, grid: Grid | None = None, *, segment: str | int | None = None) -> Region:
    """As `read_region`: one label of an image, placed on ``grid`` by its position, or else on the image's own grid."""
    held = _HeldImage.of(image, "the mask")
    if grid and image.GetDimension() == 2 and grid.size[2] > 1:
        raise SEACError("A 2D mask does not say which slice it is of. Keep it 3D, as image[:, :, k : k + 1] does.")
    build = pick_segment(image_segments(held, grid), None if segment is None else str(segment), held.name)
    return place_region(build(), grid, held.name)


@checked
def region_to_sitk(region: Region) -> sitk.Image:
    """An 8-bit image on the region's whole grid, which is 1 inside and 0 outside."""
    return array_to_sitk(region.on(region.grid.box), region.grid)


@dataclass(frozen=True, eq=False)
class _HeldImage(Volumes):
    image: sitk.Image

    @staticmethod
    @checked
    def of(image: sitk.Image, name: str) -> _HeldImage:
        kind = image.GetPixelIDTypeAsString()
        if "complex" in kind or "label" in kind:
            raise SEACError(f"The pixel type of {name} is {kind}. Cast it to integers or real numbers.")
        if np.count_nonzero(np.array([*image.GetSize()[3:], image.GetNumberOfComponentsPerPixel()]) > 1) > 1:
            raise SEACError(f"There are several axes beyond space in {name}. Extract one along which the phases run.")
        grid, count, fields = layout(image, image.GetNumberOfComponentsPerPixel())
        return _HeldImage(name, (grid,), count, fields, image)

    @cached_property
    def voxels(self) -> NDArray[Any]:
        return volumes_of(self.image, self.grid)

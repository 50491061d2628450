"""The key images of a lesion."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from SEACLib.evaluation import disagreement
from SEACLib.geometry import Box
from SEACLib.measurement import CURVE_COLOURS, curve_types, display_range, subtraction_mip
from SEACLib.preparation import prepare
from SEACLib.region import Region
from SEACLib.report.annotation import Picture, annotated, grey_range, phase_image, plane_name
from SEACLib.report.entry import Entry
from SEACLib.report.planes import BED, REFERENCE, largest_planes, line_of, plain_images, projected, shadow
from SEACLib.series import Series
from SEACLib.view import OUTLINE, Colour, View

DIAMETERS: Colour = (255, 110, 20)
FTV_BOX: Colour = (230, 130, 255)
DIFFERENCES: dict[str, Colour] = {"agreed": (96, 190, 120), "missed": (70, 130, 255), "extra": (255, 130, 40)}
PICTURE_COUNT = 7


def key_images(series: Series, entry: Entry, pixels: int) -> list[Picture]:
    """Up to seven pictures, most of the lesion's largest slice: as many as the exam and the entry allow."""
    painter = _Painter(series, entry, pixels)
    own, *others = painter.planes()
    pictures = [painter.surroundings(), painter.diameters(), own, *painter.contrasts()]
    pictures += [*painter.representation(), *painter.curve_types(), *others, *painter.baseline()]
    return pictures[:PICTURE_COUNT]


def reading_images(series: Series, entry: Entry, pixels: int) -> list[Picture]:
    """The three planes, and then the pictures that show how the figures were taken."""
    painter = _Painter(series, entry, pixels)
    pictures = [*painter.planes(), *painter.baseline(), painter.diameters(), *painter.contrasts()]
    return [*pictures, *painter.curve_types(), painter.surroundings()]


def measuring_images(series: Series, entry: Entry, pixels: int) -> list[Picture]:
    """The two that show where the diameters and the FTV were taken."""
    painter = _Painter(series, entry, pixels)
    return [painter.diameters(), painter.surroundings()]


def method_images(series: Series, entry: Entry, pixels: int) -> list[Picture]:
    """What the contour saw, if the outline has just been computed."""
    return list(_Painter(series, entry, pixels).representation())


def colour_key(entry: Entry) -> dict[str, Colour]:
    """What the colours in these pictures stand for."""
    key = {"outline": OUTLINE} | ({"reference": REFERENCE} if entry.references else {}) | {"diameters": DIAMETERS}
    key = {"where it was": BED} if entry.lesion.is_gone else key
    key |= {"FTV box": FTV_BOX} if _ftv_box(entry) else {}
    if (kinetics := entry.measurements.kinetics) and kinetics.shares:
        names = {kind.name.lower(): colour for kind, colour in CURVE_COLOURS.items()}
        key |= {f"{name} {100 * kinetics.shares[name]:.0f} %": colour for name, colour in names.items()}
    return key


def difference_image(series: Series, entry: Entry, reference: str, pixels: int) -> Picture:
    """Agreed, missed and extra voxels in the slice where the outline and a reference differ most."""
    parts = disagreement(entry.lesion, entry.references[reference])
    k = entry.measurements.size.largest_slice if parts.worst_slice is None else parts.worst_slice
    view = View.around(series.grid, parts.agreed.box, k, pixels)
    plain = phase_image(view, series, _shown_phase(entry))
    tinted = plain.copy()
    for name, colour in DIFFERENCES.items():
        tinted.paste(colour, mask=view.filled(getattr(parts, name)))
    return Picture(f"{reference}, slice {k}", annotated(Image.blend(plain, tinted, 0.65), view))


class _Painter:
    """Draws one lesion. All close-ups of its slice share a view, and so their outlines."""

    def __init__(self, series: Series, entry: Entry, pixels: int) -> None:
        self.series, self.entry = series, entry
        self.k, self.phase = entry.measurements.size.largest_slice, _shown_phase(entry)
        self.views = largest_planes(entry.lesion.site, entry.lesion.site.box, pixels)
        self.view = self.views[0]
        self.lines = [*((REFERENCE, region) for region in entry.references.values()), line_of(entry.lesion)]
        self._outlines: dict[View, list[tuple[Colour, Image.Image]]] = {}

    def surroundings(self) -> Picture:
        """The lesion's breast, or else its whole slice, with the FTV's box."""
        grid, box, ftv_box = self.series.grid, self.entry.lesion.site.box, _ftv_box(self.entry)
        anatomy = prepare(self.series).anatomy
        breast = anatomy and anatomy.breast_at(self.entry.measurements.size.centre_lps)
        view = View.of_slice(grid, self.k, self.view.pixels)
        if breast:
            view = View.holding(grid, (breast.box | box | (ftv_box or box)).in_slice(self.k), 2, view.pixels)
        if not self.series.dynamic or self.entry.measurements.size.slices == 1:
            caption, image, lines = f"Slice {self.k}", phase_image(view, self.series, self.phase), self.lines
        else:
            slab = (view.box | box).grown((0, 0, 5)) & grid.box
            mip = subtraction_mip(self.series, slab)
            caption, image = "Subtraction, slab MIP", projected(mip, slab, view, display_range(mip)[1])
            lines = [(colour, shadow(region, view)) for colour, region in self.lines]
        if ftv_box:
            image.paste(FTV_BOX, mask=view.framed(ftv_box))
        for colour, region in lines:
            image.paste(colour, mask=view.outlined(region))
        return Picture(caption, annotated(image, view))

    def diameters(self) -> Picture:
        """The longest in the plane and its perpendicular, in their slice."""
        size = self.entry.measurements.size
        view = replace(self.view, centre=(*self.view.centre[:2], size.in_plane_slice))
        image, shown = phase_image(view, self.series, self.phase), "Early" if self.series.dynamic else "Contrast 0"
        if self.entry.lesion.is_gone:
            return self._picture(f"{shown}, slice {size.in_plane_slice}", view, image)
        for ends in (size.in_plane_ends_lps, size.perpendicular_ends_lps):
            image.paste(DIAMETERS, mask=view.ruled(ends))
        lengths = f"{size.in_plane_diameter_mm:.1f} by {size.perpendicular_mm:.1f} mm"
        return self._picture(f"{shown}, slice {size.in_plane_slice}: {lengths}", view, image)

    def planes(self) -> Iterator[Picture]:
        shown = "subtraction" if self.series.dynamic else "contrast 0"
        for view, image in zip(self.views, plain_images(self.series, self.views), strict=True):
            place = f", slice {self.k}" if view is self.view else ""
            yield self._picture(f"{plane_name(view)}, {shown}{place}", view, image)

    def contrasts(self) -> Iterator[Picture]:
        """The middle and the last one."""
        if not self.series.dynamic:
            count = len(self.series.phases)
            for number in sorted({count // 2, count - 1}):
                image = phase_image(self.view, self.series, number)
                yield self._picture(f"Contrast {number}, slice {self.k}", self.view, image)

    def representation(self) -> Iterator[Picture]:
        if image := self.entry.lesion.image:
            yield self._picture("PrEIm", self.view, self.view.colour(image.preim, image.grid))
            gradient = self.view.grey(image.gradient, image.grid, display_range(image.gradient)[1])
            yield Picture("Tensor gradient", annotated(gradient, self.view))

    def curve_types(self) -> Iterator[Picture]:
        if (kinetics := self.entry.measurements.kinetics) and kinetics.shares:
            view, box = self.view, self.view.box
            types = curve_types(self.series, box) * self.entry.lesion.on(box)
            image = phase_image(view, self.series, self.phase)
            for kind, colour in CURVE_COLOURS.items():
                image.paste(colour, mask=view.filled(Region(view.grid, box, types == kind)))
            yield Picture("Curve type", annotated(image, view))

    def baseline(self) -> Iterator[Picture]:
        """In the room that a single slice leaves."""
        if self.series.dynamic and len(self.views) == 1:
            view, exam = self.view, prepare(self.series)
            black, white = grey_range(exam, exam.image(self.phase, view.box))
            image = view.grey(exam.baseline(view.box) - black, view.shown, white - black)
            yield self._picture("Before contrast", view, image)

    def _picture(self, caption: str, view: View, image: Image.Image) -> Picture:
        if view not in self._outlines:
            self._outlines[view] = [(colour, view.outlined(region)) for colour, region in self.lines]
        for colour, stencil in self._outlines[view]:
            image.paste(colour, mask=stencil)
        return Picture(caption, annotated(image, view))


def _shown_phase(entry: Entry) -> int:
    kinetics = entry.measurements.kinetics
    return kinetics.early_phase if kinetics else 0


def _ftv_box(entry: Entry) -> Box | None:
    kinetics = entry.measurements.kinetics
    return kinetics.ftv.box if kinetics and np.isfinite(kinetics.ftv_ml) else None

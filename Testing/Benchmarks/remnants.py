"""Whether a remnant is told from real gland: python Testing/Benchmarks/remnants.py DATA

A mass is planted in a patient's normal gland for the first visit. The second shows that gland as it really is, or with
a planted remnant. DATA holds exams/ and breast3d/.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import scored_cases as scored
from follow_up import real_exam
from scipy import ndimage

from SEACLib import Box, Lesion, Region, Series, follow, prepare
from SEACLib.followup import align
from SEACLib.geometry import Floats, as_index
from SEACLib.lesion import Doubt

REMNANTS = {
    "13 mm, enhancing by 50 %": (6.5, 0.5, (0,)),
    "13 mm, enhancing by 30 %": (6.5, 0.3, (0,)),
    "Two of 6 mm, enhancing by 90 %": (3, 0.9, (-5.5, 5.5)),
}


@dataclass
class Site:
    """A place (k, j, i) in normal gland, and the ``signal`` that the patient's own tumour has before contrast."""

    series: Series
    centre: Floats
    signal: float

    def planted(self, radius_mm: float, enhancement: float, offsets_mm: tuple[float, ...]) -> tuple[Series, Region]:
        """With balls along i, which enhance at least as much as the tissue that they cover."""
        grid, phases = self.series.grid, np.array(self.series.phases, np.float32)
        places = (np.moveaxis(np.indices(grid.shape), 0, -1) - self.centre) * grid.sampling
        distances = np.min([np.linalg.norm(places - (0, 0, each), axis=-1) for each in offsets_mm], axis=0)
        ball = self.signal + np.maximum(enhancement * self.signal, phases - phases[0])
        ball[0] = self.signal
        phases += np.clip(radius_mm + 0.5 - distances, 0, 1) * (ball - phases)
        return replace(self.series, phases=tuple(phases)), Region.from_mask(distances < radius_mm, grid)


def sites(series: Series, tumour: Region, count: int, random: np.random.Generator) -> Iterator[Site]:
    """In gland 18 to 45 mm from the tumour, which enhances by under 45 % on average and has slices on both sides."""
    grid, sampling = series.grid, np.array(series.grid.sampling)
    before, early = (ndimage.gaussian_filter(phase.astype(np.float32), 4 / sampling) for phase in series.phases[:2])
    signal, away_mm = np.median(series.phases[0][tumour.mask]), ndimage.distance_transform_edt(~tumour.mask, sampling)
    suits = (before > 0.6 * signal) & (early - before < 0.45 * signal) & (away_mm > 18) & (away_mm < 45)
    slices = int(np.ceil(10 / sampling[0]))
    suits[:slices] = suits[-slices:] = False
    places = np.argwhere(suits & ~prepare(series).off_limits(grid.box))
    for place in random.choice(places, count) if len(places) else ():
        box = grid.around(Box.spanning(as_index(place[::-1])), 34) & grid.box
        yield Site(replace(series.cropped(box), sources=()), place - box.start[::-1], float(signal))


def outcome(found: Lesion) -> str:
    is_doubted = {Doubt.BED_ENHANCES, Doubt.WEAK_BOUNDARY} & set(found.doubts)
    return ("Nothing" if found.is_gone else "A remnant") + (", doubted" if is_doubted else "")


def main(data: Path) -> None:
    exams = [(each.series, scored.outline(each), 2) for each in scored.read(data / "breast3d")[::2]]
    exams += [(*real_exam(data, name), 12) for name in ("duke_153", "ucsf_br_06")]
    random, counts = np.random.default_rng(1), defaultdict(Counter)
    for site in (site for exam in exams for site in sites(*exam, random)):
        earlier, mass = site.planted(9, random.uniform(0.9, 1.8), (0,))
        alignment = align(earlier, Lesion.of(mass), site.series)
        visits = {"Nothing": site.series} | {name: site.planted(*each)[0] for name, each in REMNANTS.items()}
        for name, later in visits.items():
            counts[name][outcome(follow(earlier, mass, later, alignment))] += 1
    columns = "A remnant", "A remnant, doubted", "Nothing, doubted", "Nothing"
    print("| What is left |", " | ".join(columns), "|\n|---|---|---|---|---|")
    for name, row in counts.items():
        print(f"| {name} |", " | ".join(str(row[column]) for column in columns), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

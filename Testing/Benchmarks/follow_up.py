"""Following a lesion, scored and timed: python Testing/Benchmarks/follow_up.py DATA

Prints the figures of docs/follow-up.md, and the rows of docs/speed.md on following. DATA holds exams/ and breast3d/.
"""

import sys
import time
import tracemalloc
from collections import defaultdict
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

import numpy as np
import peers
import scored_cases as scored

sys.path.append(str(Path(__file__).parents[1] / "Support"))
from treatments import TREATMENTS, contracted, faint, fragmented, peeled, spread, unchanged
from whole_exams import changed, resampled, with_noise

from SEACLib import Box, Lesion, Region, Series, follow, prepare, read_series, segment
from SEACLib.errors import SEACError
from SEACLib.evaluation import dice
from SEACLib.followup import AlignmentError, align
from SEACLib.io.resampling import resample_region
from SEACLib.measurement.size import summed_diameter_mm
from SEACLib.phantom import LesionSpec, Posture, make_exam, revisit

CLICKS = {"duke_153": (86, 46, 48), "duke_153_whole": (54, 31, 34), "ucsf_br_06": (123.8, -39.9, -19.7)}
GENERATED = 12
Scores = tuple[float, float, float]


def scores(finding: Lesion, found: Lesion, truth: Region) -> Scores:
    """Dice, and by how many points the changes in volume and in diameter are off."""
    sizes = list(map(summed_diameter_mm, (found, truth, finding)))
    overlap = dice(found, truth) if truth.voxel_count else float(found.is_gone)
    return (
        overlap,
        100 * (found.volume_ml - truth.volume_ml) / finding.volume_ml,
        100 * (sizes[0] - sizes[1]) / sizes[2],
    )


def real_exam(data: Path, name: str) -> tuple[Series, Lesion]:
    series, click = read_series(data / "exams" / name), CLICKS[name]
    series = replace(series, phases=series.phases[:3], times_s=series.times_s and series.times_s[:3], sources=())
    return series, segment(series, [click if isinstance(click[0], int) else series.grid.voxel_at(click)])


def moved(series: Series, truth: Region, seed: int) -> tuple[Series, Region]:
    posture = Posture.drawn(series.grid, seed, 30, 8, 5)
    later, (truth,) = posture.applied(series, [truth], posture.grid_for(series.grid))
    return changed(with_noise(later, 0.01), lambda phase: 1.3 * phase), truth


def real_exams(exams: dict[str, tuple[Series, Lesion]]) -> None:
    likenesses = []
    for number, treat in enumerate(TREATMENTS):
        cells = []
        for series, finding in exams.values():
            later, truth = moved(*treat(series, finding), 100 + number)
            likenesses.append((alignment := align(series, finding, later)).likeness)
            cells.append(
                "{:.2f}, {:+z.0f}, {:+z.0f}".format(*scores(finding, follow(series, finding, later, alignment), truth))
            )
        print(f"| {treat.__name__} | {' | '.join(cells)} |", flush=True)
    print(f"Likeness {min(likenesses):.2f} to {max(likenesses):.2f}")
    for name, (series, finding) in exams.items():
        print(
            name, "twice: {:.3f}, {:+z.1f}, {:+z.1f}".format(*scores(finding, follow(series, finding, series), finding))
        )


def patients(data: Path) -> None:
    """The tumours of breast3d, whose slabs are too thin to tell that nothing is left once they are tilted."""
    found = defaultdict(list)
    for number, each in enumerate(scored.read(data / "breast3d")[::2]):
        finding = Lesion.of(scored.outline(each))
        for treat in (unchanged, peeled, contracted, spread, faint, fragmented):
            later, truth = moved(*treat(each.series, finding), 200 + number)
            try:
                found[treat.__name__].append(scores(finding, follow(each.series, finding, later), truth))
            except SEACError:
                found[treat.__name__].append((0, np.inf, np.inf))
    print_counts(found)
    print("Refused", sum(np.isinf(row[1]) for rows in found.values() for row in rows))


def print_counts(found: dict[str, list[Scores]]) -> None:
    for fate, rows in found.items():
        overlaps, volumes, diameters = np.abs(rows).T
        counts = (f"{np.sum(each)}" for each in (overlaps >= 0.8, volumes <= 10, diameters <= 10))
        print(f"| {fate} | {np.median(overlaps):.2f} | {' | '.join(counts)} |", flush=True)


def strangers(exams: dict[str, tuple[Series, Lesion]]) -> None:
    """The other breast, also mirrored, and the other patient."""
    duke, whole, ucsf = exams.values()
    left = whole[0].cropped(Box((112, 0, 0), whole[0].grid.size))
    others = left, changed(left, lambda phase: phase[..., ::-1]), ucsf[0]
    pairs = [*((each, other) for each in (duke, whole) for other in others), (ucsf, duke[0]), (ucsf, whole[0])]
    refused = 0
    for earlier, later in pairs:
        try:
            align(*earlier, later)
        except AlignmentError:
            refused += 1
    print(f"Refused {refused} of {len(pairs)} wrong breasts and patients")


def generated() -> None:
    random, found = np.random.default_rng(1), defaultdict(list)
    for seed in range(100, 100 + GENERATED):
        mass = LesionSpec(("round", "lobulated", "spiculated", "rim")[seed % 4], random.uniform(18, 32))
        scan = {"density": random.uniform(0.1, 0.9), "background": random.uniform(0.05, 0.5), "seed": seed, "phases": 3}
        scan["fat_suppression"] = seed % 3 > 0
        exam, size = make_exam(mass, surround_mm=25, **scan), mass.diameter_mm
        finding = segment(exam.series, [exam.click])
        fates = {
            "unchanged": [mass],
            "smaller": [replace(mass, diameter_mm=0.65 * size, enhancement=1.1)],
            "faint": [LesionSpec("lobulated", 0.7 * size, "persistent", scan["background"] + 0.25)],
            "pieces": [LesionSpec(diameter_mm=0.35 * size, offset_mm=(0.28 * side * size, 0, 0)) for side in (-1, 1)],
            "larger": [replace(mass, diameter_mm=1.25 * size)],
            "gone": [LesionSpec(diameter_mm=0.3 * size, kinetics="persistent", enhancement=scan["background"])],
        }
        for fate, lesions in fates.items():
            still = make_exam(lesions, surround_mm=size / 2 + 28 - lesions[0].radius_mm, spacing=(0.8, 0.8, 2), **scan)
            later = revisit(still, Posture.drawn(still.series.grid, seed, 30, 8, 5), gain=2)
            truth = reduce(or_, later.truths) if fate != "gone" else later.truth - later.truth
            found[fate].append(scores(finding, follow(exam.series, finding, later.series), truth))
    print_counts(found)


def speed(exams: dict[str, tuple[Series, Lesion]]) -> None:
    unit = peers.grow_from_seeds_seconds(exams["duke_153"][0], (86, 46, 48))
    half, finding = exams["duke_153_whole"]
    earlier, later = (
        changed(resampled(each, np.divide(half.grid.spacing, 2.000001)), lambda phase: phase.astype(np.int16))
        for each in (half, moved(*contracted(half, finding), 0)[0])
    )
    print(f"{earlier}, G = {unit:.2f} s")
    ucsf = exams["ucsf_br_06"]
    for name, first, lesion, second in (
        ("A 4 mL mass in whole exams", earlier, Lesion.of(resample_region(finding, earlier.grid)), later),
        ("The large tumour", *ucsf, moved(*contracted(*ucsf), 0)[0]),
    ):
        first, second, times = replace(first), replace(second), [time.process_time()]
        for each in (first, second):
            prepare(each).facts  # noqa: B018
        times.append(time.process_time())
        alignment = align(first, lesion, second)
        times.append(time.process_time())
        follow(first, lesion, second, alignment)
        times.append(time.process_time())
        tracemalloc.start()
        follow(first, lesion, second)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"| {name} | {' | '.join(f'{each / unit:.0f} G' for each in np.diff(times))} | {peak_mb:.0f} MB |")


if __name__ == "__main__":
    EXAMS = {name: real_exam(Path(sys.argv[1]), name) for name in CLICKS}
    speed(EXAMS)
    generated()
    strangers(EXAMS)
    real_exams(EXAMS)
    patients(Path(sys.argv[1]))

"""How fast an outline comes, beside its peers: python Testing/Benchmarks/speed.py DATA

Prints the table of docs/speed.md. DATA holds exams/. Run it on an idle machine.
"""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
from peers import best_seconds
from scipy import ndimage
from scipy.linalg import subspace_angles
from sklearn.manifold import SpectralEmbedding

from SEACLib import Box, Clicks, Grid, Segmenter, Series, Settings, read_series, segment
from SEACLib.geometry import Index
from SEACLib.preparation import prepare
from SEACLib.representations.spectral import spectral_embedding

MASS_CLICK = (86, 46, 48)
TUMOUR_CLICK_LPS = (123.8, -39.9, -19.7)


def row(work: str, measured: str, target: str = "") -> None:
    print(f"| {work} | {measured} | {target} |", flush=True)


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def resampled(series: Series, click: Index, factors: np.ndarray) -> tuple[Series, Index]:
    """The same anatomy with ``factors`` times the voxels along (k, j, i)."""
    phases = [ndimage.zoom(phase, factors, order=1, grid_mode=True, mode="nearest") for phase in series.phases]
    grid = Grid(phases[0].shape[::-1], series.grid.spacing / factors[::-1])
    return Series(phases, grid), tuple((click * factors[::-1]).astype(int))


def against_grow_from_seeds(mass: Series, tumour: Series) -> None:
    unit = peers.grow_from_seeds_seconds(mass, MASS_CLICK)

    def timed(work: str, run: Callable[[], object], target: str = "", repeats: int = 5) -> None:
        seconds = best_seconds(run, repeats)
        row(work, f"{seconds / unit:.2f} G ({seconds * 1000:.0f} ms)", target)

    def first_time(series: Series, click: Index) -> None:
        """Later clicks find the aligned voxels of that place at hand."""
        copies = [replace(series) for _ in range(3)]
        for each in copies:
            prepare(each).facts  # noqa: B018
        timed("… the first time in that place", lambda: segment(copies.pop(), [click]), repeats=len(copies))

    row("Grow from seeds, 60 mm cube", f"1 G ({unit * 1000:.0f} ms)")
    cube = peers.cube_around(mass, MASS_CLICK)
    timed("Morphological Chan-Vese, the same cube", lambda: peers.chan_vese(*cube), repeats=1)
    timed("40 % threshold, the same cube", lambda: peers.threshold_near(*cube))
    timed("The first click in an exam, with its preparing", lambda: segment(replace(mass), [MASS_CLICK]), "≤ 8 G", 2)
    timed("A 4 mL mass in 3D, in a prepared exam", lambda: segment(mass, [MASS_CLICK]), "≤ 0.25 G")
    first_time(mass, MASS_CLICK)
    warm, click = Segmenter(mass), Clicks((MASS_CLICK,))
    warm.segment(click, Settings())
    timed("… a new β", lambda: warm.segment(click, Settings(beta=3.2)), "≤ 0.4 G")
    timed("… α 0.1 and β 12.8, the slowest", lambda: warm.segment(click, Settings(alpha=0.1, beta=12.8)), "≤ 0.4 G")
    timed("… an exclude click", lambda: warm.segment(replace(click, exclude=((78, 46, 48),)), Settings()), "≤ 0.4 G")
    margins = iter(Clicks((MASS_CLICK, (i, 62, 48))) for i in range(84, 89))
    timed("… an include click", lambda: warm.segment(next(margins), Settings()), "≤ 0.4 G")
    timed("A 37 mL tumour", lambda: segment(tumour, [tumour.grid.voxel_at(TUMOUR_CLICK_LPS)]), "≤ 0.6 G")
    first_time(tumour, tumour.grid.voxel_at(TUMOUR_CLICK_LPS))
    timed("One slice", lambda: segment(mass, [MASS_CLICK], settings=Settings(single_slice=True)), "≤ 0.15 G")

    one = mass.cropped(mass.grid.box.in_slice(MASS_CLICK[2]))
    six = replace(one, phases=(*one.phases, one.phases[-1]))
    wide, at = resampled(six, (*MASS_CLICK[:2], 0), np.divide((1, 512, 512), one.grid.shape))
    paper = Settings.from_preset("paper")
    timed("`paper`, 512 × 512 × 6, with its PrEIm", lambda: segment(wide, [at], settings=paper).image.preim, "≤ 6 G")


def against_dense_embedding(mass: Series) -> None:
    curves = prepare(mass).curves(Box((38, 0, 48), (134, 96, 49))).reshape(len(mass.phases), -1)
    dense = SpectralEmbedding(3, affinity="rbf", gamma=1 / float(curves.var(axis=1).sum()), random_state=0)
    ratio = best_seconds(lambda: dense.fit(curves.T.astype(float)), 1) / best_seconds(
        lambda: spectral_embedding(curves, 1)
    )
    cosine = np.cos(subspace_angles(dense.embedding_, spectral_embedding(curves, 1).T)).min()
    row("96 × 96 curves, beside `SpectralEmbedding`", f"{ratio:.0f} times faster, cosines ≥ {cosine:.3f}", "≥ 300")


def scaling(mass: Series, tumour: Series) -> None:
    phases = [np.tile(phase, (1, 2, 5)) for phase in mass.phases]
    large = Series(phases, replace(mass.grid, size=phases[0].shape[::-1]))
    seconds = [best_seconds(lambda exam=exam: segment(exam, [MASS_CLICK]), 9) for exam in (mass, large)]
    row("Ten times the voxels in the exam", f"{seconds[1] / seconds[0]:.2f} times the time", "≤ 1.2")

    cube = peers.cube_around(mass, MASS_CLICK, 90)
    runs = [
        lambda pair=pair: segment(pair[0], [pair[1]]) for pair in (cube, resampled(*cube, np.full(3, 10 ** (1 / 3))))
    ]
    time, memory = (measure(runs[1]) / measure(runs[0]) for measure in (best_seconds, peak_megabytes))
    row("Ten times the voxels in the window", f"{time:.1f} times the time, {memory:.1f} the memory", "≤ 12")
    peak = peak_megabytes(lambda: segment(tumour, [tumour.grid.voxel_at(TUMOUR_CLICK_LPS)]))
    row("Peak memory beyond the series, the 37 mL tumour", f"{peak:.0f} MB", "≤ 300 MB")


def start_up() -> None:
    commands = [Path(sys.executable).with_name("seac"), "--help"], [sys.executable, "-c", "import numpy"]
    ours, numpy = (best_seconds(lambda words=words: subprocess.check_output(words)) for words in commands)
    row("`seac --help`, beside `import numpy`", f"{ours / numpy:.2f} times", "≤ 1.5")


if __name__ == "__main__":
    exams = [read_series(Path(sys.argv[1], "exams", name)) for name in ("duke_153", "ucsf_br_06")]
    print("| Work | Measured | Target |\n|---|---|---|")
    against_grow_from_seeds(*exams)
    against_dense_embedding(exams[0])
    scaling(*exams)
    start_up()

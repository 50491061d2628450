"""Reading a full-size DICOM exam, against SimpleITK on the same files: python Testing/Benchmarks/reading.py

The exam is a series for each phase, the one layout that SimpleITK reads rightly. Each reader runs in a fresh process,
and SimpleITK is given its quickest way: one scan of each series' own folder.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from SEACLib import Grid
from SEACLib.io import read_series

GRID = Grid((448, 448, 160), (0.76, 0.76, 1.1))
TIMES = (0, 95, 185, 280, 370)
SERIES_BYTES = 2 * len(TIMES) * np.prod(GRID.size)
REPEATS = 5
MOST_TIME, MOST_MEMORY = 1.25, 2.0


def generate(folder: Path) -> None:
    """With as many attributes as a scanner writes, since parsing them is most of the work."""
    sys.path.append(str(Path(__file__).parents[1] / "Support"))
    from dicom_files import random_phases, save, scan

    for number, seconds in enumerate(TIMES):
        datasets = scan(random_phases(1, GRID, number), 5 + number, grid=GRID, times=[seconds])
        for dataset in datasets:
            block = dataset.private_block(0x0029, "BENCHMARK", create=True)
            for element in range(100):
                block.add_new(element, "DS", "1.5")
            block.add_new(100, "OB", bytes(10_000))
        save(folder / str(number), datasets)


def read_with_seac(folder: Path) -> object:
    return read_series(folder)


def read_with_simpleitk(folder: Path) -> object:
    return [sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(phase))) for phase in folder.iterdir()]


def measure(read: Callable[[Path], object], folder: Path) -> tuple[float, float, int]:
    """The least wall and CPU seconds of several runs, and the whole process's peak bytes."""
    walls, cpus = [], []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        read(folder)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return min(walls), min(cpus), peak


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(generate, Path(name)).result()
        ours, peer = (pool.submit(measure, read, Path(name)).result() for read in (read_with_seac, read_with_simpleitk))
    for label, (wall, cpu, peak) in (("SEAC", ours), ("SimpleITK", peer)):
        print(f"{label:10} {wall:.2f} s wall, {cpu:.2f} s CPU, peak {peak / 1e6:.0f} MB")
    time_ratio, memory_ratio = ours[0] / peer[0], ours[2] / SERIES_BYTES
    print(f"Time: {time_ratio:.2f} × SimpleITK's ({ours[1] / peer[1]:.2f} × in CPU); the target is {MOST_TIME}")
    print(f"Peak memory: {memory_ratio:.2f} × the series' {SERIES_BYTES / 1e6:.0f} MB; the target is {MOST_MEMORY}")
    return int(time_ratio > MOST_TIME or memory_ratio >= MOST_MEMORY)


if __name__ == "__main__":
    sys.exit(main())

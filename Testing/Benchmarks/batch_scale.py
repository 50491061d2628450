"""Time and memory of `seac batch --features` at ten times the cases, and on all cores against one.

python Testing/Benchmarks/batch_scale.py [CASES]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from SEACLib.io import write_series
from SEACLib.io.tables import write_table
from SEACLib.phantom import make_exam


def run(folder: Path, count: int, *options: str) -> tuple[float, float]:
    """Seconds, and the peak megabytes of all its processes together."""
    exam = make_exam()
    write_series(exam.series, folder / "exam.seq.nrrd")
    click = dict(zip("ijk", exam.click, strict=True))
    write_table(folder / "cases.csv", [{"case": number, "series": "exam.seq.nrrd", **click} for number in range(count)])
    command = ["-m", "SEACLib", "batch", folder / "cases.csv", "--out", tempfile.mkdtemp(dir=folder), "--features"]
    start, peak = time.perf_counter(), 0
    batch = psutil.Popen([sys.executable, *command, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while batch.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(process.memory_info().rss for process in (batch, *batch.children())))
        time.sleep(0.1)
    if batch.returncode:
        sys.exit("The batch failed.")
    return time.perf_counter() - start, peak / 2**20


def main(count: int = 30) -> None:
    with tempfile.TemporaryDirectory() as name:
        few, many, alone = (
            run(Path(name), count),
            run(Path(name), 10 * count),
            run(Path(name), 10 * count, "--jobs", "1"),
        )
    for cases, (seconds, megabytes) in ((count, few), (10 * count, many)):
        print(f"{cases} cases: {seconds:.1f} s, {megabytes:.0f} MB")
    print(f"Ten times the cases: {many[0] / few[0]:.1f} times the time, {many[1] / few[1]:.2f} times the memory")
    print(f"All cores: {alone[0] / many[0]:.2f} times as fast as one")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""What DICOM results add to a command, in CPU time: python Testing/Benchmarks/dicom_export.py DATA"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from SEACLib import read_series, segment
from SEACLib.report import Entry, draw_overview
from SEACLib.results.pacs import encode_dicom

CLICK_LPS = (123.8, -39.9, -19.7)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    series = read_series(Path(sys.argv[1], "exams", "ucsf_br_06"))
    entry = Entry.of(series, segment(series, [series.grid.voxel_at(CLICK_LPS)]))
    overview = draw_overview(series, entry)
    command = time.process_time()
    first, later = (cpu_seconds(lambda: encode_dicom(series, entry, overview=overview)) for _ in range(2))
    seg = cpu_seconds(lambda: encode_dicom(series, entry, with_report=False))
    print(f"Starting, reading, outlining, measuring and the overview take {command:.2f} s. As shares of that:")
    for work, seconds in (("All five files", later), ("The SEG alone", seg), ("Loading highdicom", first - later)):
        print(f"{work}: {seconds / command:.0%} ({seconds:.2f} s)")

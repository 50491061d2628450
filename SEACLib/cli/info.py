"""Show what SEAC reads from an exam: which series, its size and position, its phases and their times.

Positions are LPS, in millimetres. Times that the files do not hold are shown as unknown.

examples:
  seac info study/
  seac info study/ --choose 5-9 --leave-out 2 --json
"""

import argparse
import json
from typing import Any

from SEACLib.cli.series_options import add_series_arguments, load_series
from SEACLib.io.checks import by
from SEACLib.series import Series


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def run(args: argparse.Namespace) -> None:
    series = load_series(args)
    print(json.dumps(_facts(series), indent=2) if args.json else _text(series))


def _facts(series: Series) -> dict[str, Any]:
    return {
        "series": series.description,
        "size": series.grid.size,
        "phases": len(series.phases),
        "spacing": series.grid.spacing,
        "origin": series.grid.origin,
        "direction": series.grid.direction,
        "times_s": series.times_s,
        "time_source": series.time_source,
        "pre_contrast": series.pre_contrast,
        "dynamic": series.dynamic,
    }


def _text(series: Series) -> str:
    grid = series.grid
    lines = [
        f"Series    {series.description}",
        f"Size      {by(grid.size)} voxels of {by(grid.spacing)} mm",
        f"Origin    {', '.join(f'{value:z.2f}' for value in grid.origin)} (LPS)",
    ]
    if not series.dynamic:
        return "\n".join([*lines, f"Contrasts {len(series.phases)}"])
    lines.append(f"Times     {series.time_source}" + ("" if series.times_s else " (set them with --times)"))
    for number in range(len(series.phases)):
        time = f"{series.times_s[number]:8.1f} s  " if series.times_s else ""
        lines.append(f"Phase {number:<3} {time}{'pre' if number < series.pre_contrast else 'post'}-contrast")
    return "\n".join(lines)

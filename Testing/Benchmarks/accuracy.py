"""One click on real slices, beside the simple methods: python Testing/Benchmarks/accuracy.py DATA

Prints the tables of docs/accuracy.md. DATA holds breast2d/.
"""

import sys
from pathlib import Path

import numpy as np
import peers
from scipy.stats import bootstrap

from SEACLib import Region, Settings
from SEACLib.lesion import Doubt
from SEACLib.settings import REPRESENTATIONS

sys.path.append(str(Path(__file__).parents[1] / "Support"))
import scored_slices as scored

OURS = {
    "SEAC, default": Settings(),
    **{f"… on `{name}`": Settings(representation=name) for name in REPRESENTATIONS[1:]},
    "SEAC, `paper` preset": Settings.from_preset("paper"),
}
PEERS = {
    "40 % of the peak within 10 mm": peers.threshold_wide,
    "40 % of the peak within 3 mm": peers.threshold_near,
    "Otsu": peers.otsu,
    "FTV rule (70 % enhancement)": peers.ftv_rule,
    "Morphological Chan-Vese": peers.chan_vese,
    "Grow from seeds": peers.grow_from_seeds,
}


def with_interval(values: list[float]) -> str:
    """The mean and its 95 % bootstrap interval."""
    low, high = bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval
    return f"{np.mean(values):.3f} ({low:.2f} to {high:.2f})"


def print_row(name: str, figures: scored.ByPatient) -> None:
    cells = [with_interval(list(figures[figure].values())) for figure in scored.FIGURES]
    print("|", " | ".join([name, *cells]), "|", flush=True)


def print_header(*columns: str) -> None:
    print("\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")


def main(data: Path) -> None:
    slices = scored.read_slices(data)
    print_header("Method", "Mask Dice", "Leaks + misses", "Area agreement", "Two-click Dice")
    for name, settings in OURS.items():
        print_row(name, scored.score(slices, [scored.outline(each, settings) for each in slices]))
    for name, peer in PEERS.items():
        outlines = [Region.from_mask(peer(each.series, each.click), each.series.grid) for each in slices]
        print_row(name, scored.score(slices, outlines))

    print_header("Further clicks", *map(str, range(6)))
    for name, tool in (("SEAC", scored.correcting_click), ("2.5 mm brush", scored.brush)):
        print("|", " | ".join([name, *(f"{value:.3f}" for value in scored.dice_by_clicks(slices, tool))]), "|")

    print_header("Doubt", "Clicks", "Leaks + misses")
    boxed = [(each, scored.outline(each, Settings())) for each in slices if each.reference is None]
    groups = {doubt.value: [pair for pair in boxed if doubt in pair[1].doubts] for doubt in Doubt}
    groups["None but motion"] = [pair for pair in boxed if set(pair[1].doubts) <= {Doubt.MOTION}]
    for name, pairs in groups.items():
        failures = list(scored.score(*zip(*pairs, strict=True))["failures"].values()) if pairs else []
        print(f"| {name} | {len(pairs)} | {with_interval(failures) if len(failures) > 1 else ''} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

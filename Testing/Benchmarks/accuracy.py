"""One click on real patients, beside the simple methods: python Testing/Benchmarks/accuracy.py DATA

Prints the tables of docs/accuracy.md. DATA holds breast2d/ and breast3d/.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
import scored_cases as scored
from ablations import ABLATIONS
from scipy.ndimage import distance_transform_edt
from scipy.stats import bootstrap

from SEACLib import Lesion, Region, Settings
from SEACLib.evaluation import dice, score_box
from SEACLib.geometry import as_index
from SEACLib.lesion import Doubt

PEERS = {
    "Ten lines": peers.ten_lines,
    "40 % of the peak within 10 mm": peers.threshold_wide,
    "Otsu": peers.otsu,
    "FTV rule (70 % enhancement)": peers.ftv_rule,
}
PEERS_OF_SLICES = {"Morphological Chan-Vese": peers.chan_vese, "Grow from seeds": peers.grow_from_seeds}
"""These look at the whole image, and so need a crop around the lesion."""


def with_interval(values: list[float]) -> str:
    """The mean and its 95 % bootstrap interval."""
    low, high = bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval
    return f"{np.mean(values):.3f} ({low:.2f} to {high:.2f})"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*columns: str) -> None:
    print("\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")


def one_click(cases: list[scored.Scored], columns: tuple[str, ...]) -> list[Region]:
    """Prints a row for each method, and gives the default's outlines."""

    def row(name: str, outlines: list[Region]) -> None:
        figures = scored.means(scored.score(cases, outlines))
        print_row(name, *(f"{figures[column]:.3f}" for column in columns))

    ours, is_slice = [scored.outline(each) for each in cases], cases[0].series.grid.size[2] == 1
    figures = scored.score(cases, ours)
    print_header("Method", *(f"{column} ({len(figures[column])})" for column in columns))
    print_row("SEAC", *(with_interval(list(figures[column].values())) for column in columns))
    for name, variant in ABLATIONS.items():
        row(f"… {name}", [scored.outline(each, **variant) for each in cases])
    if is_slice:
        row("SEAC, `paper` preset", [scored.outline(each, Settings("paper")) for each in cases])
    for name, peer in (PEERS | PEERS_OF_SLICES if is_slice else PEERS).items():
        row(name, [Region.from_mask(peer(each.series, each.click), each.series.grid) for each in cases])
    return ours


def doubts(cases: list[scored.Scored], outlines: list[Region]) -> None:
    groups: dict[bool, list[set[Doubt]]] = {True: [], False: []}
    for each, outline in zip(cases, outlines, strict=True):
        if each.reference is None:
            groups[score_box(outline, each.case.reference_box).leak].append(set(Lesion.of(outline).doubts))
    own = (Doubt.WEAK_BOUNDARY, Doubt.SPRAWLING, Doubt.SMALLER_WITHIN, Doubt.LARGER_AROUND, Doubt.LARGEST_WINDOW)
    rows = {f"`{doubt.name.lower()}`": {doubt} for doubt in own} | {"Any of these": set(own), "Any doubt": set(Doubt)}
    print_header("Doubt", f"Of {len(groups[True])} leaks", f"Of the other {len(groups[False])}")
    for name, kinds in rows.items():
        print_row(name, *(f"{np.mean([bool(kinds & each) for each in group]):.0%}" for group in groups.values()))


def other_clicks(name: str, cases: list[scored.Scored], outlines: list[Region]) -> None:
    """Each lesion has two cases in a row, and the first one's outline is clicked at random."""
    random, scores = np.random.default_rng(1), []
    for each, outline in zip(cases[::2], outlines[::2], strict=True):
        depths = distance_transform_edt(outline.mask, outline.grid.sampling)
        for voxel in random.choice(np.argwhere(depths >= min(1.5, depths.max())), 10):
            scores.append(dice(scored.outline(replace(each, click=as_index(voxel[::-1]))), outline))
    shares = np.mean(np.less(scores, 0.7)), np.mean(np.equal(scores, 0))
    print_row(name, len(scores), f"{np.mean(scores):.3f}", *(f"{share:.1%}" for share in shares))


def main(data: Path) -> None:
    slices, tumours = scored.read(data / "breast2d"), scored.read(data / "breast3d")
    areas = one_click(slices, scored.FIGURES["breast2d"])
    doubts(slices, areas)
    volumes = one_click(tumours, scored.FIGURES["breast3d"])
    print_header("Lesions", "Clicks", "Mean Dice", "Under 0.7", "… and refused")
    other_clicks("In 3D", tumours, volumes)
    other_clicks("On slices", slices, areas)
    print_header("Further clicks", *map(str, range(4)))
    for name, tool in (("SEAC", scored.correcting_click), ("2.5 mm brush", scored.brush)):
        print_row(name, *(f"{value:.3f}" for value in scored.dice_by_clicks(slices, tool, 3)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

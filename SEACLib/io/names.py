"""What the names of files and series say about them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import count

PRE_CONTRAST = frozenset({"pre", "precontrast", "precon", "pregad", "baseline", "native", "nativ"})
POST_CONTRAST = frozenset({"post", "postcontrast", "postcon", "postgad", "pass"})
COMPUTED = frozenset(
    {"sub", "subs", "subtr", "subtract", "subtracted", "subtraction", "mip", "map", "ser", "pe", "adc"}
)
DIFFUSION = frozenset({"dwi", "dti", "diff", "diffusion", "tracew"})


def words(name: str) -> list[str]:
    """The runs of letters, in lower case: 'Ph1/AxDyn_SUB' has ph, ax, dyn and sub."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def natural_key(name: str) -> list[str | int]:
    """Sorts 'phase2' before 'phase10'."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]


def distinct(names: Iterable[str]) -> list[str]:
    """Equal names become 'Tumour', 'Tumour (2)' and so on."""
    taken: list[str] = []
    for name in names:
        variants = (name if number == 1 else f"{name} ({number})" for number in count(1))
        taken.append(next(variant for variant in variants if variant not in taken))
    return taken

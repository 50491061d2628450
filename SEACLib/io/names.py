"""What the names of files and series say about them."""

from __future__ import annotations

import re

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

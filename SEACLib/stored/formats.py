"""The one version check, and the way from any earlier version of a record to the present one."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

from SEACLib.errors import SEACError, WrongTypeError

Json = dict[str, Any]
Upgrade = Callable[[Json, Path], Json]
"""Takes a record one version further. It is given the record's folder, and may read the files there."""


class DamagedError(SEACError):
    """A stored record cannot be read."""


@dataclass(frozen=True)
class Format:
    """A kind of record. Readers pass over keys that they do not know.

    Attributes:
        remedy: What to do about a damaged one.
        upgrades: One for each earlier version, by the version that it reads.
        key: Holds the version.
    """

    noun: str
    version: int
    remedy: str
    upgrades: Mapping[int, Upgrade] = field(default_factory=dict)
    key: str = "format_version"

    def check(self, version: int, name: str) -> None:
        if version > self.version:
            raise SEACError(f"{name} was saved by a newer SEAC ({self.noun} version {version}). Update SEAC.")

    def stamped(self, content: Mapping[str, Any]) -> Json:
        """In JSON's own types, with the present version."""
        return plain({self.key: self.version} | {key: value for key, value in content.items() if key != self.key})

    def encoded(self, content: Mapping[str, Any]) -> bytes:
        return f"{as_json(self.stamped(content))}\n".encode()

    @contextmanager
    def opened(self, source: Path | str | Json, name: str = "") -> Iterator[Json]:
        """The record in a file, a text or a dict, upgraded. A block that trips over its content finds it damaged."""
        folder, name = (source.parent, name or source.name) if isinstance(source, Path) else (Path(), name)
        stored = source.read_bytes() if isinstance(source, Path) else source
        try:
            record = stored if isinstance(stored, dict) else json.loads(stored)
            self.check(record[self.key], name)
            for version in range(record[self.key], self.version):
                record = self.upgrades[version](record, folder) | {self.key: version + 1}
            yield record
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
            if isinstance(error, SEACError) and not isinstance(error, WrongTypeError):
                raise
            raise DamagedError(f"{name} is damaged or is not a SEAC {self.noun}. {self.remedy}") from error


def as_json(value: Any) -> str:
    """Strict JSON of nested dataclasses and containers, with null for NaN."""
    return json.dumps(plain(value), indent=2, allow_nan=False)


def plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

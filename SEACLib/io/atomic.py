"""Files that appear whole or not at all."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from SEACLib.errors import SEACError


@contextmanager
def atomic_write(path: str | Path) -> Iterator[Path]:
    """Give a hidden file with the same suffixes, which replaces ``path`` if the block ends without an error."""
    path = Path(path)
    temporary = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        temporary.touch(exist_ok=False)
    except OSError as error:
        raise SEACError(f"Cannot write {path.name}: {error.strerror}. Choose another folder.") from error
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)

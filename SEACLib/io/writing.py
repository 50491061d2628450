"""Every file that SEAC writes is whole on the disk before it replaces anything, and a folder gets all or none."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from SEACLib.arguments import checked
from SEACLib.errors import SEACError

Content = bytes | Iterable[bytes]

EARLIER = "seac-earlier"
"""The subfolder that holds the files being replaced, for the moment that it takes."""
_JOURNAL, _UNFINISHED, _LOCK = "seac-journal.json", ".seac-unfinished", ".seac.lock"


@checked
def write_file(path: str | Path, content: Content) -> None:
    """Write a file, or raise and leave the earlier one."""
    path = Path(path)
    with _Draft(path, content) as draft, _writing(path):
        draft.replace()


def write_folder(folder: Path, files: Mapping[str, Content], stale: Iterable[str] = ()) -> None:
    """Write files by their paths in ``folder`` and remove the ``stale`` ones, or raise and leave all as it was.

    The last file leaves first and arrives last, so a folder that has it is complete. After a kill in between,
    `recover` brings the earlier files back.
    """
    recover(folder)
    with ExitStack() as stack:
        for parent in dict.fromkeys((folder / name).parent for name in files):
            stack.enter_context(_made(parent))
        drafts = [stack.enter_context(_Draft(folder / name, content)) for name, content in files.items()]
        names = list(dict.fromkeys([*reversed(list(files)), *stale]))
        present = [name for name in names if os.path.lexists(folder / name)]
        earlier = folder / EARLIER
        stack.callback(recover, folder)
        with _writing(earlier):
            earlier.mkdir()
        write_file(earlier / _JOURNAL, json.dumps({name: name in present for name in names}).encode())
        for name in present:
            with _writing(folder / name):
                (earlier / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).rename(earlier / name)
        for draft in drafts:
            with _writing(draft.path):
                draft.place()
        (earlier / _JOURNAL).unlink()


def recover(folder: Path) -> None:
    """Undo a `write_folder` that did not finish, and remove what it left."""
    earlier = folder / EARLIER
    if (earlier / _JOURNAL).is_file():
        journal = json.loads((earlier / _JOURNAL).read_bytes())
        existed = {name: was for name, was in journal.items() if _is_inside(folder / name, folder)}
        for name in existed:
            if not existed[name] or os.path.lexists(earlier / name):
                (folder / name).unlink(missing_ok=True)
        for name in reversed(existed):
            if os.path.lexists(earlier / name):
                (earlier / name).rename(folder / name)
        (earlier / _JOURNAL).unlink()
    shutil.rmtree(earlier, ignore_errors=True)
    for draft in folder.glob(f"*{_UNFINISHED}"):
        draft.unlink(missing_ok=True)


def check_folder(folder: Path, files: Iterable[str], overwrite: bool) -> None:
    """Raise unless these files may be written to ``folder``. Other files may be there."""
    nearest = next(candidate for candidate in (folder, *folder.absolute().parents) if candidate.exists())
    if not nearest.is_dir():
        raise SEACError(f"{nearest} is a file. Choose a folder for the result.")
    for file in files:
        path = folder / file
        if path.is_dir():
            raise SEACError(f"{path} is a folder, where the result needs a file. Choose another folder for the result.")
        if path.exists() and not overwrite:
            raise SEACError(f"{folder} already holds {file}. Choose another folder, or replace it with --overwrite.")


class BusyError(SEACError):
    """Another program is writing to the folder."""


@contextmanager
def sole_writer(folder: Path, wait_s: float = 2) -> Iterator[None]:
    """Keep other SEAC processes from writing to a folder. The system ends the lock with its process."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK)
    with _writing(folder):
        try:
            lock.acquire(wait_s)
        except Timeout:
            raise BusyError(f"Another SEAC is writing to {folder}. Wait until it is done, and try again.") from None
    try:
        recover(folder)
        yield
    finally:
        lock.release()


class _Draft:
    """A whole file that is yet to take its place.

    On Linux it has no name until then, so a kill leaves nothing, and in particular no DICOM file that names a patient.
    Elsewhere it lies in plain sight beside its place, and the next write there removes it.
    """

    def __init__(self, path: Path, content: Content) -> None:
        self.path, self._content = path, content
        self._aside = path.with_name(path.name + _UNFINISHED)
        self._nameless: BinaryIO | None = None

    def __enter__(self) -> _Draft:
        with ExitStack() as undo, _writing(self.path):
            self._aside.unlink(missing_ok=True)
            undo.push(self)
            self._nameless = _open_nameless(self.path.parent)
            with ExitStack() as stack:
                file = self._nameless or stack.enter_context(self._aside.open("xb"))
                file.writelines([self._content] if isinstance(self._content, bytes) else self._content)
                file.flush()
                os.fsync(file.fileno())
            undo.pop_all()
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(OSError):  # closing tries a failed write again
            if self._nameless:
                self._nameless.close()
        self._aside.unlink(missing_ok=True)

    def place(self) -> None:
        """Take a place that is free."""
        if self._nameless:
            _link(self._nameless, self.path)
        else:
            self._aside.rename(self.path)

    def replace(self) -> None:
        if not os.path.lexists(self.path):
            return self.place()
        if self._nameless:
            _link(self._nameless, self._aside)
        self._aside.replace(self.path)
        return None


def _open_nameless(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux":
        with suppress(OSError):  # not every file system has them
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _link(file: BinaryIO, path: Path) -> None:
    """As open(2) describes for O_TMPFILE. Python follows the link only if it is given a descriptor too."""
    os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())


@contextmanager
def _made(folder: Path) -> Iterator[None]:
    """A folder with the rights that it inherits. What was made for it goes again on an error."""
    missing = [each for each in (folder, *folder.absolute().parents) if not each.exists()]
    try:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        for each in missing:
            with suppress(OSError):
                each.rmdir()
        raise


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        refused = isinstance(error, PermissionError)
        remedy = "Close it in any other program" if refused else "Make room on the disk"
        raise SEACError(f"Cannot write {path.name}: {error.strerror}. {remedy}, or choose another folder.") from error


def _is_inside(path: Path, folder: Path) -> bool:
    return path.parent.resolve().is_relative_to(folder.resolve())

"""Folders of results, which get all their files or none."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from SEACLib.errors import SEACError

Writer = Callable[[Path], object]


def check_folder(folder: Path, files: Iterable[str], overwrite: bool) -> None:
    """Raise unless these files may be written to ``folder``. Other files may be there."""
    nearest = _nearest_existing(folder)
    if not nearest.is_dir():
        raise SEACError(f"{nearest} is a file. Choose a folder for the result.")
    for file in files:
        path = folder / file
        if path.is_dir():
            raise SEACError(f"{path} is a folder, where the result needs a file. Choose another folder for the result.")
        if path.exists() and not overwrite:
            raise SEACError(f"{folder} already holds {file}. Choose another folder, or replace it with --overwrite.")


def write_folder(folder: Path, writers: Mapping[str, Writer], stale: Iterable[str] = ()) -> None:
    """Write every file aside, then remove the ``stale`` ones and move the new ones in. A new folder appears whole.

    In an existing one the last file leaves first and arrives last, so that a folder that has it is always complete.
    """
    with TemporaryDirectory(prefix=".seac-", dir=_nearest_existing(folder)) as scratch:
        staged = Path(scratch, "result")
        staged.mkdir()
        for file, write in writers.items():
            write(staged / file)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(folder)
            return
        for file in (list(writers)[-1], *stale):
            (folder / file).unlink(missing_ok=True)
        for file in writers:
            (staged / file).replace(folder / file)


def _nearest_existing(path: Path) -> Path:
    return next(candidate for candidate in (path, *path.absolute().parents) if candidate.exists())

"""The lists of files in the CMakeLists.txt. Run this file to bring them up to date."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
INSTALLED = {ROOT / "CMakeLists.txt": ("Resources", "SEACLib"), ROOT / "SEAC" / "CMakeLists.txt": (".",)}
"""The folders whose files each must list."""


def up_to_date(cmake):
    """The text of a CMakeLists.txt, with lists of the files that there are now."""
    found = (path for folder in INSTALLED[cmake] for path in (cmake.parent / folder).rglob("[!.]*") if path.is_file())
    names = sorted(
        path.relative_to(cmake.parent).as_posix() for path in found if path.suffix != ".pyc" and path != cmake
    )
    lists = {
        "SCRIPTS": [name for name in names if name.endswith(".py")],
        "RESOURCES": [name for name in names if not name.endswith(".py")],
    }
    text = "".join("\n    ".join([f"  {keyword}", *files]) + "\n" for keyword, files in lists.items() if files)
    before, after = re.split(r"^  SCRIPTS\n.*?(?=^  \))", cmake.read_text(), flags=re.MULTILINE | re.DOTALL)
    return before + text + after


if __name__ == "__main__":
    for cmake in INSTALLED:
        cmake.write_text(up_to_date(cmake))

"""Where the library and the resources are: beside SEAC.py once installed, one folder up in a checkout."""

from pathlib import Path

_MODULE_FOLDER = Path(__file__).resolve().parents[1]
ROOT = _MODULE_FOLDER if (_MODULE_FOLDER / "SEACLib").is_dir() else _MODULE_FOLDER.parent
RESOURCES = ROOT / "Resources"

"""``python -m SEACLib`` is the `seac` command."""

import sys

from SEACLib.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

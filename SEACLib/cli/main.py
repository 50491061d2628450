"""The `seac` command.

Each command is a module beside this one with a docstring (its help), ``add_arguments(parser)`` and ``run(args)``,
which may return an exit status. Only the chosen one is imported.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from SEACLib import __version__
from SEACLib.errors import SEACError

COMMANDS = {
    "demo": "outline a lesion in a generated exam",
    "segment": "outline a lesion from a click, and measure it",
    "find": "propose the lesions of a whole exam, without a click",
    "follow": "follow a finding to a later exam, and give its change",
    "measure": "measure and report an outline that was made elsewhere",
    "maps": "write the subtraction, MIP, PE, SER and curve-type maps",
    "info": "show the size, phases and times of an exam",
    "compare": "score an outline against a reference",
    "batch": "outline every case of a list",
    "agreement": "give a batch's Bland-Altman plots and ICC against readers",
    "features": "compute a lesion's shape and textural kinetics",
    "classify": "cross-validate and train a classifier on a table",
    "score": "apply a saved classifier to a table, or validate it there",
    "study": "run the paper's comparisons on a cohort",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="seac",
        description="Outline lesions in breast DCE-MRI from one click. For research use only.",
        epilog="Start with 'seac demo'. 'seac COMMAND --help' describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"seac {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, formatter_class=argparse.RawDescriptionHelpFormatter)
        if name == chosen:
            module = import_module(f"{__package__}.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error does: not every console has α or ×
    words = list(sys.argv[1:] if argv is None else argv)
    args = _parser(words[0] if words else None).parse_args(words)
    try:
        return args.run(args) or 0
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SEACError, OSError) as error:
        print(f"seac: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("seac: There is too little memory. Close other programs, or crop the exam.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("seac: interrupted.", file=sys.stderr)
        return 130

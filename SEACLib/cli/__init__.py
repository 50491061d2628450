"""The command line: `main` dispatches to one module for each command."""

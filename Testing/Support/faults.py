"""Runs a function in a process that meets a real fault: a kill, or a limit on the size of its files."""

import multiprocessing
import os
import signal
import sys

import pytest

from SEACLib.errors import SEACError

DONE, REFUSED, KILLED = "done", "refused", "killed"
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")
_CHANGES = {"os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir"}
_PRELOADED = ["SEACLib.cohort", "SEACLib.phantom", "SEACLib.report.plotting", "filelock", "jinja2", "joblib", "pytest"]
"""What each process would otherwise import again."""


def meet_fault(function, *arguments, kill_at=None, size_limit=None):
    """``kill_at`` counts the changes that the process makes to any folder: it is killed just before that one."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    process = context.Process(target=_run, args=(function, arguments, kill_at, size_limit))
    process.start()
    process.join()
    return {0: DONE, 3: REFUSED, -signal.SIGKILL: KILLED}[process.exitcode]


def _run(function, arguments, kill_at, size_limit):
    import resource

    changes = iter(range(sys.maxsize))

    def watch(event, _arguments):
        if event in _CHANGES and next(changes) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.dont_write_bytecode = True
    sys.addaudithook(watch)
    if size_limit is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit))
    try:
        function(*arguments)
    except SEACError:
        os._exit(3)

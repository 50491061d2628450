"""Runs one function on each of many items: on this machine's cores with joblib, or on a Dask cluster."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import SimpleITK as sitk

import SEACLib
from SEACLib.arguments import checked
from SEACLib.errors import SEACError

Item = TypeVar("Item")

PATIENCE_S = 20
"""How long a cluster may be without a worker."""
_QUEUED_ON_CLUSTER = 1000


@checked
@dataclass(frozen=True)
class Workers:
    """Where work runs. Each process computes on one thread, so that together they use each core once.

    Attributes:
        jobs: Processes on this machine; by default one for each core. With 1, work runs in the calling process.
        scheduler: The address of a Dask scheduler to use instead. Its workers must see the same exams.
    """

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SEACError(f"{self.jobs} jobs can do no work. Give 1 or more.")

    def map(self, work: Callable[[Item], Any], items: Sequence[Item]) -> Iterator[tuple[Item, Any]]:
        """Yield each item, as it ends, with its result. If its process died again and again, that is a `Crash`."""
        from joblib import cpu_count

        if self.scheduler and items:
            return _on_cluster(work, items, self.scheduler)
        if self.jobs == 1:
            return ((item, _on_one_thread(work, item)) for item in items)
        return _in_processes(work, items, self.jobs or cpu_count())


class Crash(SEACError):
    """Stands for the result of work that took its process with it."""

    def __init__(self) -> None:
        super().__init__("The process that worked on it died, perhaps for lack of memory. Try again with fewer jobs.")


def _on_one_thread(work: Callable[[Item], Any], item: Item) -> Any:
    from threadpoolctl import threadpool_limits

    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    try:
        with threadpool_limits(1):
            return work(item)
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)


def _numbered(number: int, work: Callable[[Item], Any], item: Item) -> tuple[int, Any]:
    return number, _on_one_thread(work, item)


def _in_processes(work: Callable[[Item], Any], items: Sequence[Item], jobs: int) -> Iterator[tuple[Item, Any]]:
    """A process that dies takes the pool with it. The items under way are then tried one at a time."""
    from joblib import Parallel, delayed

    waiting, started = deque(enumerate(items)), {}

    def calls() -> Iterator[Any]:
        while waiting:
            number, started[number] = waiting.popleft()
            yield delayed(_numbered)(number, work, items[number])

    def pool() -> Any:
        options = {"initializer": _end_with, "initargs": (os.getpid(),), "max_nbytes": None}
        return Parallel(max(min(jobs, len(items)), 2), return_as="generator_unordered", batch_size=1, **options)

    while waiting:
        with suppress(BrokenProcessPool):
            for number, result in pool()(calls()):
                yield started.pop(number), result
        for number in sorted(started):
            try:
                [(_, result)] = pool()([delayed(_numbered)(number, work, items[number])])
            except BrokenProcessPool:
                result = Crash()
            yield started.pop(number), result


def _end_with(parent: int) -> None:
    """A worker that outlived a killed run would hold its exam in memory for minutes."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(work: Callable[[Item], Any], items: Sequence[Item], address: str) -> Iterator[tuple[Item, Any]]:
    """The scheduler gives the item of a worker that died to another."""
    try:
        from distributed import Client, KilledWorker, wait
    except ImportError:
        raise SEACError("A cluster needs Dask. Install SEAC with its extra 'cluster'.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise SEACError(f"No Dask scheduler answers at {address}. Give an address like tcp://HOST:8786.") from None
    with client, client.as_current():
        waiting, staffed = iter(items), time.monotonic()
        running: dict[Any, Item] = {}
        while True:
            for item in islice(waiting, _QUEUED_ON_CLUSTER - len(running)):
                running[client.submit(_of_this_version(work), item, pure=False)] = item
            if not running:
                return
            with suppress(TimeoutError):
                wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                if future.cancelled():
                    raise SEACError("The cluster dropped the work. Check its scheduler, then run the command again.")
                if (error := future.exception()) and not isinstance(error, KilledWorker):
                    raise SEACError(
                        f"A worker of the cluster cannot do the work: {error}\n"
                        f"Install SEAC {SEACLib.__version__} on its scheduler and on all its workers."
                    )
                yield running.pop(future), Crash() if error else future.result()
            if client.nthreads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > PATIENCE_S:
                raise SEACError(f"The cluster at {address} has no workers. Start some, then run the command again.")


def _of_this_version(work: Callable[[Item], Any]) -> Callable[[Item], Any]:
    """Dask sends a nested function's code along, so the check is this version's whatever the worker has."""
    version = SEACLib.__version__

    def seac(item: Item) -> Any:
        if SEACLib.__version__ != version:
            raise RuntimeError(f"it has version {SEACLib.__version__} of SEAC.")
        return _on_one_thread(work, item)

    return seac

"""Runs one function on each of many items: on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import SimpleITK as sitk

from SEACLib.errors import SEACError

Item = TypeVar("Item")

_ATTEMPTS = 2
_QUEUED_ON_CLUSTER = 1000


@dataclass(frozen=True)
class Workers:
    """Where work runs. Each process computes on one thread, so that together they use each core once.

    Attributes:
        jobs: Processes on this machine; by default one for each core. With 1, work runs in the calling process.
        scheduler: The address of a Dask scheduler to use instead. Its workers must see the same files.
    """

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise SEACError(f"{self.jobs} jobs can do no work. Give 1 or more.")

    def map(self, work: Callable[[Item], Any], items: Sequence[Item]) -> Iterator[tuple[Item, Any]]:
        """Yield each item, as it ends, with its result. If its process died again and again, that is a `Crash`."""
        from joblib import cpu_count

        if self.scheduler:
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


def _in_processes(work: Callable[[Item], Any], items: Sequence[Item], jobs: int) -> Iterator[tuple[Item, Any]]:
    """Each process is a pool of its own: one that dies then names its item, and takes no other with it."""
    waiting = deque((item, 1) for item in items)
    pools = [_one_process() for _ in range(min(jobs, len(items)))]
    running: dict[Future[Any], tuple[int, Item, int]] = {}
    try:
        while waiting or running:
            busy = {slot for slot, _, _ in running.values()}
            for slot in islice(set(range(len(pools))) - busy, len(waiting)):
                item, attempt = waiting.popleft()
                running[_submit(pools[slot], work, item)] = slot, item, attempt
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, item, attempt = running.pop(future)
                if not isinstance(future.exception(), BrokenProcessPool):
                    yield item, future.result()
                    continue
                pools[slot] = _one_process()
                if attempt < _ATTEMPTS:
                    waiting.append((item, attempt + 1))
                else:
                    yield item, Crash()
    finally:
        for pool in pools:
            pool.shutdown()


def _submit(pool: ProcessPoolExecutor, work: Callable[[Item], Any], item: Item) -> Future[Any]:
    try:
        return pool.submit(_on_one_thread, work, item)
    except BrokenProcessPool as error:  # The process died between two items.
        failed: Future[Any] = Future()
        failed.set_exception(error)
        return failed


def _one_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_end_with_parent)


def _end_with_parent() -> None:
    """A worker that outlived a killed run would write into the folder of the next."""

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()


def _on_cluster(work: Callable[[Item], Any], items: Sequence[Item], address: str) -> Iterator[tuple[Item, Any]]:
    """The scheduler gives the item of a worker that died to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise SEACError("A cluster needs Dask. Install SEAC with its extra 'cluster'.") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise SEACError(f"No Dask scheduler answers at {address}. Give an address like tcp://HOST:8786.") from None
    with client:
        waiting, ended = iter(items), as_completed(loop=client.loop)
        running: dict[Any, Item] = {}
        while True:
            for item in islice(waiting, _QUEUED_ON_CLUSTER - len(running)):
                running[future := client.submit(_on_one_thread, work, item, pure=False)] = item
                ended.add(future)
            if not running:
                return
            future = next(ended)
            if future.cancelled():
                raise SEACError("The cluster dropped the work. Check its scheduler, then run the command again.")
            yield running.pop(future), Crash() if isinstance(future.exception(), KilledWorker) else future.result()

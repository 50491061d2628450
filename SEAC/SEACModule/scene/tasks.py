"""Work done off the main thread, whose results arrive on it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

from SEACModule.scene.status import Status

T = TypeVar("T")
Report = Callable[[Any], None]


class _CancelledError(BaseException):
    """Unwinds work that is no longer wanted, past any handler of errors."""


def _ignore(*_values: Any) -> None:
    pass


@dataclass(eq=False)
class Task:
    """``work`` runs on a thread and must touch no node; the other functions run on the main thread.

    Attributes:
        work: Is given a function to report with, which also ends the work once it is cancelled.
        onDone: Gets what ``work`` returned.
        label: Names the work to the user. Work without a label is housekeeping, which the user cannot cancel.
        onReport: Gets each value reported.
        onFailure: Called if the work fails or the user cancels it, but not if newer work replaces it.
        progress: From 0 to 1, for work that reports floats.
    """

    work: Callable[[Report], Any]
    onDone: Callable[[Any], object] = _ignore
    label: str = ""
    onReport: Callable[[Any], object] = _ignore
    onFailure: Callable[[], object] = _ignore
    progress: float | None = None


class Tasks:
    """Runs one task at a time for each key. A new task replaces the one with its key, so work never queues."""

    def __init__(self, status: Status) -> None:
        self.status = status
        self._wanted: dict[Hashable, Task] = {}
        self._threads: dict[Hashable, Thread] = {}
        self._mail: SimpleQueue[tuple[Hashable, Task, Callable[[], object]]] = SimpleQueue()

    @property
    def isBusy(self) -> bool:
        return bool(self._wanted or self._threads)

    @property
    def labelled(self) -> list[Task]:
        return [task for task in self._wanted.values() if task.label]

    def isRunning(self, key: Hashable) -> bool:
        return key in self._wanted

    def start(self, key: Hashable, task: Task) -> None:
        self._wanted[key] = task
        self._threads[key] = Thread(target=self._run, args=(key, task, self._threads.get(key)), daemon=True)
        self._threads[key].start()
        if task.label:
            self.status.tell("")
        self.status.wake()

    def drop(self, key: Hashable) -> None:
        """Stop a task, and hear no more of it."""
        self._wanted.pop(key, None)

    def dropAll(self) -> None:
        self._wanted.clear()

    def cancel(self) -> None:
        """Stop all that the user is waiting for."""
        for key, task in list(self._wanted.items()):
            if task.label:
                self.drop(key)
                task.onFailure()
        self.status.wake()

    def deliver(self, waitS: float) -> bool:
        """Hand over what the threads have sent, and say whether there was anything.

        In Slicer a Python thread runs only while the main thread waits in Python, as it does here.
        """
        letters = []
        with suppress(Empty):
            letters.append(self._mail.get(timeout=waitS))
        letters += [self._mail.get() for _ in range(self._mail.qsize())]
        for key, task, call in letters:
            if self._wanted.get(key) is task:
                try:
                    call()
                except Exception as error:  # noqa: BLE001 - it is passed on
                    self._fail(key, task, error)
        self._threads = {key: thread for key, thread in self._threads.items() if thread.is_alive()}
        return bool(letters)

    def _run(self, key: Hashable, task: Task, predecessor: Thread | None) -> None:
        def stopIfUnwanted() -> None:
            if self._wanted.get(key) is not task:
                raise _CancelledError

        def report(value: Any) -> None:
            stopIfUnwanted()
            if isinstance(value, float):
                task.progress = value
            else:
                self._mail.put((key, task, partial(task.onReport, value)))

        if predecessor:
            predecessor.join()
        try:
            stopIfUnwanted()
            self._mail.put((key, task, partial(self._finish, key, task, task.work(report))))
        except _CancelledError:
            pass
        except Exception as error:  # noqa: BLE001 - it is passed on
            self._mail.put((key, task, partial(self._fail, key, task, error)))

    def _finish(self, key: Hashable, task: Task, result: Any) -> None:
        self.drop(key)
        task.onDone(result)

    def _fail(self, key: Hashable, task: Task, error: Exception) -> None:
        self.drop(key)
        self.status.fail(error)
        task.onFailure()


class Derived(Generic[T]):
    """A value computed in the background, and again whenever its inputs change. It is None in between."""

    def __init__(self, tasks: Tasks, compute: Callable[..., T], onChange: Callable[[], object] = _ignore) -> None:
        self.value: T | None = None
        self._tasks, self._compute, self._onChange = tasks, compute, onChange
        self._inputs: tuple[Any, ...] = ()

    @property
    def isPending(self) -> bool:
        return self._tasks.isRunning(self)

    def update(self, *inputs: Any) -> None:
        """Make the value ``compute(*inputs)``, or None if there are no inputs."""
        if inputs == self._inputs:
            return
        self._inputs, self.value = inputs, None
        if inputs:
            self._tasks.start(self, Task(lambda _report: self._compute(*inputs), self._set, onFailure=self._onChange))
        else:
            self._tasks.drop(self)
            self._onChange()

    def _set(self, value: T) -> None:
        self.value = value
        self._onChange()

"""The two places where tasks can run outside this process, behind one small interface."""

from __future__ import annotations

import ctypes
import logging
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.workers import processes, tasks
from ruledeck.workers.tasks import Item, Result

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 1
_WINDOWS_MAX_WORKERS = 61  # the limit of `ProcessPoolExecutor` there


def cores() -> int:
    """How many this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class ProcessPool:
    """Processes on this machine. `flag` has no lock, since a killed worker might hold it."""

    def __init__(self, size: int, loaded: dict[bytes, Game]) -> None:
        self.size = min(size, _WINDOWS_MAX_WORKERS) if sys.platform == "win32" else size
        self.flag: tasks.StopFlag = multiprocessing.RawValue(ctypes.c_bool, False)
        self._loaded = loaded
        self._executor: ProcessPoolExecutor | None = None

    def submit(
        self, recipe: bytes, task: Callable[[Game, Item], Result], item: Item
    ) -> Future[Result]:
        if self._executor is None:
            # A fork starts at once with the game already checked, but is unsafe beside threads.
            forks = sys.platform == "linux" and threading.active_count() == 1
            self._executor = ProcessPoolExecutor(
                self.size,
                multiprocessing.get_context("fork") if forks else processes.Spawning(),
                tasks.init_worker,
                (self.flag, self._loaded if forks else {}),
            )
        try:
            return self._executor.submit(tasks.run_remotely, recipe, task, item)
        except BrokenExecutor as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def is_death(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self, at_once: bool = False) -> None:
        """The next `submit` starts new processes."""
        executor, self._executor = self._executor, None
        if executor and at_once:
            processes.kill(executor)
        elif executor:
            executor.shutdown(cancel_futures=True)


class Cluster:
    """The workers of a Dask scheduler, which itself reruns the tasks of one that dies."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("`--scheduler` needs Dask: install `ruledeck[cluster]`") from None
        self._killed = distributed.KilledWorker
        with ExitStack() as stack:
            stack.enter_context(_errors_only(logging.getLogger("distributed.client")))
            connect: Any = distributed.Client  # Dask has no type annotations
            try:
                self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, RuntimeError) as error:
                raise UsageError(
                    f"no Dask scheduler answers at `{address}` ({error}); "
                    "give its address, such as tcp://127.0.0.1:8786"
                ) from None
            stack.callback(self._client.close)
            try:
                self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            except TimeoutError:
                problem = f"the scheduler at `{address}` has no workers; start some"
                raise UsageError(problem) from None
            self.size: int = sum(self._client.nthreads().values())
            self._undo = stack.pop_all()
        self._last_census = time.monotonic()
        self._empty_since: float | None = None
        # By default Dask would run two tasks with equal arguments only once.
        self._executor = self._client.get_executor(pure=False)

    def submit(
        self, recipe: bytes, task: Callable[[Game, Item], Result], item: Item
    ) -> Future[Result]:
        future: Future[Result] = self._executor.submit(tasks.run_remotely, recipe, task, item)
        return future

    def is_death(self, error: BaseException) -> bool:
        return isinstance(error, self._killed)

    def is_gone(self) -> bool:
        """Whether it has had no worker for longer than one takes to restart. Ask often.

        The scheduler would keep its tasks for ever, in the hope of a new one.
        """
        now = time.monotonic()
        if now - self._last_census > _CENSUS_SECONDS:
            self._last_census = now
            self._empty_since = None if self._has_workers() else self._empty_since or now
        return now - (self._empty_since or now) > _CONNECT_SECONDS

    def _has_workers(self) -> bool:
        try:
            return self._client.status == "running" and bool(self._client.nthreads())
        except (OSError, RuntimeError):  # the scheduler has gone too
            return False

    def close(self, at_once: bool = False) -> None:
        with self._undo:
            self._executor.shutdown(wait=False)


@contextmanager
def _errors_only(logger: logging.Logger) -> Iterator[None]:
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)

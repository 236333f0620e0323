"""The two places where tasks can run outside this process, behind one small interface."""

from __future__ import annotations

import ctypes
import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.workers import tasks
from ruledeck.workers.tasks import Item, Result

_CONNECT_SECONDS = 10
_WINDOWS_MAX_WORKERS = 61  # the limit of `ProcessPoolExecutor` there


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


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
                multiprocessing.get_context("fork" if forks else "spawn"),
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
        if executor:
            if at_once:
                for process in list(executor._processes.values()):
                    process.kill()
            executor.shutdown(cancel_futures=True)


class Cluster:
    """The workers of a Dask scheduler, which itself reruns the tasks of one that dies."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("`--scheduler` needs Dask: install `ruledeck[cluster]`") from None
        self._killed = distributed.KilledWorker
        logging.getLogger("distributed.client").setLevel(logging.ERROR)
        connect: Any = distributed.Client  # Dask has no type annotations
        try:
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise UsageError(
                f"no Dask scheduler answers at `{address}` ({error}); "
                "give its address, such as tcp://127.0.0.1:8786"
            ) from None
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise UsageError(f"the scheduler at `{address}` has no workers; start some") from None
        self.size: int = sum(self._client.nthreads().values())
        # By default Dask would run two tasks with equal arguments only once.
        self._executor = self._client.get_executor(pure=False)

    def submit(
        self, recipe: bytes, task: Callable[[Game, Item], Result], item: Item
    ) -> Future[Result]:
        future: Future[Result] = self._executor.submit(tasks.run_remotely, recipe, task, item)
        return future

    def is_death(self, error: BaseException) -> bool:
        return isinstance(error, self._killed)

    def close(self, at_once: bool = False) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()

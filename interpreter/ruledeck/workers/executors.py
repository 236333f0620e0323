"""The two places where tasks can run outside this process, behind one small interface."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
import threading
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from ruledeck.engine.game import Game
from ruledeck.errors import UsageError
from ruledeck.workers import tasks

_CONNECT_SECONDS = 10


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Pool:
    """Processes on this machine. `flag` is shared memory with no lock for a dead one to hold."""

    def __init__(self, size: int, loaded: dict[bytes, Game]) -> None:
        self.size = min(size, 61) if sys.platform == "win32" else size
        self.flag = multiprocessing.RawValue("b", 0)
        self._loaded = loaded
        self._executor: ProcessPoolExecutor | None = None

    def submit(self, *arguments: Any) -> Future[Any]:
        if self._executor is None:
            # A fork starts at once with the game already checked, but is unsafe beside threads.
            forks = sys.platform == "linux" and threading.active_count() == 1
            self._executor = ProcessPoolExecutor(
                self.size,
                multiprocessing.get_context("fork" if forks else "spawn"),
                tasks.enlist,
                (self.flag, self._loaded if forks else {}),
            )
        try:
            return self._executor.submit(tasks.remotely, *arguments)
        except BrokenExecutor as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def is_death(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self, at_once: bool = False) -> None:
        """The next `submit` starts new processes."""
        executor, self._executor = self._executor, None
        if executor:
            for process in list(executor._processes.values()) if at_once else ():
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
        connect: Any = distributed.Client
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
        # Left pure, two tasks with equal arguments would be run as one.
        self._executor = self._client.get_executor(pure=False)

    def submit(self, *arguments: Any) -> Future[Any]:
        future: Future[Any] = self._executor.submit(tasks.remotely, *arguments)
        return future

    def is_death(self, error: BaseException) -> bool:
        return isinstance(error, self._killed)

    def close(self, at_once: bool = False) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()

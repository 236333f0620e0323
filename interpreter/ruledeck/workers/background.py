"""Runs single calls in other processes, for a caller that has other things to do meanwhile."""

from __future__ import annotations

import ctypes
import multiprocessing
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor

from ruledeck.workers import processes, tasks
from ruledeck.workers.tasks import Item, Result


class Background:
    """Its processes start when they are needed, and inherit no socket from their parent."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._flag: tasks.StopFlag = multiprocessing.RawValue(ctypes.c_bool, False)
        self._executor: ProcessPoolExecutor | None = None

    def submit(self, call: Callable[[Item], Result], item: Item) -> Future[Result]:
        """Raises BrokenExecutor, now or from the future, if a process has died."""
        if self._executor is None:
            self._executor = ProcessPoolExecutor(
                self._size, processes.Spawning(), tasks.init_worker, (self._flag, {})
            )
        return self._executor.submit(call, item)

    def close(self) -> None:
        """Abandons the calls under way. The next `submit` starts new processes."""
        executor, self._executor = self._executor, None
        if executor:
            processes.kill(executor)

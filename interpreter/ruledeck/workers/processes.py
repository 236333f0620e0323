"""Starts and kills the processes of a pool."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType

_starting = threading.Lock()


class _Process(SpawnProcess):
    def start(self) -> None:
        with _starting, _without_main_module(), _interrupts_blocked():
            super().start()


class Spawning(SpawnContext):
    """Starts fresh interpreters that import Ruledeck alone, and not the caller's script."""

    Process = _Process


@contextmanager
def _without_main_module() -> Iterator[None]:
    """A spawned process runs its parent's script again, which then needs a `__main__` guard."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """The process inherits this, so a Ctrl-C while it is still importing prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def kill(executor: ProcessPoolExecutor) -> None:
    """Abandons the calls under way."""
    for process in list(executor._processes.values()):
        process.kill()
    # One may have been halfway through sending a result, and the rest would be awaited for ever.
    executor._result_queue._writer.close()  # type: ignore[attr-defined]
    executor.shutdown(cancel_futures=True)

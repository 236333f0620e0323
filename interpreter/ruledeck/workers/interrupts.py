"""Lets the first Ctrl-C ask work to stop, and stops the work if it does not."""

from __future__ import annotations

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

GRACE_SECONDS = 2.0  # for tasks to return what they have
_LAST_SECONDS = 10.0  # for their caller to make something of it


class Abandoned(KeyboardInterrupt):
    """Raised inside a task that runs in this process and has outlasted its grace."""


class Interrupts:
    """Handles SIGINT from `install` to `remove`. A second Ctrl-C is a KeyboardInterrupt."""

    def __init__(self, on_first: Callable[[], None]) -> None:
        self._on_first = on_first
        self._is_installed = False
        self._is_in_task = False
        self._is_reminder = False  # the signal on its way is our own
        self._reminders: threading.Thread | None = None
        self._removed = threading.Event()

    def install(self) -> None:
        """Does nothing if the program has its own handler, or this is not its main thread."""
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._handle)
            self._is_installed = True

    def remove(self) -> None:
        self._removed.set()
        if self._reminders:
            self._reminders.join()
        if self._is_installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    @contextmanager
    def in_task(self) -> Iterator[None]:
        self._is_in_task = True
        try:
            yield
        finally:
            self._is_in_task = False

    def _handle(self, *_: object) -> None:
        if self._reminders is None:
            self._reminders = threading.Thread(target=self._remind, daemon=True)
            self._reminders.start()
            self._on_first()
        elif not self._is_reminder:
            raise KeyboardInterrupt
        else:
            self._is_reminder = False
            if self._is_in_task:
                raise Abandoned

    def _remind(self) -> None:
        if not self._removed.wait(GRACE_SECONDS):
            self._is_reminder = True
            _thread.interrupt_main()
        if not self._removed.wait(_LAST_SECONDS):
            _thread.interrupt_main()

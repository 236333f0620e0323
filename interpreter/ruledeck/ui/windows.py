"""What a Windows console needs done differently. Elsewhere, each of these changes nothing."""

from __future__ import annotations

import glob
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

_CLOSING_EVENTS = (2, 5, 6)  # the window is closed, the user logs off, the machine shuts down


def expanded(arguments: Sequence[str]) -> list[str]:
    """Expands `*.rules`, which no Windows shell does. Typer would expand `--set` values too."""
    if sys.platform != "win32":
        return list(arguments)
    found = []
    for argument in arguments:
        is_pattern = "*" in argument and "=" not in argument and argument.endswith(".rules")
        found += (is_pattern and sorted(glob.glob(argument))) or [argument]
    return found


@contextmanager
def on_closing(last_act: Callable[[], None]) -> Iterator[None]:
    """Calls `last_act`, on a thread of its own, if the window is closed.

    A signal handler would come too late: Windows ends the process before Python gets to run it.
    """
    if sys.platform != "win32":
        yield
        return
    import ctypes

    def handle(event: int) -> bool:
        if event in _CLOSING_EVENTS:
            last_act()
        return False  # the other handlers run too

    handler = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handle)
    ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
    try:
        yield
    finally:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)

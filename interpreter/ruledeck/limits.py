"""The budgets that make any rules file safe to open and run."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

FILE_BYTES = 1_000_000
WORKBOOK_BYTES = 30_000_000  # unpacked, and without its pictures
WORKBOOK_CELLS = 2_000_000
TREE_DEPTH = 200
CALL_DEPTH = 200
DIGITS = 100
ITEMS = 100_000
STEPS = 1_000_000
PLAYERS = 26

# By default, a tool counts a game as unfinished after this many moves.
MAX_MOVES = 5_000
SHRINK_SECONDS = 90.0  # of CPU time for each finding, should its work in moves take that long

# Loading and playing make many small objects and few cycles, so collect garbage seldom.
GC_THRESHOLD = 100_000

_PYTHON_FRAMES = 3000  # much more could overflow a 1 MB stack
_recursion_lock = threading.RLock()
_earlier_limits: list[int] = []  # one for each `deep_recursion` under way, on any thread


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Makes room for `TREE_DEPTH` levels or `CALL_DEPTH` calls, and then puts the limit back."""
    with _recursion_lock:
        _earlier_limits.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_earlier_limits[-1], _PYTHON_FRAMES))
    try:
        yield
    finally:
        with _recursion_lock:
            sys.setrecursionlimit(_earlier_limits.pop())


@contextmanager
def rare_collection() -> Iterator[None]:
    """Raises the garbage collector's threshold to `GC_THRESHOLD`, and then puts it back."""
    earlier = gc.get_threshold()
    is_raised = 0 < earlier[0] < GC_THRESHOLD  # at 0, collection is off
    if is_raised:
        gc.set_threshold(GC_THRESHOLD)
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(*earlier)

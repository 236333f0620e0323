"""Lists a position's moves without building them, and without copying the heap for their texts.

Most callers pick one move, and drop the list unread. So a list that nobody holds any more is used
again, as Python's `zip` does with its tuple. A text is read from the machine if that is still at
the same position, and otherwise from a replay.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import cycle, repeat
from sys import getrefcount
from typing import Protocol

from ruledeck.engine.optimize.checkpoints import Checkpoint
from ruledeck.engine.runtime.machine import History
from ruledeck.engine.runtime.menu import Menu, Move
from ruledeck.ir.operations import Value

_POOLED_LENGTHS = 256  # a list with this many moves is not used again


class Source(Protocol):
    def menu_at(self, checkpoint: Checkpoint | None, history: History) -> Menu: ...


class LazyMenu(Menu):
    """It notes only how to find its position. The machine sets its fields, at each use."""

    __slots__ = ("_found", "checkpoint", "history", "source")

    source: Source
    checkpoint: Checkpoint | None
    history: History

    def __init__(self) -> None:
        self._found: tuple[Sequence[Value], Menu] | None = None  # for these answers

    @property
    def words(self) -> list[tuple[str, ...]]:
        if self._found is None or self._found[0] is not self.answers:
            self._found = self.answers, self.source.menu_at(self.checkpoint, self.history)
        return self._found[1].words


Counts = tuple[int, ...]  # of the references to each of some moves
# A menu, its moves, their present counts at each `next`, and those while one other list holds them.
Spare = tuple[LazyMenu, list[Move], Iterator[Counts], Counts]
NO_SPARE: Spare = LazyMenu(), [], repeat((1,)), ()  # it seems always to be held


class MovePool:
    """`spares` has the moves of the last list of each length."""

    __slots__ = ("is_in_use", "spares")

    def __init__(self, is_in_use: bool) -> None:
        self.is_in_use = is_in_use
        self.spares = [NO_SPARE] * _POOLED_LENGTHS

    def renewed(self, count: int) -> tuple[LazyMenu, list[Move]]:
        """New moves, for when the last ones are still held."""
        menu = LazyMenu()
        moves = [Move((menu, index)) for index in range(count)]
        if count < _POOLED_LENGTHS:
            kept = moves.copy()
            counts = zip(*[map(getrefcount, cycle(kept))] * count, strict=False)
            next(counts)  # in its first round, `cycle` takes references of its own
            self.spares[count] = menu, kept, counts, next(counts)
        return menu, moves

    def stop(self) -> None:
        self.is_in_use = False
        self.spares[:] = [NO_SPARE] * _POOLED_LENGTHS

"""Lists a position's moves without building them, and without copying the heap for their texts.

Most callers pick one move, and drop the list unread. So a list that nobody holds any more is used
again, as Python's `zip` does with its tuple. A text is read from the machine if that is still at
the same position, and otherwise from a replay.
"""

from __future__ import annotations

from sys import getrefcount
from typing import Protocol

from ruledeck.engine.optimize.checkpoints import Checkpoint
from ruledeck.engine.runtime.machine import History
from ruledeck.engine.runtime.menu import Menu, Move

MOST_POOLED = 200  # moves in a list that is used again


class Source(Protocol):
    def menu_at(self, checkpoint: Checkpoint | None, history: History) -> Menu: ...


class LazyMenu(Menu):
    """It notes only how to find its position. The machine sets its fields, at each use."""

    __slots__ = ("checkpoint", "found", "history", "source")

    source: Source
    checkpoint: Checkpoint | None
    history: History
    found: Menu | None

    def __init__(self) -> None:
        pass

    @property
    def words(self) -> list[tuple[str, ...]]:
        if self.found is None:
            self.found = self.source.menu_at(self.checkpoint, self.history)
        return self.found.words


# A menu, its moves, and the sum of their reference counts while just one other list holds them.
Spare = tuple[LazyMenu, tuple[Move, ...], int]


class MovePool:
    """`spares` has the moves of the last list of each length."""

    __slots__ = ("is_in_use", "spares")

    def __init__(self, is_in_use: bool) -> None:
        self.is_in_use = is_in_use
        self.spares: dict[int, Spare] = {}

    def renewed(self, count: int) -> tuple[LazyMenu, list[Move]]:
        """New moves, for when the last ones are still held."""
        menu = LazyMenu()
        moves = [Move((menu, index)) for index in range(count)]
        if count <= MOST_POOLED:
            kept = tuple(moves)
            self.spares[count] = menu, kept, sum(map(getrefcount, moves))
        return menu, moves

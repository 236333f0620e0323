"""A pass for games on a board, by `meetings.py`."""

from __future__ import annotations

from ruledeck.fuzz.shrinking.boards import Board
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.meetings import MeetingSearch
from ruledeck.fuzz.shrinking.passes.state import ShrinkState

_TRIES_PER_MOVE = 150


def meet(shrink: ShrinkState) -> None:
    """Has the pieces of the game's actions meet wherever they can do so soonest."""
    search = None
    for _ in range(_TRIES_PER_MOVE * len(shrink.best.steps)):
        if shrink.is_exhausted() or len(shrink.best.steps) < 2:
            return
        if search is None or search.example is not shrink.best:
            history = History(shrink.best)
            if (board := Board.of(history)) is None:
                return
            search = MeetingSearch(history, board, shrink.reproducer, shrink.random)
        if example := search.try_meeting():
            shrink.take(example)

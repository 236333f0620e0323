"""Checks that a clone and a replay of a game agree with it. Each gives the fault, if any."""

from __future__ import annotations

from typing import Any

from ruledeck.engine import PIECES, State
from ruledeck.errors import IllegalMove
from ruledeck.testing.positions import Position


def _everything(state: State) -> Any:
    position = Position(state.program, state.heap)
    answers = position.plain(tuple(state.options))
    return position.key, answers, state.question, state.player, state.result


def _agree(one: State, other: State) -> bool:
    if one.heap[PIECES:] == other.heap[PIECES:]:  # the quick way, unless pieces were made
        facts = [(list(s.options), s.question, s.player, s.result) for s in (one, other)]
        if facts[0] == facts[1]:
            return True
    return bool(_everything(one) == _everything(other))


def clone_fault(clone: State, index: int, after: State) -> str | None:
    """`clone` was taken before this move. It makes the move with the log on."""
    clone.events = ()
    clone.apply_index(index)
    return None if _agree(clone, after) else "a clone came out differently after the same move"


def replay_fault(state: State) -> str | None:
    """Plays the game again as a saved one is: by its move texts and its draws of chance."""
    record = state.transcript()
    again = state.game.start(record.seed + 1, log=True, chance=record.chance)
    again.events = None
    try:
        for _, text in record.moves:
            again.apply(text)
    except IllegalMove:
        return "a replay refused a move of the game that it records"
    return None if _agree(again, state) else "a replay came out differently from its game"

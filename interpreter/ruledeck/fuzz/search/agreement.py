"""Checks that a clone and a replay of a game agree with it. Each gives the fault, if any."""

from __future__ import annotations

from ruledeck.engine import (
    Harness,
    Inspector,
    State,
)
from ruledeck.errors import IllegalMove


def clone_fault(clone: State, index: int, after: State) -> str | None:
    """`clone` was taken before this move. It makes the move with the log on."""
    Harness(clone).set_log(True)
    clone.apply_index(index)
    if Inspector(clone).agrees_with(after):
        return None
    return "a clone came out differently after the same move"


def replay_fault(state: State) -> str | None:
    """Plays the game again as a saved one is: by its move texts and its draws of chance."""
    record = state.transcript()
    again = state.game.start(record.seed + 1, log=True, chance=record.chance)
    Harness(again).set_log(False)
    try:
        for _, text in record.moves:
            again.apply(text)
    except IllegalMove:
        return "a replay refused a move of the game that it records"
    if Inspector(again).agrees_with(state):
        return None
    return "a replay came out differently from its game"

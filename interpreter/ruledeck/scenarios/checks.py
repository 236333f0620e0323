"""The checks that both a test's `expect no ...` step and the fuzzer make of a paused game."""

from __future__ import annotations

from ruledeck.engine.state import State


def expect_no(what: str, state: State) -> str | None:
    """A description of the leak at this point of the game, if there is one."""
    if what != "leak":
        return "the repeat check is not built yet"
    for seat in range(state.game.players):
        for seed in range(8):
            other = state.resample(seat, seed)
            if other.view(seat) != state.view(seat):
                return f"what {state.game.seats[seat]} sees depends on what they may not know"
            if seat == state.player and other.moves() != state.moves():
                return f"the moves of {state.game.seats[seat]} depend on what they may not know"
    return None

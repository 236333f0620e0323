"""Tells where one pair of games parted: what led up to it, why, and what each did next."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from attrs import frozen

from ruledeck.engine.state import State
from ruledeck.stats.playing import Lineup
from ruledeck.validation import likeness
from ruledeck.validation.pairs import Pairing, Twins

_LINES = 3


@frozen
class Parting:
    """`moves` were made in both games. The lines are from their logs, with nothing hidden."""

    seed: int
    players: int
    moves: int
    reason: str
    before: tuple[str, ...]
    base: tuple[str, ...]
    variant: tuple[str, ...]


def parting(pairing: Pairing, lineup: Lineup, seed: int, number: int, steered: bool) -> Parting:
    twins = Twins(pairing, lineup, seed, number, steered, log=True)
    moves = twins.play_together(table_checks=1) or 0
    reason = _by_moves(twins, twins.picks) if twins.picks else _by_tables(twins)
    twins.make_picks()
    old, new = ([e.text for e in s.log(None) if e.kind != "phase"] for s in twins.states)
    same = len(list(takewhile(lambda both: both[0] == both[1], zip(old, new, strict=False))))
    after = [
        tuple([*lines[same:], _situation(state)][: max(1, min(_LINES, len(lines) - same))])
        for lines, state in zip((old, new), twins.states, strict=True)
    ]
    if after[0] == after[1]:
        after = [(), ()]
    players = twins.states[0].game.players
    return Parting(twins.seed, players, moves, reason, tuple(old[:same][-_LINES:]), *after)


def _by_moves(twins: Twins, picks: tuple[int, int]) -> str:
    base, variant = twins.states
    old, new = ([str(move) for move in state.moves()] for state in twins.states)
    player, was, now = variant.game.seats[base.player], old[picks[0]], new[picks[1]]
    if now not in old:
        return f"{player} may now play `{now}`"
    if was not in new:
        return f"{player} may no longer play `{was}`"
    return f"{player} prefers `{now}` to `{was}`"


def _by_tables(twins: Twins) -> str:
    states: Sequence[State] = twins.states
    old, new = map(_situation, states)
    if not (states[0].options and states[1].options) and old != new:
        return f"{new}, where {old}" + " without it"
    return (
        likeness.first_difference(states, twins.pairing.shared) or f"{new}, where {old} without it"
    )


def _situation(state: State) -> str:
    seats = state.game.seats
    if state.failure:
        return f"a rule fails ({state.failure.message})"
    if result := state.result:
        names = " and ".join(seats[seat] for seat in result.winners)
        scores = ", ".join(map(str, result.scores))
        outcome = f"won by {names}" if names else "drawn"
        return f'the game is {outcome} ("{result.ending}", scores {scores})'
    return f"{seats[state.player]} is to move"

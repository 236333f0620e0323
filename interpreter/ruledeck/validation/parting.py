"""Tells where one pair of games parted: what led up to it, why, and what each did next."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from attrs import frozen

from ruledeck.engine import log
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
    if twins.picks:
        reason = _by_moves(twins, twins.picks)
    elif asked := twins.detour:
        prompt = f': "{asked.prompt}"' if asked.prompt else ""
        reason = f"{asked.game.seats[asked.player]} is asked something new{prompt}"
    else:
        reason = _by_tables(twins)
    twins.make_picks()
    base, variant = twins.states
    old, new = map(_story, twins.states, twins.logged)
    same = len(list(takewhile(lambda both: both[0] == both[1], zip(old, new, strict=False))))
    earlier = base.clone()
    earlier.events = twins.logged[0]
    before = tuple((_story(earlier, ()) + old[:same])[-_LINES:])
    old, new = (
        old[same:][:_LINES] or [_situation(base)],
        new[same:][:_LINES] or [_situation(variant)],
    )
    after = ((), ()) if old == new else (tuple(old), tuple(new))
    return Parting(twins.seed, base.game.players, moves, reason, before, *after)


def _story(state: State, since: object) -> list[str]:
    return [event.text for event in log.read(state, None, since) if event.kind != "phase"]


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
        return f"{new}; without it, {old}"
    return likeness.first_difference(states, twins.pairing.shared) or f"{new}; without it, {old}"


def _situation(state: State) -> str:
    seats = state.game.seats
    if state.failure:
        return f"a rule fails ({state.failure.message})"
    if result := state.result:
        names = " and ".join(seats[seat] for seat in result.winners)
        scores = ", ".join(map(str, result.scores))
        outcome = f"won by {names}" if names else "drawn"
        return f'the game is {outcome} ("{result.ending}", scores {scores})'
    moves = [f"`{move}`" for move in state.moves()]
    return f"{seats[state.player]} is offered {', '.join(moves[:3])}" + ", ..." * (len(moves) > 3)

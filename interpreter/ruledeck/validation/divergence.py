"""Describes where one pair of games diverged: what led up to it, why, and what each did next."""

from __future__ import annotations

from itertools import takewhile

from attrs import frozen

from ruledeck.engine import (
    Inspector,
    State,
)
from ruledeck.stats.playing import BotGame, Lineup
from ruledeck.validation import comparable
from ruledeck.validation.coupling import Picks
from ruledeck.validation.pairs import Mode, PairedGame, Pairing

_LINES = 3  # of each log
_MOVES_NAMED = 3


@frozen
class Divergence:
    """`moves` were made in both games. The lines are from their logs, with nothing hidden."""

    seed: int
    players: int
    moves: int
    reason: str
    before: tuple[str, ...]
    base: tuple[str, ...]
    variant: tuple[str, ...]


def divergence(pairing: Pairing, lineup: Lineup, seed: int, number: int, mode: Mode) -> Divergence:
    paired = PairedGame(pairing, lineup, seed, number, mode, log=True)
    paired.play_together()
    moves = paired.diverged_at or 0
    if paired.picks:
        reason = _by_moves(paired, paired.picks)
    elif asked := paired.before_extras:
        prompt = f': "{asked.prompt}"' if asked.prompt else ""
        reason = f"{asked.game.seats[asked.player]} is asked something new{prompt}"
    else:
        reason = _by_tables(paired)
    paired.make_picks()
    base, variant = paired.games
    old, new = map(_story, paired.states, paired.before_picks)
    same = len(list(takewhile(lambda both: both[0] == both[1], zip(old, new, strict=False))))
    earlier = paired.before_picks[0]
    shared = (_story(earlier, None) if earlier else []) + old[:same]
    before = tuple(shared[-_LINES:])
    old = old[same:][:_LINES] or [_situation(base)]
    new = new[same:][:_LINES] or [_situation(variant)]
    after = ((), ()) if old == new else (tuple(old), tuple(new))
    return Divergence(paired.seed, base.state.game.players, moves, reason, before, *after)


def _story(state: State, since: State | None) -> list[str]:
    return [
        event.text for event in Inspector(state).log_since(since, None) if event.kind != "phase"
    ]


def _by_moves(paired: PairedGame, picks: Picks) -> str:
    base, variant = paired.states
    old, new = ([str(move) for move in state.moves()] for state in paired.states)
    player = variant.game.seats[base.player]
    was, now = old[picks.base], new[picks.variant]
    if now not in old:
        return f"{player} may now play `{now}`"
    if was not in new:
        return f"{player} may no longer play `{was}`"
    return f"{player} prefers `{now}` to `{was}`"


def _by_tables(paired: PairedGame) -> str:
    base, variant = paired.games
    old, new = _situation(base), _situation(variant)
    situations = f"{new}; without it, {old}"
    if not (base.state.move_count and variant.state.move_count) and old != new:
        return situations
    shared = paired.pairing.shared
    return comparable.first_difference(base.inspector, variant.inspector, shared) or situations


def _situation(game: BotGame) -> str:
    state = game.state
    seats = state.game.seats
    if game.failure:
        return f"a rule fails ({game.failure.message})"
    if result := state.result:
        names = " and ".join(seats[seat] for seat in result.winners)
        scores = ", ".join(map(str, result.scores))
        outcome = f"won by {names}" if names else "drawn"
        return f'the game is {outcome} ("{result.ending}", scores {scores})'
    moves = [f"`{move}`" for move in state.moves()]
    if len(moves) > _MOVES_NAMED:
        moves[_MOVES_NAMED:] = ["..."]
    return f"{seats[state.player]} is offered {', '.join(moves)}"

"""The changes that never pause, by the name that the checker gives them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from attrs import frozen

from ruledeck.engine import chance, log, pieces
from ruledeck.engine.frames import CLOCK, CODE
from ruledeck.engine.text import Reader
from ruledeck.engine.values import KNOWN, Design, Fault, Piece, Player, Zone

if TYPE_CHECKING:
    from ruledeck.engine.state import State


@frozen
class Result:
    """How a game ended. Seats count from 0; no winners is a draw."""

    ending: str
    winners: tuple[int, ...]
    scores: tuple[int | Fraction, ...]


@frozen
class Clock:
    """A timed phase. `serial` differs each time a clock is started."""

    seat: int
    seconds: int
    serial: tuple[int, int]


def move_all(state: State, moving: tuple[Piece, ...], zone: Zone, to_bottom: bool = False) -> None:
    heap = state.heap
    sources = None if state.events is None else [heap[piece.at] for piece in moving]
    pieces.place_all(heap, moving, zone, state.program.everyone, to_bottom)
    if sources:
        log.moved(state, moving, sources, zone)


def _shuffle(state: State, zone: Zone) -> None:
    heap = state.heap
    pieces.reorder(heap, zone, chance.order(state, heap[zone.at]), state.program.everyone)
    if state.events is not None:
        log.shuffled(state, zone)


def _create(state: State, design: Design, zone: Zone) -> Piece:
    (piece,) = pieces.create(state.program, state.heap, (design,), zone)
    if state.events is not None:
        log.created(state, piece, zone)
    return piece


def _destroy(state: State, doomed: Sequence[Piece]) -> None:
    for piece in doomed:
        if state.events is not None:
            log.destroyed(state, piece)
        pieces.destroy(state.heap, piece)


def _bits(viewers: Sequence[Player]) -> int:
    return sum({player.bit for player in viewers})


def _reveal(state: State, shown: Sequence[Piece], viewers: Sequence[Player]) -> None:
    heap, seats = state.heap, _bits(viewers)
    news = [piece for piece in shown if seats & ~heap[piece.at + KNOWN]]
    for piece in news:
        pieces.learn(heap, piece, seats)
    if news and state.events is not None:
        log.revealed(state, news, seats)


def _conceal(state: State, hidden: Sequence[Piece], viewers: Sequence[Player]) -> None:
    for piece in hidden:
        pieces.forget(state.heap, piece, _bits(viewers))


def _roll(state: State, sides: int) -> int:
    face = chance.roll(state, sides)
    if state.events is not None:
        log.said(state, "chance", f"A d{sides} shows {face}")
    return face


def _start_clock(state: State, player: Player, seconds: int) -> None:
    phase = next((frame for frame in reversed(state.frames) if frame[CODE].is_phase), None)
    if phase is None:
        raise Fault("`start_clock` times a phase, and none is under way")
    phase[CLOCK] = Clock(player.seat, seconds, (state.phase_changes, state.moves_made))


def finish(state: State, ending: Any, scores: Any, winners: Sequence[Player] | None) -> None:
    players = state.program.players
    if scores is None:
        winners = winners or ()
        points = tuple([int(player in winners) for player in players])
    else:
        points = tuple([scores.get(player, 0) for player in players])
        if winners is None:
            best = max(scores.values(), default=0)
            winners = [player for player in scores if scores[player] == best]
    if type(ending) is not str:
        ending = Reader(state.program, state.heap, None).text(ending)
    state.result = Result(ending, tuple([p.seat for p in players if p in winners]), points)
    state.over, state.running, state.question, state.options = True, False, None, ()
    if state.events is not None:
        names = " and ".join(players[seat].name for seat in state.result.winners)
        verb = "wins" if len(state.result.winners) == 1 else "win"
        log.said(state, "end", f"{ending}: {f'{names} {verb}' if names else 'a draw'}")


EFFECTS: dict[str, Callable[..., Any]] = {
    "place": lambda state, piece, zone, to_bottom: move_all(state, (piece,), zone, to_bottom),
    "shuffle": _shuffle,
    "create": _create,
    "destroy": _destroy,
    "reveal": _reveal,
    "conceal": _conceal,
    "roll": _roll,
    "random": chance.pick,
    "start_clock": _start_clock,
}

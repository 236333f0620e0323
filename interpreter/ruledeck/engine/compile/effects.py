"""The changes that never pause, by the name that the checker gives them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledeck.engine.runtime import chance, log, pieces
from ruledeck.engine.runtime.frames import CLOCK, CODE
from ruledeck.engine.runtime.machine import Clock, Machine, Result
from ruledeck.engine.runtime.values import KNOWN, Design, Piece, Player, Zone
from ruledeck.ir.operations import Fault, Value


def move_all(
    machine: Machine, moving: tuple[Piece, ...], zone: Zone, to_bottom: bool = False
) -> None:
    heap = machine.heap
    sources = None if machine.events is None else [heap[piece.at] for piece in moving]
    pieces.place_all(heap, moving, zone, machine.program.everyone, to_bottom)
    if sources:
        log.moved(machine, moving, sources, zone)


def _shuffle(machine: Machine, zone: Zone) -> None:
    heap = machine.heap
    pieces.reorder(heap, zone, chance.order(machine, zone, heap[zone.at]), machine.program.everyone)
    if machine.events is not None:
        log.shuffled(machine, zone)


def _create(machine: Machine, design: Design, zone: Zone) -> Piece:
    (piece,) = pieces.create(machine.program, machine.heap, (design,), zone)
    if machine.events is not None:
        log.created(machine, piece, zone)
    return piece


def _destroy(machine: Machine, doomed: Sequence[Piece]) -> None:
    for piece in doomed:
        if machine.events is not None:
            log.destroyed(machine, piece)
        pieces.destroy(machine.heap, piece)


def _bits(viewers: Sequence[Player]) -> int:
    return sum({player.bit for player in viewers})


def _reveal(machine: Machine, shown: Sequence[Piece], viewers: Sequence[Player]) -> None:
    heap, seats = machine.heap, _bits(viewers)
    news = [piece for piece in shown if seats & ~heap[piece.at + KNOWN]]
    for piece in news:
        pieces.learn(heap, piece, seats)
    if news and machine.events is not None:
        log.revealed(machine, news, seats)


def _conceal(machine: Machine, hidden: Sequence[Piece], viewers: Sequence[Player]) -> None:
    for piece in hidden:
        pieces.forget(machine.heap, piece, _bits(viewers))


def _roll(machine: Machine, sides: int) -> int:
    face = chance.roll(machine, sides)
    if machine.events is not None:
        log.said(machine, "chance", f"A d{sides} shows {face}")
    return face


def _start_clock(machine: Machine, player: Player, seconds: int) -> None:
    phase = next((frame for frame in reversed(machine.frames) if frame[CODE].is_phase), None)
    if phase is None:
        raise Fault("`start_clock` times a phase, and none is under way")
    phase[CLOCK] = Clock(player.seat, seconds, (machine.phase_changes, machine.moves_made))


def finish(
    machine: Machine, ending: Value, scores: Value, winners: Sequence[Player] | None
) -> None:
    players = machine.program.players
    if scores is None:
        winners = winners or ()
        points = tuple([1 if player in winners else 0 for player in players])
    else:
        points = tuple([scores.get(player, 0) for player in players])
        if winners is None:
            best = max(scores.values(), default=0)
            winners = [player for player in scores if scores[player] == best]
    if type(ending) is not str:
        ending = machine.formatter(None).text(ending)
    machine.result = Result(ending, tuple([p.seat for p in players if p in winners]), points)
    machine.over = True
    machine.running = False
    machine.question = None
    machine.answers = ()
    if machine.events is not None:
        names = " and ".join(players[seat].name for seat in machine.result.winners)
        verb = "wins" if len(machine.result.winners) == 1 else "win"
        log.said(machine, "end", f"{ending}: {f'{names} {verb}' if names else 'a draw'}")


EFFECTS: dict[str, Callable[..., Value]] = {
    "place": lambda machine, piece, zone, to_bottom: move_all(machine, (piece,), zone, to_bottom),
    "shuffle": _shuffle,
    "create": _create,
    "destroy": _destroy,
    "reveal": _reveal,
    "conceal": _conceal,
    "roll": _roll,
    "random": chance.pick,
    "start_clock": _start_clock,
}

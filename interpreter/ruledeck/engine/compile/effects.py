"""The changes that never pause, by the name that the checker gives them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ruledeck.engine.runtime import chance, log, pieces
from ruledeck.engine.runtime.frames import CLOCK, CODE
from ruledeck.engine.runtime.machine import Clock, Machine, Result
from ruledeck.engine.runtime.primitives import charge
from ruledeck.engine.runtime.values import KNOWN, Design, Heap, Piece, Player, Zone
from ruledeck.ir.model import Semantics
from ruledeck.ir.operations import Fault, Items, Value


def is_whole_hand(machine: Machine, moving: Sequence[Piece]) -> bool:
    """Whether they are all that one private zone holds, so that onlookers know which have gone."""
    heap = machine.heap
    source = heap[moving[0].at] if moving else None
    if source is None or source.level != "private" or len(moving) != len(heap[source.at]):
        return False
    is_corrected = machine.program.rules.sources.semantics >= Semantics.WHOLE_HANDS
    return is_corrected and (moving is heap[source.at] or set(moving) == set(heap[source.at]))


def _sources(heap: Heap, moving: Sequence[Piece]) -> list[tuple[Zone, Items]]:
    """The zone that each piece is in, with all that it holds."""
    zones = [heap[piece.at] for piece in moving]
    return [(zone, heap[zone.at]) for zone in zones if zone]


def move_all(
    machine: Machine,
    moving: tuple[Piece, ...],
    zone: Zone,
    to_bottom: bool,
    empties_source: bool = False,
) -> None:
    """With `empties_source`, they are part of a whole hand that is moving a piece at a time."""
    heap = machine.heap
    before = None if machine.events is None else _sources(heap, moving)
    keeps_track = empties_source or (len(moving) > 1 and is_whole_hand(machine, moving))
    onlookers = 0 if keeps_track else machine.program.everyone
    pieces.place_all(heap, moving, zone, onlookers, to_bottom)
    if before:
        log.moved(machine, moving, before, zone, to_bottom)


def _place(machine: Machine, piece: Piece, zone: Zone, how: tuple[bool, bool]) -> None:
    move_all(machine, (piece,), zone, *how)


def _shuffle(machine: Machine, zone: Zone) -> None:
    heap = machine.heap
    pieces.reorder(heap, zone, chance.order(machine, zone, heap[zone.at]), machine.program.everyone)
    if machine.events is not None:
        log.shuffled(machine, zone)


def _slide(machine: Machine, zone: Zone, piece: Piece, position: int) -> None:
    heap = machine.heap
    if heap[piece.at] is not zone:
        raise Fault(piece, " is not in ", zone)
    others = [other for other in charge(heap, heap[zone.at]) if other is not piece]
    if not 0 <= position <= len(others):
        raise Fault(zone, f" has the positions 0 to {len(others)}, and not {position}")
    heap[zone.at] = (*others[:position], piece, *others[position:])
    if machine.events is not None:
        log.slid(machine, piece, zone, position)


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


def _reveal(machine: Machine, shown: Sequence[Piece], viewers: Sequence[Player]) -> None:
    heap, seats = machine.heap, log.seats_of(viewers)
    news = [piece for piece in shown if seats & ~heap[piece.at + KNOWN]]
    for piece in news:
        pieces.learn(heap, piece, seats)
    if news and machine.events is not None:
        log.revealed(machine, news, seats)


def _conceal(machine: Machine, hidden: Sequence[Piece], viewers: Sequence[Player]) -> None:
    seats = log.seats_of(viewers)
    if machine.events is not None:
        log.concealed(machine, hidden, seats)
    for piece in hidden:
        pieces.forget(machine.heap, piece, seats)


def _roll(machine: Machine, sides: int, seen_by: Sequence[Player] | None = None) -> int:
    face = chance.roll(machine, sides)
    if machine.events is not None:
        seats = machine.program.everyone if seen_by is None else log.seats_of(seen_by)
        log.rolled(machine, sides, face, seats)
    return face


def _show_move(machine: Machine, move: Value) -> None:
    if machine.events is not None:
        log.shown(machine, move)


def _start_clock(machine: Machine, player: Player, seconds: int) -> None:
    phase = next((frame for frame in reversed(machine.frames) if frame[CODE].is_phase), None)
    if phase is None:
        raise Fault("`start_clock` times a phase, and none is under way")
    phase[CLOCK] = Clock(player.seat, seconds, (machine.phase_changes, machine.moves_made))


def finish(
    machine: Machine, ending: Value, scores: Value, winners: Sequence[Player] | None
) -> None:
    if scores is None:
        scores = dict.fromkeys(winners or (), 1)
    if winners is None:
        best = max(scores.values()) if scores else 0
        winners = [player for player in scores if scores[player] == best]
    points, seats = [], []
    for player in machine.program.players:
        points.append(scores.get(player, 0))
        if player in winners:
            seats.append(player.seat)
    if type(ending) is not str:
        ending = machine.formatter(None).text(ending)
    is_loss = not seats and machine.program.is_cooperative
    end_game(machine, Result(ending, tuple(seats), tuple(points), is_loss))


def end_game(machine: Machine, result: Result) -> None:
    machine.result = result
    machine.over = True
    machine.running = False
    machine.question = None
    machine.answers = ()
    if machine.events is not None:
        log.ended(machine)


DRAWS = ("shuffle", "roll", "random")
EFFECTS: dict[str, Callable[..., Value]] = {
    "place": _place,
    "show_move": _show_move,
    "shuffle": _shuffle,
    "slide": _slide,
    "create": _create,
    "destroy": _destroy,
    "reveal": _reveal,
    "conceal": _conceal,
    "roll": _roll,
    "random": chance.pick,
    "start_clock": _start_clock,
}

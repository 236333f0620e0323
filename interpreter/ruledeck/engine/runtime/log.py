"""Records each event for each seat when it happens, by what the seat knows then."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING, Literal, Protocol

from ruledeck.engine.runtime import events, places
from ruledeck.engine.runtime.events import GameEvent, Plain, SeenPiece, SeenZone, Word
from ruledeck.engine.runtime.failures import FAILURES
from ruledeck.engine.runtime.formatter import Formatter, chosen_arguments
from ruledeck.engine.runtime.values import (
    KNOWN,
    Piece,
    Player,
    Skip,
    Zone,
    is_move,
    owner_of,
    seats_seeing,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.ir.types import Member

if TYPE_CHECKING:
    from ruledeck.engine.runtime.machine import Machine

_MOST_EVENTS = 3000  # between two choices, so that an endless loop does not fill the memory
_OVERFLOW = events.Said("Much more happens than can be told")

Projection = Callable[[Formatter], GameEvent | None]


class Observer(Protocol):
    """Takes one seat's events in place of the log, and decides chance. `resample` replays so."""

    seat: int

    def see(self, machine: Machine, event: GameEvent, pieces: Sequence[Piece]) -> None:
        """`pieces` are those that the event is about, in its order, whether known or not."""

    def left(self, machine: Machine, pieces: Sequence[Piece], source: Zone) -> None:
        """These pieces have just been seen to leave this zone."""

    def roll(self, sides: int) -> int: ...

    def pick(self, machine: Machine, items: Sequence[Value]) -> int: ...

    def order(self, machine: Machine, pieces: Sequence[Piece]) -> Sequence[int]: ...


def _record(machine: Machine, project: Projection, pieces: Sequence[Piece] = ()) -> None:
    machine.events_since_choice += 1
    if machine.events_since_choice > _MOST_EVENTS:
        return
    if machine.events_since_choice == _MOST_EVENTS:
        project = lambda _: _OVERFLOW  # noqa: E731
    program, heap, observer = machine.program, machine.heap, machine.observer
    if observer:
        if event := project(Formatter(program, heap, observer.seat)):
            observer.see(machine, event, pieces)
        return
    seats = (*range(len(program.players)), None)
    by_seat = tuple([project(Formatter(program, heap, seat)) for seat in seats])
    machine.events = machine.events or (), events.Entry(by_seat, machine.line)


def _is_among(formatter: Formatter, seats: int) -> bool:
    return formatter.seat is None or bool(seats >> formatter.seat & 1)


def seats_of(players: Iterable[Player]) -> int:
    seats = 0
    for player in players:
        seats |= player.bit
    return seats


# What a seat sees of a zone, a piece and a variable


def zone_name(formatter: Formatter, zone: Zone) -> str:
    """`hand`, `stack 2`, `Black deck`."""
    name = zone.declared.name.replace("_", " ")
    if not zone.declared.keys:
        return name
    key = formatter.text(zone.key)
    if type(zone.key) is Player:
        return f"{name} for {key}" if zone.holder else f"{key}'s {name}"
    return f"{key} {name}" if isinstance(zone.key, Member | str) else f"{name} {key}"


def zone_title(formatter: Formatter, zone: Zone) -> str:
    """`B's hand`, `the deck`, `cell e4`."""
    name = zone_name(formatter, zone)
    if zone.holder:
        return f"{formatter.text(zone.holder)}'s {name}"
    return name if zone.declared.keys and not isinstance(zone.key, Member | str) else f"the {name}"


def _seen_zone(formatter: Formatter, zone: Zone) -> SeenZone:
    seen = formatter.program.seen_zones.get(zone)
    if seen is None:
        declared, owner = zone.declared, owner_of(formatter.heap, zone)
        key = formatter.text(zone.key) if declared.keys else None
        seat = owner.seat if owner else None
        seen = SeenZone(declared.name, key, seat, zone_title(formatter, zone), declared.quiet)
        if not zone.is_nested:  # it reads the same to every seat, and always will
            formatter.program.seen_zones[zone] = seen
    return seen


def sees_var(formatter: Formatter, var: model.Var, holder: Player | Piece | None) -> bool:
    level = formatter.program.levels[var]
    if formatter.seat is None or level == "public":
        return True
    if level is None:
        return type(holder) is Piece and formatter.knows(holder)
    owner = owner_of(formatter.heap, formatter.heap[holder.at]) if type(holder) is Piece else holder
    is_owner = type(owner) is Player and owner.seat == formatter.seat
    return is_owner if level == "private" else level == "outward" and not is_owner


def is_initial(formatter: Formatter, var: model.Var, value: Value) -> bool:
    if value in ((), {}):
        return True
    fixed = formatter.program.walker.fixed
    return isinstance(var.initial, ir.FixedExpr) and bool(fixed(var.initial) == value)


def gives_kind_away(formatter: Formatter, place: model.Place, piece: Piece) -> bool:
    """Whether showing an unused variable or zone would only tell an unknown piece from others."""
    zone = formatter.heap[piece.at]
    if formatter.knows(piece) or (zone and zone.kind and place.holder in zone.kind.lineage()):
        return False
    if isinstance(place, model.Var):
        value = formatter.heap[piece.at + piece.design.shape.offsets[place]]
        return is_initial(formatter, place, value)
    return not any(formatter.heap[z.at] for z in zones_of(piece.zones) if z.declared is place)


def _worded(formatter: Formatter, value: Value) -> str:
    """For what the log does not tell, so a faulty `shown as` must not stop the game."""
    with suppress(*FAILURES):
        return formatter.text(value)
    return ""


def _seen_piece(formatter: Formatter, piece: Piece) -> SeenPiece:
    shape, heap = piece.design.shape, formatter.heap
    variables = tuple([
        (var.name, _worded(formatter, heap[piece.at + shape.offsets[var]]))
        for var in shape.vars
        if sees_var(formatter, var, piece) and not gives_kind_away(formatter, var, piece)
    ])  # fmt: skip
    if formatter.knows(piece):
        return SeenPiece(formatter.name(piece), piece.design.name, variables)
    return SeenPiece(None, None, variables)


def _seen_pieces(formatter: Formatter, pieces: Sequence[Piece]) -> tuple[SeenPiece, ...]:
    return tuple([_seen_piece(formatter, piece) for piece in pieces])


def _picks(
    machine: Machine, formatter: Formatter, pieces: Sequence[Piece]
) -> tuple[int | None, ...]:
    if formatter.seat is None:
        return ()
    unseen = [piece for piece, seats in machine.picked_unseen if seats >> formatter.seat & 1]
    found = [unseen.index(p) if p in unseen and formatter.knows(p) else None for p in pieces]
    return tuple(found) if any(number is not None for number in found) else ()


# Questions and answers


def asked(machine: Machine) -> None:
    def project(formatter: Formatter) -> GameEvent:
        if formatter.seat in (None, machine.player):
            with suppress(*FAILURES):  # whoever shows the question reports a fault in its words
                moves = tuple(map(machine.answer_text, range(len(machine.answers))))
                return events.Asked(machine.player, machine.prompt, moves)
        return events.Asked(machine.player)

    assert machine.question
    machine.line = machine.question.node.span
    _record(machine, project)


def answer_kind(machine: Machine, answer: Value) -> Literal["action", "decline", "choice", "skip"]:
    if is_move(answer):
        is_decline = machine.program.rules.prelude["Decline"] in answer[0].tags
        return "decline" if is_decline else "action"
    return "skip" if type(answer) is Skip else "choice"


def _parts(answer: Value) -> list[Value]:
    return [answer[0].name, *chosen_arguments(answer)] if is_move(answer) else [answer]


def pieces_named(value: Value) -> list[Piece]:
    """Those that are words of an answer, in order."""
    if type(value) is tuple and not is_move(value):
        return [piece for item in value for piece in pieces_named(item)]
    return [value] if type(value) is Piece else []


def pieces_of_answer(answer: Value) -> list[Piece]:
    return pieces_named(tuple(_parts(answer)))


def _seats_shown(machine: Machine, piece: Piece) -> int:
    """An onlooker cannot tell which card of a private hand was picked, even if they know some."""
    heap = machine.heap
    zone = heap[piece.at]
    if zone and zone.level == "private":
        return seats_seeing(heap, zone)
    return heap[piece.at + KNOWN]  # type: ignore[no-any-return]


def _overheard(machine: Machine, formatter: Formatter, value: Value) -> Word:
    if type(value) is tuple and not is_move(value):
        return tuple([_overheard(machine, formatter, item) for item in value])
    if type(value) is Piece and not _is_among(formatter, _seats_shown(machine, value)):
        zone = machine.heap[value.at]
        return _seen_zone(formatter, zone) if zone else None
    return formatter.argument(value)


def overheard(machine: Machine, formatter: Formatter, seat: int, answer: Value) -> events.Answered:
    """What another seat is told of an answer that is no secret."""
    words = tuple([_overheard(machine, formatter, part) for part in _parts(answer)])
    return events.Answered(seat, answer_kind(machine, answer), words)


def pieces_in(machine: Machine, seat: int, words: Word) -> list[Piece]:
    """All the pieces in the zones that stand in these words for pieces that were not shown."""
    formatter, heap = machine.formatter(seat), machine.heap
    named, pending = set(), [words]
    for word in pending:  # it grows by the words of each list
        if isinstance(word, tuple):
            pending += word
        else:
            named.add(word)
    zones = (zone for zone in places.all_zones(machine.program, heap) if heap[zone.at])
    return [
        piece for zone in zones if _seen_zone(formatter, zone) in named for piece in heap[zone.at]
    ]


def _note_picks(machine: Machine, seat: int, answer: Value) -> None:
    onlookers = machine.program.everyone & ~(1 << seat)
    if answer_kind(machine, answer) == "action":
        machine.picked_unseen = ()
    for piece in pieces_of_answer(answer):
        if unshown := onlookers & ~_seats_shown(machine, piece):
            machine.picked_unseen += ((piece, unshown),)


def answered(machine: Machine, index: int, is_secret: bool) -> None:
    seat, answer = machine.player, machine.answers[index]

    def project(formatter: Formatter) -> GameEvent:
        if formatter.seat in (None, seat):
            prompt = "" if is_move(answer) else machine.prompt
            kind = answer_kind(machine, answer)
            return events.Answered(seat, kind, (machine.answer_text(index),), prompt)
        if is_secret:
            return events.Answered(seat, "secret", None)
        return overheard(machine, formatter, seat, answer)

    assert machine.question
    machine.line = machine.question.node.span
    if not is_secret:
        _note_picks(machine, seat, answer)
    _record(machine, project, pieces_of_answer(answer))


def shown(machine: Machine, move: Value) -> None:
    """A move that was picked in secret is told to the others."""
    seat = move[1].seat

    def project(formatter: Formatter) -> GameEvent | None:
        return None if formatter.seat in (None, seat) else overheard(machine, formatter, seat, move)

    _note_picks(machine, seat, move)
    _record(machine, project, pieces_of_answer(move))


def timed_out(machine: Machine, seat: int) -> None:
    _record(machine, lambda _: events.Answered(seat, "time out", ()))


# The rest of what happens


def said(
    machine: Machine,
    kind: Literal["say", "announce", "trace"],
    text: Value,
    viewers: Iterable[Player] | None = None,
) -> None:
    seats = machine.program.everyone if viewers is None else seats_of(viewers)

    def project(formatter: Formatter) -> GameEvent | None:
        return events.Said(formatter.text(text), kind) if _is_among(formatter, seats) else None

    _record(machine, project)


def phase_arguments(
    formatter: Formatter, phase: model.Routine, frame: Sequence[Value]
) -> list[str]:
    return [formatter.argument(value) for value in frame[: len(phase.parameters)]]


def entered(machine: Machine, phase: model.Routine, frame: Sequence[Value]) -> None:
    machine.line = phase.span
    _record(
        machine, lambda f: events.PhaseEntered(phase.name, (*phase_arguments(f, phase, frame),))
    )


def rolled(machine: Machine, sides: int, face: int, seats: int) -> None:
    _record(machine, lambda f: events.Rolled(sides, face if _is_among(f, seats) else None))


def ended(machine: Machine) -> None:
    result = machine.result
    assert result
    _record(
        machine,
        lambda _: events.Ended(result.ending, result.winners, result.scores, result.is_loss),
    )


def moved(
    machine: Machine,
    pieces: Sequence[Piece],
    before: Sequence[tuple[Zone, Sequence[Piece]]],
    destination: Zone,
    to_bottom: bool,
) -> None:
    """`before` has the zone that each piece left, and what was in it."""
    for (source, contents), pairs in groupby(zip(before, pieces, strict=True), lambda p: p[0]):
        group = [piece for _, piece in pairs]
        _moved(machine, group, source, contents, destination, to_bottom)
    _reveal_contents(machine, pieces)
    # A piece that has not come straight into view is no longer tied to the answer that named it.
    picked = machine.picked_unseen
    machine.picked_unseen = tuple([(None if p in pieces else p, seats) for p, seats in picked])


def _moved(
    machine: Machine,
    pieces: list[Piece],
    source: Zone,
    contents: Sequence[Piece],
    destination: Zone,
    to_bottom: bool,
) -> None:
    def project(formatter: Formatter) -> GameEvent:
        return events.Moved(
            _seen_pieces(formatter, pieces),
            _seen_zone(formatter, source),
            _seen_zone(formatter, destination),
            to_bottom,
            _picks(machine, formatter, pieces),
            _known_below(formatter, pieces, source, contents),
        )

    _record(machine, project, pieces)
    if machine.observer:
        machine.observer.left(machine, pieces, source)


def _known_below(
    formatter: Formatter, pieces: list[Piece], source: Zone, contents: Sequence[Piece]
) -> tuple[int, ...]:
    """A view shows where known pieces lie among unknown ones, so it shows this much of a move."""
    if _is_among(formatter, seats_seeing(formatter.heap, source)):
        return ()
    staying = [
        at for at, each in enumerate(contents) if formatter.knows(each) and each not in pieces
    ]
    if not staying:
        return ()
    positions = (contents.index(piece) for piece in pieces)
    return tuple([sum(at < position for at in staying) for position in positions])


def _reveal_contents(machine: Machine, pieces: Sequence[Piece]) -> None:
    """Whoever comes to know a piece may come to see what it holds."""
    for piece in pieces:
        for zone in zones_of(piece.zones) if piece.design.shape.has_inherited_sight else ():
            if held := machine.heap[zone.at]:
                _revealed(machine, held, zone, seats_seeing(machine.heap, zone), ())
                _reveal_contents(machine, held)


def revealed(machine: Machine, pieces: Sequence[Piece], seats: int) -> None:
    """Call it once they are known; `seats` are those to whom they were revealed."""
    viewers = tuple(player.seat for player in machine.program.players if player.bit & seats)
    for zone, group in groupby(pieces, lambda piece: machine.heap[piece.at]):
        if zone:
            _revealed(machine, list(group), zone, seats, viewers)
    _reveal_contents(machine, pieces)


def _revealed(
    machine: Machine, pieces: Sequence[Piece], zone: Zone, seats: int, viewers: tuple[int, ...]
) -> None:
    def project(formatter: Formatter) -> GameEvent | None:
        if not _is_among(formatter, seats):
            return None
        seen, picks = _seen_pieces(formatter, pieces), _picks(machine, formatter, pieces)
        return events.Revealed(seen, _seen_zone(formatter, zone), viewers, picks)

    _record(machine, project, pieces)


def concealed(machine: Machine, pieces: Sequence[Piece], seats: int) -> None:
    """Call it while they are still known."""

    def project(formatter: Formatter) -> GameEvent | None:
        if formatter.seat is None or not _is_among(formatter, seats):
            return None
        zones = ((piece, machine.heap[piece.at]) for piece in pieces if formatter.knows(piece))
        lost = [
            p for p, z in zones if z and not _is_among(formatter, seats_seeing(machine.heap, z))
        ]
        return events.Concealed(_seen_pieces(formatter, lost)) if lost else None

    _record(machine, project)


def _kind(formatter: Formatter, piece: Piece) -> str | None:
    return str(piece.design.kind) if formatter.knows(piece) else None


def created(machine: Machine, piece: Piece, zone: Zone) -> None:
    def project(formatter: Formatter) -> GameEvent:
        seen = _seen_piece(formatter, piece)
        return events.Created(seen, _seen_zone(formatter, zone), _kind(formatter, piece))

    _record(machine, project, (piece,))


def destroyed(machine: Machine, piece: Piece) -> None:
    """Call it while the piece is still there."""

    def project(formatter: Formatter) -> GameEvent:
        seen = _seen_piece(formatter, piece)
        return events.Destroyed(seen, _seen_zone(formatter, zone), _kind(formatter, piece))

    zone = machine.heap[piece.at]
    if zone:
        _record(machine, project, (piece,))


def shuffled(machine: Machine, zone: Zone) -> None:
    contents, seats = machine.heap[zone.at], seats_seeing(machine.heap, zone)

    def project(formatter: Formatter) -> GameEvent:
        order = _seen_pieces(formatter, contents) if _is_among(formatter, seats) else ()
        return events.Shuffled(_seen_zone(formatter, zone), order)

    machine.picked_unseen = ()
    _record(machine, project, contents)


def slid(machine: Machine, piece: Piece, zone: Zone, position: int) -> None:
    def project(formatter: Formatter) -> GameEvent:
        told = position if formatter.knows(piece) else None
        return events.Slid(_seen_piece(formatter, piece), _seen_zone(formatter, zone), told)

    _record(machine, project, (piece,))


def changed(
    machine: Machine, var: model.Var, holder: Player | Piece | None, old: Value, new: Value
) -> None:
    def project(formatter: Formatter) -> GameEvent | None:
        if not sees_var(formatter, var, holder):
            return None
        word = partial(_worded, formatter) if var.quiet else formatter.text
        before, after = _plain(old, partial(_worded, formatter)), _plain(new, word)
        entries = tuple([(word(key), word(value)) for key, value in _new_entries(old, new)])
        name = word(holder) if holder else None
        return events.Changed(name, var.name, before, after, var.quiet, entries)

    if old != new:
        _record(machine, project)


def _plain(value: Value, word: Callable[[Value], str]) -> Plain:
    return value if type(value) is int or type(value) is bool else word(value)


def _new_entries(old: Value, new: Value) -> list[tuple[Value, Value]]:
    if isinstance(old, dict) and isinstance(new, dict) and len(new) >= len(old):
        return [(key, value) for key, value in new.items() if old.get(key) != value]
    return []

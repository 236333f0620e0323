"""Makes, moves and destroys pieces, keeping track of who knows each and which hooks are in force."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ruledeck import limits
from ruledeck.check import model
from ruledeck.engine.layout import Shape, enlisted
from ruledeck.engine.primitives import Fault, room_for, spend
from ruledeck.engine.values import (
    KNOWN,
    MIXED,
    PIECES,
    REFERRERS,
    TWINS,
    Design,
    Heap,
    Piece,
    Player,
    Zone,
    sight_into,
    zones_of,
)

if TYPE_CHECKING:
    from ruledeck.engine.program import Program


def lay_out_zones(
    program: Program, heap: Heap, shape: Shape, holder: Player | Piece | None
) -> tuple[Any, ...]:
    """A holder's zones, empty. Indexed ones get slots at the end of the heap."""
    zones: list[Any] = []
    for declared in shape.zones:
        level = program.levels[declared]
        sights = {"public": program.everyone, "hidden": 0}
        sight = (
            holder.bit if level == "private" and type(holder) is Player else sights.get(level or "")
        )
        if declared.keys is None:
            at = (holder.at if holder else 0) + shape.offsets[declared]
            heap[at] = ()
            zones.append(Zone(at, declared, declared.kind, holder, None, level, sight))
        else:
            keys = spend(heap, program.keys[declared])
            places = enumerate(keys, len(heap))
            zones.append(
                {k: Zone(at, declared, declared.kind, holder, k, level, sight) for at, k in places}
            )
            heap += [()] * len(keys)
    return tuple(zones)


def fill(program: Program, heap: Heap, shape: Shape, holder: Player | Piece | None) -> None:
    """Gives a holder's variables and zones their starting values."""
    for var in shape.vars:
        heap[(holder.at if holder else 0) + shape.offsets[var]] = program.initials[var](
            heap, holder
        )
    for zone in zones_of(holder.zones if holder else program.zones):
        if zone.declared.initial:
            create(program, heap, program.initials[zone.declared](heap, holder), zone)


def create(program: Program, heap: Heap, designs: Sequence[Design], zone: Zone) -> list[Piece]:
    room_for(len(heap[PIECES]) + len(designs))
    spend(heap, (*designs, *heap[PIECES][::50]))
    if len(heap) > 100 * limits.ITEMS:
        raise Fault("too many items: this game has made more pieces than fit in memory")
    if zone.sight is None:
        _check_holder(heap, zone, ())
    made = []
    for design in designs:
        piece = Piece(len(heap), design)
        if zone.kind not in design.kinds:
            raise _misfit(design, zone)
        heap += [zone, sight_into(heap, zone), zone, *[None] * (design.shape.width - 3)]
        piece.zones = lay_out_zones(program, heap, design.shape, piece)
        for slot, hook in (*design.standing, *design.watched.get(zone.declared, ())):
            heap[slot] = enlisted(heap[slot], hook, piece)
        made.append(piece)
    heap[zone.at] += tuple(made)
    heap[PIECES] += tuple(made)
    heap[REFERRERS] += tuple(piece for piece in made if piece.design.shape.refers)
    if not heap[TWINS]:
        heap[TWINS] = len({piece.design for piece in heap[PIECES]}) < len(heap[PIECES])
    for piece in made:
        fill(program, heap, piece.design.shape, piece)
    return made


def destroy(heap: Heap, piece: Piece) -> None:
    zone = heap[piece.at]
    if zone is None:
        raise Fault(piece, " has already been destroyed")
    if held := next((inner for inner in zones_of(piece.zones) if heap[inner.at]), None):
        raise Fault(piece, f" cannot be destroyed while its `{held.declared.name}` holds pieces")
    spend(heap, heap[PIECES][::50])
    for address in (zone.at, PIECES, REFERRERS) if piece.design.shape.refers else (zone.at, PIECES):
        index = heap[address].index(piece)
        heap[address] = heap[address][:index] + heap[address][index + 1 :]
    design = piece.design
    discharge(heap, piece, [*design.standing, *design.watched.get(zone.declared, ())])
    heap[piece.at] = None


def discharge(heap: Heap, piece: Piece, hooks: Sequence[tuple[int, model.Hook]]) -> None:
    for slot, hook in hooks:
        heap[slot] = tuple([entry for entry in heap[slot] if entry != (hook, piece)])


def _misfit(thing: Piece | Design, zone: Zone) -> Fault:
    return Fault(thing, " cannot go in ", zone, f", which holds only {zone.kind} pieces")


def _check_holder(heap: Heap, zone: Zone, moving: Sequence[Piece]) -> None:
    holder = zone.holder
    while type(holder) is Piece:
        if holder in moving:
            raise Fault(holder, " cannot be put inside itself")
        if heap[holder.at] is None:
            raise Fault(holder, " has been destroyed, so its zones can hold nothing")
        holder = heap[holder.at].holder


def place(heap: Heap, piece: Piece, zone: Zone, everyone: int, to_bottom: bool = False) -> None:
    at, design = piece.at, piece.design
    source = heap[at]
    if source is None:
        raise Fault(piece, " has been destroyed, so it cannot move")
    if zone.kind not in design.kinds:
        raise _misfit(piece, zone)
    if type(zone.holder) is Piece:
        _check_holder(heap, zone, (piece,))
    left = heap[source.at]
    if left[-1] is piece:
        left = left[:-1]
    else:
        index = left.index(piece)
        left = left[:index] + left[index + 1 :]
    if len(left) > 1000 or len(heap[zone.at]) > 1000:
        spend(heap, left[::100] + heap[zone.at][::100])
    heap[source.at] = left
    heap[zone.at] = (piece, *heap[zone.at]) if to_bottom else (*heap[zone.at], piece)
    heap[at] = zone
    sight = zone.sight
    if sight is None:
        sight = sight_into(heap, zone)
    if sight != everyone and source.level == "private" and left:
        _lose_track(heap, (piece, *left), everyone & ~sight & ~sight_into(heap, source))
    if piece.zones:
        learn(heap, piece, sight)
    else:
        heap[at + KNOWN] |= sight
    if design.watched:
        _change_zone(heap, piece, source.declared, zone.declared)


def place_all(
    heap: Heap, pieces: Sequence[Piece], zone: Zone, everyone: int, to_bottom: bool
) -> None:
    source = heap[pieces[0].at] if pieces else None
    if source is None or source is zone or pieces != heap[source.at][-len(pieces) :]:
        if source is None or source is zone or pieces != heap[source.at][: -len(pieces) - 1 : -1]:
            for piece in pieces:
                place(heap, piece, zone, everyone, to_bottom)
            return
    # They are the top of one zone, as when dealing, so they can go together.
    if type(zone.holder) is Piece:
        _check_holder(heap, zone, pieces)
    kind = zone.kind
    for piece in pieces:
        if kind not in piece.design.kinds:
            raise _misfit(piece, zone)
    heap[source.at] = left = heap[source.at][: -len(pieces)]
    heap[zone.at] = (*pieces[::-1], *heap[zone.at]) if to_bottom else (*heap[zone.at], *pieces)
    sight = sight_into(heap, zone)
    if left and source.level == "private":
        _lose_track(heap, (*pieces, *left), everyone & ~sight & ~sight_into(heap, source))
    for piece in spend(heap, tuple(pieces)):
        heap[piece.at] = zone
        if piece.zones:
            learn(heap, piece, sight)
        else:
            heap[piece.at + KNOWN] |= sight
        if piece.design.watched:
            _change_zone(heap, piece, source.declared, zone.declared)


def _change_zone(heap: Heap, piece: Piece, source: model.Zone, destination: model.Zone) -> None:
    watched = piece.design.watched
    discharge(heap, piece, watched.get(source, ()))
    for slot, hook in watched.get(destination, ()):
        heap[slot] = enlisted(heap[slot], hook, piece)


def _lose_track(heap: Heap, pieces: Sequence[Piece], seats: int) -> None:
    for piece in pieces:
        if heap[piece.at + KNOWN] & seats:
            forget(heap, piece, seats)


def learn(heap: Heap, piece: Piece, seats: int) -> None:
    heap[piece.at + KNOWN] |= seats
    for zone in zones_of(piece.zones):
        if zone.sight is None:
            for held in heap[zone.at]:
                learn(heap, held, sight_into(heap, zone))


def forget(heap: Heap, piece: Piece, seats: int) -> None:
    """Those of these seats that cannot see into the piece's zone no longer know it."""
    if zone := heap[piece.at]:
        heap[piece.at + KNOWN] &= ~seats | sight_into(heap, zone)
    for inner in zones_of(piece.zones):
        if inner.level is None:
            for held in heap[inner.at]:
                forget(heap, held, seats)


def reorder(heap: Heap, zone: Zone, order: Sequence[int], everyone: int) -> None:
    """Shuffles a zone into this order of its present positions."""
    contents = heap[zone.at]
    heap[zone.at] = tuple([contents[index] for index in order])
    sight = sight_into(heap, zone)
    for piece in spend(heap, contents):
        heap[piece.at + MIXED] = zone
        if piece.zones:
            forget(heap, piece, everyone)
        elif len(contents) > 1:
            heap[piece.at + KNOWN] = sight

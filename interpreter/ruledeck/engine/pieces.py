"""Makes, moves and destroys pieces, tracking who knows each and which hooks are in force."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from ruledeck import limits
from ruledeck.engine.layout import Shape, enlisted
from ruledeck.engine.primitives import room_for, spend
from ruledeck.engine.values import (
    KNOWN,
    MIXED,
    PIECES,
    TWINS,
    Design,
    Fault,
    Heap,
    Piece,
    Player,
    Zone,
    sight_into,
    zones_of,
)
from ruledeck.ir import model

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


def fill_vars(program: Program, heap: Heap, shape: Shape, holder: Player | Piece | None) -> None:
    for var in shape.vars:
        heap[(holder.at if holder else 0) + shape.offsets[var]] = program.initials[var](
            heap, holder
        )


def fill_zones(program: Program, heap: Heap, _: Shape, holder: Player | Piece | None) -> None:
    for zone in zones_of(holder.zones if holder else program.zones):
        if zone.declared.initial:
            designs = program.initials[zone.declared](heap, holder)
            create(program, heap, without_removed(designs), zone)


def without_removed(designs: Sequence[Design]) -> tuple[Design, ...]:
    """Leaves out the cards that `remove card` names."""
    return tuple([design for design in designs if not (design.card and design.card.removed)])


def create(program: Program, heap: Heap, designs: Sequence[Design], zone: Zone) -> list[Piece]:
    room_for(len(heap[PIECES]) + len(designs))
    spend(heap, (*designs, *heap[PIECES][::50]))
    if len(heap) > 100 * limits.ITEMS:
        raise Fault("too many items: this game has made more pieces than fit in memory")
    if zone.is_nested:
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
    for address in {address for piece in made for address in piece.design.shape.lists}:
        heap[address] += tuple([piece for piece in made if address in piece.design.shape.lists])
    if not heap[TWINS]:
        heap[TWINS] = len({piece.design for piece in heap[PIECES]}) < len(heap[PIECES])
    for piece in made:
        fill_vars(program, heap, piece.design.shape, piece)
        if piece.zones:
            fill_zones(program, heap, piece.design.shape, piece)
    return made


def destroy(heap: Heap, piece: Piece) -> None:
    zone = heap[piece.at]
    if zone is None:
        raise Fault(piece, " has already been destroyed")
    if held := next((inner for inner in zones_of(piece.zones) if heap[inner.at]), None):
        raise Fault(piece, f" cannot be destroyed while its `{held.declared.name}` holds pieces")
    spend(heap, heap[PIECES][::50])
    for address in (zone.at, *piece.design.shape.lists):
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
    at, design, sight = piece.at, piece.design, zone.sight
    source = heap[at]
    if source is None:
        raise Fault(piece, " has been destroyed, so it cannot move")
    if zone.kind not in design.kinds:
        raise _misfit(piece, zone)
    if zone.is_nested:
        _check_holder(heap, zone, (piece,))
    if sight is None:
        sight = sight_into(heap, zone)
    left = [*heap[source.at]]
    left.remove(piece)
    heap[source.at] = tuple(left)
    there = heap[zone.at] = (piece,) + heap[zone.at] if to_bottom else heap[zone.at] + (piece,)
    heap[at] = zone
    if len(left) + len(there) > 1000:
        spend(heap, (*left[::100], *there[::100]))
    if sight != everyone and source.level == "private" and left:
        _lose_track(heap, (piece, *left), everyone & ~sight & ~sight_into(heap, source))
    heap[at + KNOWN] |= sight
    if design.is_elaborate:
        _arrive(heap, piece, source, zone, sight)


def place_all(
    heap: Heap, pieces: tuple[Piece, ...], zone: Zone, everyone: int, to_bottom: bool
) -> None:
    if not pieces:
        return
    source, count = heap[pieces[0].at], len(pieces)
    contents = heap[source.at] if source and source is not zone else ()
    if not contents or (pieces != contents[-count:] and pieces != contents[: -count - 1 : -1]):
        for piece in pieces:
            place(heap, piece, zone, everyone, to_bottom)
        return
    # They are the top of one zone, as when dealing, so they can go together.
    if zone.is_nested:
        _check_holder(heap, zone, pieces)
    if zone.kind is not source.kind:
        for piece in pieces:
            if zone.kind not in piece.design.kinds:
                raise _misfit(piece, zone)
    heap[source.at] = left = contents[:-count]
    heap[zone.at] = pieces[::-1] + heap[zone.at] if to_bottom else heap[zone.at] + pieces
    sight = sight_into(heap, zone)
    if left and source.level == "private":
        _lose_track(heap, pieces + left, everyone & ~sight & ~sight_into(heap, source))
    for piece in pieces if count < 64 else spend(heap, pieces):
        at = piece.at
        heap[at] = zone
        heap[at + KNOWN] |= sight
        if piece.design.is_elaborate:
            _arrive(heap, piece, source, zone, sight)


def _arrive(heap: Heap, piece: Piece, source: Zone, destination: Zone, sight: int) -> None:
    """What else changes when a piece that holds others, or bears hooks, has moved."""
    if piece.design.shape.passes_on_sight:
        learn(heap, piece, sight)
    if watched := piece.design.watched:
        discharge(heap, piece, watched.get(source.declared, ()))
        for slot, hook in watched.get(destination.declared, ()):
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
    if len(contents) < 2:
        return
    heap[zone.at] = itemgetter(*order)(contents)
    sight = sight_into(heap, zone)
    for piece in spend(heap, contents):
        at = piece.at
        heap[at + MIXED] = zone
        heap[at + KNOWN] = sight
        if piece.zones:
            forget(heap, piece, everyone)

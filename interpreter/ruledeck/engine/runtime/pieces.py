"""Makes, moves and destroys pieces, tracking who knows each and which hooks are in force."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from ruledeck import limits
from ruledeck.engine.runtime.layout import Shape, with_hook
from ruledeck.engine.runtime.primitives import charge, charge_steps
from ruledeck.engine.runtime.values import (
    HAS_COPIES,
    KNOWN,
    PIECE_SLOTS,
    PIECES,
    SHUFFLED_IN,
    Design,
    Heap,
    Piece,
    Player,
    Zone,
    Zones,
    seats_seeing,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir.operations import Fault, Value, check_size

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program


_MOST_HEAP_SLOTS = 100 * limits.ITEMS
# Making or destroying a piece copies the list of all pieces, and moving one copies two zones.
_LISTED_IN_A_STEP = 50
_MOVED_PAST_IN_A_STEP = 100
LARGE_ZONES = 1000  # pieces in the two zones, from which a move is charged
LARGE_DEAL = 64  # pieces moved together, from which each is charged


def _steps_for(count: int, in_a_step: int) -> int:
    return math.ceil(count / in_a_step)


def _fixed_sight(
    program: Program, level: model.Level | None, holder: Player | Piece | None
) -> int | None:
    if level == "public":
        return program.everyone
    if level == "hidden":
        return 0
    if level == "private" and type(holder) is Player:
        return holder.bit
    if level == "outward" and type(holder) is Player:
        return program.everyone & ~holder.bit
    return None


def lay_out_zones(
    program: Program, heap: Heap, shape: Shape, holder: Player | Piece | None
) -> Zones:
    """A holder's zones, empty. Indexed ones get slots at the end of the heap."""
    zones: list[Zone | dict[Value, Zone]] = []
    for declared in shape.zones:
        level = program.levels[declared]
        sight = _fixed_sight(program, level, holder)
        if declared.keys is None:
            at = (holder.at if holder else 0) + shape.offsets[declared]
            heap[at] = ()
            zones.append(
                Zone(at, declared, declared.kind, holder, None, level, sight, program.everyone)
            )
        else:
            keys = charge(heap, program.keys[declared])
            places = enumerate(keys, len(heap))
            zones.append(
                {
                    k: Zone(at, declared, declared.kind, holder, k, level, sight, program.everyone)
                    for at, k in places
                }
            )
            heap += [()] * len(keys)
    return tuple(zones)


def fill_vars(program: Program, heap: Heap, shape: Shape, holder: Player | Piece | None) -> None:
    at = holder.at if holder else 0
    for var in shape.vars:
        heap[at + shape.offsets[var]] = program.evaluator.initials[var](heap, holder)


def fill_zones(program: Program, heap: Heap, zones: Sequence[Zone]) -> None:
    for zone in zones:
        if zone.declared.initial:
            designs = program.evaluator.initials[zone.declared](heap, zone.holder)
            create(program, heap, without_removed(designs), zone)


def without_removed(designs: Sequence[Design]) -> tuple[Design, ...]:
    """Leaves out the cards that `remove card` names."""
    return tuple([design for design in designs if not (design.card and design.card.removed)])


def create(program: Program, heap: Heap, designs: Sequence[Design], zone: Zone) -> list[Piece]:
    check_size(len(heap[PIECES]) + len(designs))
    charge_steps(heap, len(designs) + _steps_for(len(heap[PIECES]), _LISTED_IN_A_STEP))
    if len(heap) > _MOST_HEAP_SLOTS:
        raise Fault("too many items: this game has made more pieces than fit in memory")
    if zone.is_nested:
        _check_holder(heap, zone, ())
    made = []
    for design in designs:
        piece = Piece(len(heap), design)
        if zone.kind not in design.kinds:
            raise _misfit(design, zone)
        heap += [zone, seats_seeing(heap, zone), zone]  # LOCATION, KNOWN and SHUFFLED_IN
        heap += [None] * (design.shape.width - PIECE_SLOTS)
        piece.zones = lay_out_zones(program, heap, design.shape, piece)
        add_hooks(heap, piece, hooks_in(design, zone))
        made.append(piece)
    heap[zone.at] += tuple(made)
    for address in {address for piece in made for address in piece.design.shape.lists}:
        heap[address] += tuple([piece for piece in made if address in piece.design.shape.lists])
    if not heap[HAS_COPIES]:
        heap[HAS_COPIES] = len({piece.design for piece in heap[PIECES]}) < len(heap[PIECES])
    for piece in made:
        fill_vars(program, heap, piece.design.shape, piece)
        if piece.zones:
            fill_zones(program, heap, zones_of(piece.zones))
    return made


def destroy(heap: Heap, piece: Piece) -> None:
    zone = heap[piece.at]
    if zone is None:
        raise Fault(piece, " has already been destroyed")
    if held := next((inner for inner in zones_of(piece.zones) if heap[inner.at]), None):
        raise Fault(piece, f" cannot be destroyed while its `{held.declared.name}` holds pieces")
    charge_steps(heap, _steps_for(len(heap[PIECES]), _LISTED_IN_A_STEP))
    for address in (zone.at, *piece.design.shape.lists):
        index = heap[address].index(piece)
        heap[address] = heap[address][:index] + heap[address][index + 1 :]
    design = piece.design
    remove_hooks(heap, piece, hooks_in(design, zone))
    for reset in design.on_leaving.get(zone.declared, ()):
        reset(heap, piece)
    heap[piece.at] = None


def hooks_in(design: Design, zone: Zone) -> list[tuple[int, model.Hook]]:
    """Those that its pieces bear while they are in this zone."""
    return [*design.permanent_hooks, *design.zone_hooks.get(zone.declared, ())]


def add_hooks(heap: Heap, piece: Piece, hooks: Sequence[tuple[int, model.Hook]]) -> None:
    for slot, hook in hooks:
        heap[slot] = with_hook(heap[slot], hook, piece)


def remove_hooks(heap: Heap, piece: Piece, hooks: Sequence[tuple[int, model.Hook]]) -> None:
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
    """Those of `everyone` who see neither end of the move may lose track of pieces."""
    at = piece.at
    design = piece.design
    sight = zone.sight
    source = heap[at]
    if source is None:
        raise Fault(piece, " has been destroyed, so it cannot move")
    if zone.kind not in design.kinds:
        raise _misfit(piece, zone)
    if zone.is_nested:
        _check_holder(heap, zone, (piece,))
    if sight is None:
        sight = seats_seeing(heap, zone)
    left = [*heap[source.at]]
    left.remove(piece)
    heap[source.at] = tuple(left)
    there = heap[zone.at] = (piece,) + heap[zone.at] if to_bottom else heap[zone.at] + (piece,)
    heap[at] = zone
    if len(left) + len(there) > LARGE_ZONES:
        for count in (len(left), len(there)):
            charge_steps(heap, _steps_for(count, _MOVED_PAST_IN_A_STEP))
    if sight != everyone and source.level == "private" and left:
        _lose_track(heap, (piece, *left), everyone & ~sight & ~seats_seeing(heap, source))
    heap[at + KNOWN] |= sight
    if design.has_move_effects:
        arrive(heap, piece, source, zone, sight)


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
    sight = seats_seeing(heap, zone) if zone.sight is None else zone.sight
    if left and source.level == "private":
        _lose_track(heap, pieces + left, everyone & ~sight & ~seats_seeing(heap, source))
    if count >= LARGE_DEAL:
        charge_steps(heap, count)
    for piece in pieces:
        at = piece.at
        heap[at] = zone
        heap[at + KNOWN] |= sight
        if piece.design.has_move_effects:
            arrive(heap, piece, source, zone, sight)


def arrive(heap: Heap, piece: Piece, source: Zone, destination: Zone, sight: int) -> None:
    """What else changes when a piece that holds others, bears hooks or resets has moved."""
    if piece.design.shape.has_inherited_sight:
        learn(heap, piece, sight)
    if piece.design.on_leaving and source.declared is not destination.declared:
        for reset in piece.design.on_leaving.get(source.declared, ()):
            reset(heap, piece)
    if zone_hooks := piece.design.zone_hooks:
        remove_hooks(heap, piece, zone_hooks.get(source.declared, ()))
        add_hooks(heap, piece, zone_hooks.get(destination.declared, ()))


def _lose_track(heap: Heap, pieces: Sequence[Piece], seats: int) -> None:
    """Those who saw neither end of a move cannot tell which card left a private zone."""
    for piece in pieces:
        if heap[piece.at + KNOWN] & seats:
            forget(heap, piece, seats)


def learn(heap: Heap, piece: Piece, seats: int) -> None:
    heap[piece.at + KNOWN] |= seats
    for zone in zones_of(piece.zones):
        if zone.sight is None:
            for held in heap[zone.at]:
                learn(heap, held, seats_seeing(heap, zone))


def forget(heap: Heap, piece: Piece, seats: int) -> None:
    """Those of these seats that cannot see into the piece's zone no longer know it."""
    if zone := heap[piece.at]:
        heap[piece.at + KNOWN] &= ~seats | seats_seeing(heap, zone)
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
    sight = seats_seeing(heap, zone)
    for piece in charge(heap, contents):
        at = piece.at
        heap[at + SHUFFLED_IN] = zone
        heap[at + KNOWN] = sight
        if piece.zones:
            forget(heap, piece, everyone)

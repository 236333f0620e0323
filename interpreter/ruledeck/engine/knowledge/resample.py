"""Deals again what one seat cannot see.

Unknown pieces that were last shuffled together trade places, and every mention of a piece is
rewritten to whichever now stands in its place. The new deal depends only on the seed and on what
the seat knows, so a bot that searches it cannot cheat. It keeps the view, but not consistency with
history.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random

from attrs import evolve

from ruledeck.engine.runtime import chance, log, places
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import BOOKKEEPING, CODE, PENDING_HOOKS, RESULT, parameters_of
from ruledeck.engine.runtime.layout import Shape, with_hook
from ruledeck.engine.runtime.machine import Machine
from ruledeck.engine.runtime.pieces import remove_hooks
from ruledeck.engine.runtime.values import (
    PIECE_SLOTS,
    REFERRERS,
    SHUFFLED_IN,
    Heap,
    Piece,
    Zone,
    is_move,
    zones_of,
)
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Map, Value

_REDEALS = 20


def resampled(machine: Machine, seat: int, seed: int | None) -> Machine:
    random = Random(seed)
    for _ in range(_REDEALS):
        other = _without_past(machine, random)
        try:
            _redeal(other, seat, random)
            other.ask_again()
        except RuleError:  # this deal leaves the player to move with no answer
            continue
        return other
    return _without_past(machine, random)


def _without_past(machine: Machine, random: Random) -> Machine:
    other = machine.clone()
    other.script = None
    other.events = None
    other.history = None
    other.chance_counter = chance.first_counter(random.getrandbits(64))
    return other


def _redeal(machine: Machine, seat: int, random: Random) -> None:
    """Changes the state in place. The caller must ask the pending question afresh."""
    formatter = machine.formatter(seat)
    needs = _kinds_needed(machine)
    groups: dict[Value, list[Piece]] = {}
    for piece in _unknown(formatter, places.top_zones(machine.program)):
        if needs.get(piece, True) is not None:
            key = machine.heap[piece.at + SHUFFLED_IN], tuple(_outward(piece.design.shape))
            groups.setdefault(key, []).append(piece)
    swaps: dict[Value, Value] = {}
    for group in groups.values():
        swaps |= _dealt(machine.heap, group, needs, random)
    _rewrite(machine, {old: new for old, new in swaps.items() if old is not new})
    _redraw(machine.formatter(seat), random)


def _unknown(formatter: Formatter, zones: list[Zone]) -> Iterator[Piece]:
    """In the order of their places, which does not depend on what they are."""
    for zone in zones:
        for piece in formatter.heap[zone.at]:
            is_known = formatter.knows(piece)
            if not is_known:
                yield piece
            if piece.zones:
                inner = [z for z in zones_of(piece.zones) if is_known or z.level is not None]
                yield from _unknown(formatter, inner)


def _outward(shape: Shape) -> list[model.Place]:
    """The variables and zones that belong to a piece's place, rather than to its face."""
    return [place for place in shape.offsets if place.visibility.level is not None]


def _kinds_needed(machine: Machine) -> dict[Piece, t.Kind | None]:
    """The kind that a variable or parameter needs a piece to be; None if it must stay as it is."""
    needs: dict[Piece, t.Kind | None] = {}

    def note(value: Value, type: t.Type) -> None:
        type = t.present(type)
        if isinstance(value, Piece) and isinstance(type, t.Kind):
            known = needs.get(value, type)
            needs[value] = type if known and known in type.lineage() else known
        elif is_move(value):
            for parameter, argument in zip(value[0].parameters, value[1:], strict=False):
                note(argument, parameter.type)
        elif isinstance(type, t.ListType) and value:
            for item in value:
                note(item, type.item)
        elif isinstance(type, t.MapType) and value:
            for key, item in value.items():
                note(key, type.key)
                note(item, type.item)
        elif isinstance(type, t.RecordType) and value:
            for field, item in zip(type.fields.values(), value, strict=True):
                note(item, field.type)

    for piece in machine.heap[REFERRERS]:
        for index in piece.design.shape.printed_references:
            note(piece.printed[index], piece.design.shape.fields[index].type)
    for holder in places.holders(machine.program, machine.heap):
        for var, address in holder.variables if holder.shape.references else ():
            note(machine.heap[address], var.type)
    for frame in machine.frames:
        rule = frame[CODE].rule
        parameters = parameters_of(rule)
        for parameter, value in zip(parameters, frame, strict=False):
            note(value, parameter.type)
        if isinstance(rule, model.Hook) and rule.bearer:
            needs[frame[len(parameters)]] = None
    return needs


def _dealt(
    heap: Heap, group: list[Piece], needs: dict[Piece, t.Kind | None], random: Random
) -> dict[Piece, Piece]:
    """Maps each hidden piece to the one dealt into its position.

    The positions that need the narrowest kind are filled first, so that all can be.
    """
    pool = sorted(group, key=lambda piece: (piece.design.name, piece.at))
    random.shuffle(pool)
    wanted = {}
    for piece in group:
        kind, need = heap[piece.at].kind, needs.get(piece)
        wanted[piece] = (
            need if need and need in piece.design.kinds and kind in need.lineage() else kind
        )
    depths = {kind: len(kind.lineage()) for kind in set(wanted.values())}
    dealt = {}
    for piece in sorted(group, key=lambda piece: -depths[wanted[piece]]):
        index = len(pool) - 1
        while wanted[piece] not in pool[index].design.kinds:
            index -= 1
        dealt[piece] = pool.pop(index)
    return dealt


def _rewrite(machine: Machine, swaps: dict[Value, Value]) -> None:
    heap, layout, moves = machine.heap, machine.program.layout, []
    pieces = list(swaps)
    for old, new in list(swaps.items()):
        moves += [(old.at + offset, new.at + offset) for offset in range(PIECE_SLOTS)]
        for place in _outward(old.design.shape):
            if isinstance(place, model.Zone):
                index = layout.zone_index[place]
                pairs = zip(
                    zones_of((old.zones[index],)), zones_of((new.zones[index],)), strict=True
                )
                for old_zone, new_zone in pairs:
                    swaps[old_zone] = new_zone
                    moves.append((old_zone.at, new_zone.at))
            else:
                moves.append((old.at + layout.offsets[place], new.at + layout.offsets[place]))
        if old.design.zone_hooks:
            remove_hooks(heap, old, old.design.zone_hooks.get(heap[old.at].declared, ()))
    rewritten, first = _rewriter(swaps), layout.first_variable
    heap[first:] = [v if v is None or type(v) is int else rewritten(v) for v in heap[first:]]
    before = heap[:]
    for source, destination in moves:
        heap[destination] = before[source]
    for old in pieces:
        new = swaps[old]
        for slot, hook in new.design.zone_hooks.get(heap[new.at].declared, ()):
            heap[slot] = with_hook(heap[slot], hook, new)
    for frame in machine.frames:
        frame[:-BOOKKEEPING] = map(rewritten, frame[:-BOOKKEEPING])
        frame[RESULT] = rewritten(frame[RESULT])
    _reprint(machine, rewritten)


def _rewriter(swaps: dict[Value, Value]) -> Callable[[Value], Value]:
    def rewritten(value: Value) -> Value:
        sort = type(value)
        if sort is Piece or sort is Zone:
            return swaps.get(value, value)
        if isinstance(value, tuple):
            return sort([rewritten(item) for item in value]) if value else value
        return Map({rewritten(k): rewritten(v) for k, v in value.items()}) if sort is Map else value

    return rewritten


def _reprint(machine: Machine, swapped: Callable[[Value], Value]) -> None:
    """A piece's print never changes, so one that names a swapped piece is made anew, in place."""
    heap = machine.heap
    remade: dict[Value, Value] = {}
    rewritten = _rewriter(remade)
    for piece in heap[REFERRERS]:  # oldest first, and a print can name only older pieces
        old = piece.design
        if old.shape.printed_references:
            printed = rewritten(swapped(old.printed))
            if printed != old.printed:
                design = machine.program.made_design(old.kind, heap, old.name, old.text, *printed)
                new = remade[piece] = Piece(piece.at, design)
                remade |= {zone: evolve(zone, holder=new) for zone in zones_of(piece.zones)}
                new.zones = tuple(
                    {key: remade[z] for key, z in each.items()}
                    if type(each) is dict
                    else remade[each]
                    for each in piece.zones
                )
    if remade:
        heap[:] = map(rewritten, heap)
        for frame in machine.frames:
            frame[:-BOOKKEEPING] = map(rewritten, frame[:-BOOKKEEPING])
            frame[RESULT], frame[PENDING_HOOKS] = (
                rewritten(frame[RESULT]),
                rewritten(frame[PENDING_HOOKS]),
            )


def _redraw(formatter: Formatter, random: Random) -> None:
    """Draws each variable that is hidden from the seat afresh, where its values are known."""
    program = formatter.program
    for holder in places.holders(program, formatter.heap):
        for var, address in holder.variables if holder.shape.vars else ():
            is_secret = program.levels[var] in ("private", "hidden", "outward")
            if is_secret and not log.sees_var(formatter, var, holder.owner):
                domain = _domain(formatter, var, formatter.heap[address])
                if domain:
                    formatter.heap[address] = random.choice(domain)


def _domain(formatter: Formatter, var: model.Var, value: Value) -> tuple[Value, ...]:
    """A `T?` stays set or unset, since that is usually plain from whether its owner has chosen."""
    type = t.present(var.type)
    if value is None:
        return ()
    if var.domain:
        return tuple(item for item in formatter.program.domains[var] if item is not None)
    if isinstance(type, t.EnumType):
        return tuple(type.members.values())
    return (
        (False, True) if type is t.BOOL else formatter.program.players if type is t.PLAYER else ()
    )

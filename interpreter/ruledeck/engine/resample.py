"""Deals again what one seat cannot see.

Unknown pieces that were last shuffled together trade places, and every mention of a piece is
rewritten to whichever now stands in its place. The new deal depends only on the seed and on what
the seat knows, so a bot that searches it cannot cheat. It keeps the view, but not consistency with
history.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import TYPE_CHECKING, Any

from attrs import evolve

from ruledeck.engine import log
from ruledeck.engine.frames import BOOKKEEPING, CODE, QUEUE, RESULT
from ruledeck.engine.layout import Shape, enlisted
from ruledeck.engine.pieces import discharge
from ruledeck.engine.text import Reader
from ruledeck.engine.values import (
    MIXED,
    PIECE_SLOTS,
    PIECES,
    REFERRERS,
    Heap,
    Map,
    Piece,
    Player,
    Zone,
    is_move,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir import types as t

if TYPE_CHECKING:
    from ruledeck.engine.state import State


def redeal(state: State, seat: int, random: Random) -> None:
    """Changes the state in place. The caller must ask the pending question afresh."""
    reader = state.reader(seat)
    needs = _kinds_needed(state)
    groups: dict[Any, list[Piece]] = {}
    roots = [*state.program.zones, *(z for player in state.program.players for z in player.zones)]
    for piece in _unknown(reader, zones_of(tuple(roots))):
        if needs.get(piece, True) is not None:
            key = state.heap[piece.at + MIXED], tuple(_outward(piece.design.shape))
            groups.setdefault(key, []).append(piece)
    swaps: dict[Any, Any] = {}
    for group in groups.values():
        swaps |= _dealt(state.heap, group, needs, random)
    _rewrite(state, {old: new for old, new in swaps.items() if old is not new})
    _redraw(state.reader(seat), random)


def _unknown(reader: Reader, zones: list[Zone]) -> Iterator[Piece]:
    """In the order of their places, which does not depend on what they are."""
    for zone in zones:
        for piece in reader.heap[zone.at]:
            is_known = reader.knows(piece)
            if not is_known:
                yield piece
            if piece.zones:
                inner = [z for z in zones_of(piece.zones) if is_known or z.level is not None]
                yield from _unknown(reader, inner)


def _outward(shape: Shape) -> list[model.Place]:
    """The variables and zones that belong to a piece's place, rather than to its face."""
    return [place for place in shape.offsets if place.visibility.level is not None]


def _kinds_needed(state: State) -> dict[Piece, t.Kind | None]:
    """The kind that a variable or parameter needs a piece to be; None if it must stay as it is."""
    needs: dict[Piece, t.Kind | None] = {}

    def note(value: Any, type: t.Type) -> None:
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

    for piece in state.heap[REFERRERS]:
        for index in piece.design.shape.printed_references:
            note(piece.printed[index], piece.design.shape.fields[index].type)
    for shape, holder in _holders(state.reader(None)):
        for var in shape.vars if shape.references else ():
            note(state.heap[(holder.at if holder else 0) + shape.offsets[var]], var.type)
    for frame in state.frames:
        rule = frame[CODE].rule
        target = rule.target if isinstance(rule, model.Hook) else rule
        parameters = target.parameters if target else []
        for parameter, value in zip(parameters, frame, strict=False):
            note(value, parameter.type)
        if isinstance(rule, model.Hook) and rule.bearer:
            needs[frame[len(parameters)]] = None
    return needs


def _holders(reader: Reader) -> Iterator[tuple[Shape, Player | Piece | None]]:
    program = reader.program
    yield program.layout.game, None
    for player in program.players:
        yield program.layout.player, player
    for piece in reader.heap[PIECES]:
        yield piece.design.shape, piece


def _dealt(
    heap: Heap, places: list[Piece], needs: dict[Piece, t.Kind | None], random: Random
) -> dict[Piece, Piece]:
    """Who takes each one's place. The most particular places are filled first, so all can be."""
    pool = sorted(places, key=lambda piece: (piece.design.name, piece.at))
    random.shuffle(pool)
    wanted = {}
    for piece in places:
        kind, need = heap[piece.at].kind, needs.get(piece)
        wanted[piece] = (
            need if need and need in piece.design.kinds and kind in need.lineage() else kind
        )
    depths = {kind: len(kind.lineage()) for kind in set(wanted.values())}
    dealt = {}
    for piece in sorted(places, key=lambda piece: -depths[wanted[piece]]):
        index = len(pool) - 1
        while wanted[piece] not in pool[index].design.kinds:
            index -= 1
        dealt[piece] = pool.pop(index)
    return dealt


def _rewrite(state: State, swaps: dict[Any, Any]) -> None:
    heap, layout, moves = state.heap, state.program.layout, []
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
        if old.design.watched:
            discharge(heap, old, old.design.watched.get(heap[old.at].declared, ()))
    rewritten, first = _rewriter(swaps), layout.first_variable
    heap[first:] = [v if v is None or type(v) is int else rewritten(v) for v in heap[first:]]
    before = heap[:]
    for source, destination in moves:
        heap[destination] = before[source]
    for old in pieces:
        new = swaps[old]
        for slot, hook in new.design.watched.get(heap[new.at].declared, ()):
            heap[slot] = enlisted(heap[slot], hook, new)
    for frame in state.frames:
        frame[:-BOOKKEEPING] = map(rewritten, frame[:-BOOKKEEPING])
        frame[RESULT] = rewritten(frame[RESULT])
    _reprint(state, rewritten)


def _rewriter(swaps: dict[Any, Any]) -> Callable[[Any], Any]:
    def rewritten(value: Any) -> Any:
        sort = type(value)
        if sort is Piece or sort is Zone:
            return swaps.get(value, value)
        if isinstance(value, tuple):
            return sort([rewritten(item) for item in value]) if value else value
        return Map({rewritten(k): rewritten(v) for k, v in value.items()}) if sort is Map else value

    return rewritten


def _reprint(state: State, swapped: Callable[[Any], Any]) -> None:
    """A piece's print never changes, so one that names a swapped piece is made anew, in place."""
    heap = state.heap
    remade: dict[Any, Any] = {}
    rewritten = _rewriter(remade)
    for piece in heap[REFERRERS]:  # oldest first, and a print can name only older pieces
        old = piece.design
        if old.shape.printed_references:
            printed = rewritten(swapped(old.printed))
            if printed != old.printed:
                design = state.program.designer(old.shape.kind)(heap, old.name, old.text, *printed)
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
        for frame in state.frames:
            frame[:-BOOKKEEPING] = map(rewritten, frame[:-BOOKKEEPING])
            frame[RESULT], frame[QUEUE] = rewritten(frame[RESULT]), rewritten(frame[QUEUE])


def _redraw(reader: Reader, random: Random) -> None:
    """Draws each variable that is hidden from the seat afresh, where its values are known."""
    program = reader.program
    for shape, holder in _holders(reader):
        for var in shape.vars:
            if program.levels[var] in ("private", "hidden") and not log.sees_var(
                reader, var, holder
            ):
                address = (holder.at if holder else 0) + shape.offsets[var]
                if domain := _domain(reader, var, reader.heap[address]):
                    reader.heap[address] = random.choice(domain)


def _domain(reader: Reader, var: model.Var, value: Any) -> tuple[Any, ...]:
    """A `T?` stays set or unset, since that is usually plain from whether its owner has chosen."""
    type = t.present(var.type)
    if value is None:
        return ()
    if var.domain:
        return tuple(item for item in reader.program.domains[var] if item is not None)
    if isinstance(type, t.EnumType):
        return tuple(type.members.values())
    return (False, True) if type is t.BOOL else reader.program.players if type is t.PLAYER else ()

"""Makes unseen pieces trade places in a paused game, and rewrites every mention of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from attrs import evolve

from ruledeck.engine.runtime import log, places
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.frames import BOOKKEEPING, CODE, PENDING_HOOKS, RESULT, parameters_of
from ruledeck.engine.runtime.layout import Shape, with_hook
from ruledeck.engine.runtime.machine import Machine, Mixes, Past
from ruledeck.engine.runtime.pieces import remove_hooks
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import (
    PIECE_SLOTS,
    REFERRERS,
    Piece,
    Zone,
    is_move,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Map, Value

Kinds = dict[Piece, t.Kind]

_ONLY_PIECES = frozenset([Piece])


def without_past(machine: Machine) -> Machine:
    """A clone that holds nothing of how it came about, or of the luck to come."""
    other = machine.clone()
    other.script = None
    other.streams = None
    other.events = None
    other.history = None
    other.draws = None
    other.past = Past(None)
    other.chance_counter = 0
    return other


def by_name(piece: Piece) -> tuple[str, int]:
    return piece.design.name, piece.at


def movable(machine: Machine, seat: int) -> list[Piece]:
    """The unknown pieces that can trade places, in the order of those places."""
    needs = _kinds_needed(machine)
    unknown = _unknown(machine.formatter(seat), places.top_zones(machine.program))
    return [piece for piece in unknown if needs.get(piece, True) is not None]


def groups(pieces: list[Piece], mixes: Mixes) -> list[list[Piece]]:
    """Those of each mix, split by what shows on their backs."""
    backs = {shape: tuple(_outward(shape)) for shape in {piece.design.shape for piece in pieces}}
    found: list[list[Piece]] = []
    for mix in mixes:
        alike: dict[Value, list[Piece]] = {}
        for piece in pieces:
            if piece in mix:
                alike.setdefault(backs[piece.design.shape], []).append(piece)
        found += alike.values()
    return found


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


def kinds_wanted(machine: Machine, groups: list[list[Piece]]) -> Kinds:
    """The kind that each position needs, where not every piece that could come there is of it."""
    needs, wanted = _kinds_needed(machine), {}
    pieces = dict.fromkeys(piece for group in groups for piece in group)
    common = frozenset.intersection(*{piece.design.kinds for piece in pieces} or [frozenset()])
    for piece in pieces:
        kind, need = machine.heap[piece.at].kind, needs.get(piece)
        if need and need in piece.design.kinds and kind in need.lineage():
            kind = need
        if kind not in common:
            wanted[piece] = kind
    return wanted


def fit_kinds(occupants: dict[Piece, Piece], groups: list[list[Piece]], wanted: Kinds) -> bool:
    """Swaps occupants until each fits its position, if it can. The narrowest kinds go first."""
    depths = {kind: len(kind.lineage()) for kind in set(wanted.values())}
    settled = set()
    for position in sorted(wanted, key=lambda position: -depths[wanted[position]]):
        settled.add(position)
        kind = wanted[position]
        if kind not in occupants[position].design.kinds:
            mixed = (each for group in reversed(groups) if position in group for each in group)
            donors = (p for p in mixed if p not in settled and kind in occupants[p].design.kinds)
            donor = next(donors, None)
            if donor is None:
                return False
            occupants[position], occupants[donor] = occupants[donor], occupants[position]
    return True


def rewrite(machine: Machine, occupants: dict[Piece, Piece]) -> None:
    """`occupants` maps each hidden piece to the one dealt into its position."""
    swaps: dict[Value, Value] = {old: new for old, new in occupants.items() if old is not new}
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
    heap[first:] = [rewritten(v) if v and type(v) is not int else v for v in heap[first:]]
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
    machine.picked_unseen = rewritten(machine.picked_unseen)
    machine.answers = ()
    _reprint(machine, rewritten)


def _rewriter(swaps: dict[Value, Value]) -> Callable[[Value], Value]:
    def rewritten(value: Value) -> Value:
        sort = type(value)
        if sort is Piece or sort is Zone:
            return swaps.get(value, value)
        if isinstance(value, tuple):
            if _ONLY_PIECES.issuperset(map(type, value)):
                return sort(map(swaps.get, value, value))
            return sort([rewritten(item) for item in value])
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


def reset_unseen_marks(machine: Machine, pieces: list[Piece]) -> None:
    """A variable that goes with a piece's face would tell where that piece has been."""
    initials, levels = machine.program.evaluator.initials, machine.program.levels
    with reading(machine.program, machine.heap):
        for piece in pieces:
            shape = piece.design.shape
            for var in shape.vars:
                if levels[var] is None:
                    machine.heap[piece.at + shape.offsets[var]] = initials[var](machine.heap, piece)


def unseen_variables(
    machine: Machine, seat: int, only_listed: bool = False
) -> Iterator[tuple[model.Var, int, Items]]:
    """Each variable hidden from the seat, with its address and the values that it might have.

    Where those cannot be listed it has only its starting value, or with `only_listed` is left out.
    """
    program, formatter = machine.program, machine.formatter(seat)
    if not has_secret_variables(program):
        return
    for holder in places.holders_by_place(program, machine.heap):
        for var, address in holder.variables:
            if program.levels[var] is None or log.sees_var(formatter, var, holder.owner):
                continue
            # A `T?` stays unset: whether its owner has chosen is usually plain to see.
            domain = (None,) if machine.heap[address] is None else _listed_values(program, var)
            if not domain and not only_listed:
                with reading(program, machine.heap):
                    domain = (program.evaluator.initials[var](machine.heap, holder.owner),)
            if domain:
                yield var, address, domain


def has_secret_variables(program: Program) -> bool:
    variables = (place for place in program.rules.places if isinstance(place, model.Var))
    return any(program.levels[var] not in ("public", None) for var in variables)


def _listed_values(program: Program, var: model.Var) -> Items:
    type = t.present(var.type)
    if var.domain:
        return tuple(item for item in program.domains[var] if item is not None)
    if isinstance(type, t.EnumType):
        return tuple(type.members.values())
    if type is t.BOOL:
        return False, True
    return program.players if type is t.PLAYER else ()

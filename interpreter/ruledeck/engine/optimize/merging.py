"""Merges equivalent moves in the usual cases, and leaves the others to `runtime/merging.py`.

Usually the chooser knows every piece, and few share a design. So one pass files the pieces by
design, and only those that meet there are compared.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from operator import attrgetter, itemgetter

from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.merging import Equivalence, Row
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import (
    KNOWN,
    PIECE_SLOTS,
    REFERRERS,
    Design,
    Heap,
    Piece,
    Player,
    Zone,
)
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state
from ruledeck.ir.operations import Items, Value

_DESIGN = attrgetter("design")
_FIRST = itemgetter(0)
_ATOMS = frozenset([int, bool, str, type(None), Player, Design, t.Member])  # they hold no piece


def _nameable_kinds(program: Program) -> set[t.Kind]:
    """Those whose pieces, and the pieces of their sub-kinds, a variable or a field can name."""
    types = [place.type for place in program.rules.places if isinstance(place, model.Var)]
    types += [field.type for shape in program.layout.kinds.values() for field in shape.fields]
    parts = {part for type in filter(t.may_hold_pieces, types) for part in t.leaves(type)}
    if any(isinstance(p, t.Variable | t.MoveType) or p in (t.TARGET, t.TEXT) for p in parts):
        return {program.rules.piece}
    return {part for part in parts if isinstance(part, t.Kind)}


def _is_zone_in_sight(source: ir.Expr | None) -> bool:
    """Whether an action's parameter is drawn straight from a zone that its player sees."""
    match source:
        case ir.Primitive(name="contents", arguments=(ir.ZoneOf(zone=zone, holder=holder),)):
            is_own = isinstance(holder, ir.Local) and holder.slot == 0
            return zone.visibility.levels <= ({"public", "private"} if is_own else {"public"})
    return False


def _is_in_sight(action: model.Routine) -> bool:
    """Whether its player knows every piece that they can choose."""
    chosen = (each for each in action.parameters[action.given :] if t.may_hold_pieces(each.type))
    return all(_is_zone_in_sight(each.source) for each in chosen)


def _are_known(heap: Heap, bit: int, pieces: Iterable[Piece]) -> bool:
    return all(heap[piece.addresses[KNOWN]] & bit for piece in pieces)


def _are_unlike(heap: Heap, bit: int, pieces: Collection[Piece]) -> bool:
    """Whether they are all known, and no two share a design."""
    designs = set()
    for piece in pieces:
        designs.add(piece.design)  # first, since `for_choice` tells a player by this failing
        if not heap[piece.addresses[KNOWN]] & bit:
            return False
    return len(designs) == len(pieces)


class Merger:
    def __init__(self, program: Program) -> None:
        self._program = program
        secret, nameable = {kind for kind, _ in program.secret_kinds}, _nameable_kinds(program)
        # A piece of such a shape has no secret, and all that it holds is in its own slots.
        self._open = {
            shape
            for shape in program.layout.kinds.values()
            if shape.kinds.isdisjoint(secret) and not any(zone.keys for zone in shape.zones)
        }
        # Two pieces of one design and such a shape are alike if they lie in one zone.
        self._plain = {
            shape
            for shape in self._open
            if shape.width == PIECE_SLOTS and shape.kinds.isdisjoint(nameable)
        }
        # The referrers last seen, the addresses of all references, and those that are printed.
        self._references: tuple[Items | None, list[int], list[Value]] = None, [], []

    def of_action(self, action: model.Routine) -> Function | None:
        """Gives what `merging.merger` does."""
        in_general = merging.merger(self._program, action)
        types = {slot: each.type for slot, each in enumerate(action.parameters, 1)}
        with_pieces = [slot for slot in types if t.may_hold_pieces(types[slot])]
        slots = [slot for slot in with_pieces if slot > action.given]
        if not (in_general and slots):
            return in_general
        if not all(isinstance(t.present(types[slot]), t.Kind) for slot in slots):
            return in_general
        is_last_only = with_pieces == [action.given + 1] == [len(types)]
        if is_last_only and isinstance(types[slots[0]], t.Kind):
            return self._of_one_piece(in_general, slots[0], _is_in_sight(action))
        return self._of_several(in_general, slots, self.has_no_repeats(action))

    def needs_copies(self, action: model.Routine) -> bool:
        """Whether the action's moves need merging only where two pieces share a design."""
        return _is_in_sight(action) and self.has_no_repeats(action)

    def has_no_repeats(self, action: model.Routine) -> bool:
        return all(self.is_distinct(each.source) for each in action.parameters[action.given :])

    def is_distinct(self, source: ir.Expr | None) -> bool:
        """Whether it is a zone, a range, a constant list with no repeats, or some of one."""
        match source:
            case ir.Loop(clauses=(first, *others), item=ir.Local(slot=slot)) if (
                first.word == "for" and first.slot == slot
            ):
                is_filter = source.collector == "list" and all(each.word == "if" for each in others)
                return is_filter and self.is_distinct(first.value)
            case ir.Primitive(name="contents" | "range"):
                return True
            case ir.Const() | ir.Players() | ir.CallDef(arguments=()) if not reads_state(source):
                is_watched = self._program.tracer and isinstance(source, ir.CallDef)
                if not is_watched:
                    with suppress(RuleError):
                        items = self._program.constant(source)
                        return len(set(items)) == len(items)
        return False

    def _of_one_piece(self, in_general: Function, slot: int, are_known: bool) -> Function:
        distinct = self._distinct

        def merge_known(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            return distinct(heap, player.bit, moves, slot)

        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            bit, designs = player.bit, set()
            for move in moves:
                piece = move[slot]
                if not heap[piece.addresses[KNOWN]] & bit:
                    return in_general(heap, player, moves)
                designs.add(piece.design)
            return moves if len(designs) == len(moves) else distinct(heap, bit, moves, slot)

        return merge_known if are_known else merge

    def _of_several(self, in_general: Function, slots: list[int], is_distinct: bool) -> Function:
        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            pieces = set()
            for slot in slots:
                for move in moves:
                    pieces.add(move[slot])
            pieces.discard(None)
            bit = player.bit
            if not (_are_unlike(heap, bit, pieces) or self._are_told_apart(heap, bit, pieces)):
                return in_general(heap, player, moves)
            if is_distinct or (len(slots) == 1 and len(pieces) == len(moves)):
                return moves
            return [*dict.fromkeys(moves)]

        return merge

    def _are_told_apart(self, heap: Heap, bit: int, pieces: Collection[Piece]) -> bool:
        if not _are_known(heap, bit, pieces):
            return False
        return len(self._distinct(heap, bit, zip(pieces), 0)) == len(pieces)

    def for_choice(self, heap: Heap, bit: int, items: Items) -> list[Value]:
        if items and type(items[0]) is Piece:
            try:
                if _are_unlike(heap, bit, items):
                    return [*items]
                if _are_known(heap, bit, items):
                    return [*map(_FIRST, self._distinct(heap, bit, zip(items), 0))]
            except AttributeError:  # not all of them are pieces
                pass
        elif _ATOMS.issuperset(map(type, items)):
            return [*dict.fromkeys(items)]
        return merging.for_choice(self._program, heap, bit, items)

    def _distinct(self, heap: Heap, bit: int, rows: Iterable[Row], slot: int) -> list[Row]:
        """Merges rows that differ only in the known piece at this position."""
        kept: dict[Value, Row] = {}
        named = None
        for row in rows:
            piece = row[slot]
            key = piece.design
            if piece.zones and type(zone := piece.zones[0]) is Zone and heap[zone.at]:
                key = key, *map(_DESIGN, heap[zone.at])
            if key not in kept:
                kept[key] = row
                continue
            first = kept[key][slot]
            if piece.design.shape in self._plain:
                if heap[piece.at] is not heap[first.at]:
                    key = key, heap[piece.at]
            else:
                named = self._named(heap) if named is None else named
                if (
                    piece in named
                    or first in named
                    or not self._have_equal_slots(heap, piece, first)
                ):
                    equivalence = Equivalence(self._program, heap, bit, named)
                    if (exact := equivalence.of(piece)) != equivalence.of(first):
                        key = (exact,)
            first = kept.setdefault(key, row)[slot]
            knowers, first_knowers = heap[piece.addresses[KNOWN]], heap[first.addresses[KNOWN]]
            if knowers != first_knowers and knowers.bit_count() > first_knowers.bit_count():
                kept[key] = row
        return [*kept.values()]

    def _have_equal_slots(self, heap: Heap, one: Piece, other: Piece) -> bool:
        """If so, two known pieces of one design are alike unless something names one."""
        shape, at, others_at = one.design.shape, one.at, other.at
        if shape not in self._open or heap[at] is not heap[others_at]:
            return False
        slots = heap[at + PIECE_SLOTS : at + shape.width]
        return slots == heap[others_at + PIECE_SLOTS : others_at + shape.width]

    def _named(self, heap: Heap) -> set[Piece]:
        """What `merging.held_by_variables` gives."""
        referrers, addresses, printed = self._references
        if referrers is not heap[REFERRERS]:
            referrers, addresses, printed = self._references = self._find_references(heap)
        values = printed[:]
        for address in addresses:
            if heap[address]:
                values.append(heap[address])
        return merging.pieces_in(values)

    def _find_references(self, heap: Heap) -> tuple[Items, list[int], list[Value]]:
        addresses, printed = [*self._program.references], []
        for piece in heap[REFERRERS]:
            shape = piece.design.shape
            addresses += [piece.at + offset for offset in shape.references]
            printed += [piece.printed[index] for index in shape.printed_references]
        return heap[REFERRERS], addresses, [*filter(None, printed)]

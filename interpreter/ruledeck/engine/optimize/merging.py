"""Merges equivalent moves in the usual cases, and leaves the others to `runtime/merging.py`.

Usually the chooser knows every piece, and few share a design. So one pass files the pieces by
design, and only those that meet there are compared.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter, itemgetter

from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.merging import Equivalence, Row
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, PIECE_SLOTS, REFERRERS, Heap, Piece, Player, Zone
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state
from ruledeck.ir.operations import Items, Value

_DESIGN = attrgetter("design")
_FIRST = itemgetter(0)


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


def is_in_sight(action: model.Routine) -> bool:
    """If so, the action's moves need merging only where two pieces share a design."""
    return all(_is_zone_in_sight(p.source) for p in action.parameters[action.given :])


class Merger:
    def __init__(self, program: Program) -> None:
        self._program = program
        special = _nameable_kinds(program) | {kind for kind, _ in program.secret_kinds}
        # Two pieces of one design and such a shape are alike if they lie in one zone.
        self._plain = {
            shape
            for shape in program.layout.kinds.values()
            if shape.width == PIECE_SLOTS and shape.kinds.isdisjoint(special)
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
            return self._of_one_piece(in_general, slots[0], is_in_sight(action))
        return self._of_several(in_general, slots, self.has_no_repeats(action))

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

        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            found = distinct(heap, player.bit, moves, slot, are_known)
            return found or in_general(heap, player, moves)

        return merge

    def _of_several(self, in_general: Function, slots: list[int], is_distinct: bool) -> Function:
        columns = [*map(itemgetter, slots)]

        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            pieces: set[Value] = set()
            for column in columns:
                pieces.update(map(column, moves))
            pieces.discard(None)
            if len(self._distinct(heap, player.bit, zip(pieces), 0, False)) < len(pieces):
                return in_general(heap, player, moves)
            return moves if is_distinct else [*dict.fromkeys(moves)]

        return merge

    def for_choice(self, heap: Heap, bit: int, items: Items) -> list[Value]:
        if items and type(items[0]) is Piece:
            try:
                rows = self._distinct(heap, bit, zip(items), 0, False)
            except AttributeError:  # not all of them are pieces
                rows = []
            if len(rows) == len(items):
                return [*items]
            if rows:
                return [*map(_FIRST, rows)]
        if not any(isinstance(item, Piece | tuple | dict) for item in items):
            return [*dict.fromkeys(items)]
        return merging.for_choice(self._program, heap, bit, items)

    def _distinct(
        self, heap: Heap, bit: int, rows: Iterable[Row], slot: int, are_known: bool
    ) -> list[Row]:
        """Merges rows that differ only in the piece at this position; none if one is unknown."""
        kept: dict[Value, Row] = {}
        equivalence = None
        for row in rows:
            piece = row[slot]
            key = piece.design
            if not (are_known or heap[piece.addresses[KNOWN]] & bit):
                return []
            if piece.zones and type(zone := piece.zones[0]) is Zone:
                key = key, heap[piece.at], *map(_DESIGN, heap[zone.at])
            if key not in kept:
                kept[key] = row
                continue
            first = kept[key][slot]
            if piece.design.shape not in self._plain:
                equivalence = equivalence or self._equivalence(heap, bit)
                if (exact := equivalence.of(piece)) != equivalence.of(first):
                    key = (exact,)
            elif heap[piece.at] is not heap[first.at]:
                key = key, heap[piece.at]
            first = kept.setdefault(key, row)[slot]
            knowers, first_knowers = heap[piece.addresses[KNOWN]], heap[first.addresses[KNOWN]]
            if knowers != first_knowers and knowers.bit_count() > first_knowers.bit_count():
                kept[key] = row
        return [*kept.values()]

    def _equivalence(self, heap: Heap, bit: int) -> Equivalence:
        referrers, addresses, printed = self._references
        if referrers is not heap[REFERRERS]:
            referrers, addresses, printed = self._references = self._find_references(heap)
        values = [*printed, *filter(None, map(heap.__getitem__, addresses))]
        return Equivalence(self._program, heap, bit, merging.pieces_in(values))

    def _find_references(self, heap: Heap) -> tuple[Items, list[int], list[Value]]:
        addresses, printed = [*self._program.references], []
        for piece in heap[REFERRERS]:
            shape = piece.design.shape
            addresses += [piece.at + offset for offset in shape.references]
            printed += [piece.printed[index] for index in shape.printed_references]
        return heap[REFERRERS], addresses, [*filter(None, printed)]

"""Merges equivalent moves in the usual cases, and leaves the others to `runtime/merging.py`.

Usually the chooser knows every piece, and two of one design either differ at a glance or have the
very same slots in the heap.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter, itemgetter

from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.merging import Row
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, PIECE_SLOTS, REFERRERS, Heap, Piece, Player, Zone
from ruledeck.errors import RuleError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir import types as t
from ruledeck.ir.analysis.purity import reads_state
from ruledeck.ir.operations import Items, Value

_AFTER_PLAYER = 2  # in a move
_DESIGN = attrgetter("design")
_FIRST = itemgetter(0)


class Merger:
    def __init__(self, program: Program) -> None:
        self._program = program
        shapes = program.layout.kinds.values()
        # The contents of an indexed zone are not among its holder's slots.
        self._with_keys = {shape for shape in shapes if any(zone.keys for zone in shape.zones)}
        # The referrers last seen, the addresses of all references, and those that are printed.
        self._references: tuple[Items | None, list[int], list[Value]] = None, [], []

    def of_action(self, action: model.Routine) -> Function | None:
        """Gives what `merging.merger` does."""
        in_general = merging.merger(self._program, action)
        chosen = dict(enumerate(action.parameters, 1))
        types = {slot: chosen[slot].type for slot in chosen if slot > action.given}
        slots = [slot for slot in types if t.may_hold_pieces(types[slot])]
        is_plain = slots and all(isinstance(t.present(types[slot]), t.Kind) for slot in slots)
        if not (in_general and is_plain):
            return in_general
        if len(types) == 1 and isinstance(types[slots[0]], t.Kind):
            return self._of_one_piece(in_general, slots[0])
        return self._of_several(in_general, slots, self.has_no_repeats(action))

    def has_no_repeats(self, action: model.Routine) -> bool:
        """Whether each argument comes from a zone, a range, or a constant list with no repeats."""
        return all(self._is_distinct(each.source) for each in action.parameters[action.given :])

    def _is_distinct(self, source: ir.Expr | None) -> bool:
        match source:
            case ir.Primitive(name="contents" | "range"):
                return True
            case ir.Const() | ir.Players() | ir.CallDef(arguments=()) if not reads_state(source):
                is_watched = self._program.tracer and isinstance(source, ir.CallDef)
                if not is_watched:
                    with suppress(RuleError):
                        items = self._program.constant(source)
                        return len(set(items)) == len(items)
        return False

    def _of_one_piece(self, in_general: Function, slot: int) -> Function:
        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            return self._distinct(heap, player.bit, moves, slot) or in_general(heap, player, moves)

        return merge

    def _of_several(self, in_general: Function, slots: list[int], is_distinct: bool) -> Function:
        columns = [*map(itemgetter, slots)]

        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Value:
            pieces: set[Value] = set()
            for column in columns:
                pieces.update(map(column, moves))
            pieces.discard(None)
            if len(self._distinct(heap, player.bit, zip(pieces), 0)) < len(pieces):
                return in_general(heap, player, moves)
            return moves if is_distinct else [*dict.fromkeys(moves)]

        return merge

    def for_choice(self, heap: Heap, bit: int, pieces: Items) -> list[Value]:
        rows = self._distinct(heap, bit, zip(pieces), 0)
        return [*map(_FIRST, rows)] or merging.for_choice(self._program, heap, bit, pieces)

    def _distinct(self, heap: Heap, bit: int, rows: Iterable[Row], slot: int) -> list[Row]:
        """Merges rows that differ only in their last item, a piece at this position.

        It gives none if that takes a closer look.
        """
        kept: dict[Row, Row] = {}
        copies: list[Piece] = []
        for row in rows:
            piece = row[slot]
            at = piece.at
            if not heap[piece.addresses[KNOWN]] & bit:
                return []
            look: Row = piece.design, heap[at]
            if piece.zones:
                if type(zone := piece.zones[0]) is not Zone:
                    return []
                look += tuple(map(_DESIGN, heap[zone.at]))
            if look not in kept:
                kept[look] = row
            elif (first := kept[look][slot]) is not piece:
                if not self._have_same_slots(heap, piece, first):
                    return []
                copies += first, piece
                if heap[at + KNOWN].bit_count() > heap[first.at + KNOWN].bit_count():
                    kept[look] = row
        if copies and self._any_stands_out(heap, copies, row[:slot]):
            return []
        return [*kept.values()]

    def _have_same_slots(self, heap: Heap, one: Piece, other: Piece) -> bool:
        """Whether two pieces of one design have equal variables, and hold nothing."""
        shape = one.design.shape
        if shape.width == PIECE_SLOTS:
            return True
        slots = heap[one.at + PIECE_SLOTS : one.at + shape.width]
        is_same = slots == heap[other.at + PIECE_SLOTS : other.at + shape.width]
        return is_same and shape not in self._with_keys

    def _any_stands_out(self, heap: Heap, pieces: list[Piece], given: Row) -> bool:
        """Whether a variable or one of the offer's arguments may name one of them."""
        referrers, addresses, printed = self._references
        if referrers is not heap[REFERRERS]:
            referrers, addresses, printed = self._references = self._find_references(heap)
        values = [*given[_AFTER_PLAYER:], *printed, *filter(None, map(heap.__getitem__, addresses))]
        if values and not merging.pieces_in(values).isdisjoint(pieces):
            return True
        return bool(self._program.secret_kinds)

    def _find_references(self, heap: Heap) -> tuple[Items, list[int], list[Value]]:
        addresses, printed = [*self._program.references], []
        for piece in heap[REFERRERS]:
            shape = piece.design.shape
            addresses += [piece.at + offset for offset in shape.references]
            printed += [piece.printed[index] for index in shape.printed_references]
        return heap[REFERRERS], addresses, [*filter(None, printed)]

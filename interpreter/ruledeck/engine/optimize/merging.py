"""Merges equivalent moves in the usual cases, and leaves the others to `runtime/merging.py`.

Usually the chooser knows every piece, and two of one design either differ at a glance or have the
very same slots in the heap.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import itemgetter

from ruledeck.engine.runtime import merging
from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.merging import Row
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, PIECE_SLOTS, REFERRERS, Heap, Piece, Player
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Items, Value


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
        return self._of_several(in_general, slots, merging.is_in_sight(action))

    def _of_one_piece(self, in_general: Function, slot: int) -> Function:
        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Iterable[Row]:
            by_piece = {}
            for move in moves:
                by_piece[move[slot]] = move
            copies = self._copies(heap, player.bit, by_piece, moves[0][:slot])
            if copies is None:
                return in_general(heap, player, moves)  # type: ignore[no-any-return]
            for piece in copies:
                del by_piece[piece]
            return [*by_piece.values()]

        return merge

    def _of_several(self, in_general: Function, slots: list[int], in_sight: bool) -> Function:
        columns = [*map(itemgetter, slots)]

        def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Iterable[Row]:
            pieces: set[Value] = set()
            for column in columns:
                pieces.update(map(column, moves))
            pieces.discard(None)
            if self._copies(heap, player.bit, pieces, ()) != {}:
                return in_general(heap, player, moves)  # type: ignore[no-any-return]
            return moves if in_sight else [*dict.fromkeys(moves)]

        return merge

    def for_choice(self, heap: Heap, bit: int, pieces: Items) -> list[Value]:
        distinct = dict.fromkeys(pieces)
        copies = self._copies(heap, bit, distinct, ())
        if copies is None:
            return merging.for_choice(self._program, heap, bit, pieces)
        for piece in copies:
            del distinct[piece]
        return [*distinct]

    def _copies(
        self, heap: Heap, bit: int, pieces: Iterable[Piece], given: Items
    ) -> dict[Piece, Piece] | None:
        """Maps each piece that is interchangeable with an earlier one to the first of them.

        It is None if that takes a closer look. `given` are the arguments that the offer fills in.
        """
        firsts: dict[Value, Piece] = {}
        copies = {}
        unlike = set()
        for piece in pieces:
            at = piece.at
            if not heap[at + KNOWN] & bit:
                return None
            design = piece.design
            if design not in firsts:
                firsts[design] = piece
                continue
            first = firsts[design]
            other, width = first.at, design.shape.width
            if (
                heap[at] is heap[other]
                and heap[at + KNOWN] == heap[other + KNOWN]
                and heap[at + PIECE_SLOTS : at + width] == heap[other + PIECE_SLOTS : other + width]
                and design.shape not in self._with_keys
            ):
                copies[piece] = first
            else:
                unlike.add(first)
                unlike.add(piece)
        if unlike and merging.stand_ins_for(self._program, heap, bit, [*unlike]):
            return None
        if copies and self._any_stands_out(heap, copies, given):
            return None
        return copies

    def _any_stands_out(self, heap: Heap, copies: dict[Piece, Piece], given: Items) -> bool:
        referrers, addresses, printed = self._references
        if referrers is not heap[REFERRERS]:
            referrers, addresses, printed = self._references = self._find_references(heap)
        values = [*given, *printed]
        for address in addresses:
            if heap[address]:
                values.append(heap[address])
        named = merging.pieces_in(values)
        if named and not named.isdisjoint([*copies, *copies.values()]):
            return True
        return bool(self._program.secret_kinds)

    def _find_references(self, heap: Heap) -> tuple[Items, list[int], list[Value]]:
        addresses, printed = [*self._program.references], []
        for piece in heap[REFERRERS]:
            shape = piece.design.shape
            addresses += [piece.at + offset for offset in shape.references]
            printed += [piece.printed[index] for index in shape.printed_references]
        return heap[REFERRERS], addresses, [*filter(None, printed)]

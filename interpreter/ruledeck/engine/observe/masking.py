"""A heap with one seat's secrets left out, on which compiled rules run at nearly full speed.

The redacting walker says exactly why something is hidden, and is too slow to run for every move of
thousands of games. Here each slot is masked as it is first read: an unknown piece becomes a blank,
which can be counted and nothing more, and a secret variable cannot be read at all. So whatever a
rule makes of this heap, an error included, depends only on what the seat knows.
"""

from __future__ import annotations

from ruledeck.engine.runtime import log, places
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, PIECES, REFERRERS, Heap, Piece, Zone
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

BLANK = object()  # stands for a value that the seat does not know
_MAY_HIDE = (tuple, Piece, Zone, dict)
_OPEN_LEVELS = (None, "public")  # seen by whoever knows the holder


class Secret(Exception):
    """A secret variable was read."""


class Mask:
    """What is the same in every position: the slots that need more than blanks."""

    def __init__(self, program: Program, seat: int) -> None:
        self.program = program
        self.seat = seat
        self.bit = 1 << seat
        layout, formatter = program.layout, Formatter(program, program.first_heap, seat)
        self.hook_tables = {table.slot for table in layout.hook_tables.values()}
        # These list pieces by age, so a blank's position would tell which piece it is.
        self.piece_lists = {PIECES, REFERRERS, *layout.kind_indexes.values()}
        self.secrets: set[int] = set()
        self.without_pieces: set[int] = set()
        for holder in places.top_holders(program):
            for var, at in holder.variables:
                if not log.sees_var(formatter, var, holder.owner):
                    self.secrets.add(at)
                elif not may_hide(var.type):
                    self.without_pieces.add(at)
        self.has_printed_references = any(s.printed_references for s in layout.kinds.values())
        # A piece with this bit set needs no masking.
        self.plain_bit = 0 if self.has_printed_references else self.bit
        self.secret_members = {
            shape: secret
            for shape in layout.kinds.values()
            if (secret := [var for var in shape.vars if program.levels[var] not in _OPEN_LEVELS])
        }


def may_hide(type: t.Type) -> bool:
    """A text can mention a piece, and a zone leads to the piece that holds it."""
    return t.may_hold_pieces(type) or t.TEXT in t.leaves(type)


class MaskedHeap(dict[int, Value]):
    """Good for one position only. Writes, such as to the step budget, do not reach the game."""

    __slots__ = ("_bit", "_heap", "_mask", "_secret_members")

    def __init__(self, mask: Mask, heap: Heap) -> None:
        self._mask = mask
        self._heap = heap
        self._bit = mask.bit
        self._secret_members = _secret_members(mask, heap) if mask.secret_members else ()

    def __missing__(self, at: int) -> Value:
        mask, value = self._mask, self._heap[at]
        if at in mask.secrets or at in self._secret_members:
            raise Secret
        if at in mask.hook_tables:
            value = tuple([entry for entry in value if self.masked(entry[1]) is not BLANK])
        elif at in mask.piece_lists:
            value = tuple([piece for piece in self.masked(value) if piece is not BLANK])
        elif value and isinstance(value, _MAY_HIDE) and at not in mask.without_pieces:
            value = self.masked(value)
        self[at] = value
        return value

    def masked(self, value: Value) -> Value:
        heap, bit = self._heap, self._bit
        if type(value) is Piece:
            if not heap[value.at + KNOWN] & bit:
                return BLANK
            for index in value.design.shape.printed_references:
                if self.masked(value.printed[index]) != value.printed[index]:
                    return BLANK
        elif isinstance(value, tuple):
            if not self._mask.has_printed_references and {Piece}.issuperset(map(type, value)):
                return type(value)([p if heap[p.at + KNOWN] & bit else BLANK for p in value])
            return type(value)(map(self.masked, value))
        elif isinstance(value, dict):
            return type(value)({self.masked(k): self.masked(item) for k, item in value.items()})
        elif type(value) is Zone and value.is_nested and self.masked(value.holder) is BLANK:
            return BLANK
        return value


def _secret_members(mask: Mask, heap: Heap) -> set[int]:
    """The addresses of the pieces' variables that the seat cannot see."""
    formatter = Formatter(mask.program, heap, mask.seat)
    return {
        piece.at + piece.design.shape.offsets[var]
        for piece in heap[PIECES]
        for var in mask.secret_members.get(piece.design.shape, ())
        if not log.sees_var(formatter, var, piece)
    }

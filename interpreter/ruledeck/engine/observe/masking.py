"""A heap with one seat's secrets left out, on which compiled rules run at nearly full speed.

The redacting walker says exactly why something is hidden, and is too slow to run for every move of
thousands of games. Here each slot is masked as it is first read: an unknown piece becomes a blank,
which can be counted and nothing more, and a secret variable cannot be read at all. So whatever a
rule makes of this heap, an error included, depends only on what the seat knows.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ruledeck.engine.runtime import log, places
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.formatter import Formatter
from ruledeck.engine.runtime.layout import Entries
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import (
    COUNTERS,
    KNOWN,
    PIECES,
    REFERRERS,
    UNDOABLE,
    Heap,
    Piece,
    Record,
    Zone,
)
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

BLANK = object()  # stands for a value that the seat does not know
_MAY_HIDE = (tuple, Piece, Zone, dict)
_ONLY_PIECES = frozenset([Piece])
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
        self.maps: set[int] = set()  # whose keys need no masking
        for holder in places.top_holders(program):
            for var, at in holder.variables:
                if not log.sees_var(formatter, var, holder.owner):
                    self.secrets.add(at)
                elif not t.may_hide(var.type):
                    self.without_pieces.add(at)
                elif isinstance(var.type, t.MapType) and t.is_plain(var.type.key):
                    self.maps.add(at)
        self.has_printed_references = any(s.printed_references for s in layout.kinds.values())
        # A piece with this bit set needs no masking.
        self.plain_bit = 0 if self.has_printed_references else self.bit
        self.secret_members = {
            shape: secret
            for shape in layout.kinds.values()
            if (secret := [var for var in shape.vars if program.levels[var] not in _OPEN_LEVELS])
        }
        self.guarded = {*COUNTERS, *self.secrets, *self.hook_tables, *self.piece_lists}
        self.is_plain = Lazy(_is_plain_class)  # by a value's class

    def masked(self, heap: Heap, value: Value) -> Value:
        kind = type(value)
        if self.is_plain[kind]:
            return value
        if kind is Piece:
            if not heap[value.at + KNOWN] & self.bit:
                return BLANK
            for index in value.design.shape.printed_references:
                if self.masked(heap, value.printed[index]) != value.printed[index]:
                    return BLANK
            return value
        if kind is Zone:
            is_hidden = value.is_nested and self.masked(heap, value.holder) is BLANK
            return BLANK if is_hidden else value
        if isinstance(value, dict):
            keys, items = self._each(heap, value), self._each(heap, value.values())
            return kind(zip(keys, items, strict=True))
        return kind(self._each(heap, value))

    def known_hooks(self, heap: Heap, entries: Entries) -> Entries:
        return tuple([entry for entry in entries if self.masked(heap, entry[1]) is not BLANK])

    def known_pieces(self, heap: Heap, values: Iterable[Value]) -> tuple[Piece, ...]:
        if bit := self.plain_bit:
            return tuple([v for v in values if type(v) is Piece and heap[v.at + KNOWN] & bit])
        pieces = [value for value in values if type(value) is Piece]
        return tuple([piece for piece in self._each(heap, pieces) if piece is not BLANK])

    def _each(self, heap: Heap, values: Collection[Value]) -> Iterable[Value]:
        kinds, bit = {*map(type, values)}, self.plain_bit
        if bit and kinds == _ONLY_PIECES:
            return [piece if heap[piece.at + KNOWN] & bit else BLANK for piece in values]
        if all(map(self.is_plain.__getitem__, kinds)):
            return values
        return [self.masked(heap, value) for value in values]


def _is_plain_class(kind: type) -> bool:
    """Whether no value of this class needs masking."""
    if issubclass(kind, Record):
        return not t.may_hide(kind.declared)
    return not issubclass(kind, _MAY_HIDE)


class MaskedHeap(dict[int, Value]):
    """Good for one position only, and for so many steps. Nothing that it holds reaches the game.

    Optimised code goes straight to `counters`, and to `unmasked` for what can hold no secret.
    """

    __slots__ = ("_mask", "_secret_members", "counters", "unmasked")

    def __init__(self, mask: Mask, heap: Heap, steps: int) -> None:
        self._mask = mask
        self._secret_members = _secret_members(mask, heap) if mask.secret_members else ()
        self.counters = [steps, 0, UNDOABLE]  # by `COUNTERS`
        self.unmasked = heap

    def __setitem__(self, at: int, value: Value) -> None:
        self.counters[at] = value

    def __missing__(self, at: int) -> Value:
        mask, heap = self._mask, self.unmasked
        if at in mask.guarded or at in self._secret_members:
            if at in COUNTERS:
                return self.counters[at]
            return self.setdefault(at, self._guarded(at, heap[at]))
        value, bit = heap[at], mask.plain_bit
        # Most slots hold only known pieces, and a call would double the time that they take.
        items = value if type(value) is tuple else value.values() if at in mask.maps else (value,)
        for item in items:
            if type(item) is not Piece or not heap[item.at + KNOWN] & bit:
                if value and at not in mask.without_pieces:
                    value = mask.masked(heap, value)
                break
        return self.setdefault(at, value)

    def _guarded(self, at: int, value: Value) -> Value:
        mask, heap = self._mask, self.unmasked
        if at in mask.hook_tables:
            return mask.known_hooks(heap, value)
        if at in mask.piece_lists:
            return mask.known_pieces(heap, value)
        raise Secret


def _secret_members(mask: Mask, heap: Heap) -> set[int]:
    """The addresses of the pieces' variables that the seat cannot see."""
    formatter = Formatter(mask.program, heap, mask.seat)
    return {
        piece.at + piece.design.shape.offsets[var]
        for piece in heap[PIECES]
        for var in mask.secret_members.get(piece.design.shape, ())
        if not log.sees_var(formatter, var, piece)
    }

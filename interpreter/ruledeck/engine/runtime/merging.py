"""Merges equivalent moves: one answer for interchangeable copies, in an order that tells nothing.

Two pieces are interchangeable if the chooser knows both, they share a design, a zone and every
variable, and no variable names either of them. Where a variable that the chooser cannot see could
tell them apart, they are always kept apart, so that the moves do not show whether it does.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.values import (
    KNOWN,
    PIECE_SLOTS,
    REFERRERS,
    Heap,
    Piece,
    Player,
    Zone,
    seats_seeing,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir.operations import Value
from ruledeck.ir.types import TARGET, Kind, MoveType, leaves, may_hold_pieces

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program

Row = tuple[Value, ...]

_DESIGN = attrgetter("design")


class Equivalence:
    """Gives equal keys to pieces that one player has no reason to tell apart."""

    def __init__(
        self, program: Program, heap: Heap, bit: int, referenced: set[Piece] | None = None
    ) -> None:
        self.heap = heap
        self.bit = bit
        self.secret_kinds = program.secret_kinds
        self.referenced = held_by_variables(program, heap) if referenced is None else referenced

    def of(self, piece: Piece) -> Value:
        return piece if self._stands_out(piece) else (self.heap[piece.at], self._inside(piece))

    def _stands_out(self, piece: Piece) -> bool:
        if piece in self.referenced or not self.heap[piece.at + KNOWN] & self.bit:
            return True
        return bool(self.secret_kinds) and self._may_have_secret(piece)

    def _may_have_secret(self, piece: Piece) -> bool:
        zone = self.heap[piece.at]
        is_own = zone and zone.level == "private" and seats_seeing(self.heap, zone) & self.bit
        return any(
            kind in piece.design.kinds and (level != "private" or not is_own)
            for kind, level in self.secret_kinds
        )

    def _inside(self, piece: Piece) -> Value:
        heap, at, design = self.heap, piece.at, piece.design
        if not piece.zones:
            return design, *heap[at + PIECE_SLOTS : at + design.shape.width]
        held = tuple(
            tuple([p if self._stands_out(p) else self._inside(p) for p in heap[zone.at]])
            for zone in zones_of(piece.zones)
        )
        return design, held, *[heap[at + design.shape.offsets[var]] for var in design.shape.vars]


def kinds_with_secrets(program: Program) -> set[tuple[Kind, model.Level]]:
    """The kinds that a private or hidden variable belongs to or can name, with its level."""
    found: set[tuple[Kind, model.Level]] = set()
    for var in program.rules.places:
        level = program.levels[var]
        if isinstance(var, model.Var) and level and level != "public":
            for part in (var.holder, *leaves(var.type)):
                if isinstance(part, Kind | MoveType) or part is TARGET:
                    found.add((part if isinstance(part, Kind) else program.rules.piece, level))
    return found


def held_by_variables(program: Program, heap: Heap) -> set[Piece]:
    """The pieces that a variable or a printed field names."""
    values = [*map(heap.__getitem__, program.references)]
    for piece in heap[REFERRERS]:
        shape = piece.design.shape
        if shape.printed_references:
            values += map(piece.printed.__getitem__, shape.printed_references)
        for offset in shape.references:
            values.append(heap[piece.at + offset])
    return pieces_in([*filter(None, values)])


def pieces_in(values: list[Value]) -> set[Piece]:
    found: set[Piece] = set()
    while values:
        value = values.pop()
        if type(value) is Piece:
            found.add(value)
        elif isinstance(value, tuple):
            values += value
        elif isinstance(value, dict):
            values += value.items()
    return found


def merged(
    program: Program, heap: Heap, bit: int, rows: Sequence[Row], slots: Sequence[int]
) -> Sequence[Row]:
    """`slots` are the positions in each row that may hold pieces."""
    pieces = pieces_in([row[slot] for row in rows for slot in slots])
    known = [piece for piece in pieces if heap[piece.at + KNOWN] & bit]
    if len(known) < len(pieces):
        rows = by_place(heap, bit, rows)
    stand_ins = _stand_ins(program, heap, bit, known)
    if not stand_ins:
        return rows
    is_known_unevenly = any(
        heap[one.at + KNOWN] != heap[other.at + KNOWN] for one, other in stand_ins.items()
    )
    kept: dict[Value, Row] = {}
    for row in rows:
        parts = [*row]
        for slot in slots:
            value = row[slot]
            if type(value) is Piece:
                # Where a piece first stands in the row says which arguments are one and the same.
                parts[slot] = stand_ins.get(value, value), row.index(value)
            elif type(value) is tuple:
                parts[slot] = _with_stand_ins(value, stand_ins)
        key = tuple(parts)
        first = kept.setdefault(key, row)
        is_rival = is_known_unevenly and first is not row
        if is_rival and _knowers(heap, row, slots) > _knowers(heap, first, slots):
            kept[key] = row  # playing the other would show that there were two
    return [*kept.values()]


def _stand_ins(program: Program, heap: Heap, bit: int, known: list[Piece]) -> dict[Piece, Piece]:
    """Of each set of interchangeable pieces, maps all but one to that one."""
    # A quick look rules out most pieces: their design, their zone, and the designs that they hold.
    firsts: dict[Value, Piece] = {}
    alike: set[Piece] = set()
    for piece in known:
        look: Row = piece.design, heap[piece.at]
        if piece.zones and type(zone := piece.zones[0]) is Zone:
            look += tuple(map(_DESIGN, heap[zone.at]))
        first = firsts.setdefault(look, piece)
        if first is not piece:
            alike.add(first)
            alike.add(piece)
    stand_ins = {}
    if alike:
        equivalence = Equivalence(program, heap, bit)
        firsts.clear()
        for piece in alike:
            first = firsts.setdefault(equivalence.of(piece), piece)
            if first is not piece:
                stand_ins[piece] = first
    return stand_ins


def _with_stand_ins(items: Row, stand_ins: dict[Piece, Piece]) -> Row:
    if tuple not in map(type, items):
        return tuple(map(stand_ins.get, items, items))
    return tuple(
        [_with_stand_ins(v, stand_ins) if type(v) is tuple else stand_ins.get(v, v) for v in items]
    )


def _knowers(heap: Heap, row: Row, slots: Sequence[int]) -> int:
    """How many seats know the row's pieces, summed over the pieces."""
    count = 0
    for slot in slots:
        if type(row[slot]) is Piece:
            count += heap[row[slot].at + KNOWN].bit_count()
    return count


def by_place(heap: Heap, bit: int, rows: Sequence[Row]) -> list[Row]:
    """Unknown pieces go last, in the order of their places."""
    seen: dict[tuple[int, Value], int] = {}

    def rank(slot: int, value: Value) -> tuple[int, int]:
        if type(value) is Piece and not heap[value.at + KNOWN] & bit and (zone := heap[value.at]):
            return zone.at, heap[zone.at].index(value)
        return 0, seen.setdefault((slot, value), len(seen))

    return sorted(rows, key=lambda row: [rank(slot, value) for slot, value in enumerate(row)])


def merger(program: Program, action: model.Routine) -> Function | None:
    """Merges two or more of the action's moves; None if it has only one."""
    chosen = list(enumerate(action.parameters, 1))[action.given :]
    slots = [slot for slot, parameter in chosen if may_hold_pieces(parameter.type)]

    def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Sequence[Row]:
        return merged(program, heap, player.bit, [*dict.fromkeys(moves)], slots)

    return merge if chosen else None


def for_choice(program: Program, heap: Heap, bit: int, items: Sequence[Value]) -> list[Value]:
    rows = [(item,) for item in dict.fromkeys(items)]
    return [item for (item,) in merged(program, heap, bit, rows, (0,))]

"""Merges equivalent moves: one answer for interchangeable copies, in an order that tells nothing.

Two pieces are interchangeable if the chooser knows both, they share a design, a zone and every
variable, and no variable names either of them. Where a variable that the chooser cannot see could
tell them apart, they are always kept apart, so that the moves do not show whether it does.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruledeck.engine.runtime.evaluation import Function
from ruledeck.engine.runtime.values import (
    KNOWN,
    PIECE_SLOTS,
    REFERRERS,
    Heap,
    Piece,
    Player,
    seats_seeing,
    zones_of,
)
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.ir.types import TARGET, Kind, MoveType, leaves, may_hold_pieces

if TYPE_CHECKING:
    from ruledeck.engine.runtime.program import Program

Row = tuple[Value, ...]


class Equivalence:
    """Gives equal keys to values that one player has no reason to tell apart."""

    def __init__(self, program: Program, heap: Heap, bit: int) -> None:
        self.heap = heap
        self.bit = bit
        self.secret_kinds = program.secret_kinds
        values = [heap[address] for address in program.references]
        for piece in heap[REFERRERS]:
            shape = piece.design.shape
            for index in shape.printed_references:
                values.append(piece.printed[index])
            for offset in shape.references:
                values.append(heap[piece.at + offset])
        self.referenced = pieces_in([value for value in values if value])

    def of(self, value: Value) -> Value:
        if type(value) is tuple:
            return tuple([self.of(item) for item in value])
        heap = self.heap
        if (
            type(value) is not Piece
            or value in self.referenced
            or not heap[value.at + KNOWN] & self.bit
        ):
            return value
        if self.secret_kinds and self._may_have_secret(value):
            return value
        return heap[value.at], self._inside(value)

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
            tuple([p if self.of(p) is p else self._inside(p) for p in heap[zone.at]])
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
    if len({piece.design for piece in known}) == len(known):
        return rows
    equivalence = Equivalence(program, heap, bit)
    keys = {piece: equivalence.of(piece) for piece in pieces}
    kept: dict[Value, Row] = {}
    for row in rows:
        key = list(row)
        for slot in slots:
            value = row[slot]
            # Where a piece first stands in the row says which arguments are one and the same.
            is_piece = type(value) is Piece
            key[slot] = (keys[value], row.index(value)) if is_piece else equivalence.of(value)
        first = kept.setdefault(tuple(key), row)
        if first is not row and _knowers(heap, row, slots) > _knowers(heap, first, slots):
            kept[tuple(key)] = row  # playing the other would show that there were two
    return list(kept.values())


def _knowers(heap: Heap, row: Row, slots: Sequence[int]) -> int:
    """How many seats know the row's pieces, summed over the pieces."""
    return sum([heap[row[s].at + KNOWN].bit_count() for s in slots if type(row[s]) is Piece])


def by_place(heap: Heap, bit: int, rows: Sequence[Row]) -> list[Row]:
    """Unknown pieces go last, in the order of their places."""
    seen: dict[tuple[int, Value], int] = {}

    def rank(slot: int, value: Value) -> tuple[int, int]:
        if type(value) is Piece and not heap[value.at + KNOWN] & bit and (zone := heap[value.at]):
            return zone.at, heap[zone.at].index(value)
        return 0, seen.setdefault((slot, value), len(seen))

    return sorted(rows, key=lambda row: [rank(slot, value) for slot, value in enumerate(row)])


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


def merger(program: Program, action: model.Routine) -> Function | None:
    """Merges two or more of the action's moves, only as far as its parameters call for."""
    chosen = list(enumerate(action.parameters, 1))[action.given :]
    slots = [slot for slot, parameter in chosen if may_hold_pieces(parameter.type)]
    is_one_piece = len(slots) == 1 and isinstance(action.parameters[slots[0] - 1].type, Kind)
    only = slots[0] if is_one_piece else 0
    in_sight = is_in_sight(action)

    def merge(heap: Heap, player: Player, moves: Sequence[Row]) -> Sequence[Row]:
        if not in_sight:
            moves = list(dict.fromkeys(moves))
        bit = player.bit
        if is_one_piece:
            pieces = {move[only] for move in moves}
            if len({p.design for p in pieces if heap[p.at + KNOWN] & bit}) == len(pieces):
                return moves
        return merged(program, heap, bit, moves, slots) if slots else moves

    return merge if chosen else None


def for_choice(program: Program, heap: Heap, bit: int, items: Sequence[Value]) -> list[Value]:
    distinct = list(dict.fromkeys(items))
    if len(distinct) < 2:
        return distinct
    designs = {p.design for p in distinct if type(p) is Piece and heap[p.at + KNOWN] & bit}
    if len(designs) == len(distinct):
        return distinct
    return [row[0] for row in merged(program, heap, bit, [(item,) for item in distinct], (0,))]

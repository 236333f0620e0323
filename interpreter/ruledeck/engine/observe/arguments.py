"""The traits of one argument of a move, or of the answer to a `choose`, as one seat sees it."""

from __future__ import annotations

from functools import partial
from typing import Generic

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.pieces import MOST_INSIDE, PieceTraits
from ruledeck.engine.observe.viewpoint import Sum, Table, Viewpoint
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import Heap, Piece, Player, Record, Zone
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value


class ArgumentTraits(Generic[Sum]):
    """A value that is the key of an indexed zone is also described by what lies there.

    `fixed` is the table of its traits, if they are the same in every position.
    """

    def __init__(
        self, viewpoint: Viewpoint[Sum], subject: str, name: str, type: t.Type | None
    ) -> None:
        self._viewpoint = viewpoint
        self._seat = viewpoint.seat
        self._subject = subject
        self._name = name
        self.topic = f"the state of {name} in {subject}"
        state = viewpoint.on(self.topic)
        self.piece = PieceTraits(viewpoint, state, subject, name)
        self.places = viewpoint.table(subject, self._of_place)
        self._values = viewpoint.table(subject, self._of_value)
        self._sizes = viewpoint.values(subject, f"{name}'s size")
        self._families = [
            (family, *self._family_traits(state, next(iter(family.values()))))
            for family in _families(viewpoint.program, self._seat, type)
            if state
        ]
        self._is_plain = type is not None and not t.may_hold_pieces(type)
        self.is_piece = type is not None and isinstance(t.present(type), t.Kind)  # or none
        # With one rival, the situation already has their counters.
        has_rivals = len(viewpoint.program.players) > 2
        self._counters = None
        if state and has_rivals and (type is None or t.PLAYER in t.leaves(type)):
            self._counters = Lazy(partial(self._counters_of, state))
        is_fixed = self._is_plain and not self._families and self._counters is None
        self.fixed: Table[Sum] | None = self._values if is_fixed else None

    def of(self, heap: Heap, value: Value) -> Sum:
        if type(value) is Piece:
            total: Sum = self.places[heap[value.at]] + self.piece.of(heap, value)
            return total
        if not self._is_plain and isinstance(value, tuple | dict | Zone):
            return self._of_pieces(heap, value)
        total = self._values[value]
        if type(value) is Player and self._counters is not None and value.seat != self._seat:
            for at, table in self._counters[value]:
                total += table[heap[at]]
        for family, sizes, top in self._families:
            if (zone := family.get(value)) and (pieces := heap[zone.at]):
                total += sizes[len(pieces)] + top.of(heap, pieces[-1])
        return total

    def _of_pieces(self, heap: Heap, value: Value) -> Sum:
        if type(value) is not tuple:
            return self._viewpoint.nothing
        total = self._sizes[len(value)]
        for item in value[:MOST_INSIDE]:
            if type(item) is Piece:
                total += self.piece.of(heap, item)
        return total

    def _of_value(self, value: Value) -> list[str]:
        name = self._name
        exact = [f"{name} is {value}"] if type(value) is int else []
        if isinstance(value, Record):  # often a square, and each seat faces a board its own way
            name = f"for {self._viewpoint.program.players[self._seat].name}, {name}"
        return exact + traits.of_value(name, value, self._seat)

    def _of_place(self, zone: Zone | None) -> list[str]:
        return [f"{self._name} is in {traits.zone_title(zone, self._seat)}"] if zone else []

    def _counters_of(self, state: Viewpoint[Sum], player: Player) -> list[tuple[int, Table[Sum]]]:
        program = state.program
        return [
            (at, state.values(self._subject, f"{self._name}'s {traits.spoken(var.name)}"))
            for var, at in places.top_holders(program)[1 + player.seat].variables
            if var.type is t.INT and program.levels[var] == "public" and not var.quiet
        ]

    def _family_traits(
        self, state: Viewpoint[Sum], zone: Zone
    ) -> tuple[Table[Sum], PieceTraits[Sum]]:
        name = f"{traits.zone_title(zone, self._seat)} at {self._name}"
        sizes = state.values(self._subject, f"the size of {name}")
        return sizes, PieceTraits(state, state, self._subject, f"the top of {name}")


def _families(program: Program, seat: int, type: t.Type | None) -> list[dict[Value, Zone]]:
    """The game's indexed zones, and this seat's, whose keys are of this type."""
    zones = (*program.zones, *program.players[seat].zones)
    return [
        family
        for family in zones
        if isinstance(family, dict) and family
        if (keys := next(iter(family.values())).declared.keys) and t.listed(keys.type) == type
    ]

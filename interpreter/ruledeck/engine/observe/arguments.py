"""The traits of one argument of a move, or of the answer to a `choose`, as one seat sees it."""

from __future__ import annotations

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.traits import Trait, Traits
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.layout import Shape
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Heap, Piece, Player, Zone
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_MOST_INSIDE = 6  # pieces of one zone or list that are described


class PieceTraits:
    """What is printed on a piece, its variables, and the pieces that it holds."""

    def __init__(self, program: Program, seat: int, subject: str, name: str) -> None:
        self._program = program
        self._seat = seat
        self._bit = 1 << seat
        self._subject = subject
        self._name = name
        self._unknown = traits.trait(subject, [f"{name} is unknown"])
        self._designs = Traits(subject, lambda design: traits.of_design(name, design, seat))
        self._variables = Lazy(self._variables_of)
        self._inside = Lazy(self._inside_of)

    def add(self, found: list[Trait], heap: Heap, piece: Piece, depth: int = 2) -> None:
        at = piece.at
        if not heap[at + KNOWN] & self._bit:
            found.append(self._unknown)
            return
        design = piece.design
        found.append(self._designs[design])
        for offset, table in self._variables[design.shape]:
            found.append(table[heap[at + offset]])
        if piece.zones and depth:
            for zone in piece.zones:
                if type(zone) is Zone:
                    for held in heap[zone.at][:_MOST_INSIDE]:
                        self._inside[zone.declared].add(found, heap, held, depth - 1)

    def _variables_of(self, shape: Shape) -> list[tuple[int, Traits]]:
        return [
            (shape.offsets[var], self._variable(var))
            for var in shape.vars
            if traits.is_simple(var.type) and self._program.levels[var] in (None, "public")
        ]

    def _variable(self, var: model.Var) -> Traits:
        name = f"{self._name}'s {traits.spoken(var.name)}"
        return Traits(self._subject, lambda value: traits.of_value(name, value, self._seat))

    def _inside_of(self, zone: model.Zone) -> PieceTraits:
        name = f"one of {self._name}'s {traits.spoken(zone.name)}"
        return PieceTraits(self._program, self._seat, self._subject, name)


class ArgumentTraits:
    """A value that is the key of an indexed zone is also described by what lies there."""

    def __init__(
        self, program: Program, seat: int, subject: str, name: str, type: t.Type | None
    ) -> None:
        self._program = program
        self._seat = seat
        self._subject = subject
        self._name = name
        self._piece = PieceTraits(program, seat, subject, name)
        self._places = Traits(subject, self._of_place)
        self._values = Traits(subject, self._of_value)
        self._counters = Lazy(self._counters_of)
        self._is_plain = type is not None and not t.may_hold_pieces(type)
        self._families = [
            (family, *self._family_traits(next(iter(family.values()))))
            for family in _families(program, seat)
            if (keys := next(iter(family.values())).declared.keys) and t.listed(keys.type) == type
        ]

    def add(self, found: list[Trait], heap: Heap, value: Value) -> None:
        if type(value) is Piece:
            self._piece.add(found, heap, value)
            found.append(self._places[heap[value.at]])
        elif self._is_plain or not isinstance(value, tuple | dict | Zone):
            self._add_plain(found, heap, value)
        elif type(value) is tuple:
            found.append(self._values[(None,) * len(value)])
            for item in value[:_MOST_INSIDE]:
                if type(item) is Piece:
                    self._piece.add(found, heap, item)

    def _add_plain(self, found: list[Trait], heap: Heap, value: Value) -> None:
        found.append(self._values[value])
        if type(value) is Player and value.seat != self._seat:
            found += [table[heap[at]] for at, table in self._counters[value]]
        for family, sizes, top in self._families:
            if zone := family.get(value):
                pieces = heap[zone.at]
                found.append(sizes[len(pieces)])
                if pieces:
                    top.add(found, heap, pieces[-1])

    def _of_value(self, value: Value) -> list[str]:
        exact = [f"{self._name} is {value}"] if type(value) is int else []
        return exact + traits.of_value(self._name, value, self._seat)

    def _of_place(self, zone: Zone | None) -> list[str]:
        return [f"{self._name} is in {traits.zone_title(zone, self._seat)}"] if zone else []

    def _counters_of(self, player: Player) -> list[tuple[int, Traits]]:
        """With one rival, the situation already has these."""
        program = self._program
        if len(program.players) <= 2:
            return []
        return [
            (at, self._numbers(f"{self._name}'s {traits.spoken(var.name)}"))
            for var, at in places.top_holders(program)[1 + player.seat].variables
            if var.type is t.INT and program.levels[var] == "public" and not var.quiet
        ]

    def _family_traits(self, zone: Zone) -> tuple[Traits, PieceTraits]:
        name = f"{traits.zone_title(zone, self._seat)} at {self._name}"
        top = PieceTraits(self._program, self._seat, self._subject, f"the top of {name}")
        return self._numbers(f"the size of {name}"), top

    def _numbers(self, name: str) -> Traits:
        return Traits(self._subject, lambda number: traits.of_number(name, number))


def _families(program: Program, seat: int) -> list[dict[Value, Zone]]:
    """The game's indexed zones, and this seat's."""
    zones = (*program.zones, *program.players[seat].zones)
    return [family for family in zones if isinstance(family, dict) and family]

"""The traits of one argument of a move, or of the answer to a `choose`, as one seat sees it."""

from __future__ import annotations

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.pieces import MOST_INSIDE, PieceTraits
from ruledeck.engine.observe.traits import Trait, Traits
from ruledeck.engine.runtime import places
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.primitives import plain
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Design, Heap, Piece, Player, Record, Skip, Zone
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

_MOST_FIXED = 5_000
_LARGEST_WORD = 30  # a larger number is too rare to be a subject

# An argument's traits, and its name if it is common enough to be a subject.
Description = tuple[tuple[Trait, ...], str | None]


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
        self._sizes = self._numbers(f"{name}'s size")
        self.fixed: dict[Value, Description] = {}  # those that are the same in every position
        self._has_few_designs = traits.has_few_designs(program, type and t.present(type))
        self._is_plain = type is not None and not t.may_hold_pieces(type)
        self._families = [
            (family, *self._family_traits(next(iter(family.values()))))
            for family in _families(program, seat)
            if (keys := next(iter(family.values())).declared.keys) and t.listed(keys.type) == type
        ]

    def describe(self, heap: Heap, value: Value) -> Description:
        if type(value) is Piece:
            return self._of_piece(heap, value)
        if not self._is_plain and isinstance(value, tuple | dict | Zone):
            return self._of_pieces(heap, value), None
        found: list[Trait] = []
        self._add_plain(found, heap, value)
        description = tuple(found), _word(value)
        if not self._families and type(value) is not Player and len(self.fixed) < _MOST_FIXED:
            self.fixed[value] = description
        return description

    def _of_piece(self, heap: Heap, piece: Piece) -> Description:
        found = [self._places[heap[piece.at]]]
        self._piece.add(found, heap, piece)
        is_named = self._has_few_designs and heap[piece.at + KNOWN] >> self._seat & 1
        return tuple(found), piece.design.name if is_named else None

    def _of_pieces(self, heap: Heap, value: Value) -> tuple[Trait, ...]:
        if type(value) is not tuple:
            return ()
        found = [self._sizes[len(value)]]
        for item in value[:MOST_INSIDE]:
            if type(item) is Piece:
                self._piece.add(found, heap, item)
        return tuple(found)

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
        name = self._name
        exact = [f"{name} is {value}"] if type(value) is int else []
        if isinstance(value, Record):  # often a square, and each seat faces a board its own way
            name = f"for {self._program.players[self._seat].name}, {name}"
        return exact + traits.of_value(name, value, self._seat)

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


def _word(value: Value) -> str | None:
    if type(value) is Skip:
        return "(skipped)"
    is_small = isinstance(value, int) and abs(value) <= _LARGEST_WORD
    return plain(value) if is_small or isinstance(value, str | Design) else None


def _families(program: Program, seat: int) -> list[dict[Value, Zone]]:
    """The game's indexed zones, and this seat's."""
    zones = (*program.zones, *program.players[seat].zones)
    return [family for family in zones if isinstance(family, dict) and family]

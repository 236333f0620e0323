"""Run-time values, and the layout of a game's memory.

All that changes in a game is in one flat list, the heap, so a clone is one list copy. Values never
change: a player, piece or zone is only an address in the heap with its fixed facts, a list is a
tuple, and a move is the tuple of its action, its player and its arguments.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from attrs import define, field

from ruledeck.ir import model
from ruledeck.ir.operations import Fault, Items, Value
from ruledeck.ir.types import Kind, RecordType

if TYPE_CHECKING:
    from ruledeck.engine.runtime.layout import Shape

Heap = list[Value]
# A holder's zones in the order declared. An indexed zone is a dict by key.
Zones: TypeAlias = "tuple[Zone | dict[Value, Zone], ...]"
DesignKey = tuple[Kind, Value, Value, Items]  # the kind, name, text and fields of `Kind(...)`

# The heap's first slots.
STEPS = 0  # what is left of the step budget
DEPTH = 1  # calls of recursive defs under way
MODE = 2  # None, but for the optimiser's own use while it runs
PIECES = 3  # every existing piece, oldest first
REFERRERS = 4  # the pieces whose fields can name other pieces
HAS_COPIES = 5  # whether two pieces may share a design
TYPING = 6  # None, but in a copy on which a typed number is being tried
FIXED_SLOTS = 7
COUNTERS = (STEPS, DEPTH, MODE)  # all that an expression may write

# The `MODE` in which optimised code runs unguarded, as its caller throws away whatever fails.
UNDOABLE = "undoable"

# A piece's first slots, from its address. Its variables and zones follow.
LOCATION = 0  # its zone; None once it is destroyed
KNOWN = 1  # a bit for each seat that knows it
SHUFFLED_IN = 2  # the zone in which it was last shuffled or made
PIECE_SLOTS = 3


class Design:
    """What is printed on a piece. Equal designs are one object."""

    __slots__ = (
        "__weakref__",
        "argument_hooks",
        "card",
        "has_move_effects",
        "key",
        "kinds",
        "name",
        "on_leaving",
        "permanent_hooks",
        "printed",
        "shape",
        "text",
        "zone_hooks",
    )

    def __init__(self, shape: Shape, name: str, text: str, printed: Items) -> None:
        self.shape = shape
        self.name = name
        self.text = text
        self.printed = printed
        self.kinds: frozenset[Kind] = shape.kinds
        self.card: model.Card | None = None  # set for a declared card
        self.key: DesignKey | None = None  # set for any other design
        # Whether more than its zone changes when one of its pieces moves.
        self.has_move_effects = shape.has_inherited_sight
        # The hooks that its pieces bear, each with the heap slot of its hook table.
        self.permanent_hooks: list[tuple[int, model.Hook]] = []
        self.zone_hooks: dict[model.Zone, list[tuple[int, model.Hook]]] = {}
        # What resets as one of its pieces leaves each zone.
        self.on_leaving: dict[model.Zone, list[Callable[[Heap, Piece], None]]] = {}
        # Those that work only on a call with the piece as an argument, by heap slot and argument.
        self.argument_hooks: dict[tuple[int, int], list[model.Hook]] = {}

    @property
    def kind(self) -> Kind:
        assert self.shape.kind
        return self.shape.kind

    @property
    def fields(self) -> list[model.Field]:
        """The printed fields, in the order of `printed`."""
        return self.shape.fields

    def __repr__(self) -> str:
        return f"<design {self.name}>"


class Player:
    __slots__ = ("addresses", "at", "bit", "name", "seat", "zones")

    def __init__(self, at: int, width: int, seat: int, name: str) -> None:
        self.at = at  # its address in the heap
        self.addresses = tuple(range(at, at + width))  # of each of its slots
        self.seat = seat
        self.name = name
        self.bit = 1 << seat  # how it appears in a set of seats
        self.zones: Zones = ()

    def __repr__(self) -> str:
        return self.name


class Piece:
    __slots__ = ("addresses", "at", "design", "printed", "zones")

    def __init__(self, at: int, design: Design) -> None:
        self.at = at  # its address in the heap
        self.addresses = tuple(range(at, at + design.shape.width))  # of each of its slots
        self.design = design
        self.printed = design.printed
        self.zones: Zones = ()

    def __repr__(self) -> str:
        return f"<piece {self.design.name}>"


@define(eq=False, repr=False)
class Zone:
    at: int
    declared: model.Zone
    kind: Kind | None
    holder: Player | Piece | None
    key: Value
    level: model.Level | None
    sight: int | None  # a bit for each seat that sees into it; None if that depends on its holder
    everyone: int  # a bit for each seat
    is_nested: bool = field(init=False)  # whether a piece holds it

    def __attrs_post_init__(self) -> None:
        self.is_nested = type(self.holder) is Piece


class Record(tuple[Value, ...]):
    __slots__ = ()
    declared: ClassVar[RecordType]


class Phrase(tuple[Value, ...]):
    """A text with pieces in it, which reads differently to different players."""

    __slots__ = ()

    def __lt__(self, other: object) -> bool:
        raise Fault("a text that holds a piece cannot be put in order; write the piece's `.name`")

    __le__ = __gt__ = __ge__ = __lt__


class Skip(str):
    """The answer that `skip:` adds to a choice."""

    __slots__ = ()


def is_move(value: object) -> bool:
    return type(value) is tuple and bool(value) and type(value[0]) is model.Routine


def owner_of(heap: Heap, zone: Zone | None) -> Player | None:
    holder = zone.holder if zone else None
    while type(holder) is Piece:
        zone = heap[holder.at]
        holder = zone.holder if zone else None
    return holder  # type: ignore[return-value]


def seats_seeing(heap: Heap, zone: Zone) -> int:
    if zone.sight is not None:
        return zone.sight
    if zone.level is None and zone.holder:
        return heap[zone.holder.at + KNOWN]  # type: ignore[no-any-return]
    owner = owner_of(heap, zone)
    owners_bit = owner.bit if owner else 0
    return zone.everyone & ~owners_bit if zone.level == "outward" else owners_bit


def zones_of(holder_zones: Zones) -> list[Zone]:
    """A holder's zones, with each indexed one spelt out."""
    zones: list[Zone] = []
    for entry in holder_zones:
        if isinstance(entry, dict):
            zones += entry.values()
        else:
            zones.append(entry)
    return zones

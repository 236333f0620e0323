"""Run-time values, and the layout of a game's memory.

All that changes in a game is in one flat list, the heap, so a clone is one list copy. Values never
change: a player, piece or zone is only an address in the heap with its fixed facts, a list is a
tuple, and a move is the tuple of its action, its player and its arguments.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from attrs import define, field

from ruledeck.errors import FailureKind
from ruledeck.ir import model
from ruledeck.ir.types import Kind, RecordType

if TYPE_CHECKING:
    from ruledeck.engine.layout import Shape

Heap = list[Any]

# The heap's first slots.
STEPS = 0  # what is left of the step budget
DEPTH = 1  # calls of recursive defs under way
PIECES = 2  # every existing piece, oldest first
REFERRERS = 3  # the pieces whose fields can name other pieces
TWINS = 4  # whether two pieces may share a design
FIXED_SLOTS = 5

# A piece's first slots, from its address. Its variables and zones follow.
LOCATION = 0  # its zone; None once it is destroyed
KNOWN = 1  # a bit for each seat that knows it
MIXED = 2  # the zone in which it was last shuffled or made
PIECE_SLOTS = 3


class Fault(Exception):
    """A rule went wrong. The parts of the message are put into words once the place is known."""

    def __init__(self, *parts: Any, kind: FailureKind = "error") -> None:
        super().__init__()
        self.parts = parts
        self.kind = kind


class Design:
    """What is printed on a piece. Equal designs are one object."""

    __slots__ = (
        "__weakref__", "card", "is_elaborate", "kinds", "name", "own_hooks", "printed", "shape",
        "standing", "text", "watched",
    )  # fmt: skip

    def __init__(self, shape: Shape, name: str, text: str, printed: tuple[Any, ...]) -> None:
        self.shape, self.name, self.text, self.printed = shape, name, text, printed
        self.kinds: frozenset[Kind] = shape.kinds
        self.card: model.Card | None = None
        self.is_elaborate = shape.passes_on_sight  # more than its place changes when it moves
        # The hooks that its pieces bear: always, while in a zone, and as an argument.
        self.standing: list[tuple[int, model.Hook]] = []
        self.watched: dict[model.Zone, list[tuple[int, model.Hook]]] = {}
        self.own_hooks: dict[tuple[int, int], list[model.Hook]] = {}

    def __repr__(self) -> str:
        return f"<design {self.name}>"


class Player:
    __slots__ = ("at", "bit", "name", "seat", "zones")

    def __init__(self, at: int, seat: int, name: str) -> None:
        self.at, self.seat, self.name, self.bit = at, seat, name, 1 << seat
        self.zones: tuple[Any, ...] = ()

    def __repr__(self) -> str:
        return self.name


class Piece:
    __slots__ = ("at", "design", "printed", "zones")

    def __init__(self, at: int, design: Design) -> None:
        self.at, self.design, self.printed = at, design, design.printed
        self.zones: tuple[Any, ...] = ()

    def __repr__(self) -> str:
        return f"<piece {self.design.name}>"


@define(eq=False, repr=False)
class Zone:
    at: int
    declared: model.Zone
    kind: Kind | None
    holder: Player | Piece | None
    key: Any
    level: model.Level | None
    sight: int | None  # a bit for each seat that sees into it; None if that depends on its holder
    is_nested: bool = field(init=False)  # whether a piece holds it

    def __attrs_post_init__(self) -> None:
        self.is_nested = type(self.holder) is Piece


class Record(tuple[Any, ...]):
    __slots__ = ()
    declared: ClassVar[RecordType]


class Map(dict[Any, Any]):
    """Never changed once built, so it can be hashed."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


class Phrase(tuple[Any, ...]):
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


def sight_into(heap: Heap, zone: Zone) -> int:
    if zone.sight is not None:
        return zone.sight
    if zone.level is None and zone.holder:
        return heap[zone.holder.at + KNOWN]  # type: ignore[no-any-return]
    owner = owner_of(heap, zone)
    return owner.bit if owner else 0


def zones_of(holder_zones: tuple[Any, ...]) -> list[Zone]:
    """A holder's zones, with each indexed one spelt out."""
    return [
        zone
        for entry in holder_zones
        for zone in (entry.values() if isinstance(entry, dict) else (entry,))
    ]

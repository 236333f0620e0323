"""The traits of one piece, as one seat sees it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.traits import Trait, Traits
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.layout import Shape
from ruledeck.engine.runtime.program import Program
from ruledeck.engine.runtime.values import KNOWN, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

MOST_INSIDE = 6  # pieces of one zone or list that are described


class PieceTraits:
    """What is printed on a piece, its variables, and the pieces that it holds or names.

    Those pieces are described in turn, down to `depth`.
    """

    def __init__(
        self, program: Program, seat: int, subject: str, name: str, depth: int = 2
    ) -> None:
        self._program = program
        self._seat = seat
        self._bit = 1 << seat
        self._subject = subject
        self._name = name
        self._depth = depth
        self._unknown = traits.trait(subject, [f"{name} is unknown"])
        self._designs = Traits(subject, lambda design: traits.of_design(name, design, seat))
        self._known = Lazy(self._slots_of_known)
        self._face_down = Lazy(self._slots_of_unknown)

    def add(self, found: list[Trait], heap: Heap, piece: Piece) -> None:
        at = piece.at
        if heap[at + KNOWN] & self._bit:
            found.append(self._designs[piece.design])
            read, variables, lists, references = self._known[piece.design.shape]
        else:
            # Its own kind may be a secret, so it is described as whatever its zone holds.
            found.append(self._unknown)
            read, variables, lists, references = self._face_down[heap[at] and heap[at].kind]
        if read:
            found.append(variables[read(heap[at : at + piece.design.shape.width])])
        for offset, inner in lists:
            for held in heap[at + offset][:MOST_INSIDE]:
                inner.add(found, heap, held)
        for offset, inner in references:
            if (named := heap[at + offset]) and named is not piece:
                inner.add(found, heap, named)

    def _slots_of_known(self, shape: Shape) -> _Slots:
        return self._slots(shape, (None, "public"))

    def _slots_of_unknown(self, kind: t.Kind | None) -> _Slots:
        shape = self._program.layout.kinds[kind or self._program.rules.piece]
        return self._slots(shape, ("public",))

    def _slots(self, shape: Shape, levels: tuple[model.Level | None, ...]) -> _Slots:
        seen = [var for var in shape.vars if self._program.levels[var] in levels]
        simple = [var for var in seen if traits.is_simple(var.type)]
        read = itemgetter(*[shape.offsets[var] for var in simple]) if simple else None
        slots = _Slots(read, Traits(self._subject, partial(self._of_variables, simple)), [], [])
        if not self._depth:
            return slots
        zones = [zone for zone in shape.zones if not zone.keys] if None in levels else []
        for place in (*zones, *seen):
            name, offset = self._member(place), shape.offsets[place]
            match place.type:
                case t.ZoneType():
                    slots.lists.append((offset, self._inner(f"one of {name}", self._depth - 1)))
                case t.ListType(item=t.Kind()):
                    slots.lists.append((offset, self._inner(f"one of {name}", 0)))
                case t.Kind() | t.Optional(item=t.Kind()):
                    slots.references.append((offset, self._inner(name, 0)))
        return slots

    def _of_variables(self, variables: list[model.Var], values: Value) -> list[str]:
        if len(variables) == 1:  # `itemgetter` then gives no tuple
            values = (values,)
        features = []
        for var, value in zip(variables, values, strict=True):
            features += traits.of_value(self._member(var), value, self._seat)
        return features

    def _member(self, place: model.Place) -> str:
        return f"{self._name}'s {traits.spoken(place.name)}"

    def _inner(self, name: str, depth: int) -> PieceTraits:
        return PieceTraits(self._program, self._seat, self._subject, name, depth)


class _Slots(NamedTuple):
    """What can be seen of one kind of piece. Offsets are from the piece's address."""

    read: Callable[[Heap], Value] | None  # the values of its simple variables
    variables: Traits  # by those values
    lists: list[tuple[int, PieceTraits]]
    references: list[tuple[int, PieceTraits]]

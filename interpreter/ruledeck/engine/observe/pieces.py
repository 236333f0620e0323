"""The traits of one piece, as one seat sees it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Generic, NamedTuple

from ruledeck.engine.observe import traits
from ruledeck.engine.observe.viewpoint import Sum, Viewpoint
from ruledeck.engine.runtime.evaluation import Lazy
from ruledeck.engine.runtime.layout import Shape
from ruledeck.engine.runtime.values import KNOWN, Design, Heap, Piece
from ruledeck.ir import model
from ruledeck.ir import types as t
from ruledeck.ir.operations import Value

MOST_INSIDE = 6  # pieces of one zone or list that are described


class _Slots(NamedTuple, Generic[Sum]):
    """What can be seen of one kind of piece. Offsets are from the piece's address."""

    read: Callable[[Heap], Value] | None  # the values of its simple variables, from its slots
    width: int  # how many of its slots that takes
    of_values: Callable[[Value], Sum]
    lists: list[tuple[int, PieceTraits[Sum]]]
    references: list[tuple[int, PieceTraits[Sum]]]


class PieceTraits(Generic[Sum]):
    """What is printed on a piece, its variables, and the pieces that it holds or names.

    Those pieces are described in turn, down to `depth`. All but what is printed is seen from
    `state`, and is left out if there is none.
    """

    def __init__(
        self,
        viewpoint: Viewpoint[Sum],
        state: Viewpoint[Sum] | None,
        subject: str,
        name: str,
        depth: int = 2,
    ) -> None:
        self._viewpoint = viewpoint
        self._state = state
        self._bit = 1 << viewpoint.seat
        self._subject = subject
        self._name = name
        self._depth = depth
        self._known = Lazy(self._of_design).__getitem__
        self._unknown = Lazy(self._of_back)
        self._known_slots = Lazy(partial(self._slots, levels=(None, "public")))

    def of(self, heap: Heap, piece: Piece) -> Sum:
        at = piece.at
        if heap[at + KNOWN] & self._bit:
            total, slots = self._known(piece.design)
        else:
            total, slots = self._unknown[heap[at] and heap[at].kind]
        if slots is None:
            return total
        read, width, of_values, lists, references = slots
        if read:
            total += of_values(read(heap[at : at + width]))
        for offset, inner in lists:
            if pieces := heap[at + offset]:
                for held in pieces[:MOST_INSIDE]:
                    total += inner.of(heap, held)
        for offset, inner in references:
            if (named := heap[at + offset]) and named is not piece:
                total += inner.of(heap, named)
        return total

    def of_design_alone(self, design: Design) -> Sum | None:
        """The traits of any known piece of this design; None if they depend on the piece."""
        total, slots = self._known(design)
        return None if slots else total

    def _of_design(self, design: Design) -> tuple[Sum, _Slots[Sum] | None]:
        features = traits.of_design(self._name, design, self._viewpoint.seat)
        return self._viewpoint.of(self._subject, features), self._known_slots[design.shape]

    def _of_back(self, kind: t.Kind | None) -> tuple[Sum, _Slots[Sum] | None]:
        """A piece's own kind may be a secret, so it is described as whatever its zone holds."""
        program = self._viewpoint.program
        slots = self._slots(program.layout.kinds[kind or program.rules.piece], ("public",))
        return self._viewpoint.of(self._subject, [f"{self._name} is unknown"]), slots

    def _slots(self, shape: Shape, levels: tuple[model.Level | None, ...]) -> _Slots[Sum] | None:
        if (state := self._state) is None:
            return None
        seen = [var for var in shape.vars if state.program.levels[var] in levels]
        simple = [var for var in seen if traits.is_simple(var.type)]
        read = itemgetter(*[shape.offsets[var] for var in simple]) if simple else None
        variables = state.table(self._subject, partial(self._of_variables, simple))
        slots = _Slots(read, shape.width, variables.__getitem__, [], [])
        zones = [zone for zone in shape.zones if not zone.keys] if None in levels else []
        inner = partial(PieceTraits, state, state, self._subject)
        for place in (*zones, *seen) if self._depth else ():
            name, offset = self._member(place), shape.offsets[place]
            match place.type:
                case t.ZoneType():
                    slots.lists.append((offset, inner(f"one of {name}", self._depth - 1)))
                case t.ListType(item=t.Kind()):
                    slots.lists.append((offset, inner(f"one of {name}", 0)))
                case t.Kind() | t.Optional(item=t.Kind()):
                    slots.references.append((offset, inner(name, 0)))
        return slots if read or slots.lists or slots.references else None

    def _of_variables(self, variables: list[model.Var], values: Value) -> list[str]:
        if len(variables) == 1:  # `itemgetter` then gives no tuple
            values = (values,)
        features = []
        for var, value in zip(variables, values, strict=True):
            features += traits.of_value(self._member(var), value, self._viewpoint.seat)
        return features

    def _member(self, place: model.Place) -> str:
        return f"{self._name}'s {traits.spoken(place.name)}"

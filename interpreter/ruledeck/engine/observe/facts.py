"""Keeps a seat's facts about the table up to date, working out only those that have changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress
from operator import is_not, itemgetter
from typing import Generic, NamedTuple

from ruledeck.engine.observe.viewpoint import Sum
from ruledeck.engine.runtime.values import Heap
from ruledeck.ir.operations import Items

_UNREAD = object()

Reader = Callable[[Heap], Items]


class SlotFact(NamedTuple, Generic[Sum]):
    addresses: list[int]  # all that it depends on
    of: Callable[[Heap], Sum]


class PiecesFact(NamedTuple, Generic[Sum]):
    """It depends on which pieces are in a part of a zone, and on some slots of each."""

    at: int
    part: slice
    offsets: list[int]
    of: Callable[[Items, Items], Sum]  # given the pieces, and their slots end to end


class Facts(Generic[Sum]):
    """What it has last seen is replaced whole, so that threads may share it."""

    def __init__(
        self, constant: Sum, of_slots: list[SlotFact[Sum]], of_pieces: list[PiecesFact[Sum]]
    ) -> None:
        self.are_fixed = not (of_slots or of_pieces)
        self._read = _reader([at for fact in of_slots for at in fact.addresses])
        self._readers = [(n, fact.of) for n, fact in enumerate(of_slots) for _ in fact.addresses]
        self._of_pieces = [(n, *fact) for n, fact in enumerate(of_pieces, len(of_slots))]
        # By fact: the zone's pieces, what reads their slots, the values, and the fact itself.
        self._zones: dict[int, tuple[object, Reader, Items, Sum]] = {
            number: (_UNREAD, _reader([]), (), constant) for number, *_ in self._of_pieces
        }
        unread, count = (_UNREAD,) * len(self._readers), len(of_slots) + len(of_pieces)
        self._last: tuple[Items, list[Sum]] = unread, [constant] * (count + 1)

    def listed(self, heap: Heap) -> Sequence[Sum]:
        """The list is always as long, and an entry whose fact is unchanged is the same object."""
        values = self._read(heap)
        before, facts = self._last
        facts = facts[:]
        for number, of in compress(self._readers, map(is_not, values, before)):
            facts[number] = of(heap)
        self._last = values, facts
        zones = self._zones
        for number, at, part, offsets, of_pieces in self._of_pieces:
            earlier, read, slots, fact = zones[number]
            pieces = heap[at]
            if pieces is not earlier:
                read = _reader([p.at + offset for p in pieces[part] for offset in offsets])
            if (now := read(heap)) != slots or pieces is not earlier:
                fact = of_pieces(pieces[part], now)
                zones[number] = pieces, read, now, fact
            facts[number] = fact
        return facts


def _reader(addresses: list[int]) -> Reader:
    """`itemgetter` gives a tuple only for two addresses or more."""
    if len(addresses) > 1:
        return itemgetter(*addresses)
    return (lambda heap: (heap[addresses[0]],)) if addresses else (lambda _: ())

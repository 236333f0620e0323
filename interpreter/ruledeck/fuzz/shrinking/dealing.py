"""Stacks the opening shuffles so that chosen cards come to chosen places.

Nothing is known of how a game deals. So a sample game is played, to see where the card at each
position of each shuffle goes before any move has named it. A card put there will go the same way.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ruledeck.engine import Inspector, Outcome, Piece, State
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.shrinking.histories import Place, routes_of
from ruledeck.fuzz.shrinking.steps import named_pieces


class Slot(NamedTuple):
    """A position from the top of one draw, whose card came to some place after so many moves."""

    arrival: int
    draw: int
    position: int


class Sample:
    """`slots` has those that lead to each place, the soonest first."""

    def __init__(
        self, opening: Sequence[Outcome], states: Sequence[State], indexes: Sequence[int]
    ) -> None:
        self.opening = opening
        self.names = [Counter(draw.names if draw.kind == "shuffle" else ()) for draw in opening]
        self.slots: dict[Place, list[Slot]] = defaultdict(list)
        positions = shuffled_positions(opening)
        self._dealt = set(dealt_positions(opening, states[0]) if states else ())
        first_named = _first_named(states, indexes)
        for piece, route in routes_of(states).items():
            for since, place in route if piece.at in positions else ():
                if since <= first_named.get(piece, since):
                    self.slots[place].append(Slot(since, *positions[piece.at]))
        for slots in self.slots.values():
            slots.sort()

    def positions(self, draw: int, seat: int) -> list[int]:
        """Those in this shuffle whose cards come to this seat: the soonest first, its deck last."""
        own = (slots for place, slots in self.slots.items() if place.holder == seat)
        slots = sorted(slot for slots in own for slot in slots if slot.draw == draw)
        slots.sort(key=lambda slot: slot.arrival == 0 and slot[1:] not in self._dealt)
        return list(dict.fromkeys(slot.position for slot in slots))


def _first_named(states: Sequence[State], indexes: Sequence[int]) -> dict[Piece, int]:
    found: dict[Piece, int] = {}
    for moves, (state, index) in enumerate(zip(states, indexes, strict=False)):
        inspector = Inspector(state)
        for piece in named_pieces(inspector, inspector.answers[index] if index >= 0 else None):
            found.setdefault(piece, moves)
    return found


class Deal:
    """Reserve the cards that matter, the most important first, and then take `opening`."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._left = [names.copy() for names in sample.names]
        self._taken: set[tuple[int, int]] = set()
        self._reserved: dict[tuple[Place, int], list[tuple[Piece, Slot]]] = defaultdict(list)

    def reserve(self, piece: Piece, place: Place, latest: float) -> Slot | None:
        """None if no free slot brings such a card there within `latest` moves."""
        name = piece.design.name
        for slot in self._sample.slots.get(place, ()):
            if slot.arrival > latest:
                break
            if self._left[slot.draw][name] and slot[1:] not in self._taken:
                self._left[slot.draw][name] -= 1
                self._taken.add(slot[1:])
                self._reserved[place, slot.draw].append((piece, slot))
                return slot
        return None

    def opening(self, needed_at: dict[Piece, float]) -> tuple[Outcome, ...]:
        """Of the cards that go to one place, those needed sooner come sooner."""
        fixed: dict[int, dict[int, str]] = defaultdict(dict)
        for (_, draw), pairs in self._reserved.items():
            pieces = sorted((piece for piece, _ in pairs), key=needed_at.__getitem__)
            for piece, (_, slot) in zip(pieces, pairs, strict=True):
                fixed[draw][slot.position] = piece.design.name
        return tuple(
            with_fixed(draw, fixed[number]) if number in fixed else draw
            for number, draw in enumerate(self._sample.opening)
        )


def shuffled_positions(opening: Sequence[Outcome]) -> dict[int, tuple[int, int]]:
    """The draw and position of each shuffled card, by its address."""
    return {
        address: (number, position)
        for number, draw in enumerate(opening)
        for position, address in enumerate(draw.addresses)
    }


def dealt_positions(opening: Sequence[Outcome], first: State) -> list[tuple[int, int]]:
    """The draws and positions of the cards that are not in their shuffle's largest pile."""
    inspector = Inspector(first)
    zones = {piece.at: inspector.zone_of(piece) for piece in inspector.pieces()}
    found = []
    for number, draw in enumerate(opening):
        piles = list(map(zones.get, draw.addresses))
        stock = max(piles, key=Counter(piles).__getitem__, default=None)
        found += [(number, position) for position, pile in enumerate(piles) if pile is not stock]
    return found


def with_fixed(shuffle: Outcome, fixed: dict[int, str]) -> Outcome:
    """These names at these positions, by swaps, so that most other cards stay where they were."""
    names = list(shuffle.names)
    done = {position for position, name in fixed.items() if names[position] == name}
    for position, name in fixed.items():
        if position not in done:
            source = max(at for at, other in enumerate(names) if other == name and at not in done)
            names[position], names[source] = name, names[position]
            done.add(position)
    return deals.ordered(shuffle, names)

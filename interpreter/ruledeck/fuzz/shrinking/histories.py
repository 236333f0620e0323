"""Retells a game by its pieces: where each lay and when, and which actions named or moved it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from ruledeck.engine import Inspector, Piece, State, Zone, is_move
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.steps import Signature, Step, named_pieces, positions_of, signature


class Place(NamedTuple):
    """A zone, by what means the same in any game. A piece's zone goes by where that piece is."""

    name: str
    key: Signature
    holder: int | Place | None  # a seat, if it is a number

    @classmethod
    def of(cls, inspector: Inspector, zone: Zone) -> Place:
        name, key, holder = zone.declared.name, signature(zone.key), zone.holder
        if isinstance(holder, Piece):
            outer = inspector.zone_of(holder)
            return cls(name, key, cls.of(inspector, outer) if outer else None)
        return cls(name, key, holder.seat if holder else None)

    def reseated(self, seats: Mapping[int, int]) -> Place:
        if isinstance(self.holder, Place):
            return self._replace(holder=self.holder.reseated(seats))
        return self if self.holder is None else self._replace(holder=seats.get(self.holder, -1))


class Stay(NamedTuple):
    """A piece came to this place once so many moves had been made."""

    since: int
    place: Place


def routes_of(states: Sequence[State]) -> dict[Piece, list[Stay]]:
    """`states` are a game's positions from its first."""
    routes: dict[Piece, list[Stay]] = {}
    zones: dict[Piece, Zone | None] = {}
    for moves, state in enumerate(states):
        inspector = Inspector(state)
        for piece in inspector.pieces():
            zone = inspector.zone_of(piece)
            if zone and (zone.is_nested or zones.get(piece) is not zone):
                zones[piece] = zone
                route, place = routes.setdefault(piece, []), Place.of(inspector, zone)
                if not route or route[-1].place != place:
                    route.append(Stay(moves, place))
    return routes


@frozen(eq=False)
class Action:
    """A move, with the answers that were given before it was over.

    `start` counts the moves before it. `subjects` are the pieces that the move itself named, and
    `objects` those that only the later answers did.
    """

    start: int
    steps: tuple[Step, ...]
    subjects: tuple[Piece, ...]
    objects: tuple[Piece, ...]
    moved: tuple[Piece, ...]

    @property
    def move(self) -> Step:
        return self.steps[0]

    @property
    def named(self) -> tuple[Piece, ...]:
        return self.subjects + self.objects

    @property
    def end(self) -> int:
        return self.start + len(self.steps)


class History:
    """Of an example with at least one move."""

    def __init__(self, example: Example) -> None:
        assert example.final
        self.example = example
        self.routes = routes_of([*example.states, example.final])
        self._moved: list[list[Piece]] = [[] for _ in example.steps]
        for piece, route in self.routes.items():
            for stay in route:
                if stay.since:
                    self._moved[stay.since - 1].append(piece)
        self._enablers: dict[Action, list[Action]] = {}
        is_inner = [Inspector(state).is_mid_action for state in example.states]
        starts = [at for at in range(len(is_inner)) if at == 0 or not is_inner[at]]
        self.actions = [self._action(*bounds) for bounds in pairwise([*starts, len(is_inner)])]

    def _action(self, start: int, end: int) -> Action:
        subjects = dict.fromkeys(self._named(start))
        later = (piece for at in range(start + 1, end) for piece in self._named(at))
        objects = dict.fromkeys(piece for piece in later if piece not in subjects)
        moved = dict.fromkeys(piece for pieces in self._moved[start:end] for piece in pieces)
        steps = self.example.steps[start:end]
        return Action(start, steps, tuple(subjects), tuple(objects), tuple(moved))

    def _named(self, at: int) -> Iterator[Piece]:
        inspector, index = Inspector(self.example.states[at]), self.example.indexes[at]
        return named_pieces(inspector, inspector.answers[index] if index >= 0 else None)

    def actions_and_responses(self) -> list[Action]:
        """Like `actions`, but a move that is made during another is an action of its own."""
        states = self.example.states
        offers = (at for at, state in enumerate(states) if is_move(Inspector(state).answers[0]))
        starts = sorted({*offers, *(action.start for action in self.actions)})
        return [self._action(*bounds) for bounds in pairwise([*starts, len(states)])]

    def active_actions(self) -> list[Action]:
        """Those with a move or an answer that is not idle, and the last."""
        *earlier, last = self.actions
        return [*(each for each in earlier if not all(s.is_idle for s in each.steps)), last]

    def enablers(self, action: Action) -> list[Action]:
        """Those made between the last time that its question lacked this move, and the next."""
        if action not in self._enablers:
            self._enablers[action] = self._find_enablers(action)
        return self._enablers[action]

    def _find_enablers(self, action: Action) -> list[Action]:
        states, move = self.example.states, action.move
        question = Inspector(states[action.start]).question
        offered_at = action.start
        for at in reversed(range(action.start)):
            inspector = Inspector(states[at])
            if inspector.question is question and states[at].player == move.seat:
                if not positions_of(inspector, move.signature):
                    return [each for each in self.actions if at <= each.start < offered_at]
                offered_at = at
        return []

    def route_until(self, piece: Piece, moves: int) -> list[Stay]:
        return [stay for stay in self.routes.get(piece, ()) if stay.since <= moves]

"""A piece's way across a board in a failing game, and random play that leads a piece such a way."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from ruledeck.engine import Design, Inspector, Piece, is_move
from ruledeck.fuzz.common.setups import Target
from ruledeck.fuzz.shrinking.choosers import action_of, arguments_of
from ruledeck.fuzz.shrinking.goals import places_read
from ruledeck.fuzz.shrinking.histories import Action, History
from ruledeck.fuzz.shrinking.pastimes import Filler, Pastimes
from ruledeck.fuzz.shrinking.steps import Signature, named_pieces, signature

_LAST_ACTIONS = 3  # among whose pieces one is sought that has crossed a board
_LEAST_CELLS = 3  # that it stood on
_CARD_MATTERS_ODDS = 0.5

_FOLLOW_ODDS = (0.5, 0.9, 1.0)  # that a move names the piece, if any can
_GREEDY_ODDS = (0.0, 0.6, 0.9, 1.0)  # that it is the one which leads nearest to the end
_CHANGE_ODDS = 0.8  # that it is one which may set its variables right
_GO_ON_ODDS = 0.3  # that a seat which has just moved does more than end its turn


class Waypoint(NamedTuple):
    """`end` is the cell that the piece heads for."""

    cell: Signature
    end: Signature
    variables: tuple[Signature, ...]
    holds_card: bool


def travellers(history: History) -> list[Piece]:
    """The pieces that went from cell to cell of one zone, the latest first.

    They are those of the last few actions, if there are any.
    """

    def has_travelled(piece: Piece) -> bool:
        places = [stay.place for stay in history.routes.get(piece, ())]
        cells = {place.key for place in places if place.name == places[-1].name}
        return len(cells) >= _LEAST_CELLS

    def among(actions: list[Action]) -> list[Piece]:
        named = (piece for action in reversed(actions) for piece in action.named)
        return [piece for piece in dict.fromkeys(named) if piece in last and has_travelled(piece)]

    last = Inspector(history.example.states[history.actions[-1].start]).pieces()
    return among(history.actions[-_LAST_ACTIONS:]) or among(history.actions)


class Journey:
    """Where the traveller went, and what it was like before the last action.

    `card` is one that it held, if that is taken to matter. `changes` are the actions during which
    its variables changed. The only ones that count are those the failing rule or the variant reads.
    """

    def __init__(self, history: History, traveller: Piece, target: Target, random: Random) -> None:
        example, route = history.example, history.routes[traveller]
        board = route[-1].place.name
        cells = [stay.place.key for stay in route if stay.place.name == board]
        last = Inspector(example.states[history.actions[-1].start])
        held = held_by(last, traveller)
        self.card = held[0] if held and random.random() < _CARD_MATTERS_ODDS else None
        self.whole_way = max(distance(cell, cells[-1]) for cell in cells)
        self._design = traveller.design
        self._names = set(places_read(history, target))
        self._wanted = self._variables(last, traveller)
        self.changes = set(self._changes(history, traveller))
        self._ways = [(cells[0], cells[-1]), *_opposite_way(last, board, cells[0], cells[-1])]
        self._ends = {traveller: cells[-1]}
        self.ends = [cells[-1]]  # that some piece heads for

    def _changes(self, history: History, traveller: Piece) -> Iterator[Signature]:
        states = history.example.states
        for action in history.actions[:-1]:
            before, after = Inspector(states[action.start]), Inspector(states[action.end])
            is_there = traveller in before.pieces()
            if is_there and self._variables(before, traveller) != self._variables(after, traveller):
                yield from (action_of(step.signature) for step in action.steps)

    def pieces(self, inspector: Inspector) -> list[Piece]:
        """Those that could take the traveller's part."""
        return [piece for piece in inspector.pieces() if self.waypoint(inspector, piece)]

    def waypoint(self, inspector: Inspector, piece: Piece) -> Waypoint | None:
        """A piece takes the way that begins nearer to where it is first seen."""
        zone = inspector.zone_of(piece) if self._is_alike(piece.design) else None
        if zone is None:
            return None
        cell = signature(zone.key)
        if piece not in self._ends:
            _, end = min(self._ways, key=lambda way: distance(cell, way[0]))
            self._ends[piece] = end
            if end not in self.ends:
                self.ends.append(end)
        holds_card = self.card is None or self.card in held_by(inspector, piece)
        return Waypoint(cell, self._ends[piece], self._variables(inspector, piece), holds_card)

    def _is_alike(self, design: Design) -> bool:
        """The same card, or for pieces that are no card, the same kind."""
        return design.shape is self._design.shape and design.card is self._design.card

    def has_other_variables(self, waypoint: Waypoint) -> bool:
        return waypoint.variables != self._wanted

    def differences(self, waypoint: Waypoint) -> int:
        return [self.has_other_variables(waypoint), not waypoint.holds_card].count(True)

    def _variables(self, inspector: Inspector, piece: Piece) -> tuple[Signature, ...]:
        values = inspector.variables(piece).items()
        return tuple(signature(value) for name, value in values if name in self._names)


class Follower:
    """Mostly makes moves that name one piece, and otherwise one random move in each turn.

    It plays `new_card` as soon as it can, and then follows the piece that it was played on.
    """

    def __init__(
        self,
        journey: Journey,
        piece: Piece,
        new_card: str | None,
        pastimes: Pastimes,
        random: Random,
    ) -> None:
        self._journey = journey
        self._piece = piece
        self._new_card = new_card
        self._random = random
        self._filler = Filler(pastimes, random, _GO_ON_ODDS)
        self._follow_odds = random.choice(_FOLLOW_ODDS)
        self._greedy_odds = random.choice(_GREEDY_ODDS)
        self._last_seat: int | None = None

    def choose(self, inspector: Inspector) -> int:
        seat = inspector.state.player
        has_just_moved = seat == self._last_seat and not inspector.is_mid_action
        self._last_seat = seat
        for way in (self._play_new_card, self._follow):
            if (index := way(inspector)) is not None:
                return index
        if has_just_moved:
            return self._filler.choose(inspector)
        return self._filler.at_random(inspector)

    def _play_new_card(self, inspector: Inspector) -> int | None:
        if self._new_card is None:
            return None
        answers = inspector.answers
        named = enumerate(map(signature, answers))
        plays = [at for at, answer in named if self._new_card in arguments_of(answer)]
        if not plays:
            return None
        self._new_card = None
        index = self._random.choice(plays)
        for piece in named_pieces(inspector, answers[index]):
            if self._journey.waypoint(inspector, piece):
                self._piece = piece
        return index

    def _follow(self, inspector: Inspector) -> int | None:
        random, journey, answers = self._random, self._journey, inspector.answers
        waypoint = journey.waypoint(inspector, self._piece)
        if waypoint is None or random.random() >= self._follow_odds:
            return None
        own = _moves_naming(inspector, self._piece)
        if not own:
            return None
        random.shuffle(own)
        if journey.has_other_variables(waypoint) and random.random() < _CHANGE_ODDS:
            own = [at for at in own if answers[at][0].name in journey.changes] or own
        if random.random() >= self._greedy_odds:
            return own[0]
        return min(own, key=lambda at: _distance_after(answers[at], waypoint.end))


def _opposite_way(
    inspector: Inspector, board: str, first: Signature, last: Signature
) -> list[tuple[Signature, Signature]]:
    """The same way on the board turned round, which reverses the order of its cells."""
    cells = [signature(zone.key) for zone in inspector.zones() if zone.declared.name == board]
    opposite = dict(zip(cells, reversed(cells), strict=True))
    return [(opposite[first], opposite[last])] if first in opposite and last in opposite else []


def held_by(inspector: Inspector, piece: Piece) -> list[str]:
    return [other.design.name for other in named_pieces(inspector, piece) if other is not piece]


def _moves_naming(inspector: Inspector, piece: Piece) -> list[int]:
    """By itself or by its cell."""
    zone = inspector.zone_of(piece)
    cell = zone.key if zone and zone.key is not None else piece
    answers = enumerate(inspector.answers)
    return [at for at, move in answers if is_move(move) and (piece in move or cell in move)]


def _distance_after(move: object, end: Signature) -> float:
    """A guess, from the cells that the move names."""
    cells = (part for part in arguments_of(signature(move)) if type(part) is type(end))
    return min((distance(cell, end) for cell in cells), default=math.inf)


def distance(one: Signature, other: Signature) -> int:
    """The most by which a coordinate differs. Other keys are 1 apart, unless they are equal."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return max(map(distance, one, other), default=0)
    try:
        return abs(int(str(one)) - int(str(other)))
    except ValueError:
        return int(one != other)

"""Searches for a shorter way to bring a piece on a board to where it was at the failure.

A piece's path depends on all the others around it, so a long one can seldom be cut down, and nor
can the piece be dealt to its end. This is a best-first search, after Go-Explore. It keeps the
shortest game to each *waypoint*: a cell that such a piece stood on, with its variables and whether
it held the same card. It plays a few moves on from those that are near the end, early and seldom
tried.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from operator import ne
from random import Random
from typing import NamedTuple

from attrs import define, evolve

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script, State, is_move
from ruledeck.fuzz.shrinking.choosers import arguments_of
from ruledeck.fuzz.shrinking.dealing import with_fixed
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.goals import places_read
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.pastimes import Filler, Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import Signature, named_pieces, signature

_LAST_ACTIONS = 3  # among whose pieces one is sought that has crossed a board
_LEAST_CELLS = 3  # that it stood on
_ROLLOUT_MOVES = (3, 5, 8)
_FOLLOW_ODDS = (0.5, 0.9)  # that a move names the piece, if any can
_GREEDY_ODDS = (0.0, 0.6, 0.9)  # that it is the one which leads nearest to the end
_GO_ON_ODDS = 0.3  # that a seat which has just moved does more than end its turn
_SCRIPTED_PICKS = 4

# What a waypoint is ranked by, besides the share of the way that is left. Each pick draws its own.
_DIFFERENCE_WEIGHTS = (0.3, 0.6, 1.0)  # once for other variables, and once for another card
_MOVE_WEIGHTS = (0.015, 0.03, 0.05)
_TRIES_WEIGHT = 0.1  # for each doubling


class Waypoint(NamedTuple):
    cell: Signature
    variables: tuple[Signature, ...]
    holds_card: bool


@define
class _Arrival:
    """A game that has brought `piece` to a waypoint. `drawn` is all its chance."""

    state: State
    piece: Piece
    indexes: tuple[int, ...]
    drawn: tuple[Outcome, ...]
    distance: float
    differences: int
    tries: int = 0


def travellers(history: History) -> list[Piece]:
    """The pieces of the last actions that went from cell to cell of one zone, the latest first."""
    named = (
        piece for action in history.actions[: -_LAST_ACTIONS - 1 : -1] for piece in action.named
    )

    def has_travelled(piece: Piece) -> bool:
        places = [stay.place for stay in history.routes.get(piece, ())]
        cells = {place.key for place in places if place.name == places[-1].name}
        return len(cells) >= _LEAST_CELLS

    return list(filter(has_travelled, dict.fromkeys(named)))


class RouteSearch:
    """Any piece of the traveller's design may take its part."""

    def __init__(
        self,
        history: History,
        traveller: Piece,
        reproducer: Reproducer,
        pastimes: Pastimes,
        random: Random,
    ) -> None:
        example = self._example = history.example
        self._design = traveller.design
        self._reproducer = reproducer
        self._pastimes = pastimes
        self._random = random
        self._names = set(places_read(history, reproducer.target))
        self._picks = [d for step in example.steps for d in step.draws if d.kind != "shuffle"]
        self._arrivals: dict[Waypoint, _Arrival] = {}
        route = history.routes[traveller]
        cells = [stay.place.key for stay in route if stay.place.name == route[-1].place.name]
        last = Inspector(example.states[history.actions[-1].start])
        self._card = next((card.design for card in _held(last, traveller)), None)
        self._end = self._waypoint(last, traveller, cells[-1])
        self._whole_way = max(_distance(cell, cells[-1]) for cell in cells)
        for moves, state in enumerate(example.states):
            inspector, drawn = Inspector(state), example.draws(example.steps[:moves])
            for piece in inspector.pieces():
                self._note(inspector, piece, example.indexes[:moves], drawn)
        self._deal_to_others()

    def _deal_to_others(self) -> None:
        """Starts a game for each piece of the design, in which it holds the traveller's card."""
        example, first = self._example, Inspector(self._example.states[0])
        pieces = [piece for piece in first.pieces() if piece.design is self._design]
        for card in (card for piece in pieces for card in _held(first, piece)[:1]):
            for at, draw in enumerate(example.opening):
                if self._card and self._card.name in draw.names and card.at in draw.addresses:
                    opening = list(example.opening)
                    opening[at] = with_fixed(draw, {draw.addresses.index(card.at): self._card.name})
                    self._note_start(tuple(opening))

    def _note_start(self, opening: tuple[Outcome, ...]) -> None:
        drawn: list[Outcome] = []

        def note(inspector: Inspector) -> None:
            for piece in inspector.pieces():
                self._note(inspector, piece, (), tuple(drawn))

        self._reproducer.attempt(evolve(self._example.start, chance=opening), note, 1, drawn=drawn)

    def shorter_games(self, is_exhausted: Callable[[], bool]) -> Iterator[Example]:
        """Each is shorter than the last."""
        length = len(self._example.steps)
        while not is_exhausted():
            early = [each for each in self._arrivals.values() if len(each.indexes) < length - 1]
            if not early:
                return
            origin = self._most_promising(early)
            origin.tries += 1
            if example := self._rollout(origin, length - 1):
                length = len(example.steps)
                yield example

    def _most_promising(self, arrivals: list[_Arrival]) -> _Arrival:
        of_difference = self._random.choice(_DIFFERENCE_WEIGHTS)
        of_move = self._random.choice(_MOVE_WEIGHTS)

        def rank(arrival: _Arrival) -> float:
            left = arrival.distance + of_difference * arrival.differences
            tried = _TRIES_WEIGHT * math.log2(1 + arrival.tries)
            return left + of_move * len(arrival.indexes) + tried

        return min(arrivals, key=rank)

    def _rollout(self, origin: _Arrival, most: int) -> Example | None:
        random, state = self._random, origin.state.clone()
        indexes, drawn = list(origin.indexes), list(origin.drawn)
        harness = Harness(state)
        picks = random.choices(self._picks, k=_SCRIPTED_PICKS) if self._picks else ()
        harness.script = Script(tuple(picks), lenient=True)
        harness.record_chance(drawn)
        chooser = self._chooser(origin.piece)
        named = {origin.piece: None}

        def choose(inspector: Inspector) -> int:
            for piece in named:
                self._note(inspector, piece, tuple(indexes), tuple(drawn))
            index = chooser(inspector)
            named.update(dict.fromkeys(named_pieces(inspector, inspector.answers[index])))
            indexes.append(index)
            return index

        start, end = self._example.start, min(most, len(indexes) + random.choice(_ROLLOUT_MOVES))
        if self._reproducer.attempt(start, choose, end, state) is None:
            return None
        return self._reproducer.example(evolve(start, chance=tuple(drawn)), indexes)

    def _chooser(self, piece: Piece) -> Callable[[Inspector], int]:
        """Mostly moves that name the piece. Otherwise one random move in each turn."""
        random = self._random
        filler = Filler(self._pastimes, random, _GO_ON_ODDS)
        follow_odds, greedy_odds = random.choice(_FOLLOW_ODDS), random.choice(_GREEDY_ODDS)
        last_seat = None

        def choose(inspector: Inspector) -> int:
            nonlocal last_seat
            has_just_moved = last_seat == inspector.state.player and not inspector.is_mid_action
            last_seat = inspector.state.player
            own = _moves_naming(inspector, piece) if random.random() < follow_odds else []
            if not own:
                return filler.choose(inspector) if has_just_moved else filler.at_random(inspector)
            random.shuffle(own)
            if random.random() >= greedy_odds:
                return own[0]
            return min(own, key=lambda index: self._distance_after(inspector.answers[index]))

        return choose

    def _distance_after(self, move: object) -> float:
        """A guess, from the cells that the move names."""
        end = self._end.cell
        cells = (part for part in arguments_of(signature(move)) if type(part) is type(end))
        return min((_distance(cell, end) for cell in cells), default=math.inf)

    def _note(
        self,
        inspector: Inspector,
        piece: Piece,
        indexes: tuple[int, ...],
        drawn: tuple[Outcome, ...],
    ) -> None:
        """A game as short as the one that is kept replaces it, so that the other pieces vary."""
        zone = inspector.zone_of(piece) if piece.design is self._design else None
        if zone is None:
            return
        waypoint = self._waypoint(inspector, piece, signature(zone.key))
        known = self._arrivals.get(waypoint)
        if known and len(known.indexes) < len(indexes):
            return
        distance = _distance(waypoint.cell, self._end.cell) / self._whole_way
        differences = sum(map(ne, waypoint[1:], self._end[1:]))
        tries = known.tries if known and len(known.indexes) == len(indexes) else 0
        state = inspector.state.clone()
        self._arrivals[waypoint] = _Arrival(
            state, piece, indexes, drawn, distance, differences, tries
        )

    def _waypoint(self, inspector: Inspector, piece: Piece, cell: Signature) -> Waypoint:
        """The only variables that count are those which the failing rule or the variant reads."""
        values = inspector.variables(piece).items()
        variables = tuple(signature(value) for name, value in values if name in self._names)
        holds_card = any(card.design is self._card for card in _held(inspector, piece))
        return Waypoint(cell, variables, holds_card)


def _held(inspector: Inspector, piece: Piece) -> list[Piece]:
    return [other for other in named_pieces(inspector, piece) if other is not piece]


def _moves_naming(inspector: Inspector, piece: Piece) -> list[int]:
    """By itself or by its cell."""
    zone = inspector.zone_of(piece)
    cell = zone.key if zone and zone.key is not None else piece
    answers = enumerate(inspector.answers)
    return [at for at, move in answers if is_move(move) and (piece in move or cell in move)]


def _distance(one: Signature, other: Signature) -> int:
    """The most by which a coordinate differs. Other keys are 1 apart, unless they are equal."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return max(map(_distance, one, other), default=0)
    try:
        return abs(int(str(one)) - int(str(other)))
    except ValueError:
        return int(one != other)

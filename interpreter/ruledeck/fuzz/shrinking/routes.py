"""Searches for a shorter way to bring a piece on a board to where it was at the failure.

A piece's path depends on all the others around it, so a long one can seldom be cut down, and nor
can the piece be dealt to its end. This is a best-first search, after Go-Explore. It keeps the
shortest game to each *waypoint*: a cell that such a piece stood on, with its variables and whether
it held the same card. It plays a few moves on from those that are near the end, early and seldom
tried.

The shortest way may need what the failing game never had: a card that moves a piece faster, better
dice, or the other side's pieces. So some games start from a deal with one new card, dice often show
their extremes, and a piece from the far side of the board heads for the opposite cell.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from attrs import define, evolve

from ruledeck.engine import Harness, Inspector, Outcome, Piece, Script, State
from ruledeck.fuzz.shrinking.dealing import dealt_positions, with_fixed
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import History
from ruledeck.fuzz.shrinking.journeys import Follower, Journey, Waypoint, distance, held_by
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.plans import cards_to_try
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import named_pieces

_ROLLOUT_MOVES = (3, 5, 8)
_LUCKY_ODDS = 0.6  # that at each move the first die shows its highest face, and the second a 1
_SCRIPTED_PICKS = 4

_NEW_DEAL_ODDS = 0.25
_CARDS_DIVISOR = 4  # the new cards are drawn from the likeliest part of them
_SAME_CARD_ODDS = 0.15  # that a new deal has the traveller's card
_PROVEN_CARD_ODDS = 0.4  # that it has the new card of a promising game

# What a waypoint is ranked by, besides the share of the way that is left. Each pick draws its own.
_DIFFERENCE_WEIGHTS = (0.3, 0.6, 1.0)  # once for other variables, and once for another card
_MOVES_WEIGHTS = (0.5, 1.0, 2.0)  # for the share of the best game's moves that is spent
_TRIES_WEIGHT = 0.15  # for each doubling


class _Game(NamedTuple):
    """`drawn` is all its chance. `new_card` was dealt in place of one of the failing game's."""

    state: State
    indexes: tuple[int, ...]
    drawn: tuple[Outcome, ...]
    new_card: str | None = None


@define
class _Arrival:
    """A game that has brought `piece` to a waypoint. `left` is a share of the whole way."""

    game: _Game
    piece: Piece
    left: float
    differences: int
    tries: int = 0


class RouteSearch:
    """Any piece like the traveller may take its part."""

    def __init__(
        self,
        history: History,
        traveller: Piece,
        reproducer: Reproducer,
        pastimes: Pastimes,
        random: Random,
    ) -> None:
        example = self._example = history.example
        self._reproducer = reproducer
        self._pastimes = pastimes
        self._random = random
        self._journey = Journey(history, traveller, reproducer.target, random)
        self._dealt = dealt_positions(example.opening, example.states[0])
        self._cards: list[str] = []  # still to be dealt
        self._picks = [d for step in example.steps for d in step.draws if d.kind != "shuffle"]
        self._highest_face = 1  # that any die has shown
        self._length = len(example.steps)  # of the best game
        self._arrivals: dict[Waypoint, _Arrival] = {}
        for moves, state in enumerate(example.states):
            game = _Game(state, example.indexes[:moves], example.draws(example.steps[:moves]))
            for piece in self._journey.pieces(Inspector(state)):
                self._note(game, piece)

    def shorter_games(self, is_exhausted: Callable[[], bool]) -> Iterator[Example]:
        """Each is shorter than the last."""
        while self._length > 1 and not is_exhausted():
            origin = self._most_promising()
            if origin is None or self._random.random() < _NEW_DEAL_ODDS:
                example = self._play_new_deal(origin.game.new_card if origin else None)
            else:
                origin.tries += 1
                example = self._rollout(origin.game, origin.piece)
            if example:
                self._length = len(example.steps)
                yield example

    def _most_promising(self) -> _Arrival | None:
        """Among those with a move made and a move to spare."""
        of_difference = self._random.choice(_DIFFERENCE_WEIGHTS)
        of_move = self._random.choice(_MOVES_WEIGHTS) / self._length

        def rank(arrival: _Arrival) -> float:
            left = arrival.left + of_difference * arrival.differences
            tried = _TRIES_WEIGHT * math.log2(1 + arrival.tries)
            return left + of_move * len(arrival.game.indexes) + tried

        moves = range(1, self._length - 1)
        end = self._random.choice(self._journey.ends)
        early = (
            arrival
            for waypoint, arrival in self._arrivals.items()
            if waypoint.end == end and len(arrival.game.indexes) in moves
        )
        return min(early, key=rank, default=None)

    def _play_new_deal(self, proven: str | None) -> Example | None:
        """Follows a piece that holds the new card, or else any."""
        random, name = self._random, self._new_card(proven)
        opening = list(self._example.opening)
        places = [(at, position) for at, position in self._dealt if name in opening[at].names]
        if name and places:
            at, position = random.choice(places)
            opening[at] = with_fixed(opening[at], {position: name})
        drawn: list[Outcome] = []
        states: list[State] = []
        start = evolve(self._example.start, chance=tuple(opening))
        self._reproducer.attempt(start, lambda first: states.append(first.state), 1, drawn=drawn)
        if not states:  # the deal failed, or ended the game
            return None
        first = Inspector(states[0])
        pieces = self._journey.pieces(first)
        if not pieces:
            return None
        holders = [piece for piece in pieces if name in held_by(first, piece)]
        game = _Game(states[0], (), tuple(drawn), name)
        return self._rollout(game, random.choice(holders or pieces))

    def _new_card(self, proven: str | None) -> str | None:
        random = self._random
        if proven and random.random() < _PROVEN_CARD_ODDS:
            return proven
        if self._journey.card and random.random() < _SAME_CARD_ODDS:
            return self._journey.card
        if not self._cards:
            cards = cards_to_try(self._example, self._reproducer.target.focus, random)
            self._cards = cards[: 1 + len(cards) // _CARDS_DIVISOR]
        return self._cards.pop() if self._cards else None

    def _rollout(self, origin: _Game, piece: Piece) -> Example | None:
        random, state = self._random, origin.state.clone()
        indexes, drawn = list(origin.indexes), list(origin.drawn)
        harness = Harness(state)
        harness.record_chance(drawn)
        unplayed = None if indexes else origin.new_card
        follower = Follower(self._journey, piece, unplayed, self._pastimes, random)
        named = {piece: None}
        is_lucky = random.random() < _LUCKY_ODDS

        def choose(inspector: Inspector) -> int:
            game = _Game(state, tuple(indexes), tuple(drawn), origin.new_card)
            for each in named:
                self._note(game, each)
            index = follower.choose(inspector)
            named.update(dict.fromkeys(named_pieces(inspector, inspector.answers[index])))
            harness.script = Script(self._dice(is_lucky), lenient=True)
            indexes.append(index)
            return index

        start = self._example.start
        moves = random.choice(_ROLLOUT_MOVES) if indexes else max(_ROLLOUT_MOVES)
        most = min(self._length - 1, len(indexes) + moves)
        played = self._reproducer.attempt(start, choose, most, state)
        faces = (draw.drawn[0] for draw in drawn if draw.kind == "roll")
        self._highest_face = max([self._highest_face, *faces])
        if played is None:
            return None
        return self._reproducer.example(evolve(start, chance=tuple(drawn)), indexes)

    def _dice(self, is_lucky: bool) -> tuple[Outcome, ...]:
        """For one move. Without luck, half of the moves have dice from the failing game."""
        if is_lucky:
            return Outcome("roll", (self._highest_face,)), Outcome("roll", (1,))
        if self._picks and self._random.getrandbits(1):
            return tuple(self._random.choices(self._picks, k=_SCRIPTED_PICKS))
        return ()

    def _note(self, game: _Game, piece: Piece) -> None:
        """A game as short as the one that is kept replaces it, so that the other pieces vary."""
        journey = self._journey
        waypoint = journey.waypoint(Inspector(game.state), piece)
        if waypoint is None:
            return
        known = self._arrivals.get(waypoint)
        if known and len(known.game.indexes) < len(game.indexes):
            return
        tries = known.tries if known and len(known.game.indexes) == len(game.indexes) else 0
        left = distance(waypoint.cell, waypoint.end) / journey.whole_way
        kept = game._replace(state=game.state.clone())
        self._arrivals[waypoint] = _Arrival(kept, piece, left, journey.differences(waypoint), tries)

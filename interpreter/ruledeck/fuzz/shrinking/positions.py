"""Deals a position from part-way through a game as the opening of a new one.

So whole earlier deals, or the moves that only arranged the cards, can go at once.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from ruledeck.engine import Inspector, Outcome, Piece
from ruledeck.fuzz.common import deals
from ruledeck.fuzz.shrinking.dealing import Deal, Sample
from ruledeck.fuzz.shrinking.examples import Example
from ruledeck.fuzz.shrinking.histories import Place
from ruledeck.fuzz.shrinking.steps import Step

_ALIGNED_ODDS = 0.8
_NEW_QUESTION_ODDS = 0.25
_NEW_LUCK_ODDS = 0.4


def cuts(example: Example, random: Random) -> Iterator[int]:
    """Counts of moves to leave out, without end: up to each later shuffle, and then at random.

    The latest shuffles come first. The likeliest of the others are near the end, or where a
    question is first asked.
    """
    steps = example.steps
    for at in reversed(range(1, len(steps))):
        if any(draw.kind == "shuffle" for draw in steps[at - 1].draws):
            yield at
    firsts = {Inspector(example.states[at]).question: at for at in reversed(range(len(steps)))}
    new_questions = [at for at in firsts.values() if at]
    while True:
        if new_questions and random.random() < _NEW_QUESTION_ODDS:
            yield random.choice(new_questions)
        else:
            yield len(steps) - int(len(steps) ** random.random())


class Positions:
    """For one failing game, which must have a move."""

    def __init__(self, example: Example, random: Random) -> None:
        self._example = example
        self._random = random
        self._sample = Sample(example.opening, example.states[:1], ())

    def seats(self, moves: int) -> dict[int, int]:
        """Turns the table, mostly so that the seat to move is the one that moved first."""
        steps, players = self._example.steps, self._example.start.setup.players
        is_aligned = self._random.random() < _ALIGNED_ODDS
        turn = steps[0].seat - steps[moves].seat if is_aligned else self._random.randrange(players)
        return {seat: (seat + turn) % players for seat in range(players)}

    def opening(self, moves: int, seats: Mapping[int, int]) -> tuple[Outcome, ...]:
        """Deals each card to where it lay after so many moves, as far as the deal has room.

        Rolls and picks may be left to chance, since they may call for the moves that are cut.
        """
        inspector = Inspector(self._example.states[moves])
        piles = {
            Place.of(inspector, zone).reseated(seats): list(pieces)[::-1]
            for zone in inspector.zones()
            if (pieces := inspector.contents(zone))
        }
        if self._random.getrandbits(1):
            self._mix_hands(piles, self._example.steps[moves:])
        deal = Deal(self._sample)
        dealt = [p for at, pile in piles.items() for p in pile if deal.reserve(p, at, latest=0)]
        draws = deal.opening({piece: order for order, piece in enumerate(dealt)})
        if self._random.random() < _NEW_LUCK_ODDS:
            return tuple(draw if draw.kind == "shuffle" else deals.ANY_DRAW for draw in draws)
        return draws

    def _mix_hands(self, piles: dict[Place, list[Piece]], steps: Sequence[Step]) -> None:
        """Gives one hand the cards that have no room, and so may keep them out of the deck.

        Each hand keeps the cards that these steps name, and a random choice of the others.
        """
        random, slots = self._random, self._sample.slots
        hands = [place for place in piles if place.holder is not None and place in slots]
        if not hands:
            return
        taker = piles[random.choice(hands)]
        for place, pile in piles.items():
            room = len(slots.get(place, ()))
            if room and place not in hands:
                taker += pile[room:]
                del pile[room:]
        used = {card for step in steps for card in step.cards}
        for place in hands:
            piles[place].sort(key=lambda piece: (piece.design.name not in used, random.random()))

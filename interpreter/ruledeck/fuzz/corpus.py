"""What a hunt has reached so far, with the shortest way to each, to play on from.

One way is kept for each feature, so the corpus is bounded by the size of the rules and not by the
number of games.
"""

from __future__ import annotations

from collections import Counter
from random import Random

from attrs import frozen

from ruledeck.fuzz.footprints import Feature
from ruledeck.fuzz.points import Points
from ruledeck.fuzz.setups import Setup

MOST_FEATURES = 20_000


@frozen
class Trail:
    """A way to a position: a set-up, a seed, and each move's position among those on offer."""

    setup: Setup
    seed: int
    indexes: tuple[int, ...]

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.indexes), self.setup.players, len(self.setup.options)


@frozen
class Mark:
    """A position so many moves along a trail. The marks of one game share its trail."""

    trail: Trail
    moves: int


def is_better(moves: int, before: int) -> bool:
    """A shorter way is cheaper to play on from. One as short is taken too, for variety."""
    return moves <= before


class Corpus:
    """`counts` says in how many games, or stretches of one, each feature came up."""

    def __init__(self, points: Points) -> None:
        self.counts = Counter[Feature]()
        self._points = points
        self._marks: dict[Feature, Mark] = {}
        self._visits = Counter[Feature]()

    def add(self, counts: dict[Feature, int], marks: dict[Feature, Mark]) -> None:
        for feature, count in counts.items():
            if type(feature) is int or feature in self.counts or len(self.counts) < MOST_FEATURES:
                self.counts[feature] += count
        for feature, mark in marks.items():
            old = self._marks.get(feature)
            if feature in self.counts and (old is None or is_better(mark.moves, old.moves)):
                self._marks[feature] = mark

    def depths(self) -> dict[Feature, int]:
        return {feature: mark.moves for feature, mark in self._marks.items()}

    def starts(self, random: Random, count: int) -> list[Mark]:
        """Positions to play on from. Most wanted are the rare, and those beside unreached lines."""
        counts = self.counts
        beside = {p.parent for number, p in enumerate(self._points.all) if number not in counts}
        features = list(self._marks)
        weights = [
            (8 if type(f) is int else 1) / (counts[f] + self._visits[f]) ** 2
            + (1 / (4 + self._visits[f]) if f in beside else 0)
            for f in features
        ]
        chosen = random.choices(features, weights, k=count) if features else []
        self._visits.update(chosen)
        return [self._marks[feature] for feature in chosen]

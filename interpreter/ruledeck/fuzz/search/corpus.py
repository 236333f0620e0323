"""What a run has reached so far, with the shortest way to each, to play on from.

One way is kept for each feature, so the corpus is bounded by the size of the rules and not by the
number of games.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from random import Random
from typing import NamedTuple

from attrs import frozen

from ruledeck.engine import Game, Harness, Outcome, Script, State
from ruledeck.fuzz.common.setups import Setup
from ruledeck.fuzz.search import features
from ruledeck.fuzz.search.features import Feature
from ruledeck.testing.coverage import Points

MAX_FEATURES = 20_000
_POINT_WEIGHT = 8  # of a coverage point as a starting position; other features weigh 1
_FRONTIER_DAMPING = 4  # lowers the extra weight of a point that has unreached lines inside it

# A starting position is drawn from a group first, so that a large group does not drown the others.
_GROUP_WEIGHTS = {
    features.PLAIN: 5.0,
    features.APPLIED: 1.5,
    features.TOGETHER: 1.5,
    features.NEAR: 2.0,
    features.PLACED: 2.0,
    features.PLACED_NEAR: 2.0,
    features.FILLED: 1.5,
    features.FEW_MOVES: 1.0,
    features.IN_FORCE: 0.7,
    features.SLACK: 0.5,
}


@frozen
class GamePath:
    """A way to a position: a set-up, a seed, and each move's position among those on offer.

    `chance` fixes the first draws.
    """

    setup: Setup
    seed: int
    indexes: tuple[int, ...]
    chance: tuple[Outcome, ...] = ()

    def table(self, game: Game, invariants: bool = False) -> State:
        """`game` is that of this set-up. Nothing is under way yet."""
        script = Script(lenient=True).followed_by(self.chance) if self.chance else None
        return game.lay_table(self.seed, script, invariants=invariants)

    def start(self, game: Game, invariants: bool = False) -> State:
        state = self.table(game, invariants)
        Harness(state).begin()
        return state

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.indexes), self.setup.players, len(self.setup.options)


class Checkpoint(NamedTuple):
    """A position so many moves along a path. The checkpoints of one game share its path."""

    path: GamePath
    moves: int


class Corpus:
    """`counts` says in how many games, or stretches of one, each feature came up."""

    def __init__(self, points: Points) -> None:
        self.counts = Counter[Feature]()
        self._points = points
        self._checkpoints: dict[Feature, Checkpoint] = {}
        self._visits = Counter[Feature]()

    def add(self, counts: dict[Feature, int], checkpoints: dict[Feature, Checkpoint]) -> None:
        for feature, count in counts.items():
            if type(feature) is int or feature in self.counts or len(self.counts) < MAX_FEATURES:
                self.counts[feature] += count
        for feature, checkpoint in checkpoints.items():
            # A shorter way is cheaper to play on from. One as short is taken too, for variety.
            old = self._checkpoints.get(feature, checkpoint)
            if checkpoint.moves <= old.moves and feature in self.counts:
                self._checkpoints[feature] = checkpoint

    @property
    def has_unreached_points(self) -> bool:
        return any(number not in self.counts for number in range(len(self._points.all)))

    def checkpoints(self) -> list[tuple[Feature, Checkpoint]]:
        return list(self._checkpoints.items())

    def depths(self) -> dict[Feature, int]:
        return {feature: checkpoint.moves for feature, checkpoint in self._checkpoints.items()}

    def starts(self, random: Random, count: int) -> list[Checkpoint]:
        """Positions to play on from, favouring rare features and those next to unreached lines."""
        points = enumerate(self._points.all)
        frontier = {point.parent for number, point in points if number not in self.counts}

        def weight(feature: Feature) -> float:
            visits = self._visits[feature]
            base = _POINT_WEIGHT if type(feature) is int else 1
            rarity = base / (self.counts[feature] + visits) ** 2
            return rarity + 1 / (_FRONTIER_DAMPING + visits) if feature in frontier else rarity

        groups: dict[str, list[Feature]] = defaultdict(list)
        for feature in self._checkpoints:
            groups[features.group_of(feature)].append(feature)
        odds = [_GROUP_WEIGHTS[name] for name in groups]
        drawn = Counter(random.choices(list(groups), odds, k=count) if groups else ())
        chosen = [
            feature
            for name, times in drawn.items()
            for feature in random.choices(groups[name], list(map(weight, groups[name])), k=times)
        ]
        self._visits.update(chosen)
        return [self._checkpoints[feature] for feature in chosen]

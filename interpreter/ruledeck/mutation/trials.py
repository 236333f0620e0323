"""What may notice a change: each test, and a little random play with the invariants checked."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from random import Random

from attrs import frozen

from ruledeck.engine import Game, StatementListener
from ruledeck.errors import InternalError, RuledeckError, RuleError
from ruledeck.ir import nodes as ir
from ruledeck.testing import run_test

RANDOM_PLAY_MOVES = 100  # in one trial

# A mutant is taken for endless once it has run so many more statements than the true rules did.
_SLOWDOWN = 10
_SPARE_STATEMENTS = 3000
_SEED_BITS = 20

Games = dict[Hashable, Game]


@frozen
class TestTrial:
    __test__ = False
    name: str

    def passes(self, game: Game, games: Games) -> bool:
        test = next(test for test in game.rules.tests if test.name == self.name)
        return run_test(game, test, games).passed


@frozen
class RandomPlay:
    """One game after another, up to a number of moves."""

    seed: int
    players: int
    moves: int
    name = "random play"

    def passes(self, game: Game, games: Games) -> bool:
        random, left = Random(self.seed), self.moves
        seated = games.setdefault(self.players, game.configured(self.players))
        try:
            while left > 0:
                state = seated.start(random.getrandbits(_SEED_BITS), invariants=True)
                while state.move_count and state.moves_made < left:
                    state.apply_index(random.randrange(state.move_count))
                left -= max(1, state.moves_made)
        except RuledeckError:
            return False
        return True


Trial = TestTrial | RandomPlay


def random_plays(game: Game, moves: int, seed: int) -> list[RandomPlay]:
    """They go through the player counts in turn."""
    counts = range(game.rules.least, game.rules.most + 1)
    return [
        RandomPlay(seed + done, counts[number % len(counts)], min(RANDOM_PLAY_MOVES, moves - done))
        for number, done in enumerate(range(0, moves, RANDOM_PLAY_MOVES))
    ]


class Bounded(StatementListener):
    """Runs trials, and stops one that loops long before the engine's own step limit would."""

    def __init__(self) -> None:
        self._left = 0

    def listener(self, node: ir.Statement) -> Callable[[], object]:
        def count() -> None:
            self._left -= 1
            if self._left < 0:
                raise RuleError("the rules run on without end", node.span, "loop")

        return count

    def passes(self, trial: Trial, game: Game, games: Games, usual_statements: int) -> bool:
        """`game` has this as its tracer."""
        self._left = _SLOWDOWN * usual_statements + _SPARE_STATEMENTS
        try:
            return trial.passes(game, games) and self._left >= 0
        except InternalError:  # the test command would fail too
            return False

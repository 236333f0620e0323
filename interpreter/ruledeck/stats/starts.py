"""Where a run's games begin, when that is at the end of a test and not at the deal."""

from __future__ import annotations

from ruledeck.engine import Game, Harness, Inspector, State, Streams
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.ir import model
from ruledeck.testing.runner import Scenario, setup_key

_TRIAL_SEEDS = 20
_MOST_DEALS = 100  # for one game, before it takes the test's own


class TestStart:
    """`game` has the test's seats and options.

    A test that holds whatever is dealt is played again for each game, so that its shuffles and
    rolls differ too. One that needs its own deal keeps it, and only the luck after it differs.
    """

    __test__ = False

    def __init__(self, game: Game, test: model.Test) -> None:
        self.game = game.for_test(test, optimize=True)
        self._test = test
        try:
            self._own = self._played(test.seed)
        except RuledeckError as error:
            raise UsageError(
                f'the test "{test.name}" fails, so no game can start from it:\n{error}'
            ) from None
        if not self._own.move_count and self._own.moves_made:
            raise UsageError(f'nobody is left to move at the end of the test "{test.name}"')
        self.is_dealt_anew = all(self._attempt(seed) for seed in range(_TRIAL_SEEDS))

    def state(self, seed: int) -> State:
        seeds = range(seed, seed + (_MOST_DEALS if self.is_dealt_anew else 0))
        state = next(filter(None, map(self._attempt, seeds)), None) or self._own.clone()
        Harness(state).draw_from(Streams(seed))
        return state

    def _attempt(self, seed: int) -> State | None:
        try:
            return self._played(seed)
        except RuledeckError:
            return None

    def _played(self, seed: int) -> State:
        scenario = Scenario(
            self.game, self._test, games={setup_key(self._test): self.game}, seed=seed
        )
        scenario.run()
        if not hasattr(scenario, "state") or Inspector(scenario.state).failure:
            raise UsageError("it expects an error")
        harness = Harness(scenario.state)
        harness.set_invariants(False)
        if not scenario.started:
            harness.begin()
        return scenario.state

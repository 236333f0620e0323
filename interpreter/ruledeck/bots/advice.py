"""What a search is told: how each player stands, and which moves to try first."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from ruledeck.bots import outcomes
from ruledeck.bots.policy import Policy
from ruledeck.engine import ORDINARY_INTEREST, Game, Hints, State
from ruledeck.errors import RuleError

_SAMPLED = 3  # moves weighed by `interest` at each step; weighing them all costs more than it gains
_LEAST_WEIGHT = 1e-6


class Advice:
    """Moves are weighed by the policy if there is one, and otherwise by the rules' `interest`.

    Advice that fails, as it may in an imagined deal, counts as no advice.
    """

    def __init__(self, game: Game, policy: Policy | None = None) -> None:
        self._hints = Hints(game)
        self.policy = policy
        self.can_judge = self._hints.has_standing

    def leads(self, state: State) -> list[float] | None:
        """How well each seat stands, as `outcomes.leads` gives it."""
        if not self.can_judge:
            return None
        try:
            return outcomes.leads(state.game, self._hints.standings(state))
        except RuleError:
            return None

    def weights(self, state: State) -> list[float]:
        """One above 0 for each legal move."""
        if self.policy:
            return [max(weight, _LEAST_WEIGHT) for weight in self.policy.weights(state)]
        return [self._interest(state, index) for index in range(state.move_count)]

    def likely(self, state: State, indexes: Sequence[int], random: Random) -> int:
        """One of these moves, leaning towards those that weigh more."""
        if len(indexes) == 1:
            return indexes[0]
        if self.policy:
            weights = self.weights(state)
            return random.choices(indexes, [weights[index] for index in indexes])[0]
        if not self._hints.has_interest:
            return random.choice(indexes)
        few = indexes if len(indexes) <= _SAMPLED else random.choices(indexes, k=_SAMPLED)
        return random.choices(few, [self._interest(state, index) for index in few])[0]

    def _interest(self, state: State, index: int) -> float:
        try:
            (interest,) = self._hints.interests(state, (index,))
        except RuleError:
            return ORDINARY_INTEREST
        return max(interest, _LEAST_WEIGHT)

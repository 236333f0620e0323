"""What a game's own rules tell a search: how each player stands, and which moves to try first."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from ruledeck.engine import ORDINARY_INTEREST, Game, Hints, State
from ruledeck.errors import RuleError

_SAMPLED = 3  # moves weighed at each step of a rollout; weighing them all costs more than it gains
_LEAST_WEIGHT = 0.01


class Advice:
    """Advice that fails, as it may in an imagined deal, counts as no advice."""

    def __init__(self, game: Game) -> None:
        self._hints = Hints(game)
        self.can_judge = self._hints.has_standing

    def leads(self, state: State) -> list[float] | None:
        """How far each seat stands ahead of the others' average."""
        if not self.can_judge:
            return None
        try:
            standings = [float(each) for each in self._hints.standings(state)]
        except RuleError:
            return None
        total = sum(standings)
        opponents = max(1, len(standings) - 1)
        return [own - (total - own) / opponents for own in standings]

    def _weight(self, state: State, index: int) -> float:
        try:
            (interest,) = self._hints.interests(state, (index,))
        except RuleError:
            return ORDINARY_INTEREST
        return max(interest, _LEAST_WEIGHT)

    def weights(self, state: State) -> list[float]:
        return [self._weight(state, index) for index in range(state.move_count)]

    def likely(self, state: State, indexes: Sequence[int], random: Random) -> int:
        """One of these moves, leaning towards those that the rules favour."""
        if len(indexes) == 1:
            return indexes[0]
        if not self._hints.has_interest:
            return random.choice(indexes)
        few = indexes if len(indexes) <= _SAMPLED else random.choices(indexes, k=_SAMPLED)
        return random.choices(few, [self._weight(state, index) for index in few])[0]

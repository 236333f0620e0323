"""What a learning tool should maximise. The rules do not declare it, so some games are played."""

from __future__ import annotations

from random import Random

from attrs import frozen

from ruledeck.engine import Game, Result
from ruledeck.errors import RuleError

_SAMPLED_GAMES = 200
_SAMPLED_MOVES = 1000  # in all


@frozen
class Payoffs:
    """They are the scores, unless some winner had less than the best, as where points are bad."""

    are_scores: bool
    is_zero_sum: bool

    def of(self, result: Result | None, players: int) -> list[float]:
        if result is None:
            return [0.0] * players
        if self.are_scores:
            return [float(score) for score in result.scores]
        losing = -1.0 if result.winners or result.is_loss else 0.0
        return [1.0 if seat in result.winners else losing for seat in range(players)]


def payoffs(game: Game) -> Payoffs:
    random, results, moves = Random(0), [], 0
    for seed in range(_SAMPLED_GAMES):
        try:
            state = game.start(seed)
            while state.move_count and moves < _SAMPLED_MOVES:
                state.apply_index(random.randrange(state.move_count))
                moves += 1
        except RuleError:  # play will meet it too, and report it
            break
        if state.result is None:
            break
        results.append(state.result)
    are_scores = all(r.scores[seat] == max(r.scores) for r in results for seat in r.winners)
    has_stakes = any(any(result.scores) for result in results)
    return Payoffs(
        are_scores, are_scores and has_stakes and not any(sum(r.scores) for r in results)
    )

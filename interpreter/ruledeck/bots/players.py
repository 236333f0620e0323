"""The kinds of bot, by the names that `--seats` uses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import lru_cache
from random import Random

from ruledeck.bots.learning.training import policy_for
from ruledeck.bots.policy import Policy
from ruledeck.bots.search import Search
from ruledeck.engine import Game, Inspector, Move, State
from ruledeck.errors import UsageError
from ruledeck.source import did_you_mean

KINDS = ("random", "learned", "mcts")
DEFAULT_BUDGET = 40


class Bot(ABC):
    def choose(self, state: State) -> Move:
        """A move for `state.player`. The state is left as it was."""
        if not state.move_count:
            raise UsageError("nobody is asked for a move: the game is over")
        return Inspector(state).move(self.choose_index(state))

    @abstractmethod
    def choose_index(self, state: State) -> int:
        """The same, as what `State.apply_index` takes."""


class RandomBot(Bot):
    """Every legal move is as likely as any other."""

    def __init__(self, seed: int | None) -> None:
        self._random = Random(None if seed is None else f"random {seed}").random

    def choose_index(self, state: State) -> int:
        return int(self._random() * state.move_count)


class LearnedBot(Bot):
    """Without a policy, it trains one for each game that it meets."""

    def __init__(self, seed: int | None, policy: Policy | None) -> None:
        self._random = Random(None if seed is None else f"learned {seed}").random
        self._policy = policy

    def choose_index(self, state: State) -> int:
        return (self._policy or _policy_of(state.game)).pick(state, self._random())


@lru_cache(maxsize=4)
def _policy_of(game: Game) -> Policy:
    return policy_for(game)


class SearchBot(Bot):
    """It keeps nothing between moves, so one position always gets one answer."""

    def __init__(self, seed: int | None, budget: int) -> None:
        self._seed = Random().getrandbits(64) if seed is None else seed
        self._budget = budget

    def choose_index(self, state: State) -> int:
        if state.move_count == 1:
            return 0
        return Search(state, Random(f"mcts {self._seed} {state.moves_made}")).best(self._budget)


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        hint = did_you_mean(str(kind), KINDS) or f"the bots are {', '.join(KINDS)}"
        raise UsageError(f"there is no bot called `{kind}`; {hint}")
    return kind


def make_bot(
    kind: str, seed: int | None = None, budget: int | None = None, policy: Policy | None = None
) -> Bot:
    """`budget` is how many times `mcts` plays ahead for each decision."""
    if budget is not None and (type(budget) is not int or budget < 1):
        raise UsageError(f"a budget is a whole number of at least 1, not {budget!r}")
    if check_kind(kind) == "random":
        return RandomBot(seed)
    if kind == "learned":
        return LearnedBot(seed, policy)
    return SearchBot(seed, budget or DEFAULT_BUDGET)

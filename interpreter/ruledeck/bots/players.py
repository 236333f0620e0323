"""The kinds of bot, by the names that `--seats` uses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ruledeck.bots import reasons
from ruledeck.bots.learning.training import cached_policy, policy_for
from ruledeck.bots.policy import Policy, drawn
from ruledeck.bots.search import Search
from ruledeck.engine import Game, Inspector, Move, State
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.source import did_you_mean

KINDS = model.BUILT_IN_BOTS
DEFAULT_BUDGET = 40


class Suggestion(NamedTuple):
    """A move, and why: a short clause that tells nothing that the seat does not know."""

    move: Move
    reason: str


class Bot(ABC):
    def choose(self, state: State) -> Move:
        """A move for `state.player`. The state is left as it was."""
        _require_question(state)
        return Inspector(state).move(self.choose_index(state))

    def suggest(self, state: State) -> Suggestion:
        """The same move, with a reason."""
        _require_question(state)
        index, reason = self._reasoned(state, range(state.move_count))
        if state.move_count == 1:
            reason = "it is the only move"
        return Suggestion(Inspector(state).move(index), reason)

    def choose_index(self, state: State) -> int:
        """The same, as what `State.apply_index` takes."""
        return self._among(state, range(state.move_count))

    @abstractmethod
    def _among(self, state: State, indexes: Sequence[int]) -> int:
        """One of these positions."""

    @abstractmethod
    def _reasoned(self, state: State, indexes: Sequence[int]) -> tuple[int, str]:
        """The same, with a reason."""


def _require_question(state: State) -> None:
    if not state.move_count:
        raise UsageError("nobody is asked for a move: the game is over")


class RandomBot(Bot):
    """Every legal move is as likely as any other."""

    def __init__(self, seed: int | None) -> None:
        self._random = Random(None if seed is None else f"random {seed}").random

    def choose_index(self, state: State) -> int:
        return int(self._random() * state.move_count)

    def _among(self, state: State, indexes: Sequence[int]) -> int:
        return indexes[int(self._random() * len(indexes))]

    def _reasoned(self, state: State, indexes: Sequence[int]) -> tuple[int, str]:
        return self._among(state, indexes), "it was picked by lot"


class LearnedBot(Bot):
    """Without a policy, it trains one for each game that it meets."""

    def __init__(self, seed: int | None, policy: Policy | None) -> None:
        self._random = Random(None if seed is None else f"learned {seed}").random
        self._policy = policy

    def policy(self, game: Game) -> Policy:
        return self._policy or _policy_of(game)

    def choose_index(self, state: State) -> int:
        return self.policy(state.game).pick(state, self._random())

    def _among(self, state: State, indexes: Sequence[int]) -> int:
        weights = self.policy(state.game).weights(state, indexes)
        return drawn(weights, self._random())

    def _reasoned(self, state: State, indexes: Sequence[int]) -> tuple[int, str]:
        index = self._among(state, indexes)
        return index, reasons.of_policy(self.policy(state.game), state, index)


@lru_cache(maxsize=4)
def _policy_of(game: Game) -> Policy:
    return policy_for(game)


class SearchBot(Bot):
    """It keeps nothing between moves, so one position always gets one answer.

    Without a policy it uses the game's cached one, if any. It never trains.
    """

    def __init__(self, seed: int | None, budget: int, policy: Policy | None) -> None:
        self._seed = Random().getrandbits(64) if seed is None else seed
        self._budget = budget
        self._policy = policy

    def _among(self, state: State, indexes: Sequence[int]) -> int:
        return indexes[0] if len(indexes) == 1 else self._search(state).best(self._budget, indexes)

    def _reasoned(self, state: State, indexes: Sequence[int]) -> tuple[int, str]:
        if len(indexes) == 1:
            return indexes[0], "it is the only move left"
        search = self._search(state)
        index = search.best(self._budget, indexes)
        return index, reasons.of_search(search, index)

    def _search(self, state: State) -> Search:
        policy = self._policy or cached_policy(state.game)
        random = Random(f"mcts {self._seed} {state.moves_made}")
        return Search(state, random, policy if policy and policy.moves else None)


class ScriptedBot(Bot):
    """A `bot` of the rules. Its fallback picks among whatever moves its lines leave."""

    def __init__(
        self, name: str, seed: int | None, budget: int | None, policy: Policy | None
    ) -> None:
        self._name = name
        self._random = Random(None if seed is None else f"scripted {seed}")
        self._fallbacks = {kind: make_bot(kind, seed, budget, policy) for kind in KINDS}

    def _among(self, state: State, indexes: Sequence[int]) -> int:
        if len(indexes) == 1:
            return indexes[0]
        fallback, left, _ = self._shortlist(state)
        return left[0] if len(left) == 1 else fallback._among(state, left)

    def _reasoned(self, state: State, indexes: Sequence[int]) -> tuple[int, str]:
        if len(indexes) == 1:
            return indexes[0], "it is the only move"
        fallback, left, preference = self._shortlist(state)
        if len(left) == 1:
            index, reason = left[0], "its plan avoids every other move"
        else:
            index, reason = fallback._reasoned(state, left)
        return index, reasons.of_preference(preference) if preference else reason

    def _shortlist(self, state: State) -> tuple[Bot, list[int], model.Preference | None]:
        # Looked up each time, since a variant may have amended it.
        script = state.game.rules.bots.get(self._name)
        if script is None:
            raise _no_such_bot(self._name, state.game)
        shortlist = Inspector(state).shortlist(script, self._random.getrandbits(64))
        return self._fallbacks[script.fallback], *shortlist


def kinds_for(game: Game | None) -> tuple[str, ...]:
    """The built-in bots, and then those that the game declares."""
    return (*KINDS, *(game.rules.bots if game else ()))


def check_kind(kind: str, game: Game | None = None) -> str:
    if kind not in kinds_for(game):
        raise _no_such_bot(kind, game)
    return kind


def _no_such_bot(kind: str, game: Game | None) -> UsageError:
    known = kinds_for(game)
    hint = did_you_mean(str(kind), known) or f"the bots are {', '.join(known)}"
    return UsageError(f"there is no bot called `{kind}`; {hint}")


def needs_policy(kind: str, game: Game) -> bool:
    """Whether this bot trains if it is given no policy."""
    script = game.rules.bots.get(kind)
    return (script.fallback if script else kind) == "learned"


def make_bot(
    kind: str,
    seed: int | None = None,
    budget: int | None = None,
    policy: Policy | None = None,
    game: Game | None = None,
) -> Bot:
    """`budget` is how many times `mcts` plays ahead for each decision.

    `policy` stands in for the game's own. With `game`, `kind` may be a bot that it declares.
    """
    if budget is not None and (type(budget) is not int or budget < 1):
        raise UsageError(f"a budget is a whole number of at least 1, not {budget!r}")
    match check_kind(kind, game):
        case "random":
            return RandomBot(seed)
        case "learned":
            return LearnedBot(seed, policy)
        case "mcts":
            return SearchBot(seed, budget or DEFAULT_BUDGET, policy)
    return ScriptedBot(kind, seed, budget, policy)

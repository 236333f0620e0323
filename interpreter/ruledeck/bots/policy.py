"""What `learned` has learned: a weight for each feature, from which each legal move gets a score.

A move's chance is in proportion to the exponential of its score. The score starts from the rules'
own `interest`, and adds the weights of the move's traits and of the table's facts. See
`engine/observe/` for the features, and `learning/` for how the weights are found.
"""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from math import exp, inf
from operator import truediv
from typing import TypeGuard

from ruledeck.bots.scoring import SCALE, Scorer, Weights
from ruledeck.engine import Observation, State, Traits

_LEAST_FIRMNESS = 0.25  # the share of its scores that it keeps, however long a game lasts
_POLICIES_KEPT = 4
_LARGEST_SCORE = 500 * SCALE  # whose exponential a float can hold


class Policy:
    """Plain data that never changes. `moves` is how many were played to train it.

    Most of its games took at most `usual_length` moves, if that is known. It has no weight for
    the topics that are `ignored`, so play need not look at those.
    """

    def __init__(
        self,
        table: Weights | None = None,
        moves: int = 0,
        usual_length: int = 0,
        ignored: Iterable[str] = (),
    ) -> None:
        self.table: Weights = table or {}
        self.moves = moves
        self.usual_length = usual_length
        self.ignored = frozenset(ignored)

    def weights(self, state: State, among: Container[int] | None = None) -> list[float]:
        """The chance of each legal move, in the order of `state.moves()`.

        With `among`, only the moves at those positions have any.
        """
        if state.move_count <= 1:
            return [1.0] * state.move_count
        scores = self._firm_scores(state)
        if among is not None:
            scores = [score if index in among else -inf for index, score in enumerate(scores)]
        return chances(scores)

    def pick(self, state: State, luck: float) -> int:
        """The position of a move, given a random number from 0 up to 1."""
        if state.move_count == 1:
            return 0
        scores = self._firm_scores(state)
        if not -_LARGEST_SCORE < max(scores) < _LARGEST_SCORE:
            return drawn(_odds(scores), luck)
        # It is quicker not to take the best score off the others first.
        return drawn(map(exp, map(truediv, scores, repeat(SCALE))), luck)

    def scores(self, seen: Observation[Traits]) -> list[int]:
        return self._scorer.of_observation(seen)

    def _firm_scores(self, state: State) -> Sequence[float]:
        """They even out in a very long game, or two firm players could undo each other for ever."""
        scores = self._scorer.for_game(state.game).scores(state)
        if not 0 < self.usual_length < state.moves_made:
            return scores
        firmness = max(_LEAST_FIRMNESS, self.usual_length / state.moves_made)
        return [firmness * score for score in scores]

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.table, self.ignored)

    @cached_property
    def text(self) -> str:
        """As JSON, which `from_text` reads."""
        fields = {"moves": self.moves, "length": self.usual_length, "weights": self.table}
        return json.dumps(fields | {"ignored": sorted(self.ignored)}, sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"<Policy from {self.moves} moves>"

    def __reduce__(self) -> tuple[object, ...]:
        return from_text, (self.text,)


@lru_cache(maxsize=_POLICIES_KEPT)  # a worker is sent the same policy with every task
def from_text(text: str) -> Policy:
    """Raises ValueError unless it is a policy's `text`."""
    match json.loads(text):
        case {"moves": int(moves), "length": int(length), "weights": dict(table), **others}:
            ignored = others.get("ignored", [])
            if all(map(_is_row, table.values())) and _is_texts(ignored):
                return Policy(table, moves, length, ignored)
    raise ValueError("this is not a policy")


def _is_row(row: object) -> bool:
    return isinstance(row, dict) and all(type(w) is int and abs(w) < 2**31 for w in row.values())


def _is_texts(items: object) -> TypeGuard[list[str]]:
    return isinstance(items, list) and all(type(item) is str for item in items)


def _odds(scores: Sequence[float]) -> list[float]:
    best = max(scores)
    return [exp((score - best) / SCALE) for score in scores]


def chances(scores: Sequence[float]) -> list[float]:
    odds = _odds(scores)
    total = sum(odds)
    return [each / total for each in odds]


def drawn(weights: Iterable[float], luck: float) -> int:
    """A position, drawn by weight with a random number from 0 up to 1."""
    totals = [*accumulate(weights)]
    return bisect(totals, luck * totals[-1], 0, len(totals) - 1)

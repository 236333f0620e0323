"""What `learned` has learned: a weight for each feature, from which each legal move gets a score.

A move's chance is in proportion to the exponential of its score. The score starts from the rules'
own `interest`, and adds the weights of the move's traits and of the table's facts. See
`engine/observe/` for the features, and `learning/` for how the weights are found.
"""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Container, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import exp, inf, log

from ruledeck.engine import ORDINARY_INTEREST, Inspector, Observation, State, Trait

# Weights are whole numbers of these to one unit of log odds, so that their sums are exact.
SCALE = 1000

_LEAST_INTEREST = 0.1  # for an interest of 0, which has no logarithm
_LEAST_FIRMNESS = 0.25  # the share of its scores that it keeps, however long a game lasts
_MOST_REMEMBERED = 50_000
_POLICIES_KEPT = 4

Weights = Mapping[str, Mapping[str, int]]  # by subject, and then by feature


class _Sums(dict[Trait, int]):
    """The total weight of each trait met so far; for a fact, as it bears on one subject."""

    def __init__(self, weights: Weights, subject: str = "") -> None:
        self._weights = weights
        self._subject = subject

    def __missing__(self, trait: Trait) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        row = self._weights.get(trait.subject or self._subject, {})
        total = self[trait] = sum([row.get(feature, 0) for feature in trait.features])
        return total


class Policy:
    """Plain data that never changes. `moves` is how many were played to train it.

    Most of its games took at most `usual_length` moves, if that is known.
    """

    def __init__(self, table: Weights | None = None, moves: int = 0, usual_length: int = 0) -> None:
        self.table: Weights = table or {}
        self.moves = moves
        self.usual_length = usual_length
        self._trait_sum = _Sums(self.table).__getitem__
        self._fact_sums = {name: _Sums(self.table, name).__getitem__ for name in self.table}

    def weights(self, state: State, among: Container[int] | None = None) -> list[float]:
        """The chance of each legal move, in the order of `state.moves()`.

        With `among`, only the moves at those positions have any. The chances even out in an
        unusually long game, or two firm players could undo each other's moves for ever.
        """
        if state.move_count <= 1:
            return [1.0] * state.move_count
        scores: list[float] = [*self.scores(Inspector(state).observation())]
        if 0 < self.usual_length < state.moves_made:
            firmness = max(_LEAST_FIRMNESS, self.usual_length / state.moves_made)
            scores = [firmness * score for score in scores]
        if among is not None:
            scores = [score if index in among else -inf for index, score in enumerate(scores)]
        return chances(scores)

    def pick(self, state: State, luck: float) -> int:
        """The position of a move, given a random number from 0 up to 1."""
        return 0 if state.move_count == 1 else drawn(self.weights(state), luck)

    def scores(self, seen: Observation) -> list[int]:
        trait_sum, fact_sums, facts = self._trait_sum, self._fact_sums, seen.facts
        of_subject: dict[str, int] = {}
        scores = []
        for subjects, traits, interest in zip(
            seen.subjects, seen.traits, seen.interests, strict=True
        ):
            score = sum(map(trait_sum, traits), prior(interest))
            for subject in subjects:
                total = of_subject.get(subject)
                if total is None:
                    fact_sum = fact_sums.get(subject)
                    total = of_subject[subject] = sum(map(fact_sum, facts)) if fact_sum else 0
                score += total
            scores.append(score)
        return scores

    @cached_property
    def text(self) -> str:
        """As JSON, which `from_text` reads."""
        fields = {"moves": self.moves, "length": self.usual_length, "weights": self.table}
        return json.dumps(fields, sort_keys=True)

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
        case {"moves": int(moves), "length": int(length), "weights": dict(table)}:
            if all(map(_is_row, table.values())):
                return Policy(table, moves, length)
    raise ValueError("this is not a policy")


def _is_row(row: object) -> bool:
    return isinstance(row, dict) and all(type(w) is int and abs(w) < 2**31 for w in row.values())


@lru_cache(maxsize=1024)
def prior(interest: int | None) -> int:
    """An untrained policy picks moves in proportion to their interest."""
    if interest is None:
        return 0
    return round(SCALE * (log(max(interest, _LEAST_INTEREST)) - log(ORDINARY_INTEREST)))


def chances(scores: Sequence[float]) -> list[float]:
    best = max(scores)
    odds = [exp((score - best) / SCALE) for score in scores]
    total = sum(odds)
    return [each / total for each in odds]


def drawn(weights: list[float], luck: float) -> int:
    """A position, drawn by weight with a random number from 0 up to 1."""
    totals = list(accumulate(weights))
    return bisect(totals, luck * totals[-1], hi=len(totals) - 1)

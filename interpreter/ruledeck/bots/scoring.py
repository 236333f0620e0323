"""Adds up a policy's weights for each answer of a decision.

A fact about the table has a weight for each subject. These are packed into one long integer, 32
bits to a subject, so that one addition adds the fact to every subject's total. The totals that the
decision needs are then cut out of the sum.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import compress, count
from math import log
from operator import is_not

from ruledeck.engine import ORDINARY_INTEREST, Game, Observation, Observers, State, Trait, Traits

# Weights are whole numbers of these to one unit of log odds, so that their sums are exact.
SCALE = 1000

Weights = Mapping[str, Mapping[str, int]]  # by subject, and then by feature

_LEAST_INTEREST = 0.1  # for an interest of 0, which has no logarithm
_BITS = 32
_MASK = (1 << _BITS) - 1
# Added to each total, so that none is negative and borrows from the next.
_MIDDLE = 1 << (_BITS - 1)
_GAMES_KEPT = 4
_MOST_REMEMBERED = 50_000


class _RunningSum:
    """Sums lists of long integers, quickly if each list is much like the one before."""

    def __init__(self, start: int) -> None:
        self._start = start
        self._last: tuple[list[int], int] = [], start  # one value, so that threads may share it

    def __call__(self, terms: list[int]) -> int:
        before, total = self._last
        if len(terms) != len(before):
            total = sum(terms, self._start)
        else:
            for index in compress(count(), map(is_not, terms, before)):
                total += terms[index] - before[index]
        self._last = terms, total
        return total


class Scorer:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        # The commonest subjects have the most weights. They go highest, where a cut costs least.
        subjects = sorted(weights, key=lambda subject: len(weights[subject]))
        self._shifts = {subject: _BITS * number for number, subject in enumerate(subjects)}
        middles = sum(_MIDDLE << shift for shift in self._shifts.values())
        self._fact_sums = defaultdict[int, _RunningSum](lambda: _RunningSum(middles))  # by seat
        self._observers = lru_cache(maxsize=_GAMES_KEPT)(self._new_observers)
        self._term = lru_cache(maxsize=_MOST_REMEMBERED)(self._new_term)
        self._terms = lru_cache(maxsize=_MOST_REMEMBERED)(self._new_terms)
        self._packed = cache(self._new_packed)

    def of_state(self, state: State) -> list[int]:
        return self._scores(self._observers(state.game).observe(state))

    def of_observation(self, seen: Observation[Traits]) -> list[int]:
        """The same scores but for a constant, for a decision whose traits have been listed."""
        facts, totals = [*map(self._terms, seen.facts)], [*map(self._terms, seen.traits)]
        return self._scores(Observation(seen.seat, facts, seen.subjects, totals))

    def _scores(self, seen: Observation[int]) -> list[int]:
        if not seen.facts:
            return seen.traits
        packed, shifts = self._fact_sums[seen.seat](seen.facts), self._shifts
        scores, last, of_facts = [], None, 0
        for subjects, total in zip(seen.subjects, seen.traits, strict=True):
            if subjects is not last:
                last, of_facts = subjects, 0
                for subject in subjects:
                    if subject in shifts:
                        of_facts += (packed >> shifts[subject] & _MASK) - _MIDDLE
            scores.append(total + of_facts)
        return scores

    def _new_observers(self, game: Game) -> Observers[int]:
        return Observers(game, self._term)

    def _new_terms(self, traits: Traits) -> int:
        return sum(map(self._term, traits))

    def _new_term(self, trait: Trait) -> int:
        if not trait.subject:
            return sum(map(self._packed, trait.features))
        row = self._weights.get(trait.subject, {})
        return sum([row.get(feature, 0) for feature in trait.features], prior(trait.interest))

    def _new_packed(self, feature: str) -> int:
        return sum([
            row[feature] << self._shifts[subject]
            for subject, row in self._weights.items()
            if feature in row
        ])  # fmt: skip


def prior(interest: int | None) -> int:
    """An untrained policy picks moves in proportion to their interest."""
    if interest is None:
        return 0
    return round(SCALE * (log(max(interest, _LEAST_INTEREST)) - log(ORDINARY_INTEREST)))

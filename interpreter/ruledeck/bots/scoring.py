"""Adds up a policy's weights for each answer of a decision.

A fact about the table has a weight for each subject. These are packed into one long integer, 32
bits to a subject, so that one addition adds the fact to every subject's total. The totals that the
decision needs are then read from the sum's bytes.
"""

from __future__ import annotations

import sys
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import compress, count
from math import log
from operator import is_not

from ruledeck.engine import NO_COLUMN, ORDINARY_INTEREST, Observation, Scorers, Trait, Traits

# Weights are whole numbers of these to one unit of log odds, so that their sums are exact.
SCALE = 1000

Weights = Mapping[str, Mapping[str, int]]  # by subject, and then by feature

_LEAST_INTEREST = 0.1  # for an interest of 0, which has no logarithm
_BITS = 32
# Added to each total, so that none is negative and borrows from the next.
_MIDDLE = 1 << (_BITS - 1)
_GAMES_KEPT = 4
_MOST_REMEMBERED = 50_000


class _RunningSum:
    """Sums lists of long integers, quickly if each list is much like the one before."""

    def __init__(self, start: int) -> None:
        self._start = start
        self._last: tuple[Sequence[int], int] = [], start  # one value, so that threads may share it

    def __call__(self, terms: Sequence[int]) -> int:
        before, total = self._last
        if len(terms) != len(before):
            total = sum(terms, self._start)
        else:
            for index in compress(count(), map(is_not, terms, before)):
                total += terms[index] - before[index]
        self._last = terms, total
        return total


class Scorer:
    """It is the engine's `Weigher` too."""

    def __init__(self, weights: Weights, ignored: frozenset[str]) -> None:
        self._weights = weights
        self.ignored = ignored
        self._columns = {subject: number for number, subject in enumerate(weights, NO_COLUMN + 1)}
        self._size = _BITS // 8 * (len(weights) + 1)  # in bytes
        self._middles = sum(_MIDDLE << _BITS * column for column in range(len(weights) + 1))
        self._fact_sums = defaultdict[int, _RunningSum](lambda: _RunningSum(self._middles))
        self.for_game = lru_cache(maxsize=_GAMES_KEPT)(lambda game: Scorers(game, self))
        self.term = lru_cache(maxsize=_MOST_REMEMBERED)(self._new_term)
        self._terms = lru_cache(maxsize=_MOST_REMEMBERED)(self._new_terms)
        self._packed = cache(self._new_packed)

    def of_observation(self, seen: Observation[Traits]) -> list[int]:
        """The scores of a decision whose traits have been listed."""
        sums = self.columns(seen.seat, [*map(self._terms, seen.facts)])
        of_facts = {each: sum([sums[self.column(s)] for s in each]) for each in set(seen.subjects)}
        pairs = zip(seen.subjects, seen.traits, strict=True)
        return [of_facts[subjects] + self._terms(traits) for subjects, traits in pairs]

    def column(self, subject: str) -> int:
        return self._columns.get(subject, NO_COLUMN)

    def columns(self, seat: int, facts: Sequence[int]) -> Sequence[int]:
        # Flipping each middle bit takes it away again, and leaves two's complement.
        packed = self._fact_sums[seat](facts) ^ self._middles
        sums = array("i", packed.to_bytes(self._size, "little"))
        if sys.byteorder == "big":
            sums.byteswap()
        return sums

    def _new_terms(self, traits: Traits) -> int:
        return sum(map(self.term, traits))

    def _new_term(self, trait: Trait) -> int:
        if not trait.subject:
            return sum(map(self._packed, trait.features))
        row = self._weights.get(trait.subject, {})
        return sum([row.get(feature, 0) for feature in trait.features], prior(trait.interest))

    def _new_packed(self, feature: str) -> int:
        return sum([
            row[feature] << _BITS * self._columns[subject]
            for subject, row in self._weights.items()
            if feature in row
        ])  # fmt: skip


def prior(interest: int | None) -> int:
    """An untrained policy picks moves in proportion to their interest."""
    if interest is None:
        return 0
    return round(SCALE * (log(max(interest, _LEAST_INTEREST)) - log(ORDINARY_INTEREST)))

"""Makes shuffles that bring chosen cards near the top, so that a game meets them early."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from random import Random

from ruledeck.engine import Outcome

# It fits no draw, and so leaves one to chance.
ANY_DRAW = Outcome("pick", (-1,))
# The first item. Where a game cuts its deck at random, this keeps the top cards near the top.
FIRST_PICK = Outcome("pick", (0,))

_COPY_ODDS = 0.9  # that each copy of a card is brought up
_TOP_JITTER = 0.01  # which puts the cards at the very top in a random order


def brought_up(
    shuffle: Outcome, names: Collection[str], depth: float, random: Random, copies: int = 0
) -> Outcome:
    """The same cards in a new order, with those of these names mostly among the top `depth`.

    With `copies`, at most so many of each name are brought up.
    """
    raised: dict[str, int] = defaultdict(int)

    def height(name: str) -> float:
        is_wanted = name in names and (not copies or raised[name] < copies)
        if is_wanted and random.random() < _COPY_ODDS:
            raised[name] += 1
            return random.random() * (depth + _TOP_JITTER)
        return random.random() * len(shuffle.names)

    return ordered(shuffle, sorted(shuffle.names, key=height))


def ordered(shuffle: Outcome, top_down: list[str]) -> Outcome:
    """The shuffle that gives this order, with copies placed as a test's `chance` step would."""
    positions: dict[str, list[int]] = defaultdict(list)
    for at, name in sorted(zip(shuffle.drawn[::-1], shuffle.names, strict=True)):
        positions[name].append(at)
    drawn = [positions[name].pop() for name in top_down]
    return Outcome("shuffle", tuple(drawn[::-1]), tuple(top_down))

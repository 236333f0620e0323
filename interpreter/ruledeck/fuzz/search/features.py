"""The features that one game reaches, each with the number of moves that it took.

A feature is a point's number, a move's topic, a topic that comes up again within one phase, or a
value of one of the game's or the players' whole-number variables.
"""

from __future__ import annotations

from collections.abc import Hashable

from ruledeck.engine import (
    Inspector,
)
from ruledeck.fuzz.search.policy import Topic

Feature = Hashable

_MAX_REPEATS = 4  # a topic's later uses in one phase are not features
_MAX_EXACT_VALUE = 32  # the largest value of a variable that is a feature by itself
_BITS_PER_BUCKET = 4


class FeatureTracker:
    """Adds each new feature of one game to `reached`."""

    def __init__(self, inspector: Inspector, reached: dict[Feature, int]) -> None:
        self._reached = reached
        self._inspector = inspector
        self._read = inspector.numbers_reader()
        self._numbers: tuple[int | None, ...] = ()
        self._phase = -1
        self._times: dict[Topic, int] = {}

    def note(self, move_topic: Topic, moves: int) -> None:
        """Takes in the position, so many moves into the game, and the topic of its next move."""
        reached, numbers = self._reached, self._read()
        if numbers != self._numbers:
            self._numbers = numbers
            for feature in enumerate(numbers):
                if feature not in reached:
                    reached.setdefault(_bucketed(*feature), moves)
        phase = self._inspector.phase_changes
        if self._phase != phase:
            self._phase = phase
            self._times = {}
        times = self._times[move_topic] = self._times.get(move_topic, 0) + 1
        if times <= _MAX_REPEATS:
            reached.setdefault(move_topic if times == 1 else (move_topic, times), moves + 1)


def _bucketed(variable: int, value: int | None) -> Feature:
    """Large values are grouped by magnitude, so that the search follows a growing number."""
    if value is None or -_MAX_EXACT_VALUE <= value <= _MAX_EXACT_VALUE:
        return variable, value
    return variable, value.bit_length() // _BITS_PER_BUCKET, value > 0

"""The features that one game reaches, each with the number of moves that it took.

A feature is a point's number, a move's topic, a topic that comes up again within one phase, or a
value of one of the game's or the players' whole-number variables.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache

from ruledeck.engine import Heap, Program, State
from ruledeck.fuzz.search.policy import Topic
from ruledeck.ir import types as t
from ruledeck.testing.repeats import slots_reader

Feature = Hashable

_MAX_REPEATS = 4  # a topic's later uses in one phase are not features
_MAX_EXACT_VALUE = 32  # the largest value of a variable that is a feature by itself
_BITS_PER_BUCKET = 4


@lru_cache(maxsize=8)
def _numbers_reader(program: Program) -> Callable[[Heap], tuple[int | None, ...]]:
    layout = program.layout
    holders = [(layout.game, 0), *((layout.player, player.at) for player in program.players)]
    return slots_reader([
        at + shape.offsets[var]
        for shape, at in holders
        for var in shape.vars
        if t.present(var.type) is t.INT
    ])  # fmt: skip


class FeatureTracker:
    """Adds each new feature of one game to `reached`."""

    def __init__(self, program: Program, reached: dict[Feature, int]) -> None:
        self._reached = reached
        self._read = _numbers_reader(program)
        self._numbers: tuple[int | None, ...] = ()
        self._phase = -1
        self._times: dict[Topic, int] = {}

    def note(self, state: State, move_topic: Topic, moves: int) -> None:
        """Takes in a position, so many moves into the game, and the topic of its next move."""
        reached, numbers = self._reached, self._read(state.heap)
        if numbers != self._numbers:
            self._numbers = numbers
            for feature in enumerate(numbers):
                if feature not in reached:
                    reached.setdefault(_bucketed(*feature), moves)
        if self._phase != state.phase_changes:
            self._phase = state.phase_changes
            self._times = {}
        times = self._times[move_topic] = self._times.get(move_topic, 0) + 1
        if times <= _MAX_REPEATS:
            reached.setdefault(move_topic if times == 1 else (move_topic, times), moves + 1)


def _bucketed(variable: int, value: int | None) -> Feature:
    """Large values are grouped by magnitude, so that the search follows a growing number."""
    if value is None or -_MAX_EXACT_VALUE <= value <= _MAX_EXACT_VALUE:
        return variable, value
    return variable, value.bit_length() // _BITS_PER_BUCKET, value > 0

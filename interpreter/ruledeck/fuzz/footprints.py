"""The features that one game reaches, each with the number of moves that it took.

A feature is a point's number, a move's topic, a topic that comes up again within one phase, or a
value of one of the game's or the players' whole-number variables.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

from ruledeck.engine.program import Program
from ruledeck.engine.state import State
from ruledeck.engine.values import Heap
from ruledeck.fuzz.policy import Topic
from ruledeck.ir import types as t
from ruledeck.testing.repeats import slots_reader

Feature = Hashable

_MOST_TIMES = 4  # that a topic's coming up again in one phase is a feature
_SMALL = 32  # the largest value of a variable that is a feature by itself


@lru_cache(maxsize=8)
def _numbers_reader(program: Program) -> Callable[[Heap], tuple[Any, ...]]:
    layout = program.layout
    holders = [(layout.game, 0), *((layout.player, player.at) for player in program.players)]
    return slots_reader([
        at + shape.offsets[var]
        for shape, at in holders
        for var in shape.vars
        if t.present(var.type) is t.INT
    ])  # fmt: skip


class Footprints:
    def __init__(self, program: Program, met: dict[Feature, int]) -> None:
        self._met, self._read = met, _numbers_reader(program)
        self._numbers: tuple[Any, ...] = ()
        self._phase = -1
        self._times: dict[Topic, int] = {}

    def note(self, state: State, about: Topic, moves: int) -> None:
        """Takes in a position, so many moves into the game, and the topic of its next move."""
        met, numbers = self._met, self._read(state.heap)
        if numbers != self._numbers:
            self._numbers = numbers
            for feature in enumerate(numbers):
                if feature not in met:
                    met.setdefault(_rounded(*feature), moves)
        if self._phase != state.phase_changes:
            self._phase, self._times = state.phase_changes, {}
        times = self._times[about] = self._times.get(about, 0) + 1
        if times <= _MOST_TIMES:
            met.setdefault(about if times == 1 else (about, times), moves + 1)


def _rounded(variable: int, value: int | None) -> Feature:
    """Large values count by their order of size, so a number that runs away is followed."""
    if value is None or -_SMALL <= value <= _SMALL:
        return variable, value
    return variable, value.bit_length() // 4, value > 0

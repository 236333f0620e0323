"""What the passes share: the simplest game so far, the one being worked on, and the work left."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from random import Random

from ruledeck.engine import Harness, Inspector, Script, State
from ruledeck.fuzz.common.setups import Setup
from ruledeck.fuzz.shrinking.examples import Example, Start
from ruledeck.fuzz.shrinking.pastimes import Pastimes
from ruledeck.fuzz.shrinking.reproducer import Reproducer
from ruledeck.fuzz.shrinking.steps import Chooser

# What an example is ordered by; the smaller is the simpler.
Measure = Callable[[Example], tuple[int, ...]]


def by_size(example: Example) -> tuple[int, ...]:
    """Among games of one size, the simplest takes the first moves on offer."""
    return (*example.size, *example.indexes)


def by_active_size(example: Example) -> tuple[int, ...]:
    return example.active_size


class ShrinkState:
    """`best` is the simplest example so far, and `base` the one that is being worked on.

    They differ when a pass goes through a longer game on the way to a shorter one. `counts` are
    the player counts that a game may take, and `limit` the work at which the current pass ends.
    """

    def __init__(
        self, reproducer: Reproducer, example: Example, counts: Sequence[int], round_number: int
    ) -> None:
        self.reproducer = reproducer
        self.counts = counts
        self.round_number = round_number
        self.best = self.base = example
        self.limit = 0.0
        self.random = Random(f"{example.failure.kind} {round_number}")
        self.pastimes = Pastimes(reproducer)
        self.adapted: set[tuple[Setup, tuple[int, ...]]] = set()  # set-ups tried, by the size then

    def is_exhausted(self) -> bool:
        return self.reproducer.is_past(self.limit)

    def take(self, example: Example) -> None:
        self.best = self.base = example

    def try_game(
        self, start: Start, choose: Chooser, most: int, kept: int = 0, measure: Measure = by_size
    ) -> bool:
        """Plays on from the base's first `kept` moves, and says whether that gave a new base."""
        if self.is_exhausted():
            return False
        indexes = self.play(start, choose, most, kept)
        example = None if indexes is None else self.reproducer.example(start, indexes)
        return example is not None and self.consider(example, measure)

    def consider(self, example: Example, measure: Measure) -> bool:
        """It becomes the best if it is simpler, or else the base if `measure` says so.

        Says whether it is now the base.
        """
        if by_size(example) < by_size(self.best):
            self.take(example)
        elif measure(example) < measure(self.base):
            self.base = example
        return self.base is example

    def play(self, start: Start, choose: Chooser, most: int, kept: int) -> tuple[int, ...] | None:
        """All the moves of a game that begins with the base's first `kept`, if it fails."""
        resume = self._position(start, kept) if kept else None
        played = self.reproducer.attempt(start, choose, most, resume)
        return None if played is None else self.base.indexes[:kept] + played

    def resumable(self, wanted: int) -> int:
        """How many of the base's moves can be kept: a repeat needs its whole phase played."""
        if self.base.failure.check != "repeat":
            return wanted
        phases = [Inspector(state).phase_changes for state in self.base.states[: wanted + 1]]
        return phases.index(phases[wanted])

    def _position(self, start: Start, kept: int) -> State:
        """The base after so many moves, with what is left of this start's chance to come."""
        state = self.base.states[kept].clone()
        drawn = self.base.draws(self.base.steps[:kept])
        Harness(state).script = Script(lenient=True).followed_by(start.chance[len(drawn) :])
        return state

"""A game that fails, with all that is needed to play it again, and what makes one simpler."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import frozen

from ruledeck.engine import (
    Outcome,
    Script,
    State,
)
from ruledeck.fuzz.common.causes import Failure
from ruledeck.fuzz.common.setups import Setup, Target
from ruledeck.fuzz.shrinking.steps import Step

# One draw: as it was recorded, or as a test writes a die's face, a pick or a shuffle's top cards.
ChanceEntry = Outcome | int | str | tuple[str, ...]
Chance = tuple[ChanceEntry, ...]


@frozen
class Start:
    """All that is fixed before the first move. `chance` is as a test's `chance` steps give it."""

    setup: Setup
    seed: int
    chance: Chance = ()


@frozen
class Example:
    """`opening` is the chance before the first move. `states` has the position before each."""

    start: Start
    indexes: tuple[int, ...]
    failure: Failure
    opening: tuple[Outcome, ...]
    steps: tuple[Step, ...]
    states: tuple[State, ...]
    final: State | None  # None if the table could not be laid

    @property
    def cost(self) -> tuple[int, int, int]:
        """Simpler is fewer players, then fewer changed options, then fewer moves."""
        setup = self.start.setup
        return setup.players, len(setup.options), len(self.steps)

    @property
    def size(self) -> tuple[int, ...]:
        """A tie in `cost` goes to fewer moves that do something."""
        return *self.cost, self.active_moves

    @property
    def active_size(self) -> tuple[int, ...]:
        """Like `size`, but idle moves count for least."""
        setup = self.start.setup
        return setup.players, len(setup.options), self.active_moves, len(self.steps)

    @property
    def active_moves(self) -> int:
        """How many moves are not idle."""
        return sum(not step.is_idle for step in self.steps)

    def draws(self, steps: Sequence[Step] | None = None) -> tuple[Outcome, ...]:
        later = (draw for step in (self.steps if steps is None else steps) for draw in step.draws)
        return (*self.opening, *later)


def new_state(target: Target, start: Start, log: bool) -> State:
    script = Script(lenient=True).followed_by(start.chance)
    return target.game(start.setup).lay_table(start.seed, script, log, invariants=True)

"""A game as a tree, in which chance pauses like a choice and has exact probabilities."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from ruledeck.engine.game import Game
from ruledeck.engine.harness import Harness
from ruledeck.engine.knowledge import positions
from ruledeck.engine.runtime import chance
from ruledeck.engine.runtime.chance import Draw, Outcome, Script
from ruledeck.engine.runtime.failures import reading
from ruledeck.engine.state import State
from ruledeck.ir.operations import Value


class Branch(NamedTuple):
    """One outcome of chance. `position` is the first of the like options that it stands for."""

    label: str
    probability: Fraction
    position: int


class Node:
    """A position or a pending draw. It never changes, and nor may its `state`.

    A shuffle is a run of picks, from the top down, and `dealt` has those made so far. `drawn` has
    the outcomes, and the state's log the events, since the node before.
    """

    def __init__(
        self, state: State, dealt: tuple[int, ...] = (), drawn: Sequence[Outcome] = ()
    ) -> None:
        self.state = state
        self.dealt = dealt
        self.drawn = drawn

    @staticmethod
    def root(game: Game, log: bool = False, invariants: bool = False) -> Node:
        state = game.lay_table(0, Script(pauses=True), log, invariants)
        drawn = Harness(state).record_chance()
        Harness(state).begin()
        return Node.settled(state, drawn)

    @staticmethod
    def settled(state: State, drawn: list[Outcome]) -> Node:
        """Takes a state whose chance pauses past any draw that has only one outcome."""
        while (draw := state._machine.pending_draw) and len(Node(state).branches) < 2:
            _supply(state, _outcome(draw, ()))
        return Node(state, (), drawn)

    @property
    def is_chance(self) -> bool:
        return self.state._machine.pending_draw is not None

    @cached_property
    def _sorts(self) -> list[Hashable]:
        machine = self.state._machine
        assert machine.pending_draw
        return positions.interchangeable(machine, machine.pending_draw)

    @cached_property
    def branches(self) -> list[Branch]:
        """Options that nothing could tell apart, such as copies of a card, are one branch."""
        machine = self.state._machine
        assert machine.pending_draw
        options = machine.pending_draw.options
        left = [position for position in range(len(options)) if position not in self.dealt]
        alike: dict[Hashable, list[int]] = {}
        for position in left:
            alike.setdefault(self._sorts[position], []).append(position)
        with reading(machine.program, machine.heap):
            return [
                Branch(
                    chance.name_of(machine, options[first]),
                    Fraction(len(rest) + 1, len(left)),
                    first,
                )
                for first, *rest in alike.values()
            ]

    def after_branch(self, branch: Branch) -> Node:
        draw = self.state._machine.pending_draw
        assert draw
        picked = Node(self.state, (*self.dealt, branch.position))
        picked._sorts = self._sorts
        if draw.kind == "shuffle" and len(picked.branches) > 1:
            return picked
        state, drawn = self._next_state()
        _supply(state, _outcome(draw, picked.dealt))
        return Node.settled(state, drawn)

    def outcome(self, branch: Branch) -> Outcome:
        """The whole draw, if this is the last pick that it needs."""
        machine = self.state._machine
        assert machine.pending_draw
        outcome = _outcome(machine.pending_draw, (*self.dealt, branch.position))
        picked = [
            machine.pending_draw.options[at] for at in outcome.drawn if outcome.kind != "roll"
        ]
        return evolve(outcome, names=tuple(chance.name_of(machine, each) for each in picked[::-1]))

    def after_move(self, index: int) -> Node:
        state, drawn = self._next_state()
        state.apply_index(index)
        return Node.settled(state, drawn)

    def _next_state(self) -> tuple[State, list[Outcome]]:
        state = self.state.clone()
        harness = Harness(state)
        harness.set_log(state._machine.events is not None)
        return state, harness.record_chance()

    def key_parts(self) -> Sequence[Hashable]:
        """Equal for two states exactly when play goes on alike from both. It leaves out `dealt`."""
        return positions.exact_key(self.state._machine)

    def __deepcopy__(self, _: object) -> Node:
        return self


def _outcome(draw: Draw, picked: tuple[int, ...]) -> Outcome:
    """Whatever has not been picked is taken in the order in which it lies."""
    drawn: tuple[Value, ...] = picked or (0,)
    if draw.kind == "roll":
        drawn = (draw.options[drawn[0]],)
    elif draw.kind == "shuffle":
        rest = (position for position in range(len(draw.options)) if position not in picked)
        drawn = (*rest, *reversed(picked))
    return Outcome(draw.kind, drawn)


def _supply(state: State, outcome: Outcome) -> None:
    machine = state._machine
    assert machine.script
    machine.script = machine.script.followed_by([outcome])
    machine.pending_draw = None
    machine.run()

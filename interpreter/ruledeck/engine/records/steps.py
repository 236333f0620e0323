"""A game as the steps that made it, and the finding of those steps by playing it again.

Each step carries the chance drawn during it, so a game can be cut anywhere and taken another way.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from attrs import define, evolve, frozen

from ruledeck.engine.runtime.chance import Outcome, Script
from ruledeck.engine.runtime.machine import Machine
from ruledeck.errors import RuleError
from ruledeck.ir import model


@frozen
class Step:
    """`start` begins play, `move` is `seat`'s answer, `run` is a statement that an author typed,
    and `test` runs the opening test's lines of this `index`."""

    kind: Literal["start", "move", "run", "test"]
    seat: int | None = None
    text: str = ""
    index: int | None = None
    chance: tuple[Outcome, ...] = ()


@frozen
class Record:
    """All that makes one game, given its rules. `failed` is a last step that raised an error."""

    seed: int
    test: str | None = None
    invariants: bool = False
    steps: tuple[Step, ...] = ()
    failed: Step | None = None


@define
class Origin:
    """Where a machine's history begins: at a seed, or at `resumed`, a record and where it leads."""

    seed: int
    script: Script | None = None
    resumed: tuple[Record, Machine] | None = None


def test_lines(test: model.Test) -> list[model.Step]:
    """The steps of a test that change the game other than by a move, in the order written."""

    def walk(steps: Iterable[model.Step]) -> Iterator[model.Step]:
        for step in steps:
            if step.word in ("run", "start"):
                yield step
            else:
                yield from walk(step.steps)

    return list(walk(test.steps))


def replay(origin: Origin, machine: Machine) -> Record:
    """A machine keeps only the position of each answer, so texts and chance are found by replay."""
    indexes: list[int | None] = list(machine.past_answers())
    if origin.resumed:
        record, resumed = origin.resumed
        again = resumed.clone()
    else:
        again = machine.program.new_machine(origin.seed)
        again.script = origin.script
        again.checks_invariants = machine.checks_invariants
        record = Record(origin.seed, invariants=machine.checks_invariants)
        indexes.insert(0, None)
    steps = list(record.steps)
    for index in indexes:
        drawn: list[Outcome] = []
        again.drawn_chance = drawn
        again.note_edit()
        step = Step("start")
        try:
            if index is None:
                again.begin()
            else:
                step = Step("move", again.player, again.answer_text(index))
                again.apply(index)
        except RuleError:
            return evolve(record, steps=tuple(steps), failed=evolve(step, chance=tuple(drawn)))
        steps.append(evolve(step, chance=tuple(drawn)))
    return evolve(record, steps=tuple(steps))

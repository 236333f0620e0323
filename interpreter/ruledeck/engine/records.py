"""A game as the steps that made it, and the playing of those steps.

Each step carries the chance drawn during it, so a game can be cut anywhere and taken another way.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from attrs import evolve, frozen

from ruledeck.engine import snippets
from ruledeck.engine.chance import Outcome, Script
from ruledeck.engine.game import Game
from ruledeck.engine.state import TIME_OUT, State
from ruledeck.errors import IllegalMove, RuleError, UsageError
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
class Position:
    """The game after `step`. Its state is never changed; `names` are the opening test's locals."""

    step: Step | None
    state: State
    names: tuple[Any, ...] = ()


def test_lines(test: model.Test) -> list[model.Step]:
    """The steps of a test that change the game other than by a move, in the order written."""

    def walk(steps: Iterable[model.Step]) -> Iterator[model.Step]:
        for step in steps:
            yield from (step,) if step.word in ("run", "start") else walk(step.steps)

    return list(walk(test.steps))


class Playthrough:
    """Every position of one game. A step that fails changes nothing, and is kept as `failed`.

    Only with `log` are the earlier states kept, to go back to.
    """

    def __init__(
        self,
        game: Game,
        seed: int,
        test: str | None = None,
        invariants: bool = False,
        log: bool = False,
    ) -> None:
        self.game, self.seed, self.invariants = game, seed, invariants
        self.test = next((each for each in game.rules.tests if each.name == test), None)
        if test is not None and self.test is None:
            raise UsageError(f'{game.title} has no test called "{test}"')
        played = game.for_test(self.test, game.fused) if self.test else game
        names = (None,) * self.test.size if self.test else ()
        self.positions = [Position(None, State(played, seed, None, log, invariants), names)]
        self.failed: Step | None = None
        self.wreck: State | None = None  # as far as the failed step got

    @property
    def state(self) -> State:
        return self.positions[-1].state

    @property
    def steps(self) -> list[Step]:
        return [position.step for position in self.positions if position.step]

    def take(self, step: Step, chance: Literal["new", "recorded", "adapted"] = "new") -> None:
        """`adapted` keeps what still fits of the step's chance, for rules that have been edited."""
        before = self.positions[-1]
        state, names = before.state.clone(), list(before.names)
        tape: list[Outcome] = []
        state.tape = tape
        if chance != "new":
            state.script = Script(lenient=chance == "adapted").followed_by(step.chance)
        try:
            self._run(step, state, names)
        except RuleError:
            self.failed, self.wreck = evolve(step, chance=tuple(tape)), state
            raise
        if chance == "recorded" and _draws(tape) != _draws(step.chance):
            raise UsageError("its dice and shuffles are not those that the rules call for")
        state.script = state.tape = self.failed = self.wreck = None
        if state.events is None:
            self.positions[-1] = Position(before.step, self.positions[0].state)
        self.positions.append(Position(evolve(step, chance=tuple(tape)), state, tuple(names)))

    def _run(self, step: Step, state: State, names: list[Any]) -> None:
        if step.kind == "move":
            if state.question and step.seat != state.player and step.text != TIME_OUT:
                raise IllegalMove(f"it is {state.game.seats[state.player]}'s move")
            state.apply(step.text)
        elif step.kind == "run":
            snippets.run_snippet(state, self.game.checked.snippet(step.text, state.game.seats))
        elif step.kind == "start":
            if state.frames or state.over:
                raise UsageError("the game has already started")
            state.begin()
        else:
            lines = test_lines(self.test) if self.test else []
            if step.index is None or step.index not in range(len(lines)):
                raise UsageError("the opening test has no such step")
            run = snippets.start if lines[step.index].word == "start" else snippets.execute
            run(state, lines[step.index].block, names)

    def detached(self) -> State:
        """The present state, for a caller who will play it on and may save it again."""
        state = self.state.clone()
        steps = self.steps
        if all(step.kind in ("start", "move") for step in steps) and not self.test:
            drawn = (outcome for step in steps for outcome in step.chance)
            state.origin = self.seed, Script().followed_by(drawn)
        else:
            # No seed leads to this state, so its history starts from the steps that do.
            state.origin, state.history = None, (self, None)
        return state

    @classmethod
    def of(cls, state: State) -> Playthrough:
        """The steps that led to a state, found by playing it again."""
        answers, link = [], state.history
        while link:
            answer, link = link
            answers.append(answer)
        script = None
        if state.origin:
            seed, script = state.origin
            played = cls(state.game, seed, invariants=state.checks)
            answers.append(None)
        elif answers and isinstance(answers[-1], cls):
            earlier = answers.pop()
            test = earlier.test.name if earlier.test else None
            played = cls(earlier.game, earlier.seed, test, earlier.invariants)
            played.positions = list(earlier.positions)
        else:
            raise UsageError("this state was resampled or edited, so it has no record to save")
        again = played.state.clone()
        again.script = script
        for answer in reversed(answers):
            tape: list[Outcome] = []
            again.tape = tape
            step = Step("start")
            try:
                if answer is None:
                    again.begin()
                else:
                    text = TIME_OUT if answer < 0 else " ".join(again.menu().words[answer])
                    step = Step("move", again.player, text)
                    again.apply_index(answer)
            except RuleError:
                played.failed = evolve(step, chance=tuple(tape))
                break
            played.positions.append(Position(evolve(step, chance=tuple(tape)), again))
        return played


def _draws(outcomes: Iterable[Outcome]) -> list[tuple[str, tuple[int, ...]]]:
    return [(outcome.kind, outcome.drawn) for outcome in outcomes]

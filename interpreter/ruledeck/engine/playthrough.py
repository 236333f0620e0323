"""A game kept as its steps and positions, to go back in, to save, and to open again."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from attrs import evolve, frozen

from ruledeck.check import check_sources
from ruledeck.engine.game import Game
from ruledeck.engine.harness import Harness
from ruledeck.engine.records import saves
from ruledeck.engine.records.steps import Origin, Record, Step, test_lines
from ruledeck.engine.runtime.chance import Outcome, Script
from ruledeck.engine.runtime.evaluation import Tracer
from ruledeck.engine.runtime.machine import TIME_OUT
from ruledeck.engine.state import State
from ruledeck.errors import IllegalMove, RuledeckError, RuleError, UsageError
from ruledeck.ir import model
from ruledeck.ir.operations import Items, Value
from ruledeck.source.files import File, named


@frozen
class Position:
    """The game after `step`. Its state is never changed; `names` are the opening test's locals."""

    step: Step | None
    state: State
    names: Items = ()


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
        self.game = game
        self.seed = seed
        self.invariants = invariants
        self._keeps_states = log
        self.test = next((each for each in game.rules.tests if each.name == test), None)
        if test is not None and self.test is None:
            raise UsageError(f'{game.title} has no test called "{test}"')
        played = game.for_test(self.test, game.optimize) if self.test else game
        names = (None,) * self.test.size if self.test else ()
        self.positions = [Position(None, played.lay_table(seed, None, log, invariants), names)]
        self.failed: Step | None = None
        self.failed_state: State | None = None  # as far as the failed step got

    @property
    def state(self) -> State:
        return self.positions[-1].state

    @property
    def steps(self) -> list[Step]:
        return [position.step for position in self.positions if position.step]

    @property
    def record(self) -> Record:
        test = self.test.name if self.test else None
        return Record(self.seed, test, self.invariants, tuple(self.steps), self.failed)

    def saved(self, host: saves.Host | None = None) -> saves.SavedGame:
        return self.game.saved(self.record, host)

    def take(self, step: Step, chance: Literal["new", "recorded", "adapted"] = "new") -> None:
        """`adapted` keeps what still fits of the step's chance, for rules that have been edited."""
        before = self.positions[-1]
        state, names = before.state.clone(), list(before.names)
        harness = Harness(state)
        drawn = harness.record_chance()
        if chance != "new":
            harness.script = Script(lenient=chance == "adapted").followed_by(step.chance)
        try:
            self._run(step, state, names)
        except RuleError:
            self.failed = evolve(step, chance=tuple(drawn))
            self.failed_state = state
            raise
        if chance == "recorded" and _draws(drawn) != _draws(step.chance):
            raise UsageError("its dice and shuffles are not those that the rules call for")
        harness.script = None
        harness.stop_recording_chance()
        self.failed = None
        self.failed_state = None
        if not self._keeps_states:
            self.positions[-1] = Position(before.step, self.positions[0].state)
        self.positions.append(Position(evolve(step, chance=tuple(drawn)), state, tuple(names)))

    def _run(self, step: Step, state: State, names: list[Value]) -> None:
        harness = Harness(state)
        if step.kind == "move":
            if state.move_count and step.seat != state.player and step.text != TIME_OUT:
                raise IllegalMove(f"it is {state.game.seats[state.player]}'s move")
            state.apply(step.text)
        elif step.kind == "run":
            harness.run_snippet(self.game.checked.snippet(step.text, state.game.seats))
        elif step.kind == "start":
            harness.begin()
        else:
            lines = test_lines(self.test) if self.test else []
            if step.index is None or step.index not in range(len(lines)):
                raise UsageError("the opening test has no such step")
            line = lines[step.index]
            run = harness.start_lines if line.word == "start" else harness.run_lines
            run(line.block, names)

    def detached(self) -> State:
        """The present state, for a caller who will play it on and may save it again."""
        state = self.state.clone()
        steps = self.steps
        if all(step.kind in ("start", "move") for step in steps) and not self.test:
            drawn = (outcome for step in steps for outcome in step.chance)
            state._origin = Origin(self.seed, Script().followed_by(drawn))
        else:
            # No seed leads to this state, so its history starts from the steps that do.
            state._machine.restart_past()
            resumed = evolve(self.record, failed=None), state._machine.clone()
            state._origin = Origin(self.seed, resumed=resumed)
        return state


def _draws(outcomes: Iterable[Outcome]) -> list[tuple[str, tuple[int, ...]]]:
    return [(outcome.kind, outcome.drawn) for outcome in outcomes]


def resume(
    saved: saves.SavedGame,
    path: File,
    *,
    log: bool = False,
    optimize: bool = True,
    tracer: Tracer | None = None,
) -> Playthrough:
    """Plays a saved game's steps. `path` is only for messages."""
    doing = "its rules do not load"
    try:
        checked = check_sources(model.Sources(saved.roots, dict(saved.files), saved.semantics))
        game = Game(checked, saved.players, saved.options, optimize=optimize, tracer=tracer)
        played = Playthrough(game, saved.seed, saved.test, saved.invariants, log)
        for number, step in enumerate(saved.steps, 1):
            doing = f"step {number} (`{step.text or step.kind}`) cannot be played"
            played.take(step, "recorded")
    except RuledeckError as error:
        raise saves.damaged(path, f"{doing}: {error}") from None
    played.failed = saved.failed
    return played


def restore(path: File, *, log: bool = False) -> State:
    """The state that was saved, under the rules as they then were."""
    return resume(saves.read(named(path)), path, log=log).detached()

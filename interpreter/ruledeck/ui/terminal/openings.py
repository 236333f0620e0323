"""Where a session begins: a new game, a saved one, the end of a test, or the same game reloaded."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from attrs import define, evolve

from ruledeck.check import check_files
from ruledeck.engine import log, saves
from ruledeck.engine.chance import Outcome
from ruledeck.engine.evaluator import Frame
from ruledeck.engine.frames import Op
from ruledeck.engine.game import Game
from ruledeck.engine.records import Playthrough, Step, test_lines
from ruledeck.engine.state import TIME_OUT, State
from ruledeck.engine.text import Reader
from ruledeck.engine.tracing import Tracer
from ruledeck.engine.values import Heap, Piece
from ruledeck.errors import RuledeckError, RuleError, UsageError
from ruledeck.ir import model
from ruledeck.source import did_you_mean
from ruledeck.testing.runner import Scenario
from ruledeck.ui.terminal.session import HUMAN, Auto, Session

HOOK, CALL = "hook ", "call "  # how a line of the trace begins


class Trace(Tracer):
    """Notes each hook and call in the log of one who sees everything, for `trace` to show."""

    def rule(self, rule: model.Routine | model.Hook, op: Op) -> Op:
        target = rule.target if isinstance(rule, model.Hook) else rule
        count = len(target.parameters) if target else 0

        def traced(state: State, heap: Heap, frame: Frame) -> Any:
            if state.events is not None:
                reader = Reader(state.program, heap, None)
                shown = ", ".join(map(reader.argument, frame[:count]))
                if isinstance(rule, model.Hook):
                    this = frame[count]
                    name = (
                        f"{rule.word.replace('instead', 'instead of')} {target.name}"
                        if target
                        else rule.title
                    )
                    of = f" on {reader.text(this)}" if type(this) is Piece else ""
                    words = f"{HOOK}{name}{shown and f'({shown})'}{of}"
                else:
                    words = f"{CALL}{rule.name}{shown and f'({shown})'}"
                log.said(state, "trace", f"{words}  {rule.span}", ())
            return op

        return traced


@define
class Setup:
    """How the user asked to play. With no `seats`, a saved game keeps its own."""

    seats: Sequence[str] = ()
    debug: bool = False
    auto: Auto = "off"
    budget: int | None = None

    def prepared(self, game: Game) -> Game:
        return game.configured(tracer=Trace()) if self.debug else game

    def new(self, game: Game, seed: int | None) -> Session:
        seed = secrets.randbelow(1_000_000_000) if seed is None else seed
        if seed.bit_length() > 256:
            raise UsageError("a seed is a whole number of at most 77 digits")
        played = Playthrough(self.prepared(game), seed, invariants=self.debug, log=True)
        usual = (HUMAN, "mcts")[: game.players]
        return Session(played, self.seats or usual, self.auto, self.budget)

    def saved(self, path: str) -> Session:
        record = saves.read(path)
        played = saves.resume(record, path, log=True, tracer=Trace() if self.debug else None)
        try:
            session = Session(played, self.seats or record.host.seats or (HUMAN,), self.auto)
        except UsageError as error:
            raise error if self.seats else UsageError(f"in `{path}`, {error}") from None
        session.budget = self.budget
        session.spend(min(max(0, record.host.clock_used_ms), 10**12) / 1000)
        session.mark_saved()
        return session

    def from_test(self, game: Game, name: str) -> tuple[Session, RuledeckError | None]:
        """The game as the test leaves it, and why the test fails, if it does."""
        played, failure = through_test(self.prepared(game), find_test(game, name))
        session = Session(played, self.seats or (HUMAN,), self.auto, self.budget)
        session.opening = played.steps
        asked = [n for n, position in enumerate(played.positions) if position.state.question]
        if asked and not (played.state.question or played.state.over):
            session.rewind(asked[-1] + 1)  # the call that the test started has returned
        return session, failure

    def reloaded(self, session: Session) -> tuple[Session, str]:
        """The same steps under the rules now on the disk, and why they stop short, if they do."""
        old = session.played
        checked = check_files(old.game.rules.sources.roots)
        game = self.prepared(Game(checked, old.game.players, old.game.options))
        steps = [*old.steps, *(session.unplayed or filter(None, [old.failed]))]
        opening, name = session.opening, old.test.name if old.test else None
        if name and opening and steps[: len(opening)] == opening:
            again, _ = through_test(game, find_test(game, name))
            later = steps[len(opening) :]
            is_failed_step = later == [old.failed] and len(again.steps) > len(opening)
            steps, opening = again.steps + ([] if is_failed_step else later), again.steps
        played = Playthrough(game, old.seed, name, old.invariants, log=True)
        new = Session(played, session.kinds, budget=session.budget)
        new.auto, new.opening = session.auto, opening
        for number, step in enumerate(steps):
            try:
                played.take(step, "adapted")
            except RuledeckError as error:
                if not played.steps:
                    raise
                new.unplayed = steps[number:]
                moves = sum(each.kind == "move" for each in steps[: number + 1])
                what = f"move {moves}" if step.kind == "move" else "the step"
                verb = "fails" if isinstance(error, RuleError) else "is no longer legal"
                return new, f"{what}, `{step.text or step.kind}`, {verb}: {error}"
        return new, ""


def find_test(game: Game, name: str) -> model.Test:
    tests = game.rules.tests
    found = [test for test in tests if test.name == name] or [
        test for test in tests if name.casefold() in test.name.casefold()
    ]
    if len(found) > 1:
        names = "".join(f"\n  {test.name}" for test in found[:10])
        raise UsageError(f'{len(found)} tests have "{name}" in their name; say which:{names}')
    if not found:
        hint = did_you_mean(name, [test.name for test in tests])
        raise UsageError(f'no test\'s name holds "{name}"' + (hint and f"; {hint}"))
    return found[0]


def through_test(game: Game, test: model.Test) -> tuple[Playthrough, RuledeckError | None]:
    """A test's steps as far as they go, and its failure."""
    taken: list[tuple[Step, list[Outcome]]] = []
    lines = test_lines(test)

    def note(state: State, step: Step) -> None:
        state.tape = []
        taken.append((step, state.tape))

    def on_move(state: State, index: int) -> None:
        text = TIME_OUT if index < 0 else str(state.moves()[index])
        note(state, Step("move", state.player, text))

    def on_lines(state: State, line: model.Step | None) -> None:
        note(state, Step("test", index=lines.index(line)) if line else Step("start"))

    failure = None
    scenario = Scenario(game, test, on_move=on_move, on_lines=on_lines)
    try:
        scenario.run()
    except RuledeckError as error:
        failure = error
    if not scenario.started:
        taken.append((Step("start"), []))
    played = Playthrough(game, test.seed, test.name, not test.unchecked, log=True)
    with suppress(RuleError):  # it is the test's own failure, or one that the test expects
        for step, drawn in taken:
            played.take(evolve(step, chance=tuple(drawn)), "adapted")
    return played, failure

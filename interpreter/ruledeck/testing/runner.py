"""Plays one scenario step by step, and says at which line and why it fails."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice

from attrs import frozen

from ruledeck import limits
from ruledeck.engine import (
    TIME_OUT,
    TIME_OUT_INDEX,
    Game,
    Harness,
    Inspector,
    Script,
    State,
    folded,
)
from ruledeck.errors import RuledeckError, RuleError, SetupError, UsageError
from ruledeck.ir import model
from ruledeck.ir import nodes as ir
from ruledeck.ir.operations import Value
from ruledeck.source import Span
from ruledeck.source.text import quoted
from ruledeck.testing import checks
from ruledeck.testing.repeats import RepeatWatch

_MOST_DEFAULTS = 10_000  # moves that `others` may play in a row
_MOST_LISTED = 20  # moves in a message
_ABOUT_PLAY = re.compile(r"\b(asked|prompt|offered|phases)\b")


@frozen
class TestResult:
    """`failure` says where and why, and is None for a pass. It came at `step`, if at any."""

    __test__ = False
    test: model.Test
    failure: str | None
    error: RuledeckError | None = None
    step: model.Step | None = None

    @property
    def name(self) -> str:
        return self.test.name

    @property
    def passed(self) -> bool:
        return self.failure is None


class _Stop(Exception):
    """The test has passed before its last step."""


def run_tests(game: Game, tests: Iterable[model.Test] | None = None) -> Iterator[TestResult]:
    games: dict[Hashable, Game] = {}
    for test in game.rules.tests if tests is None else tests:
        yield run_test(game, test, games)


def run_test(game: Game, test: model.Test, games: dict[Hashable, Game] | None = None) -> TestResult:
    scenario = Scenario(game, test, games=games)
    try:
        scenario.run()
        if test.while_legal:  # a finding may lie in the wording of the log
            scenario = Scenario(game, test, log=True, games=games)
            scenario.run()
    except RuledeckError as error:
        return TestResult(test, str(error), error, scenario.step)
    return TestResult(test, None)


def setup_key(test: model.Test) -> Hashable:
    """Equal for tests that can share one `Game`."""
    return test.seats, tuple((name, expr.span.text) for name, expr in test.options.items())


class Scenario:
    """`state` is the game so far. `on_move(state, index)` is told of each move before it is made.

    `on_lines(state, step)` is told likewise of a `given`, `let` or `start`; the step is None where
    play begins by itself. Tests given the same `games` share the work of setting one up.
    """

    def __init__(
        self,
        game: Game,
        test: model.Test,
        log: bool = False,
        on_move: Callable[[State, int], None] | None = None,
        games: dict[Hashable, Game] | None = None,
        on_lines: Callable[[State, model.Step | None], None] = lambda state, step: None,
        seed: int | None = None,
    ) -> None:
        self.test = test
        self.step: model.Step | None = None  # the latest to begin
        self._seed = test.seed if seed is None else seed
        self.on_move = on_move
        self.on_lines = on_lines
        self._base = game
        self._games = {} if games is None else games
        self._log = log
        self._watch: RepeatWatch | None = None
        self.locals: list[Value] = [None] * test.size
        self.defaults: tuple[str, ...] = ()
        self.expected_error: model.Step | None = None
        self.started = any(step.word == "start" or step.texts == ("given",) for step in test.steps)
        self.state: State
        self._inspector: Inspector
        self._harness: Harness

    def run(self) -> None:
        """Raises a RuledeckError if the test fails."""
        test = self.test
        try:
            self._set_up()
            steps = list(islice(self._unrolled(test.steps), limits.ITEMS + 1))
            if len(steps) > limits.ITEMS:
                raise RuleError(
                    f"too many items: a test has at most {limits.ITEMS:,} steps", test.span
                )
            if any(step.word == "no" and step.texts == ("repeat",) for step in steps):
                self._watch = RepeatWatch(self.state)
            for index, step in enumerate(steps):
                self._attempt(step, islice(steps, index, None))
            if self.expected_error:
                raise RuleError("no step follows, so nothing failed", self.expected_error.span)
            if test.while_legal:  # a finding may lie in what is only shown
                checks.show_everything(self.state)
                checks.count_pieces(self.state)
        except _Stop:
            return
        script = self._harness.script
        if script and (script.picks or script.shuffles) and not test.while_legal:
            left = self._inspector.text(script.picks + script.shuffles)
            raise RuleError(f"some scripted chance was never drawn: {left}", test.span)

    def _game(self) -> Game:
        test = self.test
        key = setup_key(test)
        if key not in self._games:
            self._games[key] = self._base.for_test(test)
        return self._games[key]

    def _set_up(self) -> None:
        test = self.test
        try:
            script = Script(lenient=test.while_legal)
            self.state = self._game().lay_table(self._seed, script, self._log, not test.unchecked)
        except (UsageError, RuleError) as error:
            expected = next((step for step in test.steps if step.word == "error"), None)
            if expected and expected.texts[0] in str(error):
                raise _Stop from None
            if test.while_legal and isinstance(error, SetupError):
                raise _Stop from None
            raise
        self._inspector = Inspector(self.state)
        self._harness = Harness(self.state)

    def _unrolled(self, steps: Iterable[model.Step]) -> Iterator[model.Step]:
        for step in steps:
            if step.word != "repeat":
                yield step
                continue
            for _ in range(min(self._value(step.values[0]), limits.ITEMS + 1)):
                yield from self._unrolled(step.steps) if step.steps else (step,)

    def _attempt(self, step: model.Step, upcoming: Iterator[model.Step]) -> None:
        self.step = step
        expected, self.expected_error = self.expected_error, None
        try:
            self._step(step, upcoming)
        except RuleError as error:
            if expected and expected.texts[0] in error.message:
                raise _Stop from None
            if error.span != step.span and not any(span == step.span for _, span in error.stack):
                error.stack.append(("this test", step.span))
            raise
        if expected:
            raise RuleError(f'this should have failed with "{expected.texts[0]}"', step.span)

    def _step(self, step: model.Step, upcoming: Iterator[model.Step]) -> None:
        state = self.state
        if step.word in ("play", "expect", "legal", "refused", "no"):
            if not self.started:
                self.started = True
                self.on_lines(state, None)
                self._harness.begin()
            self._play_defaults(upcoming)
        if self._watch and (step.word == "start" or step.texts == ("given",)):
            self._watch.forget()
        match step.word:
            case "run":
                self.on_lines(state, step)
                self._harness.run_lines(step.block, self.locals)
            case "start":
                self.on_lines(state, step)
                self._harness.start_lines(step.block, self.locals)
            case "others":
                self.defaults = step.texts
            case "chance":
                assert self._harness.script
                self._harness.script = self._harness.script.followed_by(
                    map(self._value, step.values)
                )
            case "error":
                self.expected_error = step
            case "expect":
                self._expect(step.values[0], step.span)
            case "no" if step.texts == ("leak",):
                checks.expect_no_leak(state)
            case "no" if self._watch and state.move_count:
                checks.expect_no_repeat(state, self._watch.see())
            case "play" | "legal" | "refused":
                self._move(step)

    def _value(self, expr: ir.Expr) -> Value:
        return self._inspector.evaluate(expr, self.locals)

    def _text(self, expr: ir.Expr) -> str:
        return self._inspector.text(self._value(expr))

    def _expect(self, condition: ir.Expr, span: Span) -> None:
        if not self._value(condition):
            message = f"expected {quoted(condition.span)}"
            if (
                not self.state.moves_made
                and not self._inspector.is_under_way
                and _ABOUT_PLAY.search(span.text)
            ):
                message += f"; {self._situation()}"
            error = RuleError(message, span)
            error.values = self._inspector.deciding_values(condition, self.locals)
            raise error

    def _apply(self, index: int) -> None:
        if self.on_move:
            self.on_move(self.state, index)
        if self._watch:
            self._watch.see()
            self._watch.answered(index)
        self.state.apply_index(index)

    def _play_defaults(self, upcoming: Iterator[model.Step]) -> None:
        """Plays the `others` moves until the test's own next move is due."""
        state = self.state
        words = ("play", "legal", "refused", "start", "others")
        step = next((step for step in upcoming if step.word in words), None)
        for _ in range(_MOST_DEFAULTS):
            found = (state.index_of(text) for text in self.defaults if state.move_count)
            index = next((index for index in found if index is not None), None)
            if index is None or (step and step.values and self._is_due(step)):
                return
            self._apply(index)
        raise RuleError(f"`others` has played {_MOST_DEFAULTS:,} moves in a row", self.test.span)

    def _is_due(self, step: model.Step) -> bool:
        state, question = self.state, self._inspector.question
        try:
            player, text = self._value(step.values[0]), self._text(step.values[1])
        except RuleError:  # it reads a name that a later line sets
            return False
        if question is None or player is None or player.seat != state.player:
            return False
        if step.word == "refused" and isinstance(question, ir.Offer):
            names = (folded(selector.action.name) for selector in question.selectors)
            return any(f"{folded(text)} ".startswith(f"{name} ") for name in names)
        return state.index_of(text) is not None

    def _move(self, step: model.Step) -> None:
        state, player, text = self.state, self._value(step.values[0]), self._text(step.values[1])
        is_asked = state.move_count > 0 and state.player == player.seat
        index = state.index_of(text) if state.move_count else None
        if index is not None and (is_asked or index == TIME_OUT_INDEX):
            if step.word == "refused":
                raise RuleError(f"`{text}` should be refused, but it is legal", step.span)
            return self._apply(index) if step.word == "play" else None
        if self.test.while_legal and step.word == "play":
            raise _Stop
        if not is_asked:
            raise RuleError(f"{player.name} is not asked here: {self._situation()}", step.span)
        reasons = [refusal.reason for refusal in state.refusals(text)]
        if step.word != "refused":
            raise RuleError(f"`{text}` is refused: {reasons[0]}\n({self._situation()})", step.span)
        wanted = self._text(step.values[2]) if len(step.values) > 2 else ""
        if not any(wanted in reason for reason in reasons):
            raise RuleError(
                f'it is refused, but not for "{wanted}": {"; ".join(reasons)}', step.span
            )
        return self._check_spelling(text, step.span)

    def _check_spelling(self, text: str, span: Span) -> None:
        """A misspelt action would be refused too, and prove nothing."""
        state = self.state
        actions = [a.name for a in state.game.rules.routines if a.word == "action"]
        is_offer = isinstance(self._inspector.question, ir.Offer)
        if is_offer and not any(
            f"{folded(text)} ".startswith(f"{folded(a)} ") for a in [*actions, TIME_OUT]
        ):
            raise RuleError(f"`{text}` does not begin with the name of any action", span)

    def _situation(self) -> str:
        state = self.state
        if state.result:
            return f'the game is over ("{state.result.ending}")'
        question = self._inspector.question
        if question is None:
            return "nothing is under way; begin with `start`, or `start at` a call that asks"
        moves = [str(move) for move in state.moves()]
        listed = ", ".join(moves[:_MOST_LISTED]) + (", ..." if len(moves) > _MOST_LISTED else "")
        prompt = f' "{state.prompt}"' if state.prompt else ""
        asked = f"{state.game.seats[state.player]} is asked{prompt} at {question.span}"
        return f"{asked}, and may play {listed}"

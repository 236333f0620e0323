"""Where an exploration begins: at the declared table, or where a test leaves the game."""

from __future__ import annotations

from textwrap import dedent

from attrs import evolve

from ruledeck.engine import Game, Harness, Node, Script, State
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.fuzz.findings import Opening
from ruledeck.ir import model
from ruledeck.testing.runner import Scenario


def after_test(game: Game, test: model.Test) -> Node:
    """If the test ends on a move or a `start`, the chance that it leaves open there is explored."""
    try:
        scenario, steps = _played(game, test, None)
    except RuledeckError as error:
        message = f'the test "{test.name}" fails, so it gives no position:\n{error}'
        raise UsageError(message) from None
    if _ends_in_play(test):
        scenario, _ = _played(game, test, steps)
    state = scenario.state
    _pause(state)
    Harness(state).set_log(True)
    if not scenario.started:
        Harness(state).begin()
    return Node.settled(state, [])


def _played(game: Game, test: model.Test, pausing_step: int | None) -> tuple[Scenario, int]:
    """Gives the number of its steps that change the game too. Chance pauses from the one named."""
    steps = 0

    def before_step(state: State, _: object) -> None:
        nonlocal steps
        steps += 1
        if steps == pausing_step:
            _pause(state)

    scenario = Scenario(game, test, on_move=before_step, on_lines=before_step)
    scenario.run()
    if any(step.word == "error" for step in test.steps):
        raise UsageError("it expects an error")
    return scenario, steps


def _pause(state: State) -> None:
    harness = Harness(state)
    harness.script = evolve(harness.script or Script(), pauses=True)


def lines_of(test: model.Test) -> Opening:
    """The test's body as it is written, parted where the chance that is explored begins."""
    last = test.steps[-1]
    if last.span.line == test.span.line:
        return [], [last.span.text]
    written = test.span.source.lines[test.span.line : last.span.end_line]
    lines = dedent("\n".join(written)).split("\n")
    cut = last.span.line - test.span.line - 1 if _ends_in_play(test) else len(lines)
    before = [line for line in lines[:cut] if line.strip() != "while legal"]
    return before, lines[cut:]


def _ends_in_play(test: model.Test) -> bool:
    return test.steps[-1].word in ("play", "start")

"""Runs the test under the cursor, whole or as far as a line."""

from __future__ import annotations

from contextlib import suppress

from ruledeck.engine import State
from ruledeck.errors import RuledeckError, UsageError
from ruledeck.ir import model
from ruledeck.testing import Scenario, TestResult, run_test
from ruledeck.ui.editor.repair import Lines
from ruledeck.ui.editor.workspace import Check, Workspace, path_of


def tests_in(check: Check, path: str) -> list[model.Test]:
    return [test for test in check.analysis.rules.tests if path_of(test.span) == path]


def test_at(check: Check, path: str, line: int) -> model.Test | None:
    holding = (t for t in tests_in(check, path) if t.span.line <= line <= t.span.end_line)
    return next(holding, None)


def run(workspace: Workspace, path: str, line: int) -> TestResult:
    """Runs the text as it stands, saved or not. Lines count from 1."""
    check = workspace.check(workspace.main_file(path))
    if check.errors:
        first = check.errors[0]
        raise UsageError(f"the rules have an error, at {first.span}: {first.message}")
    test = test_at(check, path, line)
    if test is None or check.game is None:
        raise UsageError("put the cursor inside a test")
    return run_test(check.game, test)


def legal_moves(workspace: Workspace, path: str, line: int, seat: str) -> list[str]:
    """The moves that this seat has once the test gets to this line; none if it is not asked."""
    lines = Lines(workspace.text(path))
    written = lines[line - 1]
    lines[line - 1] = written[: len(written) - len(written.lstrip())] + "expect true"
    for later in range(line, lines.declaration_at(line - 1).stop):
        lines[later] = ""
    check = workspace.mended(workspace.main_file(path), {path: str(lines)})
    test = test_at(check, path, line)
    if test is None or check.game is None:
        return []
    scenario = Scenario(check.game, test)
    with suppress(RuledeckError):  # a part of a test fails if it leaves scripted chance undrawn
        scenario.run()
    with suppress(RuledeckError):
        state: State | None = getattr(scenario, "state", None)  # none if the set-up was refused
        if state and not state.over and test.seats[state.player] == seat:
            return [str(move) for move in state.moves()]
    return []

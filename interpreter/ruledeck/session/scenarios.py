"""Turns a scenario test into the steps of a game, which can be played on, undone or replayed."""

from __future__ import annotations

from contextlib import suppress

from attrs import evolve

from ruledeck.engine import Game, Harness, Inspector, Outcome, Playthrough, State, Step, test_lines
from ruledeck.errors import RuledeckError, RuleError, UsageError
from ruledeck.ir import model
from ruledeck.source import did_you_mean
from ruledeck.testing.runner import Scenario

_MOST_NAMED = 10  # tests listed when a name is ambiguous


def find_test(game: Game, name: str) -> model.Test:
    """The test of this name, or else the only one whose name holds it."""
    tests = game.rules.tests
    found = [test for test in tests if test.name == name] or [
        test for test in tests if name.casefold() in test.name.casefold()
    ]
    if len(found) > 1:
        names = "".join(f"\n  {test.name}" for test in found[:_MOST_NAMED])
        raise UsageError(f'{len(found)} tests have "{name}" in their name; say which:{names}')
    if not found:
        hint = did_you_mean(name, [test.name for test in tests])
        raise UsageError(f'no test\'s name holds "{name}"' + (hint and f"; {hint}"))
    return found[0]


def play_test(game: Game, test: model.Test) -> tuple[Playthrough, RuledeckError | None]:
    """A test's steps as far as they go, and its failure."""
    taken: list[tuple[Step, list[Outcome]]] = []
    lines = test_lines(test)

    def note(state: State, step: Step) -> None:
        taken.append((step, Harness(state).record_chance()))

    def on_move(state: State, index: int) -> None:
        note(state, Step("move", state.player, Inspector(state).answer_text(index)))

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

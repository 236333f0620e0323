"""`ruledeck test`: the game's scenarios."""

from __future__ import annotations

from functools import partial
from textwrap import indent
from typing import Annotated

import typer

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.source import did_you_mean
from ruledeck.source.text import counted
from ruledeck.testing import run_tests
from ruledeck.ui.cli.shared import common
from ruledeck.ui.cli.shared.watch import Watch, rerun
from ruledeck.ui.console import say

Only = Annotated[
    str, typer.Option("--only", metavar="TEXT", help="Run tests whose name holds this.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List the tests that pass too.")]


def test(
    game: common.GameName,
    variants: common.Variants = None,
    pairs: common.Settings = None,
    only: Only = "",
    verbose: Verbose = False,
    strict: common.Strict = False,
    as_json: common.Json = False,
    watch: Watch = False,
) -> None:
    """Run the scenarios, a variant's inherited ones included."""
    if watch:
        once = partial(test, game, variants, pairs, only, verbose, strict, as_json)
        rerun(once, [game, *(variants or [])])
        return
    with common.reporting(as_json):
        loaded = common.load(game, variants, pairs=pairs)
        results = list(run_tests(loaded, _selected(loaded, only)))
    changed = [r for r in results if not r.passed and r.test.acknowledged]
    failed = [r for r in results if not r.passed and not r.test.acknowledged]
    if as_json:
        fields = [
            {"name": r.name, "passed": r.passed, "changed": r in changed, "failure": r.failure}
            for r in results
        ]
        common.print_json({"tests": fields})
    else:
        for result in results:
            if result in failed:
                say(f"FAILED {result.name}", "bold red")
                say(indent(result.failure or "", "  ") + "\n")
            elif verbose or not result.passed:
                say(f"{'ok' if result.passed else 'changed, as the variant says:'} {result.name}")
        passed = len(results) - len(failed) - len(changed)
        tally = f"{passed} passed, {len(failed)} failed"
        if changed:
            tally += f", {len(changed)} changed"
        say(f"{loaded.title}: {counted(len(results), 'test')}, {tally}")
    if failed or (strict and changed):
        raise typer.Exit(common.RULES_PROBLEM)


def _selected(game: Game, only: str) -> list[model.Test]:
    tests = [test for test in game.rules.tests if only.casefold() in test.name.casefold()]
    if only and not tests:
        hint = did_you_mean(only, [test.name for test in game.rules.tests])
        raise UsageError(f'no test\'s name holds "{only}"' + (f"; {hint}" if hint else ""))
    return tests

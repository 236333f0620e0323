"""`ruledeck test`: the game's scenarios, and with `--mutate`, what they miss."""

from __future__ import annotations

from textwrap import indent
from typing import Annotated

import typer
from attrs import asdict, frozen

from ruledeck.engine import Game
from ruledeck.errors import UsageError
from ruledeck.ir import model
from ruledeck.source import did_you_mean
from ruledeck.source.text import counted
from ruledeck.testing import run_tests
from ruledeck.ui.cli import INTERRUPTED
from ruledeck.ui.cli.shared import common
from ruledeck.ui.cli.shared.progress import progress
from ruledeck.ui.cli.shared.watch import Watch, rerun
from ruledeck.ui.console import say

Only = Annotated[
    str, typer.Option("--only", metavar="TEXT", help="Run tests whose name holds this.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List the tests that pass too.")]
Mutate = Annotated[
    bool, typer.Option("--mutate", help="List the small changes to the rules that no test notices.")
]
Lines = Annotated[
    list[str] | None,
    typer.Option("--lines", metavar="FILE[:N[-M]]", help="Change only these lines; repeatable."),
]
Sample = Annotated[
    int | None, typer.Option("--sample", metavar="N", min=1, help="Try only this many changes.")
]
Moves = Annotated[
    int | None,
    typer.Option("--moves", metavar="N", min=0, help="Random moves to try on each missed change."),
]


@frozen
class _Mutation:
    """The flags that go with `--mutate`; None where one was not given."""

    lines: list[str] | None
    sample: int | None
    moves: int | None
    seed: int | None


def test(
    game: common.GameName,
    variants: common.Variants = None,
    pairs: common.Settings = None,
    only: Only = "",
    verbose: Verbose = False,
    strict: common.Strict = False,
    as_json: common.Json = False,
    watch: Watch = False,
    mutate: Mutate = False,
    lines: Lines = None,
    sample: Sample = None,
    moves: Moves = None,
    seed: common.Seed = None,
    jobs: common.Jobs = None,
) -> None:
    """Run the scenarios, a variant's inherited ones included."""
    flags = _Mutation(lines or None, sample, moves, seed)

    def once() -> None:
        with common.reporting(as_json):
            loaded = common.load(game, variants, pairs=pairs, optimize=mutate)
            tests = _selected(loaded, only)
            if mutate:
                _mutate(loaded, tests, flags, jobs, verbose, strict, as_json)
            else:
                _run(loaded, tests, verbose, strict, as_json)

    with common.reporting(as_json):
        given = [name for name, value in asdict(flags).items() if value is not None]
        if given and not mutate:
            raise UsageError(f"--{given[0]} is for `--mutate`; add that, or leave this out")
    if watch:
        rerun(once, [game, *(variants or [])])
    else:
        once()


def _run(game: Game, tests: list[model.Test], verbose: bool, strict: bool, as_json: bool) -> None:
    results = list(run_tests(game, tests))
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
        say(f"{game.title}: {counted(len(results), 'test')}, {tally}")
    if failed or (strict and changed):
        raise typer.Exit(common.RULES_PROBLEM)


def _mutate(
    game: Game,
    tests: list[model.Test],
    flags: _Mutation,
    jobs: int | None,
    verbose: bool,
    strict: bool,
    as_json: bool,
) -> None:
    from ruledeck import mutation
    from ruledeck.ui.reports import mutation as reports
    from ruledeck.workers import Workers

    with Workers(jobs) as workers, progress("Changing the rules", 1) as show:
        report = mutation.mutate(
            game,
            workers,
            tests=tests,
            lines=flags.lines or (),
            sample=flags.sample,
            seed=flags.seed or 0,
            moves=mutation.RANDOM_MOVES if flags.moves is None else flags.moves,
            progress=lambda done, total: show(done / total),
        )
    if report.failing:
        say("The tests must pass before the rules can be changed.", "bold red", stderr=True)
        _run(game, tests, verbose, strict, as_json)
        raise typer.Exit(common.RULES_PROBLEM)
    if as_json:
        common.print_json({**reports.fields(report), "interrupted": workers.interrupted})
    else:
        for entry in reports.listing(report, verbose):
            say(entry + "\n")
        say(reports.summary(game.title, report))
    if workers.interrupted:
        say("Interrupted: this covers only the changes tried so far.", "bold yellow", stderr=True)
        raise typer.Exit(INTERRUPTED)
    if strict and report.missed:
        raise typer.Exit(common.RULES_PROBLEM)


def _selected(game: Game, only: str) -> list[model.Test]:
    tests = [test for test in game.rules.tests if only.casefold() in test.name.casefold()]
    if only and not tests:
        hint = did_you_mean(only, [test.name for test in game.rules.tests])
        raise UsageError(f'no test\'s name holds "{only}"' + (f"; {hint}" if hint else ""))
    return tests

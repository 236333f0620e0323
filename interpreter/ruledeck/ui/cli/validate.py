"""`ruledeck validate`: what a house rule breaks, and what it changes."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from ruledeck.check import check_files, game_file
from ruledeck.engine import Game
from ruledeck.errors import CheckError, RuleError, SetupError
from ruledeck.limits import MAX_MOVES
from ruledeck.source import Diagnostic
from ruledeck.ui.cli.shared import common, runs
from ruledeck.ui.console import say

if TYPE_CHECKING:
    from ruledeck.fuzz import Failure
    from ruledeck.validation import Validation

Games = Annotated[
    int | None,
    typer.Option(
        "--games", metavar="N", min=1, help="Play this many pairs, and fuzz as many games."
    ),
]
Seconds = Annotated[
    float | None, typer.Option("--seconds", metavar="S", help="Fuzz for this long instead.")
]
Shared = Annotated[
    list[str] | None,
    typer.Option(
        "--set-both", metavar="NAME=VALUE", help="Set an option in the plain game too; repeatable."
    ),
]
Precision = Annotated[
    float | None,
    typer.Option(
        "--precision",
        metavar="POINTS",
        help="Know each change in wins to within this; 4 if unsaid.",
    ),
]
Against = Annotated[
    str | None,
    typer.Option("--against", metavar="FILE", help="Compare with this game or variant instead."),
]
Out = Annotated[
    str, typer.Option("--out", metavar="DIR", help="Write each new finding's test here.")
]


def validate(
    game: common.GameName,
    variants: common.Variants = None,
    pairs: common.Settings = None,
    shared: Shared = None,
    players: common.Players = None,
    against: Against = None,
    precision: Precision = None,
    games: Games = None,
    seconds: Seconds = None,
    seats: runs.Seats = "learned",
    budget: runs.Budget = None,
    seed: common.Seed = 0,
    max_moves: common.MaxMoves = MAX_MOVES,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    out: Out = "findings",
    report: runs.Report = None,
    everything: runs.Everything = False,
    strict: common.Strict = False,
    as_json: common.Json = False,
) -> None:
    """Check, test and fuzz a variant, and compare it with the plain game."""
    from ruledeck import validation
    from ruledeck.ui.cli.shared.progress import progress
    from ruledeck.ui.reports import blocks
    from ruledeck.ui.reports import validation as words

    with common.reporting(as_json):
        runs.check_output("--report", report, ".html", ".htm", inputs=[game, *(variants or [])])
        runs.check_findings_folder(out)
        lineup = runs.lineup(seats, budget, max_moves)
        players = runs.players(players, lineup)
        other = common.load(against, None) if against else None
        try:
            checked = check_files([game_file(file) for file in (game, *(variants or []))])
            with progress("Validating", 1) as show:
                found = validation.validate(
                    Game(checked, players, common.settings(pairs)),
                    against=other, precision=precision,
                    base_options=common.settings(shared), lineup=lineup, games=games,
                    seconds=seconds, seed=seed or 0, vary_players=players is None, jobs=jobs,
                    scheduler=scheduler, on_progress=show, on_fault=_announce,
                )  # fmt: skip
        except CheckError as error:
            _cannot_start(error.diagnostics, report, as_json)
        except SetupError as error:
            if pairs or shared or players:
                raise
            _cannot_start(error.diagnostics, report, as_json)
        except RuleError as error:
            assert checked.rules.play
            failure = Diagnostic("bad-setup", error.message, error.span or checked.rules.play.span)
            _cannot_start([failure], report, as_json)
    _write_findings(found, Path(out))
    try:
        if as_json:
            common.print_json(words.as_json(found))
        else:
            blocks.show(words.blocks(found, not everything), words.headline(found))
    finally:  # even if the reader, such as `head`, has had enough
        if report:
            with common.reporting():
                runs.write(_page(found), report, found.game.checked.inputs)
    is_unacknowledged = any(
        not result.test.acknowledged for result in found.tested.changed + found.tested.unusable
    )
    has_doubts = is_unacknowledged or words.warnings(found) or found.verdict == "inconclusive"
    if found.verdict == "broken" or (strict and has_doubts):
        raise typer.Exit(common.RULES_PROBLEM)
    if found.interrupted:
        raise typer.Exit(runs.INTERRUPTED)


def _announce(failure: Failure, is_sure: bool) -> None:
    """Shrinking a finding can take longer than finding it, so it is told at once."""
    message = failure.message.partition("\n")[0]
    if is_sure:
        say(f"broken: {message}. Looking for a short game that shows it...", "bold red", True)
    elif sys.stderr.isatty():
        say(f"found: {message}. Checking whether the plain game has it too...", "yellow", True)


def _cannot_start(diagnostics: Sequence[Diagnostic], report: str | None, as_json: bool) -> NoReturn:
    from ruledeck.ui.reports import blocks

    first, *others = (found for found in diagnostics if found.severity == "error")
    reason = f"{first.message} ({first.span})"
    if others:
        reason += f", and {len(others)} more"
    headline = blocks.Paragraph(f"broken: {reason}", "bad")
    if report:
        from ruledeck.ui.reports.page import page

        body = [blocks.Lines(str(found)) for found in diagnostics]
        runs.write(page(first.span.source.name, headline, body, [], None, set()), report)
    if as_json:
        fields = list(map(common.diagnostic_fields, diagnostics))
        common.print_json(
            {
                "verdict": "broken",
                "reason": reason,
                "changed_tests": [],
                "findings": [],
                "diagnostics": fields,
            }
        )
    else:
        blocks.show([], headline)
        say()
        common.print_diagnostics(diagnostics)
    raise typer.Exit(common.RULES_PROBLEM)


def _write_findings(found: Validation, folder: Path) -> None:
    """A folder that cannot be written must not cost the user the verdict."""
    from ruledeck.fuzz import scenario_file

    new = found.fuzzed.new if found.fuzzed else []
    if problem := scenario_file.write_all(new, found.game.rules, folder):
        say(f"warning: {problem}", stderr=True)


def _page(found: Validation) -> bytes:
    from ruledeck.stats import Tally
    from ruledeck.ui.reports import charts, page
    from ruledeck.ui.reports import validation as words

    series = []
    compared = found.comparison
    if compared and compared.pairs:
        series = [
            charts.Series(label, compared.game.seats, Tally())
            for label in ("plain game", "variant")
        ]
        for pair in compared.pairs:
            series[0].tally.add(pair.base)
            series[1].tally.add(pair.variant)
    title = words.title(found)
    body = words.blocks(found, is_brief=False, is_page=True)
    rules = found.game.rules if found.fuzzed else None
    unreached = found.unreached_lines
    pictures = charts.charts(series, words.counts_rounds(found.differences)) if series else []
    return page.page(title, words.headline(found), body, pictures, rules, unreached, "the fuzzer")

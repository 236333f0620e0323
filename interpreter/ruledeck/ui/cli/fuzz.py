"""`ruledeck fuzz`: a search for broken rules."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.limits import MAX_MOVES, SHRINK_SECONDS
from ruledeck.ui.cli.shared import common, runs
from ruledeck.ui.console import say

Games = Annotated[
    int | None, typer.Option("--games", metavar="N", min=1, help="Play this many games.")
]
Seconds = Annotated[
    float | None,
    typer.Option("--seconds", metavar="S", help="Play for this long; 15 unless --games is given."),
]
ShrinkSeconds = Annotated[
    float,
    typer.Option(
        "--shrink-seconds",
        metavar="S",
        help="The most CPU time to shrink each finding; more buys more effort.",
    ),
]
Out = Annotated[str, typer.Option("--out", metavar="DIR", help="Write each finding's test here.")]
Options = Annotated[bool, typer.Option("--options", help="Vary the options that are not --set.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Show whole stories, and all code not reached.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on unfinished games too.")]


def fuzz(
    game: common.GameName,
    variants: common.Variants = None,
    games: Games = None,
    seconds: Seconds = None,
    shrink_seconds: ShrinkSeconds = SHRINK_SECONDS,
    players: common.Players = None,
    pairs: common.Settings = None,
    options: Options = False,
    seed: common.Seed = 0,
    max_moves: common.MaxMoves = MAX_MOVES,
    out: Out = "findings",
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    verbose: Verbose = False,
    strict: Strict = False,
    as_json: common.Json = False,
) -> None:
    """Hunt for broken rules, and write each as a short failing test."""
    from ruledeck.fuzz import fuzz as run_fuzzer
    from ruledeck.ui.cli.shared.progress import progress

    with common.reporting(as_json):
        # Not `load`: the rules may refuse the fewest players and still accept more.
        loaded = common.configured(common.checked(game, variants), players, pairs)
        runs.check_findings_folder(out)
        with progress("Fuzzing", 1) as show:
            report = run_fuzzer(
                loaded,
                games=games,
                seconds=seconds,
                seed=seed or 0,
                max_moves=max_moves,
                vary_players=players is None,
                vary_options=options,
                shrink_seconds=shrink_seconds,
                out=out,
                jobs=jobs,
                scheduler=scheduler,
                on_progress=show,
            )
    if as_json:
        common.print_json(report.as_json())
    else:
        for text, style in report.lines(verbose):
            say(text, style)
    if report.findings or (strict and (report.unfinished or report.tells)):
        raise typer.Exit(common.RULES_PROBLEM)
    if report.interrupted:
        raise typer.Exit(runs.INTERRUPTED)

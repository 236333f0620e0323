"""`ruledeck balance`: which cards and actions are too strong, or never worth it."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.limits import MAX_MOVES
from ruledeck.ui.cli.shared import common, runs

Games = Annotated[
    int | None,
    typer.Option("--games", metavar="N", min=1, help="Judge the cards by this many games."),
]


def balance(
    game: common.GameName,
    variants: common.Variants = None,
    games: Games = None,
    seats: runs.Seats = "learned",
    budget: runs.Budget = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    seed: common.Seed = 0,
    max_moves: common.MaxMoves = MAX_MOVES,
    jobs: common.Jobs = None,
    scheduler: common.Scheduler = None,
    report: runs.Report = None,
    everything: runs.Everything = False,
    as_json: common.Json = False,
) -> None:
    """Say what each card and action is worth."""
    from ruledeck.stats import balance as study
    from ruledeck.ui.cli.shared.progress import progress
    from ruledeck.ui.reports import balance as words
    from ruledeck.ui.reports import blocks
    from ruledeck.workers import Workers

    with common.reporting(as_json):
        lineup = runs.lineup(seats, budget, max_moves)
        loaded = common.load(game, variants, runs.players(players, lineup), pairs)
        inputs = loaded.checked.inputs
        runs.check_output("--report", report, ".html", ".htm", inputs=inputs)
        with Workers(jobs, scheduler) as workers, progress("Balancing", 1) as show:
            found = study.balance(loaded, games, lineup, seed or 0, workers=workers, show=show)
        runs.warn_of_losses(workers)
        if not found.games:
            raise typer.Exit(runs.INTERRUPTED if workers.interrupted else common.RULES_PROBLEM)
    try:
        if as_json:
            common.print_json(words.as_json(found))
        else:
            blocks.show(words.blocks(found, not everything), words.headline(found))
    finally:  # even if the reader, such as `head`, has had enough
        if report:
            with common.reporting():
                runs.write(words.as_page(found), report, inputs)
    if any(each.failure for each in found.games):
        raise typer.Exit(common.RULES_PROBLEM)
    if workers.interrupted:
        raise typer.Exit(runs.INTERRUPTED)

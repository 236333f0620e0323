"""`ruledeck explore`: every position of a small game, or of part of a large one."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.ui.cli.fuzz import Out
from ruledeck.ui.cli.shared import common, runs
from ruledeck.ui.console import say

From = Annotated[
    str | None,
    typer.Option("--from", metavar="TEST", help="Begin where this test leaves the game."),
]
Moves = Annotated[
    int | None, typer.Option("--moves", metavar="N", min=0, help="Go only this many moves ahead.")
]
Ask = Annotated[
    list[str] | None,
    typer.Option("--ask", metavar="EXPR", help="Give its exact odds where play stops; repeatable."),
]
MaxPositions = Annotated[
    int | None,
    typer.Option("--max-positions", metavar="N", min=1, help="Give up after this many positions."),
]


def explore(
    game: common.GameName,
    variants: common.Variants = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    test: From = None,
    moves: Moves = None,
    ask: Ask = None,
    max_positions: MaxPositions = None,
    out: Out = "findings",
    as_json: common.Json = False,
) -> None:
    """Visit every position with every check on, and give exact odds."""
    from ruledeck.explore import explore as run_search
    from ruledeck.session.scenarios import find_test
    from ruledeck.ui.cli.shared.progress import progress

    with common.reporting(as_json):
        loaded = common.load(game, variants, players, pairs)
        runs.check_findings_folder(out)
        with progress("Exploring", 1) as show:
            report = run_search(
                loaded,
                test=None if test is None else find_test(loaded, test),
                moves=moves,
                ask=ask or (),
                max_positions=max_positions,
                out=out,
                on_progress=show,
            )
    if as_json:
        common.print_json(report.as_json())
    else:
        for text, style in report.lines():
            say(text, style)
    if report.findings:
        raise typer.Exit(common.RULES_PROBLEM)

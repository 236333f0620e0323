"""`ruledeck serve`: a game at a table in the browser."""

from __future__ import annotations

from typing import Annotated

import typer

from ruledeck.errors import UsageError
from ruledeck.session import MAX_MOVES_IN_A_ROW, Setup, open_replay
from ruledeck.ui.cli import play
from ruledeck.ui.cli.shared import common
from ruledeck.ui.cli.shared.watch import Watch
from ruledeck.ui.console import say

Port = Annotated[
    int | None,
    typer.Option("--port", metavar="N", min=0, max=65535, help="By default 8420, or any free one."),
]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Listen here, not on this machine alone.")
]
Url = Annotated[
    str | None,
    typer.Option("--url", metavar="URL", help="The address of a tunnel or proxy to this server."),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the links.")]
KeepIn = Annotated[
    str | None, typer.Option("--save", metavar="FILE", help="Keep the game here as it goes.")
]
Pace = Annotated[
    float,
    typer.Option("--pace", metavar="SECONDS", min=0, max=60, help="The least time a bot takes."),
]
AsReplay = Annotated[
    bool, typer.Option("--replay", help="Step through a saved game or a finding; do not play.")
]


def serve(
    game: play.GameOrSave,
    variants: common.Variants = None,
    seats: play.Seats = None,
    players: common.Players = None,
    pairs: common.Settings = None,
    seed: common.Seed = None,
    budget: play.Budget = None,
    max_moves: common.MaxMoves = MAX_MOVES_IN_A_ROW,
    test: play.From = None,
    save: KeepIn = None,
    port: Port = None,
    host: Host = "127.0.0.1",
    url: Url = None,
    no_browser: NoBrowser = False,
    pace: Pace = 0.5,
    replay: AsReplay = False,
    watch: Watch = False,
) -> None:
    """Play in a browser, against bots or with friends. Prints a link for each person."""
    from ruledeck.ui.web import hosting
    from ruledeck.ui.web.server import site_of

    with common.reporting():
        site = site_of(host, url)
        if replay:
            if variants or pairs or watch or (seats, players, seed, save) != (None,) * 4:
                raise UsageError("a replay keeps its own rules, seats and seed, and saves nothing")
            recorded = open_replay(game, test)
            common.warn_of_cards(recorded.state.game.checked.warnings)
            hosting.serve_replay(recorded, site, port, not no_browser)
            return
        kinds = () if seats is None else seats.split(",")
        setup = Setup(kinds, budget=budget, max_moves=max_moves, skips=True)
        session, failure = play.opened(setup, game, variants, players, pairs, seed, test)
        if failure:
            say(f"The test fails, so play starts there: {failure}")
        session, store = hosting.kept_game(session, setup, game, save)
        play.train_seats(session)
        hosting.serve_game(session, setup, store, site, port, not no_browser, pace, watch)

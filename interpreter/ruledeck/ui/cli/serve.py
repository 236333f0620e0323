"""`ruledeck serve`: a game at a table in the browser."""

from __future__ import annotations

import os
import socket
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ruledeck.check import location
from ruledeck.errors import UsageError
from ruledeck.session import MAX_MOVES_IN_A_ROW, Session, Setup, check_save_path, open_replay
from ruledeck.source.text import for_shell
from ruledeck.ui.cli import play
from ruledeck.ui.cli.shared import common
from ruledeck.ui.cli.shared.watch import Watch
from ruledeck.ui.console import say

if TYPE_CHECKING:
    from ruledeck.ui.web.drawing.sight import Viewer
    from ruledeck.ui.web.guard import Site
    from ruledeck.ui.web.store import Store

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
    from ruledeck.ui.web.server import site_of

    with common.reporting():
        site = site_of(host, url)
        if replay:
            if variants or pairs or watch or (seats, players, seed, save) != (None,) * 4:
                raise UsageError("a replay keeps its own rules, seats and seed, and saves nothing")
            _serve_replay(game, test, site, port, not no_browser)
            return
        kinds = () if seats is None else seats.split(",")
        setup = Setup(kinds, budget=budget, max_moves=max_moves, skips=True)
        session, failure = play.opened(setup, game, variants, players, pairs, seed, test)
        if failure:
            say(f"The test fails, so play starts there: {failure}")
        session, store = _kept(session, setup, game, save)
        play.train_seats(session)
        _serve_game(session, setup, store, site, port, not no_browser, pace, watch)


def _kept(session: Session, setup: Setup, game: str, save: str | None) -> tuple[Session, Store]:
    """Where the game is kept. One that a server has kept before is carried on, links and all."""
    from ruledeck.ui.web.store import Store, is_table, latest_unfinished

    if save is None:
        if is_table(Path(game)):
            return session, Store(Path(game))
        if earlier := latest_unfinished(session):
            say(f"This is a new game. The last is unfinished: {_command(earlier)}", "dim")
        return session, Store.new(session)
    path = Path(save)
    check_save_path(save)
    if path.is_file() and path.stat().st_size and os.path.realpath(save) != os.path.realpath(game):
        kept = setup.saved(save)
        if not is_table(path) or kept.state.game.title != session.state.game.title:
            raise UsageError(f"`{save}` holds another game; choose another name for --save")
        say(f"Carrying on the game in {save}, from move {kept.state.moves_made}.")
        session = kept
    return session, Store(path)


def _serve_game(
    session: Session,
    setup: Setup,
    store: Store,
    site: Site,
    port: int | None,
    opens_browser: bool,
    pace: float,
    watch: bool,
) -> None:
    from ruledeck.ui.watching import Watcher
    from ruledeck.ui.web import server
    from ruledeck.ui.web.app import build_app
    from ruledeck.ui.web.drawing.sight import Onlooker
    from ruledeck.ui.web.live import LiveTable
    from ruledeck.ui.web.thinker import Thinker

    game = session.state.game
    watcher = Watcher([str(location(root)) for root in game.rules.sources.roots]) if watch else None
    listener = server.listen(site.host, store.links.port or None if port is None else port)
    store.links.port = listener.getsockname()[1]
    links: dict[str, Viewer] = {store.links.token(str(seat)): seat for seat in session.seats.humans}
    links[store.links.token(Onlooker.SPECTATOR.value)] = Onlooker.SPECTATOR
    store.write(session)
    store.write_links()
    table = LiveTable(session, setup, store, Thinker(), pace, say)
    names = [*(game.seats[seat] for seat in session.seats.humans), "Spectators"]
    _print_links(game.title, list(zip(names, links, strict=True)), site, listener, opens_browser)
    say(f"Ctrl-C stops. Every move is saved; to carry on: {_command(store.path)}", "dim")
    server.Server(build_app(table, links, site), table, watcher).run_until_stopped(listener)


def _serve_replay(
    file: str, test: str | None, site: Site, port: int | None, opens_browser: bool
) -> None:
    from ruledeck.ui.web import server
    from ruledeck.ui.web.app import build_app
    from ruledeck.ui.web.drawing.sight import Onlooker
    from ruledeck.ui.web.replays import ReplayTable
    from ruledeck.ui.web.store import new_token

    replay = open_replay(file, test)
    common.warn_of_cards(replay.state.game.checked.warnings)
    listener = server.listen(site.host, port)
    token = new_token()
    app = build_app(ReplayTable(replay), {token: Onlooker.AUTHOR}, site)
    _print_links(replay.state.game.title, [("Replay", token)], site, listener, opens_browser)
    server.Server(app).run_until_stopped(listener)


def _print_links(
    title: str, named: list[tuple[str, str]], site: Site, listener: socket.socket, opens: bool
) -> None:
    """`named` pairs each link's holder with its token. The first is the host's own."""
    from ruledeck.ui.web.guard import is_loopback
    from ruledeck.ui.web.server import address

    start = address(site, listener.getsockname()[1])
    width = max(len(name) for name, _ in named)
    say(title, "bold")
    for name, token in named:
        say(f"  {name:<{width}}  {start}/t/{token}/")
    if not is_loopback(site.host):
        say("Other machines can connect, unencrypted: use a network that you trust.", "yellow")
    elif named[2:] and not site.url:
        say("These links work on this machine only. For a friend's device, see --host and --url.")
    # With no screen, the "browser" would be a text one that takes over this terminal.
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if opens and has_screen:
        link = f"{start}/t/{named[0][1]}/"
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


def _command(path: Path) -> str:
    return f"ruledeck serve {for_shell(str(path))}"

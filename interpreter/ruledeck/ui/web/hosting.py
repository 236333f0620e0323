"""Sets up a table for its host: where the game is kept, each person's link, and the server."""

from __future__ import annotations

import os
import socket
import sys
import threading
import webbrowser
from pathlib import Path

from ruledeck.check import location
from ruledeck.errors import UsageError
from ruledeck.session import Replay, Session, Setup, check_save_path
from ruledeck.source.text import for_shell
from ruledeck.ui.console import say
from ruledeck.ui.watching import Watcher
from ruledeck.ui.web import server
from ruledeck.ui.web.app import build_app
from ruledeck.ui.web.drawing.sight import Onlooker, Viewer
from ruledeck.ui.web.guard import Site, is_loopback
from ruledeck.ui.web.live import LiveTable
from ruledeck.ui.web.replays import ReplayTable
from ruledeck.ui.web.store import Store, is_table, latest_unfinished, new_token
from ruledeck.ui.web.thinker import Thinker


def kept_game(session: Session, setup: Setup, game: str, save: str | None) -> tuple[Session, Store]:
    """Where the game is kept. One that a server has kept before is carried on, links and all."""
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


def serve_game(
    session: Session,
    setup: Setup,
    store: Store,
    site: Site,
    port: int | None,
    opens_browser: bool,
    pace: float,
    watch: bool,
) -> None:
    game = session.state.game
    watcher = Watcher([str(location(root)) for root in game.rules.sources.roots]) if watch else None
    last_port = store.links.port or None  # so that the same links work again
    listener = server.listen(site.host, last_port if port is None else port)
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


def serve_replay(replay: Replay, site: Site, port: int | None, opens_browser: bool) -> None:
    listener = server.listen(site.host, port)
    token = new_token()
    app = build_app(ReplayTable(replay), {token: Onlooker.AUTHOR}, site)
    _print_links(replay.state.game.title, [("Replay", token)], site, listener, opens_browser)
    server.Server(app).run_until_stopped(listener)


def _print_links(
    title: str, named: list[tuple[str, str]], site: Site, listener: socket.socket, opens: bool
) -> None:
    """`named` pairs each link's holder with its token. The first is the host's own."""
    start = server.address(site, listener.getsockname()[1])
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

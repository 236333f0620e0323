"""Listens on a port and runs the routes with Uvicorn, until Ctrl-C."""

from __future__ import annotations

import asyncio
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import uvicorn
from starlette.types import ASGIApp

from ruledeck.errors import CheckError, RuledeckError, UsageError
from ruledeck.session import reload
from ruledeck.source.files import cause_of
from ruledeck.ui.watching import POLL_SECONDS, Watcher
from ruledeck.ui.web.guard import Site, is_loopback
from ruledeck.ui.web.live import LiveTable

USUAL_PORT = 8420
_EVERY_ADDRESS = ("0.0.0.0", "::")
_MOST_CONNECTIONS = 256
_MOST_HEADER_BYTES = 32_768
_SHUTDOWN_SECONDS = 2


def site_of(host: str, url: str | None) -> Site:
    if url is not None:
        try:
            parts = urlsplit(url.lower())
            is_origin = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_origin = False
        if not is_origin or parts.path.strip("/") or parts.query or parts.fragment:
            raise UsageError(f"`--url {url}` is not an address such as https://table.example.org")
        url = f"{parts.scheme}://{parts.netloc}"
    own_name = socket.gethostname()
    return Site(host, url, (own_name, f"{own_name}.local") if host in _EVERY_ADDRESS else ())


def listen(host: str, port: int | None) -> socket.socket:
    """With no port, the usual one or else any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:
        raise UsageError("`--host` needs an address, such as 127.0.0.1")
    if port is None:
        with suppress(OSError, ValueError, TypeError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except (OSError, ValueError, TypeError) as error:
        cause = cause_of(error).partition(" (while")[0]
        where = f"port {port} of `{host}`" if port else f"`{host}`"
        raise UsageError(
            f"cannot listen on {where}: {cause}; try another --port or --host"
        ) from None


def address(site: Site, port: int) -> str:
    """What links begin with."""
    if site.url:
        return site.url
    host = site.host
    if host in _EVERY_ADDRESS:
        host = site.names[0]
        with suppress(OSError):
            found = socket.gethostbyname(host)
            host = host if is_loopback(found) else found
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """A live table's bots and clock run for as long as it does."""

    def __init__(
        self, app: ASGIApp, table: LiveTable | None = None, watcher: Watcher | None = None
    ) -> None:
        config = uvicorn.Config(
            app,
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # it would print the links
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            h11_max_incomplete_event_size=_MOST_HEADER_BYTES,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        super().__init__(config)
        self._table = table
        self._watcher = watcher
        self._watching: asyncio.Task[None] | None = None

    def run_until_stopped(self, listener: socket.socket) -> None:
        with suppress(KeyboardInterrupt):
            self.run([listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        if self._table:
            self._table.open()
            if self._watcher:
                self._watching = asyncio.create_task(_watch(self._table, self._watcher))
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._watching:
            self._watching.cancel()
        if self._table:
            self._table.close()  # ends the requests that wait for news
        await super().shutdown(sockets)


async def _watch(table: LiveTable, watcher: Watcher) -> None:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        if watcher.changed():
            await asyncio.sleep(POLL_SECONDS)  # for the editor to finish writing
            watcher.changed()
            _reload_rules(table)


def _reload_rules(table: LiveTable) -> None:
    """Replays the game under the rules on the disk. Moves that they refuse are kept in a save."""
    try:
        reloaded = reload(table.session)
        if reloaded.problem:
            table.save_copy()
    except RuledeckError as error:
        found = error.diagnostics if isinstance(error, CheckError) else [f"error: {error}"]
        table.tell("\n".join(map(str, found)))
        table.announce("The edited rules do not load, so the old ones stay. The terminal says why.")
        return
    notice = "The rules have been reloaded."
    if reloaded.problem:
        kept = reloaded.session.state.moves_made
        notice += f" The game is back at move {kept}, since the next no longer works."
    table.tell(f"Reloaded, but {reloaded.problem}" if reloaded.problem else "Reloaded.")
    table.replace(reloaded.session, notice)

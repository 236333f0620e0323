"""Turns away requests that name another host, come from another site or come too fast."""

from __future__ import annotations

import ipaddress
import time
from collections.abc import Callable, Hashable
from urllib.parse import urlsplit

from attrs import frozen
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUESTS_PER_SECOND = 60
BURST = 240  # a page is about twenty requests, and a table's pages may all load through one tunnel
_MOST_CLIENTS = 4096  # whose rates are remembered

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@frozen
class Site:
    """`host` is what the server listens on, and `url` the address of a tunnel or proxy to it."""

    host: str
    url: str | None = None
    names: tuple[str, ...] = ()  # others by which this machine is known

    def allows_host(self, header: str) -> bool:
        """Another site can point its own name at this machine, but it cannot own a bare address."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        known = ("localhost", self.host, *self.names, urlsplit(self.url or "").hostname)
        if name in (each.lower() for each in known if each):
            return True
        return _is_address(name) and (is_loopback(name) or not is_loopback(self.host))

    def allows_origin(self, origin: str, host: str) -> bool:
        return origin in (f"http://{host}", f"https://{host}", self.url)


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ipaddress.ip_address(name).is_loopback)


class RateLimit:
    """A token bucket for each client."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: dict[Hashable, tuple[float, float]] = {}  # what is left, and since when

    def allows(self, client: Hashable) -> bool:
        now = self._clock()
        left, since = self._buckets.pop(client, (BURST, now))
        left = min(BURST, left + (now - since) * REQUESTS_PER_SECOND)
        if len(self._buckets) >= _MOST_CLIENTS:
            del self._buckets[next(iter(self._buckets))]
        self._buckets[client] = (left - 1 if left >= 1 else left), now
        return left >= 1


class Guard:
    """`link_of` gives the link that a path belongs to, if any.

    Each link has its own rate, so that one viewer cannot use up another's through a shared tunnel.
    """

    def __init__(
        self, app: ASGIApp, site: Site, link_of: Callable[[str], str | None], limit: RateLimit
    ) -> None:
        self._app = app
        self._site = site
        self._link_of = link_of
        self._limit = limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_policy)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        origin = headers.get("origin")
        if not self._site.allows_host(host):
            reason = "this table is not served under that name; its host can add it with --url"
            return refusal(400, reason)
        if origin is not None and not self._site.allows_origin(origin, host):
            return refusal(403, "that request came from another site")
        address, *_ = scope.get("client") or (None,)
        if not self._limit.allows(self._link_of(scope["path"]) or address):
            return refusal(429, "too many requests; wait a moment", {"Retry-After": "1"})
        return None


def refusal(status: int, reason: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": reason}, status, headers)

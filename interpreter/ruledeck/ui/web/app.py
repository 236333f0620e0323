"""The server's routes. A link is `/t/TOKEN/`, and its token alone says who is asking."""

from __future__ import annotations

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from attrs import asdict
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ruledeck.errors import IllegalMove, InternalError, RuleError, UsageError
from ruledeck.ui.console import say
from ruledeck.ui.web import assets
from ruledeck.ui.web.consent import Change
from ruledeck.ui.web.drawing import scenes
from ruledeck.ui.web.drawing.sight import Onlooker, Viewer
from ruledeck.ui.web.guard import Guard, RateLimit, Site, refusal
from ruledeck.ui.web.live import LiveTable
from ruledeck.ui.web.replays import ReplayTable

MOST_BODY_BYTES = 8192
_BODY_SECONDS = 10
_MOST_WAITING = 16  # requests held open for one link
_MOST_DIGITS = 9
_NO_SUCH_LINK = "This link is not for a seat at this table. Ask the host for yours."

T = TypeVar("T")
Body = dict[str, object]
Answer = Mapping[str, object] | None


def build_app(
    table: LiveTable | ReplayTable,
    links: Mapping[str, Viewer],
    site: Site,
    limit: RateLimit | None = None,
) -> ASGIApp:
    """`links` maps each token to its viewer."""
    api = _Api(table, links)
    readers = {"scene": api.scene, "past": api.past, "log": api.log, "rules": api.rules}
    routes = [
        Route("/", lambda _: PlainTextResponse("Ruledeck: open the link that the host gave you.")),
        Route("/static/{name}", api.static),
        Route("/t/{token}/", api.page),
        *(Route(f"/t/{{token}}/{name}", api.reading(read)) for name, read in readers.items()),
    ]
    if isinstance(table, LiveTable):
        seat = _SeatApi(table)
        for act in (
            seat.move,
            seat.why,
            seat.hint,
            seat.propose,
            seat.consent,
            seat.auto,
            seat.save,
        ):
            routes.append(Route(f"/t/{{token}}/{act.__name__}", api.acting(act), methods=["POST"]))
    errors = (HTTPException, IllegalMove, UsageError, RuleError, InternalError)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(errors, _refuse))
    return Guard(app, site, api.link_of, limit or RateLimit())


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, InternalError):
        say(f"error: {error}", stderr=True)
        return refusal(500, "Ruledeck has failed; the host's terminal says how")
    return refusal(409, "the rules have failed" if isinstance(error, RuleError) else str(error))


class _Api:
    """What any link can read."""

    def __init__(self, table: LiveTable | ReplayTable, links: Mapping[str, Viewer]) -> None:
        self._table = table
        self._links = links
        self._waiting = dict.fromkeys(links, 0)
        self._static = {name: assets.text(name) for name in assets.names()}

    def link_of(self, path: str) -> str | None:
        """Tokens are compared in constant time."""
        given = path.removeprefix("/t/").partition("/")[0].encode(errors="replace")
        return next((t for t in self._links if secrets.compare_digest(t.encode(), given)), None)

    def _link(self, request: Request) -> str:
        link = self.link_of(request.scope["path"])
        if link is None:
            raise HTTPException(404, _NO_SUCH_LINK)
        return link

    async def static(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in self._static:
            raise HTTPException(404)
        return Response(self._static[name], media_type=assets.media_type(name))

    async def page(self, request: Request) -> Response:
        if self.link_of(request.scope["path"]) is None:
            return PlainTextResponse(_NO_SUCH_LINK, 404)
        return Response(self._static["index.html"], media_type="text/html")

    def reading(
        self, read: Callable[[Viewer, Request], Awaitable[Answer]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            link = self._link(request)
            viewer = self._links[link]
            if isinstance(self._table, ReplayTable):
                viewer = self._table.viewers.get(request.query_params.get("viewer", ""), viewer)
            return await self._answer(link, lambda: read(viewer, request))

        return route

    def acting(
        self, act: Callable[[int, Body], Awaitable[Answer]]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            link = self._link(request)
            seat = self._links[link]
            if isinstance(seat, Onlooker):
                raise HTTPException(403, "a spectator only watches")
            body = await _body(request)
            return await self._answer(link, lambda: act(seat, body))

        return route

    async def _answer(self, link: str, work: Callable[[], Awaitable[Answer]]) -> Response:
        if self._waiting[link] >= _MOST_WAITING:
            raise HTTPException(429, "this link is open in too many places")
        self._waiting[link] += 1
        try:
            answer = await work()
        finally:
            self._waiting[link] -= 1
        if answer is None:
            return Response(status_code=204)
        return Response(json.dumps(answer, separators=(",", ":")), media_type="application/json")

    async def scene(self, viewer: Viewer, request: Request) -> Answer:
        """With `after`, nothing unless the revision is another. With `wait`, it waits for one."""
        table, query = self._table, request.query_params
        if isinstance(table, ReplayTable):
            return asdict(table.past(viewer, 0))
        has_news = await table.has_news(viewer, query.get("after", ""), query.get("wait") == "1")
        return asdict(table.scene(viewer)) if has_news else None

    async def past(self, viewer: Viewer, request: Request) -> Answer:
        return asdict(self._table.past(viewer, self._move_number(request)))

    async def log(self, viewer: Viewer, request: Request) -> Answer:
        return asdict(self._table.log(viewer, self._move_number(request)))

    async def rules(self, viewer: Viewer, _: Request) -> Answer:
        return scenes.rules_page(self._table.states[-1], viewer)

    def _move_number(self, request: Request) -> int:
        """By default the last, as it is for one that an undo has taken back."""
        last = len(self._table.states) - 1
        written = request.query_params.get("move", str(last))
        if not (written.isascii() and written.isdigit() and len(written) <= _MOST_DIGITS):
            raise HTTPException(400, "`move` is a whole number")
        return min(int(written), last)


class _SeatApi:
    """What a seat can do. Each method's name is its route's."""

    def __init__(self, table: LiveTable) -> None:
        self._table = table

    async def move(self, seat: int, body: Body) -> Answer:
        move, position = _field(body, "move", str), _field(body, "position", str)
        self._table.play(seat, move, position, once=body.get("once") is True)
        return None

    async def why(self, seat: int, body: Body) -> Answer:
        position, target = _field(body, "position", str), _field(body, "target", str)
        beginnings = list(map(str, _field(body, "beginnings", list)))
        reasons = self._table.why_not(seat, position, target, beginnings)
        return {"reasons": list(map(asdict, reasons))}

    async def hint(self, seat: int, body: Body) -> Answer:
        decision = await self._table.hint(seat, _field(body, "position", str))
        return {"move": decision.move, "reason": decision.reason}

    async def propose(self, seat: int, body: Body) -> Answer:
        what = _field(body, "what", str)
        if what not in list(Change):
            raise HTTPException(400, f"`what` is {' or '.join(Change)}")
        self._table.propose(seat, Change(what), _field(body, "position", str))
        return None

    async def consent(self, seat: int, body: Body) -> Answer:
        self._table.consent(seat, _field(body, "agrees", bool))
        return None

    async def auto(self, seat: int, body: Body) -> Answer:
        self._table.set_auto(seat, _field(body, "on", bool))
        return None

    async def save(self, seat: int, body: Body) -> Answer:
        """The file holds every secret, so it stays with the host."""
        path = self._table.save_copy()
        is_alone = len(self._table.session.seats.humans) == 1
        where = f"as {path}" if is_alone else f"on the host's machine, as {path.name}"
        return {"message": f"Saved {where}"}


async def _body(request: Request) -> Body:
    """A form on another site cannot send JSON, so no other type is read."""
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        raise HTTPException(415, "send JSON, as application/json")
    data = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                data += chunk
                if len(data) > MOST_BODY_BYTES:
                    raise HTTPException(413, f"a request has at most {MOST_BODY_BYTES:,} bytes")
        body = json.loads(data)
        json.dumps(body, ensure_ascii=False).encode()  # refuses half of a surrogate pair
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "the request was not sent whole") from None
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise HTTPException(400, "the request is not a JSON object")
    return body


def _field(body: Body, name: str, kind: type[T]) -> T:
    value = body.get(name)
    if not isinstance(value, kind):
        raise HTTPException(400, f"`{name}` is missing, or of the wrong type")
    return value

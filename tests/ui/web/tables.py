"""Real servers on loopback, each in a thread of the tests' own process, and clients for them."""

import asyncio
import http.client
import json
import random
import threading
import time
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import ruledeck
from ruledeck.engine import Hints
from ruledeck.session import Decision, Setup
from ruledeck.ui.web import server
from ruledeck.ui.web.app import build_app
from ruledeck.ui.web.drawing.sight import Onlooker
from ruledeck.ui.web.guard import RateLimit, Site
from ruledeck.ui.web.live import LiveTable
from ruledeck.ui.web.store import Store, new_token

ORCHARD = Path(__file__).with_name("orchard.rules")
PATIENCE = 90  # seconds; only a failing test waits so long
BOOKS = ("cpu", "harddrive", "netwar", "terminal01", "windows93")

load = cache(ruledeck.load)


def orchard(*seats, variants=()):
    """Each player holds an Apple, a Pear and a Quince."""
    setup = Setup(seats or ("human",), skips=True)
    return setup.from_test(load(ORCHARD, *variants), "each holds")[0]


def scripted_game(game, seed, most_moves):
    """The moves of a game between players who follow its hints, so that it gets somewhere."""
    state, choices, hints, moves = game.start(seed), random.Random(seed), Hints(game), []
    while not state.over and len(moves) < most_moves:
        weights = [max(w, 1) ** 2 for w in hints.interests(state, range(state.move_count))]
        moves.append(str(choices.choices(state.moves(), weights)[0]))
        state.apply(moves[-1])
    return moves, state


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class LocalThinker:
    """Thinks in this process, or follows a script. It does nothing while `may_think` is clear."""

    def __init__(self, script=None):
        self.script = script
        self.may_think = threading.Event()
        self.may_think.set()

    async def think(self, turn):
        while not self.may_think.is_set():
            await asyncio.sleep(0.01)
        if self.script:
            return Decision(turn.version, self.script[turn.state.moves_made], 0)
        return turn.think()

    def prepare(self, game):
        pass

    def close(self):
        pass


class Unlimited(RateLimit):
    def allows(self, client):
        return True


class Client:
    """What a browser does with one link."""

    def __init__(self, port, token):
        self.port = port
        self.token = token
        self.url = f"http://127.0.0.1:{port}/t/{token}/"

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        path = path if path.startswith("/") else f"/t/{self.token}/{path}"
        try:
            connection.request(method, path, body, {"Content-Type": "application/json", **headers})
            response = connection.getresponse()
            response.data = response.read()
            return response
        finally:
            connection.close()

    def get(self, name, **query):
        response = self.send("GET", f"{name}?{urlencode(query)}")
        assert response.status == 200, response.data
        return json.loads(response.data)

    def scene(self):
        return self.get("scene")

    def post(self, name, status=None, **body):
        """The answer; for a refusal with that status, its reason."""
        body = {"position": self.scene()["position"], **body}
        response = self.send("POST", name, json.dumps(body))
        assert response.status in ((status,) if status else (200, 204)), response.data
        answer = json.loads(response.data or "null")
        return answer["error"] if status else answer

    def play(self, move):
        self.post("move", move=move)


class Served:
    def __init__(self, table, viewers, site=None, limit=None):
        self.table = table
        listener = server.listen("127.0.0.1", 0)
        port = listener.getsockname()[1]
        self.clients = {viewer: Client(port, new_token()) for viewer in viewers}
        links = {client.token: viewer for viewer, client in self.clients.items()}
        app = build_app(table, links, site or Site("127.0.0.1"), limit or Unlimited())
        self._server = server.Server(app, table if isinstance(table, LiveTable) else None)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    @classmethod
    def live(cls, session, path, thinker=None, **options):
        told = []
        setup = Setup(skips=True)
        table = LiveTable(session, setup, Store(path), thinker or LocalThinker(), 0, told.append)
        served = cls(table, [*session.seats.humans, Onlooker.SPECTATOR], **options)
        served.told = told
        return served

    def __getitem__(self, viewer):
        return self.clients[viewer]

    @property
    def spectator(self):
        return self.clients[Onlooker.SPECTATOR]

    def stop(self):
        self._server.should_exit = True
        self._thread.join(PATIENCE)


def cards(mat, title):
    """The names of the cards in a zone of a scene, with each copy."""
    zone = next(zone for zone in mat["zones"] if zone["title"] == title)
    return [card["name"] for card in zone["pieces"] for _ in range(card["copies"])]

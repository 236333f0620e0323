"""What the server turns away."""

import pytest

from ruledeck.ui.web.app import MOST_BODY_BYTES
from ruledeck.ui.web.guard import BURST, REQUESTS_PER_SECOND, RateLimit, Site
from ui.web.tables import Client, orchard


@pytest.mark.parametrize(
    ("site", "allowed", "refused"),
    [
        (Site("127.0.0.1"), ["127.0.0.1:80", "LocalHost:9", "[::1]:80"], ["table.example", "192.0.2.1", "", "[", "localhost.example"]),
        (Site("0.0.0.0", names=("den",)), ["192.0.2.1:80", "den:80"], ["table.example"]),
        (Site("127.0.0.1", "https://table.example"), ["table.example"], ["other.example"]),
    ],
)  # fmt: skip
def test_host_names(site, allowed, refused):
    assert [name for name in allowed + refused if site.allows_host(name)] == allowed


def test_another_host_or_origin_is_refused(serve):
    client = serve(orchard())[0]
    move = f'{{"move": "rest", "position": "{client.scene()["position"]}"}}'
    assert client.send("GET", "scene", Host="table.example").status == 400
    for origin in ("http://table.example", "null", f"http://127.0.0.1:{client.port + 1}"):
        assert client.send("POST", "move", move, Origin=origin).status == 403
    assert client.send("POST", "move", move, **{"Content-Type": "text/plain"}).status == 415
    assert client.scene()["moves_made"] == 0
    assert client.send("POST", "move", move, Origin=f"http://127.0.0.1:{client.port}").status == 204


def test_only_a_whole_token_opens_a_seat(serve):
    client = serve(orchard())[0]
    for token in (client.token[:-1], client.token + "x", "0", "%C3%A9"):
        stranger = Client(client.port, token)
        assert [stranger.send("GET", path).status for path in ("", "scene", "log")] == [404] * 3
    assert client.token.encode() not in client.send("GET", "/").data
    assert client.send("GET", "/static/..%2Fapp.py").status == 404


def test_a_request_that_is_too_big_or_malformed_gets_a_reason(serve):
    client = serve(orchard())[0]
    big = b" " * (MOST_BODY_BYTES + 1)
    assert client.send("POST", "move", big).status == 413
    assert client.send("POST", "move", iter([big[:5000], big[5000:]])).status == 413
    for body in (b"", b"[]", b"{", b"\xff", b"[" * 5000, b'{"move": 1}', b'{"move": "\\ud800"}'):
        response = client.send("POST", "move", body)
        assert (response.status, response.data[:9]) == (400, b'{"error":'), body
    assert client.send("GET", "past?move=-1").status == 400
    assert client.post("propose", 400, what="redo") == "`what` is undo or rematch"


def test_one_links_flood_leaves_the_others_alone(serve):
    now = [0]
    table = serve(orchard(), limit=RateLimit(lambda: now[0]))
    statuses = [table[0].send("GET", "").status for _ in range(BURST + 1)]
    assert statuses == [200] * BURST + [429]
    assert table[1].send("GET", "scene").status == 200
    now[0] += 1.5 / REQUESTS_PER_SECOND
    assert [table[0].send("GET", "").status for _ in range(2)] == [200, 429]


def test_every_response_has_the_content_policy(serve):
    client = serve(orchard())[0]
    for path in ("", "scene", "/static/main.js", "/nothing"):
        policy = client.send("GET", path).getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "unsafe" not in policy

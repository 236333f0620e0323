"""`ruledeck serve` as a process: its links, being killed, bots in other processes and --watch."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from ui.web.tables import PATIENCE, Client, eventually

OLD_SAVE = Path(__file__).parents[2] / "engine" / "records" / "v1" / "hearts.json.gz"


@pytest.fixture
def start():
    running = []

    def start_server(*arguments, last="Ctrl-C"):
        command = [sys.executable, "-m", "ruledeck", "serve", *map(str, arguments), "--no-browser"]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        running.append(process)
        process.said = ""
        while last not in process.said:
            line = process.stdout.readline()
            assert line, process.said
            process.said += line
        links = re.findall(r"http://127\.0\.0\.1:(\d+)/t/([\w-]+)/", process.said)
        return process, [Client(int(port), token) for port, token in links]

    yield start_server
    for process in running:
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[0]


def test_a_killed_server_carries_on_with_the_same_links(start):
    process, links = start("orchard.rules", "--seats", "human,random", "--port", 0, "--pace", 0)
    player, _ = links
    assert len({link.token for link in links if len(link.token) >= 22}) == 2
    player.play("rest")
    before = eventually(lambda: (scene := player.scene())["question"] and scene)
    process.kill()
    process.wait()
    path = process.said.partition("ruledeck serve ")[2].strip()
    if os.name == "posix":
        assert os.stat(f"{path}.links").st_mode & 0o077 == 0

    _, again = start(path)
    assert [link.url for link in again] == [link.url for link in links]
    after = player.scene()
    assert [after[part] for part in ("table", "log", "question")] == [
        before[part] for part in ("table", "log", "question")
    ]
    assert "moved on" in player.post("move", 409, move="rest", position=before["position"])


def test_the_same_command_with_save_carries_on(start):
    command = ("orchard.rules", "--seats", "human,human", "--save", "ours.json", "--port", 0)
    process, (first, *_) = start(*command)
    first.play("rest")
    process.terminate()
    process.wait()
    process, (_, second, _) = start(*command)
    assert "from move 1" in process.said and second.scene()["question"]


def test_watch_reloads_the_rules_under_the_game(start):
    _, (player, *_) = start("orchard.rules", "--seats", "human,human", "--port", 0, "--watch")
    player.play("rest")
    rules = Path("orchard.rules")
    text = rules.read_text()

    def after_saving(edited, notice):
        rules.write_text(edited)
        return eventually(lambda: notice in (scene := player.scene())["notice"] and scene)

    scene = after_saving(text.replace("var coins = 3", "var coins = 4"), "reloaded")
    assert (scene["moves_made"], scene["table"]["players"][0]["counters"][0]["value"]) == (1, "4")
    assert after_saving(text + "\nnonsense here", "do not load")["moves_made"] == 1
    assert after_saving(text.replace("plant, rest, sell", "plant, sell"), "back at move 0")
    assert eventually(lambda: list(Path("saves").glob("*-move-1.json")))


def test_watch_takes_a_house_rule_over_a_bundled_game(start):
    house = Path("house.rules")
    house.write_text('variant "House" of kuhn\n')
    _, (player, *_) = start(house, "--seats", "human,human", "--port", 0, "--watch")
    house.write_text('variant "Renamed" of kuhn\n')
    assert eventually(lambda: player.scene()["title"].endswith("+ Renamed"))


def test_a_game_saved_by_the_first_release_is_replayed(start):
    _, (viewer,) = start(OLD_SAVE, "--replay", "--port", 0, last="Replay")
    last = viewer.scene()["last_move"]
    assert last > 10 and viewer.get("past", move=last)["log"]["entries"]
    assert viewer.send("POST", "move", "{}").status == 404


def test_what_cannot_be_served_gets_a_reason(shell):
    def refusal(*arguments):
        return shell("serve", *arguments, "--no-browser", status=2).output

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("orchard.rules", "--port", str(taken.getsockname()[1]))
    assert "not an address" in refusal("orchard.rules", "--url", "table.example")
    assert "not a saved game" in refusal("orchard.rules", "--save", "orchard.rules")
    assert "cannot be written" in refusal("orchard.rules", "--save", "no/such.json", "--port", "0")
    Path("old.json.gz").write_bytes(OLD_SAVE.read_bytes())
    assert "holds another game" in refusal("orchard.rules", "--save", "old.json.gz")
    Path("old.json.gz.links").write_text("[]")
    assert "delete it to carry on" in refusal("old.json.gz")

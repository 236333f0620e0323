"""`ruledeck train`, and seating `learned` and scripted bots from the command line."""

from pathlib import Path

import pytest

GREED = """
game "Greed"
players 2
each player:
    var gold = 0
action mine: me.gold += 3
action beg: me.gold += 1
action nap
play:
    repeat 6 times:
        for p in players: offer p: mine, beg, nap
    finish "dusk": scores {p: p.gold for p in players}
modify standing(p): p.gold
bot beggar: prefer beg
bot miner: prefer mine
"""


@pytest.fixture(autouse=True)
def greed(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("RULEDECK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("RULEDECK_TRAINING_MOVES", "6000")
    Path("greed.rules").write_text(GREED)


def test_it_names_a_dominant_move_and_trains_only_once(shell):
    first, again = (shell("train", "greed.rules", "--jobs", "1") for _ in range(2))
    assert "Training" in first.stderr and not again.stderr
    assert first.stdout == again.stdout
    assert first.stdout.partition("Nearly always")[2].strip().startswith("mine.")


def test_its_json_has_the_strength_and_preferences(shell):
    report = shell.json("train", "greed.rules", "--jobs", "1")
    assert report["strength"]["win_rate"] > 0.9
    assert report["preferences"][0]["move"] == "mine"


def test_rules_that_fail_are_reported(shell):
    variant = shell.variant("after mine: assert me.gold < 9", of="greed")
    assert "house.rules" in shell("train", variant, "--jobs", "1", status=1).stderr


def test_scripted_bots_are_seated_by_name_and_alternate(shell):
    arguments = "greed.rules", "--seats", "beggar,miner", "--alternate", "--games", "10"
    report = shell.json("simulate", *arguments)
    assert {bot["name"]: bot["wins"] for bot in report["bots"]} == {"beggar": 0, "miner": 10}
    assert [seat["wins"] for seat in report["seats"]] == [5, 5]
    assert (
        "did you mean `miner`"
        in shell("simulate", "greed.rules", "--seats", "mner", status=2).stderr
    )


def test_bots_of_every_kind_can_play_at_the_table(shell):
    assert "B wins" in shell("play", "greed.rules", "--seats", "beggar,learned").stdout

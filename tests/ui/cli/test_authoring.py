"""`ruledeck rules` shows what can be amended, and `ruledeck new` writes files that validate."""

import re
from pathlib import Path

import pytest

import ruledeck
from ruledeck import paths


def test_rules_lists_what_play_uses_with_its_comment(shell):
    found = {
        rule["name"]: rule for rule in shell.json("rules", "race.rules", "--set", "goal=9")["rules"]
    }
    assert {"walk", "advance", "stride", "cheer", "Nudge", "Boost", "distance", "move"} <= set(
        found
    )
    assert not {"place", "choose_set"} & set(found)
    assert (found["goal"]["value"], found["advance"]["description"]) == ("9", "Moves a player on.")
    text = shell("rules", "race.rules").stdout
    assert re.search(r"sixes = count +Whether a six is rolled again. \(count \| reroll\)", text)
    assert "can be waived: fresh" in text


@pytest.mark.parametrize("name", paths.bundled_games())
def test_every_name_of_a_bundled_game_can_be_shown(name):
    from ruledeck.ui.reports import rules

    game = ruledeck.load(name)
    found = rules.names(game)
    assert set(game.rules.options) <= {each.name for each in found}
    assert all(len(list(rules.in_full(game, each))) > 1 for each in found)


def test_one_rule_is_shown_as_amended_with_its_hooks_in_order(shell):
    first = shell.variant(
        "after advance: nothing\nreplace to advance(p, n): p.distance += 2 * n", "first"
    )
    second = shell.variant("after advance priority -1: nothing\nbefore advance: nothing", "second")
    text = shell("rules", "race.rules", first, second, "--name", "advance").stdout
    assert "as replaced at first.rules:3" in text and "2 * n" in text
    assert re.findall(r"\d\. (\w+) .*from (\w+)", text) == [
        ("before", "second"), ("after", "second"), ("after", "race"), ("after", "first"),
    ]  # fmt: skip


def test_an_unknown_or_removed_name_is_explained(shell):
    assert "did you mean `walk`" in shell("rules", "race.rules", "--name", "wlak", status=2).stderr
    file = shell.variant("remove action boost")
    assert "removed at house.rules:2" in shell("rules", file, "--name", "boost", status=2).stderr


def test_a_starter_game_and_its_starter_variant_validate(shell):
    shell("new", "games/my {odd} game")
    assert (
        shell.json("validate", "games/my {odd} game.rules", "--games", "30", "--strict")["verdict"]
        == "sound"
    )
    shell("new", "house/one.rules", "--of", "games/my {odd} game.rules")
    shell("new", "two.rules", "--of", "house/one.rules")
    found = shell.json("validate", "two.rules", "--games", "30", "--strict")
    assert (found["verdict"], found["title"]) == ("no effect", "My {odd} game + One + Two")


@pytest.mark.parametrize("name", paths.bundled_games())
def test_a_starter_variant_passes_its_test_and_its_examples_check(shell, name):
    shell("new", "house.rules", "--of", name)
    shell("test", "house.rules", "--only", "still starts")
    text, examples = re.subn(
        r"(?m)^# (?=set|modify|restrict|after)", "", Path("house.rules").read_text()
    )
    Path("house.rules").write_text(text)
    assert examples and len(ruledeck.load("house.rules").rules.amendments) == examples


def test_new_never_overwrites_and_leaves_nothing_after_a_mistake(shell):
    before = Path("race.rules").read_text()
    assert "already exists" in shell("new", "race", status=2).stderr
    assert "did you mean `cpu`" in shell("new", "x.rules", "--of", "cpuu", status=2).stderr
    assert "cannot be written" in shell("new", "race.rules/x.rules", status=2).stderr
    assert [path.read_text() for path in Path().iterdir()] == [before]

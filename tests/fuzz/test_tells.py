"""Each sort of tell is found at its line, and what is given away on purpose is not."""

import json

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.fuzz import fuzz
from small_games import load

GAME = """
use responses
kind Card:
    is_trap: Bool
zone deck: Card hidden = [Card(true), Card(true), Card(false), Card(false), Card(false)]
zone table: Card
var alarm = false
each player:
    zone hand: Card private
    zone down: Card private
action wait
{}
play:
    shuffle deck
    for p in players: move deck.top to p.hand
    for p in players: offer p: {}
    offer players[0]: wait
    finish "done"
"""
SETTING = """
action set_trap(c in me.hand if c.is_trap): move c to me.down
action set_dud(c in me.hand if not c.is_trap): move c to me.down
"""
ASKING = """
modify may_respond(p): p.hand.top.is_trap
action go: window([left_of(me)])
"""


def tells(folder, rules, offered="go"):
    return fuzz(load(folder, GAME.format(rules, offered)), games=12).tells


@pytest.mark.parametrize(
    ("rules", "offered", "message", "line"),
    [
        ('action go: say "next is {deck.top.name}"', "go", "this line of the log", "next is"),
        ("action go: alarm = deck.top.is_trap", "go", "`alarm`", "alarm ="),
        (SETTING, "set_trap, set_dud", "the name of `set_", "action set_"),
        (ASKING, "go", "who is asked", "window("),
    ],
)
def test_a_tell_is_found(tmp_path, rules, offered, message, line):
    found = tells(tmp_path, rules, offered)
    assert found and all(tell.message.startswith(message) for tell in found)
    tell = found[0]
    assert line in tell.span.source.line(tell.span.line) and tell.story != tell.other_story
    assert tell.as_json()["line"] == tell.span.line


@pytest.mark.parametrize(
    "rules",
    [
        'action go: announce("next is {deck.top.name}")',
        'action go:\n    announce("trap: {deck.top.is_trap}")\n    alarm = deck.top.is_trap',
        'action go: say "next is {deck.top.name}" to me',
        'action go: say "next is {deck.top}"',
        'action go:\n    say "here is {deck.top.name}"\n    move deck.top to table',
        "action go:\n    let die = roll(6)\n    alarm = die > 3",
        "action go:\n    let n = random(1..6)\n    alarm = n > 3",
    ],
)
def test_what_is_meant_is_no_tell(tmp_path, rules):
    assert tells(tmp_path, rules) == ()


def test_validate_warns_of_a_variants_tell(tmp_path, shell):
    load(tmp_path, GAME.format("action go", "go"), 'after go: say "next is {deck.top.name}"')
    ran = shell(
        "validate", str(tmp_path / "variant0.rules"), "--games", "10", "--seats", "random", "--json"
    )
    (tell,) = json.loads(ran.stdout)["tells"]
    assert tell["file"].endswith("variant0.rules") and tell["line"] == 2


@pytest.mark.parametrize("name", paths.bundled_games())
def test_no_bundled_game_has_a_tell(name):
    found = fuzz(ruledeck.load(name), games=1, max_moves=60, shrink=False, vary_players=False)
    assert found.tells == ()


def test_playing_one_known_card_or_another_is_no_tell(tmp_path):
    rules = """
action go:
    move top(deck, 2) to me.hand
    reveal me.hand
    offer me: show
action show(c in me.hand):
    move c to table
    alarm = c.is_trap
"""
    assert tells(tmp_path, rules) == ()

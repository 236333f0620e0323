"""A small game in several files, and a variant of it."""

import pytest

FILES = {
    "duel.rules": """game "Duel"
players 2
use "cards.rules"
use "tests/turns.rules"

# Cards dealt to each player.
option hand_size = 2
option ties = shared | nobody
tag Main
zone deck: Card hidden = cards(Card)
each player:
    zone hand: Card private
    var score = 0

# The most cards that a player may *hold*.
def hand_limit(p: Player) = hand_size + 1

def bonus(p: Player) = hand_limit(p) - count(p.hand)

to draw(p: Player, n: Int):
    let taken = top(deck, n)
    move taken to p.hand

action play(card in me.hand) is Main:
    require strong "too weak": card.power > 0
    me.score += card.power + bonus(me)

action pass is Main

phase turn(p: Player):
    offer p: Main

play:
    for p in players: draw(p, hand_size)
    for p in players: turn(p)
    finish "done": scores {p: p.score for p in players}

invariant "scores grow": all(p.score >= 0 for p in players)
""",
    "cards.rules": """enum Colour: red, green
kind Card:
    power: Int
    colour: Colour

cards Card from "cards.csv"
""",
    "cards.csv": "name,power,colour,copies\nFire Bolt,3,red,2\nPebble,0,green,2\n",
    "tests/turns.rules": """test "a bolt scores":
    given: move_named(deck, A.hand, ["Fire Bolt", "Pebble"])
    start at turn(A)
    A: play Fire Bolt
    expect A.score == 4
""",
    "house.rules": """variant "House" of "duel.rules"
modify hand_limit(p) if p.score > 3: it + 1
replace def bonus(p) = 2
""",
}


@pytest.fixture
def duel(tmp_path):
    """The folder that holds the files."""
    (tmp_path / "tests").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path.resolve()

"""What is and is not a leak or a repeat, and the checks that need no invariant."""

import pytest

from ruledeck.fuzz import fuzz
from ruledeck.testing import run_tests


@pytest.fixture(autouse=True)
def less_effort(monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 3000)


HANDS = """
players 2
kind Card:
    rank: Int
zone deck: Card hidden = [Card(rank: r) for r in 1..8]
each player:
    zone hand: Card private
    var bid private in 0..3 = 0
def other(p: Player) = left_of(p)
def question(p: Player) = "Your move"
action pass
action shout
phase turn(p: Player):
    offer p "{question(p)}": pass, shout
play:
    shuffle deck
    for p in players: move deck.top to p.hand
    repeat 2 times:
        for p in players: turn(p)
    finish "time"
"""

LEAKS = {
    "whether A may play `shout`": 'restrict shout "no": other(me).hand.top.rank > 4',
    "the reason for refusing `shout`": 'restrict shout "they hold {other(me).hand.top.rank}": false',
    "A's prompt": 'modify question(p): "Beat {other(p).hand.top.rank}"',
    'the panel "Next"': 'show "Next": "{deck.top.rank}"',
    'the panel "Bids"': 'show "Bids": "{other(viewer).bid}"',
    "the caption of Card": 'modify caption(c: Card): "low" if c.rank < deck.top.rank else "high"',
}

SOUND = [
    'restrict shout "too low": me.hand.top.rank > 4',
    'show "Next": "{deck.top} of {count(deck)}, and {other(viewer).hand}"',
    'show "Bid": "{viewer.bid}"',
    'before turn(p): reveal other(p).hand to p\nrestrict shout "no": other(me).hand.top.rank > 4',
]


@pytest.mark.parametrize("what", LEAKS)
def test_a_leak_is_found_and_its_test_fails(what, game_of, failures, tmp_path):
    (finding,) = fuzz(game_of(HANDS, LEAKS[what]), games=40, out=tmp_path / "out").findings
    assert (finding.kind, finding.moves) == ("leak", [])
    assert finding.message.replace("B", "A").startswith(what.replace("B", "A"))
    assert "may not know" in failures(finding.test_file)[0]


def test_a_rule_that_leaks_by_moves_and_by_reasons_is_one_finding(game_of):
    early = 'restrict shout "B may not": me.seat == 0\n'
    (finding,) = fuzz(
        game_of(HANDS + early, LEAKS["whether A may play `shout`"]), games=40
    ).findings
    assert "hand.top.rank > 4" in finding.span.source.line(finding.span.line)


@pytest.mark.parametrize("variant", SOUND)
def test_what_a_player_knows_is_no_leak(variant, game_of):
    assert fuzz(game_of(HANDS, variant), games=40).findings == ()


TOKENS = """
players 1
kind Token
zone table: Token public
var n = 0
action stop
phase turn:
    repeat:
        let taken = offer players[0]: Go, stop
        if taken is stop: return
tag Go
play:
    turn
    finish "done"
"""

MAKE_AND_BREAK = """
action make is Go:
    require "one is enough": empty(table)
    create Token() in table
action smash(token in table) is Go{tags}: destroy token
"""

NOT_REPEATS = {
    "declared": MAKE_AND_BREAK.format(tags=", Repeatable"),
    "a variable changes": 'action go is Go:\n    require "enough": n < 50\n    n += 1',
    "a phase comes between": "phase rest: nothing\naction go is Go: rest",
    "a local counts the laps": "action go is Go\nreplace phase turn:\n"
    "    repeat 300 times: offer players[0]: go",
    "a variable falls": "action go is Go: n -= 1",
    "a count heads for a distant limit": "option goal = 5000\naction go is Go:\n"
    '    n += 1\n    if n >= goal: finish "there"',
    "luck ends it": "action go is Go:\n    let die = roll(20)\n    if die == 1: end turn",
}


def test_a_repeat_survives_pieces_being_made_and_destroyed(game_of, failures, tmp_path):
    game = game_of(TOKENS, MAKE_AND_BREAK.format(tags=""))
    (finding,) = fuzz(game, games=30, out=tmp_path).findings
    assert (finding.kind, finding.moves) == ("repeat", ["make", "smash Token"])
    assert "for ever" in failures(finding.test_file)[0]


GROWTH = {
    "`n`": "action go is Go: n += 1",
    "`trail`": "var trail: List of Int quiet = []\naction go is Go: trail += [1]",
    "`tally`": "var tally = {p: 0 for p in players}\naction go is Go: tally[me] += 1",
    "`wear`": "extend kind Token:\n    var wear = 0\nbefore turn: create Token() in table\n"
    "action go is Go: table.top.wear += 1",
}


@pytest.mark.parametrize("name", GROWTH)
def test_a_repeat_is_seen_through_what_only_grows(name, game_of, failures, tmp_path):
    (finding,) = fuzz(game_of(TOKENS, GROWTH[name]), games=6, max_moves=50, out=tmp_path).findings
    assert (finding.kind, finding.moves) == ("repeat", ["go"])
    assert f"for ever, with only {name} growing" in failures(finding.test_file)[0]


def test_responses_that_nest_for_ever_are_a_repeat(game_of):
    game = game_of(TOKENS, "action answer is Go: offer me: answer, stop")
    assert "repeat" in [f.kind for f in fuzz(game, games=10, max_moves=50).findings]


@pytest.mark.parametrize("why", NOT_REPEATS)
def test_these_are_not_repeats(why, game_of):
    assert fuzz(game_of(TOKENS, NOT_REPEATS[why]), games=6, max_moves=400).findings == ()


def test_a_test_looks_ahead_for_a_repeat(game_of):
    test = 'test "none": expect no repeat\n'
    (endless,) = run_tests(game_of(TOKENS, MAKE_AND_BREAK.format(tags="") + test))
    (declared,) = run_tests(game_of(TOKENS, NOT_REPEATS["declared"] + test))
    assert "`A: make`, `A: smash Token` can be played for ever" in endless.failure
    assert declared.passed


SHOWN_ONLY = {
    "panel": 'show "Odds": "{1 / (2 - n)}"',
    "hint": "modify interest(m): 10 // (2 - n)",
    "standing": "modify standing(p): 10 // (2 - n)",
    "say": 'after go: say "{1 / (2 - n)}"',
}


@pytest.mark.parametrize("where", SHOWN_ONLY)
def test_a_fault_in_what_is_only_shown_is_found(where, game_of, failures, tmp_path):
    go = 'action go is Go:\n    require "enough": n < 3\n    n += 1\n'
    (finding,) = fuzz(game_of(TOKENS, go + SHOWN_ONLY[where]), games=200, out=tmp_path).findings
    assert (finding.message, finding.moves) == ("division by zero", ["go", "go"])
    assert "division by zero" in failures(finding.test_file)[0]


def test_the_clock_is_let_run_out(game_of, failures, tmp_path):
    timed = """
        before turn: start_clock(players[0], 60)
        after stop: n = 1
        after turn: assert "the turn was ended by its player": n == 1
    """
    (finding,) = fuzz(game_of(TOKENS, timed), games=200, out=tmp_path).findings
    assert finding.moves == ["time out"]
    assert len(failures(finding.test_file)) == 1


def test_a_table_that_cannot_be_set_is_a_finding(game_of):
    game = game_of(TOKENS, "replace players 1..3\nvar share = 6 // (3 - count(players))")
    (finding,) = fuzz(game, games=10).findings
    assert (finding.message, finding.players, finding.moves) == ("division by zero", 3, [])

"""Faults that uniform play would all but never meet, each needing one part of the search."""

from ruledeck.bots.policy import Policy
from ruledeck.engine import Inspector
from ruledeck.fuzz import fuzz
from ruledeck.fuzz.focus import distances
from ruledeck.fuzz.focus.dependencies import focus_of
from ruledeck.fuzz.search import planner


def first_finding(game, **arguments):
    (finding,) = fuzz(game, shrink=False, until=bool, **arguments).findings
    return finding


HANDS = """
players 2
use playing_cards
zone deck: Card hidden = cards(Card)
zone pile: Card public
each player:
    zone hand: Card private
action play(card in me.hand): move card to pile
phase turn(p: Player): offer p: play
play:
    shuffle deck
    for p in players: move top(deck, 4) to p.hand
    repeat 3 times:
        for p in players: turn(p)
    finish "time"
"""


def test_the_cards_that_a_variant_names_are_dealt_and_played(game_of, failures, tmp_path):
    """By chance, one game in 2,000 plays all three."""
    variant = """
        def is_down(design: Design of Card) = any(card.design == design for card in pile)
        after play: assert not (is_down("QS") and is_down("7D") and is_down("2C"))
    """
    finding = first_finding(game_of(HANDS, variant), games=60, out=tmp_path)
    assert len(failures(finding.test_file)) == 1


DIALS = """
players 1
kind Dial:
    var setting = 0
zone panel: Dial public = [Dial()]
def dial = panel.top
action turn_to(n in 0..7): dial.setting = dial.setting + 1 if n == dial.setting * 3 % 8 else 0
phase turn: offer players[0]: turn_to
play:
    repeat 12 times: turn
    finish "time"
"""


def test_coming_nearer_to_turning_a_guard_is_progress(game_of):
    """A piece's variable is no feature by itself, and six right guesses are 1 in 260,000."""
    game = game_of(DIALS, "after turn_to if dial.setting >= 6: assert false")
    assert len(first_finding(game, games=100).moves) >= 6


def test_an_invariant_is_read_as_its_distance_from_turning(game_of):
    game = game_of(DIALS, 'invariant "shut": dial.setting >= 0 and dial.setting < 6')
    (probe,) = distances.probes_of(game.rules, focus_of(game)).in_focus
    state = game.start()
    for move in ("turn_to 0", "turn_to 3"):
        state.apply(move)
    assert [value for _, value in distances.readings(Inspector(state).probe(probe))] == [2, -4]


def test_a_hint_that_replaces_the_def_is_obeyed(game_of):
    rules = """
        players 1
        var made = 0
        action go(n in 1..15): made += 1
        {hint}
        play:
            var streak = 0
            repeat 8 times:
                let taken = offer players[0]: go
                streak += 1 if taken is go and taken.n == 7 + streak else 0
            assert streak < 8
            finish "done"
    """
    hint = "replace def interest(m: Move) -> Int = 100000 if m is go and m.n == 7 + made else 0"
    assert fuzz(game_of(rules.format(hint="")), games=30).findings == ()
    assert first_finding(game_of(rules.format(hint=hint)), games=30).kind == "error"


RACE = """
players 1
action go(n in 1..9)
phase turn: offer players[0]: go
play:
    repeat 80 times: turn
    finish "time"
"""


def test_a_timed_run_trains_a_policy_that_then_plays(game_of, monkeypatch):
    picks = []
    pick = Policy.pick
    monkeypatch.setattr(Policy, "pick", lambda *given: picks.append(given[0]) or pick(*given))
    monkeypatch.setattr(planner, "_MOVES_BEFORE_TRAINING", 1)
    monkeypatch.setattr("ruledeck.fuzz.search.guide._ROUNDS", 1)
    game = game_of(RACE, 'after go if n == 9: say "Far"')
    fuzz(game, games=20)
    assert picks == []
    fuzz(game, games=500, seconds=10**6, until=lambda _: bool(picks))
    assert picks[0].moves > 0

"""Pieces that met after long walks, and questions that the deal gave rise to."""

import pytest

from ruledeck.fuzz.shrinking.passes import meeting, redealing

# The Bishop and the Rook must bow and then clash. The deal puts three figures along a road.
ROAD = """
players 1
kind Figure:
    var has_bowed = false
card "Bishop": Figure
card "Rook": Figure
card "Pawn": Figure
zone box: Figure hidden = cards(Figure)
zone road[0..20]: Figure public
var clashed = false
def taken = [n for n in 0..20 if not empty(road[n])]
def beside(n: Int) = [m for m in [n - 1, n + 1] if m in 0..20]
action walk(here in taken, there in beside(here) if empty(road[there])):
    move road[here].top to road[there]
action bow(here in taken, there in beside(here) if not empty(road[there])):
    road[here].top.has_bowed = road[there].top is "Rook"
action clash(here in taken, there in beside(here) if not empty(road[there])):
    clashed = road[here].top is "Bishop" and road[here].top.has_bowed and road[there].top is "Rook"
phase turn: offer players[0]: walk, bow, clash
play:
    shuffle box
    for n in [4, 14, 17]: move box.top to road[n]
    repeat: turn
invariant "peace": not clashed
"""

# Whoever holds a Trick is asked about it before the first turn.
TRICKS = """
players 1
kind Card
card "Trick": Card
card "Dud": Card
card "Bomb": Card
zone deck: Card hidden = ["Trick", "Trick", "Bomb", "Dud", "Dud", "Dud", "Dud"]
zone hand: Card public
var lit = false
action done
action flash(card in hand if card is "Trick"): move card to deck
action light(card in hand): lit = card is "Bomb"
play:
    shuffle deck
    {deal}
    if can(players[0], flash): offer players[0]: flash, done
    repeat: offer players[0]: light
invariant "peace": not lit
"""


def actions_of(shrink):
    return [step.signature[0] for step in shrink.best.steps]


def test_pieces_are_dealt_close_together_and_meet_there(game_of, shrinking):
    """The nearest places are three apart, so two walks are the fewest."""
    walks = [f"walk {n} {n + 1}" for n in range(4, 13)]
    moves = [*walks, "bow 13 14", "walk 14 15", "walk 13 14", "clash 14 15"]
    shrink = shrinking(game_of(ROAD), ("Bishop", "Rook", "Pawn"), moves, work=4000)
    meeting.meet(shrink)
    assert actions_of(shrink) == ["walk", "walk", "bow", "clash"]


@pytest.mark.parametrize(
    "deal",
    [
        "move top(deck, 3) to hand",
        'while not any(card is "Bomb" for card in hand): move deck.top to hand',
    ],
)
def test_the_cards_behind_a_declined_question_are_dealt_away(game_of, shrinking, deal):
    deck = ("Trick", "Trick", "Bomb", "Dud", "Dud", "Dud", "Dud")
    shrink = shrinking(game_of(TRICKS.format(deal=deal)), deck, ["done", "light Bomb"], work=4000)
    redealing.deal_away(shrink)
    assert actions_of(shrink) == ["light"]

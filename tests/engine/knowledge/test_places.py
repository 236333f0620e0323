"""A variable follows its card through a shuffle. No seat is told where that card has gone."""

import pytest
from attrs import evolve

from ruledeck.check import check_sources
from ruledeck.engine import Game, Hidden, Inspector
from ruledeck.ir.model import Semantics
from ruledeck.session import move_notes
from ruledeck.ui.web.drawing import questions
from ruledeck.ui.web.drawing.scenes import scene_at
from small_games import load

MARKED = """
kind Card:
    rank: Int
zone deck: Card hidden = [Card(r) for r in 1..6]
var all_six: List of Card = []
var marked: Card? = none
var pair: List of Card = []
each player:
    zone hand: Card private
def wanted = [marked] + pair
def unseen = deck + players[1].hand if marked != none else []
show "Marked": "{marked}"
modify effect_text(move): "It is about {marked}."
action fetch(card in wanted): reveal card
action grab(card in unseen): reveal card
action peek(card in top(deck, 1)): reveal card
action flip(card in all_six): reveal card
action name_it:
    require "{marked} is lost": marked == none
play:
    marked = deck.top
    pair = top(deck, 2)
    all_six = top(deck, 6)
    shuffle deck
    move top(deck, 2) to players[1].hand
    offer players[0] "Where is {marked}?": fetch, grab, peek, flip, name_it
    let card = choose(players[0], "Which is {marked}?", [marked])
    reveal card
    finish "done"
"""
EXPRESSIONS = ["marked", "pair", "marked.zone", "marked == deck.top", "position(deck, marked)"]


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return load(tmp_path_factory.mktemp("places"), MARKED)


def explained(state, text):
    inspector = Inspector(state)
    try:
        derivation = inspector.derive(state.game.checked.snippet(text, state.game.seats), 0)
    except Hidden:
        return None
    return inspector.text(derivation.value, 0), derivation.parts


def all_told(state):
    scene, layout = scene_at([state], 0, 0, is_asked=True)
    tried = ["fetch", "fetch a card@deck", "fetch deck[1]", "fetch deck[2]", "name_it"]
    return [
        state.view(0),
        [str(move) for move in state.moves()],
        move_notes(state, state.moves()),
        [[refusal.reason for refusal in state.refusals(text)] for text in tried],
        [[reason.values for reason in Inspector(state).why(text, 0)] for text in tried],
        [explained(state, text) for text in EXPRESSIONS],
        scene,
        questions.question(state, layout, declines_for_turn=False),
    ]


def test_nothing_that_a_seat_is_told_depends_on_where_the_card_went(game):
    states = [game.start(seed, log=True) for seed in range(8)]
    assert len({state.information_state(0) for state in states}) == 1
    assert len({str(state.view(None).zones) for state in states}) > 4
    assert all(all_told(state) == all_told(states[0]) for state in states[1:])


def test_a_card_that_is_picked_by_its_place_goes_by_it(game):
    state = game.start(1)
    moves = [str(move) for move in state.moves()]
    assert moves[:3] == ["fetch a card", "fetch a card#2", "grab deck[1]"]
    assert {"grab B.hand[2]", "peek deck[4]", "flip deck[3]"} < set(moves)
    assert explained(state, "marked != none and count(pair) == 2")[0] == "true"
    state.apply("peek deck[4]")
    assert state.prompt == "Which is a card?" and state.moves() == ["a card"]


def test_an_older_save_keeps_the_texts_of_its_moves(game):
    sources = evolve(game.rules.sources, semantics=Semantics.WHOLE_ABILITIES)
    assert "[" in str(Game(check_sources(sources)).start(1).moves()[0])

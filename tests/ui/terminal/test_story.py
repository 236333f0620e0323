"""The sentences of the log."""

import pytest

import ruledeck

RULES = """
game "Story"
players 2
kind Card
card "Ace": Card, 2 copies
card "King": Card
enum Colour: red "Red"
zone deck: Card hidden = cards(Card)
zone table: Card
zone pile[Colour]: Card
zone works: Card quiet
var points = 0
each player:
    zone hand: Card private
    zone down: Card hidden
    var ready = false
    var score = 0
    var out = false
    var has_lead = false
    var until = "dawn"
action lay(card in me.hand):
    move card to table
action hide(card in me.hand):
    move card to me.down
play:
    let a = players[0]
    let b = players[1]
    {}
    let _wait = choose(a, "Wait", [0])
    finish "end"
"""


def story(folder, lines, moves=(), seat=1):
    (folder / "story.rules").write_text(RULES.replace("{}", "\n    ".join(lines)))
    state = ruledeck.load("story.rules").start(0, log=True)
    for move in moves:
        state.apply(move)
    return [event.text for event in state.log(seat)]


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["for c in deck: move c to table"], ["Ace ×2 and King go from the deck to the table"]),
        (["for c in deck: move c to a.hand"], ["3 cards go from the deck to A's hand"]),
        (["move deck.top to pile[red]"], ["King goes from the deck to the Red pile"]),
        (["move deck to works", "reveal works", "shuffle works"], []),
        (["shuffle deck", "shuffle table"], ["The deck and the table are shuffled"]),
        (["repeat 3 times: a.score += 1"], ["A's score rises from 0 to 3"]),
        (["points = -1"], ["The points drop from 0 to -1"]),
        (["a.ready = true"], ["A is now marked ready"]),
        (["a.out = true", "a.out = false"], ["A is now out", "A is no longer out"]),
        (["a.has_lead = true"], ["A now has lead"]),
        (['a.until = "dusk"'], ["A lasts until dusk"]),
        (["reveal deck.top to a"], []),
        (["reveal deck.top to b"], ["King, in the deck, is revealed to B"]),
    ],
)
def test_sentences(folder, lines, told):
    assert story(folder, lines) == told


def test_a_card_played_from_the_hand_is_named_once_it_is_in_view(folder):
    assert story(folder, ["move deck to a.hand", "offer a: lay"], ["lay King"])[1] == "A: lay King"


def test_a_card_put_face_down_is_not_named_even_to_one_who_knew_the_hand(folder):
    lines = ["move deck to a.hand", "reveal a.hand", "offer a: hide", "move a.down to table"]
    assert "A: hide a card" in story(folder, lines, ["hide King"])


def test_a_card_is_not_named_after_a_shuffle(folder):
    lines = ["move deck to a.hand", 'let _c = choose(a, "Which?", a.hand)', "shuffle a.hand"]
    assert "A picks a card" in story(folder, [*lines, "move a.hand to table"], ["King"])


def test_only_the_chooser_is_reminded_of_the_prompt(folder):
    lines = ['let _some = choose_some(a, "Lucky numbers", 1..9)']
    assert story(folder, lines, ["3", "7", "done"]) == ["A picks 3 and 7"]
    assert story(folder, lines, ["3", "7", "done"], 0) == [
        'A, asked "Lucky numbers", picks 3 and 7'
    ]

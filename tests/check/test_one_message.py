"""One mistake, planted in a sound game, gets one message, at the line where it is."""

import pytest

from ruledeck.check import analyze

GAME = """\
game "G"
players 2
option deck_list: List of Design of Card = from "deck.txt"
kind Card:
    cost: Int
kind Unit is Card:
    power: Int
    var wounds = 0
cards Card from "cards.csv"
zone deck: Card = deck_list
each player:
    var stake = 1
def doubled(n: Int) = 2 * n
to hurt(card: Card):
    if card is Unit: card.wounds += doubled(card.power)
action pass
action play(card in deck):
    var paid = card.cost
    me.stake += paid
    hurt(card)
after play(card): me.stake += card.cost
play:
    offer players[0]: pass, play
    finish "done"
"""


@pytest.fixture
def messages(tmp_path):
    (tmp_path / "cards.csv").write_text("name,kind,cost,power\nFox,Unit,1,1\nOwl,Unit,2,2\n")
    (tmp_path / "deck.txt").write_text("2 Fox\n2 Owl\n")

    def messages(text):
        (tmp_path / "game.rules").write_text(text)
        return analyze([tmp_path / "game.rules"]).diagnostics

    return messages


def test_the_game_is_sound(messages):
    assert not messages(GAME)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        *((line, f" {line}") for line in ("def doubled", "to hurt", "action pass", "action play")),
        ("kind Unit", " kind Unit"),
        ("kind Unit", "kidn Unit"),
        ("kind Unit is Card", "kind Unit is"),
        ("var wounds = 0", "var wounds ="),
        ("var stake", "var"),
        ("var paid", "var"),
        ("List of Design", "List of Desing"),
        ('"cards.csv"', '"card.csv"'),
        ("card is Unit", "card is unit"),
        ("action play", "actino play"),
    ],
)
def test_one_mistake_gets_one_message(messages, right, wrong):
    line = GAME[: GAME.index(right)].count("\n") + 1
    assert [found.span.line for found in messages(GAME.replace(right, wrong))] == [line]


def test_a_half_typed_hook_hides_no_other_mistake(messages):
    text = GAME.replace("card.cost\n    me", "card.cots\n    me") + "after \n"
    assert [found.code for found in messages(text)] == ["unknown-field", "unfinished-line"]


def test_a_kind_that_many_rows_name_is_missing_once(messages, tmp_path):
    (tmp_path / "cards.csv").write_text("name,kind,cost\nFox,Beast,1\nOwl,Beast,2\n")
    [found] = messages(GAME)
    assert (found.span.line, [span.line for span in found.related]) == (2, [3])

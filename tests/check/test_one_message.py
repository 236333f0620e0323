"""One mistake, planted in a sound game, gets one message, at the line where it is."""

import pytest

from ruledeck import paths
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


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("doubled(n: Int)", "doubled()", "make this a parameter"),
        ("card in deck)", "card in deck, extra: Int)", "come before"),
        ("    power: Int\n", "", "has no `power`"),
        ("    cost: Int", "    cots: Int", "rename `cost` to `cots`"),
        ("zone deck: Card = deck_list\n", "", "called `deck`"),
        ("var stake = 1", "var stake = true", "`stake` is declared as a Bool"),
        ("var stake = 1", "var stake: Player = 1", "`stake` needs a Player"),
        ("List of Design of Card", "Unit", "not a list of cards"),
        ("card is Unit", "card is hurt", "needs a kind"),
        ("    hurt(card)", "    doubled(card)", "does nothing"),
        ("kind Unit is Card", "enum Unit is Card", "but found `is`"),
        ("each player:\n    var stake = 1\n", "", "under `each player:`"),
        ("to hurt", "kind Hurt\nto Hurt", "already a kind"),
        ("var stake", "var var stake", "cannot come here"),
    ],
)
def test_a_wrong_declaration_gets_one_message(messages, right, wrong, words):
    [found] = messages(GAME.replace(right, wrong))
    assert words in f"{found.message} {found.fix}"


TABLE = "name,kind,cost,power\nFox,Unit,1,1\nOwl,Unit,2,2\nYak,Unit,3,3\n"


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ("Owl,", "Owl,Unit,", 3, "past the last column"),
        ("Owl,Unit", "OwlUnit", 3, "is not a kind"),
        ("Owl,", ",", 3, "has no `name`"),
        ("Owl,Unit,", "Owl,,", 3, "has no printed `power`"),
        ("kind,", "kind,,", 1, "header has 5 cells, but its rows have 4"),
        ("cost,power", "costpower", 1, "header has 3 cells"),
        ("kind", "knid", 1, "no `kind` column"),
        ("power", "?", 1, "no `power` column"),
    ],
)
def test_a_slip_in_a_table_gets_one_message(messages, tmp_path, right, wrong, line, words):
    (tmp_path / "cards.csv").write_text(TABLE.replace(right, wrong))
    [found] = messages(GAME)
    assert (found.span.source.name[-9:], found.span.line) == ("cards.csv", line)
    assert words in found.message


def test_a_row_that_has_lost_a_comma_is_named_for_that(messages, tmp_path):
    rows = ["name,kind,cost,text,power", "Fox,Unit,Sly,1", "Owl,Unit,2,,2", "Yak,Unit,3,,3"]
    (tmp_path / "cards.csv").write_text("\n".join(rows))
    [found] = messages(GAME)
    assert (found.code, found.span.line) == ("uneven-row", 2)


@pytest.mark.parametrize(
    ("added", "words"),
    [
        ("enum Hue: red\ndef all_red(shade: Tone) = shade == dark or shade == pale\n", "`Tone`"),
        ("def limit(n: Int) -> Int:\n    if n > 1: return 1\nreturn 2\n", "inside no rule"),
        ('test "t":\n        hurt(deck.top)\n        shuffle deck\n    start\n', "under `given:`"),
        ("to rest:\n    nothing\n\n    prefer play\n    avoid pass\n", "a line of a bot"),
        ("to rest:\n    tidy(1)\n\n    hurt(victim)\n", "declare it above them"),
        ('restrict hurt "no": me.stake > rival.stake\n', "`me`"),
        ("before hurt:\n    proceed\n    return 1\n", "`instead of`"),
        ('kind Hue:\n    red "Red"\n    blue "Blue"\ndef best = blue\n', "expected"),
        (
            "def pile = players\ndef a = [c.cost for c in pile]\nto b:\n    for d in pile: hurt(d)\n",
            "`pile`",
        ),
    ],
)
def test_a_lost_or_wrong_line_gets_one_message(messages, added, words):
    [found] = messages(GAME + added)
    assert words in f"{found.message} {found.fix}"


def test_a_lost_use_line_is_asked_for_once(messages):
    spades = paths.bundled_games()["spades"].read_text(encoding="utf-8")
    [found] = messages(spades.replace("use tricks\n", ""))
    assert "add `use tricks`" in found.fix


def test_separate_mistakes_each_keep_their_message(messages):
    text = GAME.replace("2 * n", '2 * "n"').replace("card.power", "card.powre")
    text = text.replace("stake += paid", "stake += piad").replace("players[0]", "deck")
    assert [found.span.line for found in messages(text)] == [13, 15, 19, 23]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("def a = players(1)", "drop the brackets"),
        ("def a = card", ""),  # not the kind `Card`, which is no value
        ("def a = highst", ""),  # nor a function without its brackets
        ("def a = highst([1])", "did you mean `highest`?"),
        ("option a = []", "give it a type, as in `option a: List of Card = []`"),
    ],
)
def test_advice_fits_the_place(messages, line, advice):
    assert [found.fix for found in messages(f"{GAME}{line}\n")] == [advice]

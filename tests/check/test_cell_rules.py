"""Steps in a table's cell: the ways to write them, and where their mistakes are reported."""

import pytest

import ruledeck
from ruledeck.check import analyze

GAME = """\
game "Cells"
players 2
use abilities
kind Card:
    effect: Ability
cards Card from "cards.csv"
zone box: Card = cards(Card)
var total = 0
var note = ""
play:
    use_ability(players[0], box.top, box.top.effect)
    finish "{total} {note}"
"""


@pytest.fixture
def game(tmp_path):
    def with_cell(cell, separator=","):
        quoted = '"' + cell.replace('"', '""') + '"'
        table = f"name{separator}effect\nFirst{separator}nothing\nSecond{separator}{quoted}\n"
        (tmp_path / "cards.csv").write_text(table, encoding="utf-8")
        (tmp_path / "game.rules").write_text(GAME, encoding="utf-8")
        return tmp_path / "game.rules"

    return with_cell


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize(
    ("cell", "ending"),
    [
        ("total += 1; total *= 5;", "5 "),
        ('note = "a; {join([1, 2], ";")}"; total = 2  # or; 3', "2 a; 1;2"),
        ("note = “curly; quotes”", "0 curly; quotes"),
        ("if total > 0: total = 1; total += 2", "2 "),
        ("for n in 1..3:\n  total += n; total *= 2\nnote = this.name", "22 Second"),
        ("(n in 4..4, m in [{n: 2}[n]]): total = n * m", "8 "),
        ("(n in 4..4):\n  total = n\n  total += 1", "5 "),
        ('require "never": total > 0; total = 9', "0 "),
    ],
)
def test_a_cell_is_read_as_steps(game, cell, ending, separator):
    state = ruledeck.load(game(cell, separator)).start(1)
    while not state.over:
        state.apply(state.moves()[0])
    assert state.result.ending == ending


@pytest.mark.parametrize(
    ("cell", "code", "line", "marked"),
    [
        ('note = "x"; totl += 1', "unknown-name", 3, "totl"),
        ("total = 1\ntotal = me", "wrong-type", 4, "me"),
        ("(n in 1..3): total = (n", "unclosed-bracket", 3, "("),
        ("(n in 1..3, m: Int): total = n", "bad-parameter", 3, "m: Int"),
        ("Draw two cards", None, 3, None),
        ("# soon", None, 3, None),
        ('note = "open', None, 3, None),
        ("(n in 1..3)", None, 3, None),
    ],
)
def test_a_mistake_is_reported_in_its_cell(game, cell, code, line, marked):
    first = next(found for found in analyze([game(cell)]).diagnostics if found.severity == "error")
    assert (first.span.source.name.endswith("cards.csv"), first.span.line) == (True, line)
    assert code is None or (first.code, first.span.text) == (code, marked)

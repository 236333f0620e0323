"""A bug in Ruledeck is reported as Ruledeck's, and a slip in the rules as the author's."""

import attrs
import pytest

import ruledeck
from ruledeck.engine.optimize import optimizer
from ruledeck.engine.runtime import pieces, primitives
from ruledeck.errors import InternalWarning
from ruledeck.ir import builtins
from small_games import load

CARDS = "kind Card\nzone deck: Card = [Card()]\nzone pile: Card\n"


def planted(error):
    def raises(*_):
        raise error("planted")

    return raises


@pytest.mark.parametrize("error", [AttributeError, TypeError, IndexError, KeyError])
def test_a_bug_in_a_statement_is_ours(tmp_path, monkeypatch, error):
    game = load(tmp_path, CARDS + "play: move deck.top to pile")
    monkeypatch.setattr(pieces, "place", planted(error))
    with pytest.raises(ruledeck.InternalError, match=r"game\.rules:6.*planted") as caught:
        game.start(1)
    assert not isinstance(caught.value, ruledeck.RuledeckError)


def test_a_bug_met_while_explaining_is_not_swallowed(tmp_path, monkeypatch):
    rules = 'action wait\naction go:\n  require "no": false\n  require "gone": deck.top.exists\n'
    state = load(tmp_path, CARDS + rules + "play: offer players[0]: wait, go").start(1)
    monkeypatch.setitem(primitives.WITH_HEAP, ".exists", planted(AttributeError))
    with pytest.raises(ruledeck.InternalError, match="planted"):
        state.refusals("go")


def test_a_bug_in_optimised_code_warns_and_gives_the_right_value(tmp_path, monkeypatch):
    monkeypatch.setattr(optimizer, "WARM_UP", 0)
    wrong = attrs.evolve(builtins.BUILTINS["abs"], python="a.planted")
    monkeypatch.setitem(builtins.BUILTINS, "abs", wrong)
    game = load(tmp_path, 'var n = -3\nplay: finish "done": scores {players[0]: abs(n)}')
    with pytest.warns(InternalWarning, match="planted"):
        assert game.start(1).result.scores[0] == 3


@pytest.mark.parametrize("warm_up", [0, 25])
@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("var a: Int = b + 1\nvar b: Int = 2", "`b` is not set here"),
        ("var a: Int = b\nvar b: Int = 2\nplay: a = a + 1", "`a` is not set here"),
        ("var a: Player = b\nvar b: Player = players[0]\naction x\nplay: offer a: x", "`a` is not set"),
        (
            "action bid(n in 1..2)\naction wait\nvar total = 0\n"
            'to add(m: Move):\n  require bidding "not a bid": m is bid\n  total = m.n\n'
            "waive bidding of add\nplay: add(moves(players[0], wait)[0])",
            "`m` is not of its declared type here",
        ),
    ],
)
def test_a_value_that_belies_its_type_is_named(tmp_path, monkeypatch, warm_up, rules, message):
    monkeypatch.setattr(optimizer, "WARM_UP", warm_up)
    with pytest.raises(ruledeck.RuleError, match=message):
        load(tmp_path, rules).start(1)

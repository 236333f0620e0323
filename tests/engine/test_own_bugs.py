"""A bug in Ruledeck is reported as Ruledeck's, and a slip in the rules as the author's."""

import attrs
import pytest

import ruledeck
from ruledeck.engine import Inspector
from ruledeck.engine.runtime import pieces, primitives
from ruledeck.errors import InternalWarning
from ruledeck.ir import builtins
from small_games import load
from twin_play import warming_up

CARDS = "kind Card\nzone deck: Card = [Card()]\nzone pile: Card\n"


def planted(error):
    def raises(*_):
        raise error("planted")

    return raises


@pytest.mark.parametrize("error", [AttributeError, TypeError, IndexError, KeyError])
def test_a_bug_in_a_statement_is_ours(tmp_path, monkeypatch, error):
    game = load(tmp_path, CARDS + "play: move deck.top to pile")
    monkeypatch.setattr(pieces, "place_all", planted(error))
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
    wrong = attrs.evolve(builtins.BUILTINS["abs"], python="a.planted")
    monkeypatch.setitem(builtins.BUILTINS, "abs", wrong)
    game = load(tmp_path, 'var n = -3\nplay: finish "done": scores {players[0]: abs(n)}')
    with warming_up(0), pytest.warns(InternalWarning, match="planted"):
        assert game.start(1).result.scores[0] == 3


def test_a_line_past_an_unmet_requirement_is_no_bug_of_ours(tmp_path):
    rules = """
kind Beast is Card:
    power: Int = 3
action wait
action ride(c in deck):
    require "not a beast": c is Beast
    require "too weak": c.power > 1
play: offer players[0]: wait, ride
"""
    state = load(tmp_path, CARDS + rules).start(1)
    assert [refusal.reason for refusal in state.refusals("ride Card")] == ["not a beast"]


def test_a_name_that_is_read_before_it_is_set_is_named(tmp_path):
    game = load(tmp_path, 'test "t":\n  let n = 2\n  expect n + 1 == 3\n')
    (test,) = game.rules.tests
    with pytest.raises(ruledeck.RuleError, match="`n` is not set here"):
        Inspector.of_setup(game).evaluate(test.steps[-1].values[0], [None] * test.size)

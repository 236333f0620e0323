"""A plain built-in is one record in the registry, and nothing else."""

import math

import pytest

import ruledeck
from ruledeck.ir import types as t
from ruledeck.ir.builtins import BUILTINS, Builtin, Signature
from small_games import load

GCD = Builtin("gcd", math.gcd, signature=Signature(t.INT, {"a": t.INT, "b": t.INT}))
GAME = """
option share = gcd(12, 18)
var pot = 20
action take_coins(n in 1..10):
    require "it must divide the pot": gcd(b: pot, a: n) == n
    finish "took {gcd(n, share)}"
play: offer players[0]: take_coins
"""


@pytest.fixture
def with_gcd(monkeypatch):
    monkeypatch.setitem(BUILTINS, GCD.name, GCD)


def test_without_its_record_the_name_is_unknown(tmp_path):
    with pytest.raises(ruledeck.CheckError, match="nothing here is called `gcd`"):
        load(tmp_path, GAME)


@pytest.mark.parametrize("optimize", [False, True])
def test_one_record_is_enough_to_play_with_it(tmp_path, with_gcd, optimize):
    state = load(tmp_path, GAME).configured(optimize=optimize).start(seed=1)
    assert [str(move) for move in state.moves()] == [f"take_coins {n}" for n in (1, 2, 4, 5, 10)]
    state.apply("take_coins 4")
    assert state.result.ending == "took 2"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('gcd(1, "two")', "`b` of `gcd` needs an Int"),
        ("gcd(1)", "`gcd` needs `b`"),
        ("gcdd(1, 2)", "did you mean `gcd`?"),
    ],
)
def test_one_record_is_enough_to_check_its_calls(tmp_path, with_gcd, call, words):
    with pytest.raises(ruledeck.CheckError) as raised:
        load(tmp_path, f"def f = {call}")
    assert words in str(raised.value)

"""A `can` is answered from the moves of the next offer only where that gives the walk's game."""

import pytest

from ruledeck.engine.optimize.expressions import offers
from ruledeck.engine.optimize.statements import early_offers
from small_games import load
from twin_play import both, play_both, warming_up

RULES = """
each player:
    var coins = 3
action buy(n in 1..2):
    require "too dear": me.coins >= n
    me.coins -= n
action give(n: Int):
    require "too poor": me.coins >= n
    me.coins -= n
action earn: me.coins += roll(2)
action beg:
    require "too rich": me.coins < 2
    me.coins += 1
action done
to spend(p: Player):
    let q = left_of(p)
    {lines}
play:
    repeat:
        for p in players:
            spend(p)
            offer p: earn, done
"""
TRIGGER = 'whenever "alms" for p in players if p.coins == 1: p.coins = 5'
GUARDED = [
    "if can(p, buy): offer p: buy",
    "while p.coins != 3 and can(p, buy, give(2)): offer p: done, give(2), buy",
    "if p.coins == 4 or not can(q, buy): return\n    offer q: buy, done",
    "if p.coins == 0 or can(p, buy): offer p: buy, earn, done",
    "if not can(p, buy): p.coins += 2\n    offer p: buy",
]
UNGUARDED = [
    "if can(q, buy): offer p: buy, done",
    "if can(p, give(1)): offer p: give(2), done",
    "if can(p, buy): offer p: buy, beg",
    "if can(p, buy, beg): offer p: buy, done",
    "if can(p, buy) and q.coins > 1: offer p: buy",
    "if not can(p, buy): offer p: buy, done",
    "if can(p, buy):\n        p.coins -= 1\n        offer p: buy, done",
]


@pytest.mark.parametrize("trigger", ["", TRIGGER], ids=["plain", "whenever"])
@pytest.mark.parametrize("lines", GUARDED + UNGUARDED)
@warming_up(1)
def test_a_guarded_offer_is_listed_once_and_alike(tmp_path, monkeypatch, lines, trigger):
    written, write_can = [], early_offers._can
    monkeypatch.setattr(offers, "_SMALL", 0)
    monkeypatch.setattr(early_offers, "_can", lambda *given: written.append(1) or write_can(*given))
    twins = both(load(tmp_path, RULES.format(lines=lines) + trigger))
    assert sum(play_both(twins, seed, 40) for seed in range(2)) == 80
    assert bool(written) == (lines in GUARDED)

"""What makes a run cheaper must leave what it sees as it was."""

import gc
import random

import pytest

import ruledeck
from ruledeck.fuzz import fuzz
from ruledeck.fuzz.common.setups import Target
from ruledeck.fuzz.search import planner
from ruledeck.ir import model
from twin_play import warming_up


def test_optimized_code_first_reaches_each_point_at_the_same_move():
    game, found = ruledeck.load("netwar"), []
    for optimize in (False, True):
        recorder, reached = Target(game, "run").recorder, []
        traced = game.configured(optimize=optimize, tracer=recorder).prepare()
        with warming_up(2):
            for seed in range(2):
                recorder.reset()
                state, choices = traced.start(seed, invariants=True), random.Random(seed)
                while state.move_count and state.moves_made < 60:
                    state.apply_index(choices.randrange(state.move_count))
                    reached.append(set(recorder.fresh))
        found.append(reached)
    assert found[0] == found[1]
    hooks = (rule for rule in recorder.points.numbers if isinstance(rule, model.Hook))
    assert any(recorder.points.numbers[hook] in reached[-1] for hook in hooks if hook.value)


LATE = """
players 1
kind Token:
    var is_lost = false
zone box: Token public = [Token()]
def is_stuck_in_a_loop = box.top.is_lost and {is_repeat}
action go(n in 1..3)
phase turn:
    repeat:
        offer players[0]: go
        if not is_stuck_in_a_loop: return
invariant "kept": not box.top.is_lost or is_stuck_in_a_loop
play:
    repeat 5 times: turn
    let luck = roll(300)
    box.top.is_lost = luck == 1
    turn
    box.top.is_lost = false
    finish "done"
"""


@pytest.mark.parametrize("kind", ["invariant", "repeat"])
def test_quick_play_checks_every_move(kind, game_of, monkeypatch):
    monkeypatch.setattr(planner.Planner, "_quick_share", lambda _: 1.0)
    game = game_of(LATE.format(is_repeat=str(kind == "repeat").lower()))
    (finding,) = fuzz(game, games=3000, shrink=False, until=bool).findings
    assert finding.kind == kind


def test_only_a_plain_run_that_finds_little_new_plays_quickly(game_of, monkeypatch):
    shares = []
    share = planner.Planner._quick_share
    monkeypatch.setattr(
        planner.Planner, "_quick_share", lambda self: shares.append(share(self)) or shares[-1]
    )
    rules = 'players 1\naction go(n in 1..3)\nplay:\n    offer players[0]: go\n    finish "done"'
    fuzz(game_of(rules), games=100)
    assert shares[0] == 0 < shares[-1]
    shares.clear()
    fuzz(game_of(rules, 'after go: say "Gone"'), games=100)
    assert set(shares) == {0}


def test_a_run_leaves_the_garbage_collector_as_it_was():
    before, during = gc.get_threshold(), []
    gc.set_threshold(700)
    try:
        fuzz(
            ruledeck.load("kuhn"), games=1, on_progress=lambda *_: during.append(gc.get_threshold())
        )
        assert gc.get_threshold()[0] == 700 < during[0][0]
    finally:
        gc.set_threshold(*before)

"""The optimiser can fail, meet a limit, be switched off or be deleted, and play is the same."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ruledeck
from ruledeck import limits, paths
from ruledeck.engine import Harness, Streams
from ruledeck.engine.optimize.machine import OptimizedMachine
from ruledeck.engine.runtime.values import STEPS
from small_games import load
from twin_play import both, insides, outcome, play_both, warming_up

# Each does work that optimised code skips, by hoisting, caching, sharing or writing a rule out.
THRIFTY = {
    "hoisting": "for n in 1..size: assert all(sum(m * size for m in 1..20) > k for k in 1..9)",
    "caching": "for n in 1..size: assert dear(n % 2) > 0",
    "filtering": "assert count([k for k in 1..size if size < 0 or k < dear(0) + dear(1) + dear(2) + dear(3)]) > 0",
    "sharing": "offer players[0]: one, other",
    "writing out": "for n in 1..size: twice",
    "scanning": "for n in 1..size: assert 0 not in long",
}
WORK = """
var size = 1
var long = 1..40
def dear(n: Int) = sum(m + n for m in 1..50)
def load(p: Player) = sum(m + size for m in 1..size * 10)
to once: nothing
to twice:
    once
    once
action grow: size += 7
action one(n in 1..3):
    require "r": load(me) > n
action other(n in 1..3):
    require "r": load(me) > n
play:
    repeat:
        offer players[0]: grow
        """


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("case", THRIFTY)
def test_the_step_limit_stops_the_same_move_at_the_same_line(tmp_path, monkeypatch, case, log):
    game = load(tmp_path, WORK + THRIFTY[case])
    probe = game.configured(optimize=False).start(0)
    used = []
    for _ in range(12):
        probe.apply_index(0)
        used.append(limits.STEPS - probe._machine.heap[STEPS])
    for budget in (max(used) - 1, max(used)):  # one step short, and just enough
        monkeypatch.setattr(limits, "STEPS", budget)
        with warming_up(1):
            states = [twin.start(0, log=log) for twin in both(game)]
            outcomes = [
                [outcome(lambda s=state: s.move_count and s.apply_index(0)) for _ in used]
                for state in states
            ]
        assert outcomes[0] == outcomes[1]
        assert any(outcomes[0]) == (budget < max(used))


@pytest.mark.parametrize(
    "test", ["all(a + b > 0 for a in xs for b in xs)", "all(dear(a) for a in xs)"]
)
def test_optimised_loops_stop_soon_after_the_budget_is_gone(tmp_path, monkeypatch, test):
    """Either would take many minutes to finish."""
    monkeypatch.setattr(limits, "STEPS", 300_000)
    padding = " + a * b" * 30  # so that the def is not written out
    rules = f"var xs = 1..70000\ndef dear(a: Int) = all(b > 0 or a{padding} > 0 for b in xs)\n"
    game = load(tmp_path, f"{rules}action go: assert {test}\nplay: offer players[0]: go")
    with warming_up(0), pytest.raises(ruledeck.RuleError, match="steps without"):
        game.start(1).apply_index(0)


def test_the_depth_limit_counts_calls_that_have_no_frame(tmp_path):
    rules = """
    var depth = 190
    to leaf: nothing
    to dive(n: Int):
        if n > 0: dive(n - 1)
        else: leaf
    action deeper: depth += 1
    play:
        repeat:
            dive(depth)
            offer players[0]: deeper
    """
    with warming_up(1):
        assert 0 < play_both(both(load(tmp_path, rules)), 0, 20, may_redo=True) < 20


LATE_FAULT = """
var total = 0
action add:
    let face = roll(6)
    total += face
    assert "too many": total < 400
play:
    repeat: offer players[0]: add
"""


@pytest.mark.parametrize("edit", ["none", "streams", "record", "lines", "invariants", "log"])
@warming_up(30)
def test_a_failure_keeps_what_a_tool_did_between_moves(tmp_path, edit):
    game, ends = load(tmp_path, LATE_FAULT), []
    for twin in both(game):
        state, drawn = twin.start(3), []
        harness = Harness(state)
        edits = {
            "streams": lambda h=harness: h.draw_from(Streams(5)),
            "record": lambda h=harness, d=drawn: h.record_chance(d),
            "lines": lambda h=harness: h.run_snippet(
                game.checked.snippet("total += 9", game.seats)
            ),
            "invariants": lambda h=harness: h.set_invariants(True),
            "log": lambda h=harness: h.set_log(True),
        }
        failure = None
        while not failure:
            if state.moves_made == 90:
                edits.get(edit, lambda: None)()
            failure = outcome(lambda s=state: s.apply_index(0))
        ends.append((failure, insides(state), drawn, state.log(None)))
    assert ends[0] == ends[1]
    assert ends[0][1]["face"][2] > 90


def test_a_pickle_opens_whatever_has_warmed_up():
    with warming_up(0):
        state = ruledeck.load("hearts").start(1)
        for _ in range(30):
            state.apply_index(0)
    copy = pickle.loads(pickle.dumps(state))
    while not state.over:
        for each in (state, copy):
            each.apply_index(0)
    assert copy.result == state.result


def test_the_switch_reaches_a_worker_that_does_not_have_it_set(monkeypatch):
    assert isinstance(ruledeck.load("kuhn").start(1)._machine, OptimizedMachine)
    monkeypatch.setenv("RULEDECK_TREE_WALK", "1")
    sent = pickle.dumps(ruledeck.load("kuhn").configured(optimize=True))
    monkeypatch.delenv("RULEDECK_TREE_WALK")
    assert not isinstance(pickle.loads(sent).start(1)._machine, OptimizedMachine)


def test_commands_give_the_same_results_with_the_optimiser_deleted(tmp_path):
    package = Path(ruledeck.__file__).parent
    shutil.copytree(
        package, tmp_path / "interpreter" / "ruledeck", ignore=shutil.ignore_patterns("optimize")
    )
    for folder in ("games", "grammar", "stdlib"):
        shutil.copytree(paths.ROOT / folder, tmp_path / folder)

    def run(root, *words):
        environment = os.environ | {"PYTHONPATH": str(root)}
        command = [sys.executable, *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout  # fmt: skip

    find = "import importlib.util as u; print(u.find_spec('ruledeck.engine.optimize'))"
    assert run(tmp_path / "interpreter", "-c", find) == "None\n"
    simulate = ("-m", "ruledeck", "simulate", "hearts", "--games", "30", "--seed", "1", "--jobs", "1", "--json")  # fmt: skip
    without, whole = (json.loads(run(root, *simulate)) for root in (tmp_path / "interpreter", package.parent))  # fmt: skip
    assert without["seats"] == whole["seats"]

"""The benchmark's faults: a few of the proofs, and house rules that were once missed."""

import importlib.util

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.engine import Inspector
from ruledeck.fuzz import Failure, fuzz, suspects
from ruledeck.fuzz.common.setups import Setup
from ruledeck.fuzz.shrinking.examples import Start
from ruledeck.testing import Scenario

BENCHMARKS = paths.ROOT / "benchmarks"
TUNING = BENCHMARKS / "faults" / "tuning"


@pytest.fixture(scope="module")
def faults():
    spec = importlib.util.spec_from_file_location("faults", BENCHMARKS / "faults.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def no_tells(monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.tells.plan", lambda *_: [])


def test_the_benchmark_measures_a_fault_against_its_proof(faults, monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 5000)
    result = faults.measure(TUNING / "hearts-late-queen.rules", 1000, seed=0, shrink=True)
    assert result.proof == ("stuck", 5)
    assert (result.moves >= 5, result.findings, result.is_blamed) == (True, 1, True)


def test_a_proof_that_does_not_fail_is_refused(faults, game_of):
    rules = 'players 1\naction go\nplay:\n    offer players[0]: go\n    finish "done"\n'
    with pytest.raises(ValueError, match="does not fail"):
        faults.proof_of(game_of(rules + 'test "stuck: no": A: go'))
    with pytest.raises(ValueError, match="another way"):
        faults.proof_of(game_of(rules + 'test "error: no": A: stop'))


@pytest.mark.parametrize("played", range(4))
def test_the_proof_of_a_repeat_counts_one_whole_lap_however_much_of_it_is_played(
    faults, game_of, played
):
    rules = """
players 1
var dial = "low"
action switch_on
action turn_dial: dial = "mid" if dial == "low" else "high" if dial == "mid" else "low"
phase turn:
    offer players[0]: switch_on
    repeat: offer players[0]: turn_dial
play: turn
test "repeat: the dial goes round":
    A: switch_on
"""
    game = game_of(rules + "    A: turn_dial\n" * played + "    expect no repeat\n")
    assert faults.proof_of(game) == ("repeat", 4)


def test_doubling_back_is_a_repeat_though_the_cells_visited_mount_up(no_tells, monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 0)
    monkeypatch.setattr("ruledeck.testing.repeats._MOST_REPLAYED", 40)
    game = ruledeck.load(TUNING / "netwar-double-back.rules")
    (finding, *_) = fuzz(game, games=20, max_moves=100, until=bool).findings
    assert "only `visited` growing" in finding.message
    assert [suspect.span.text for suspect in finding.suspects] == ["waive new_ground of set_out"]


def test_free_loading_and_unloading_is_blamed_on_both_waivers():
    game = ruledeck.load(TUNING / "cpu-better-roms.rules")
    scenario = Scenario(game, game.rules.tests[-1])
    with pytest.raises(ruledeck.RuleError, match="for ever"):
        scenario.run()
    record = scenario.state.transcript()
    failure = Failure("repeat", "", "", None, "repeat", lap=4)
    start = Start(Setup(2), record.seed, record.chance)
    found = suspects.find(game, start, Inspector(scenario.state).past_answers(), failure)
    assert sorted(suspect.span.text.split()[3] for suspect in found) == ["load", "unload"]

"""A pickled game or state plays on exactly as the original does."""

import pickle
import random
import subprocess
import sys

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.engine import Inspector, Recipe, game
from ruledeck.testing.runner import Scenario
from small_games import load

LANGUAGE = paths.ROOT / "tests" / "language"


def copied(value):
    return pickle.loads(pickle.dumps(value))


def seen(state):
    return state.view(None), state.view(0), list(map(str, state.moves())), state.clock


@pytest.mark.parametrize("name", paths.bundled_games())
def test_a_state_pickled_at_any_decision_keeps_step_with_the_original(name):
    state = ruledeck.load(name).start(3, log=True, invariants=True)
    choices, other = random.Random(3), copied(state)
    while not state.over and state.moves_made < 60:
        index = choices.randrange(state.move_count)
        state.apply_index(index)
        other.apply_index(index)
        if state.moves_made % 4 == 0:
            other = copied(other)
            assert seen(other) == seen(state)
    seat = state.game.players - 1
    assert other.log(seat) == state.log(seat) and other.transcript() == state.transcript()


@pytest.mark.parametrize("name", ["hooks", "choices", "corners", "library"])
def test_a_state_paused_inside_any_sort_of_rule_pickles(name):
    loaded, compared = ruledeck.load(LANGUAGE / f"{name}.rules"), []

    def on_move(state, index):
        pair = [state.clone(), copied(state)]
        try:
            pair[0].apply_index(index)
        except ruledeck.RuleError:
            return
        pair[1].apply_index(index)
        compared.append(seen(pair[0]) == seen(pair[1]))

    for test in loaded.rules.tests:
        Scenario(loaded, test, on_move=on_move).run()
    assert compared and all(compared)


def test_a_state_opens_in_another_process_without_its_files(tmp_path):
    state = ruledeck.load("hearts").start(1)
    for _ in range(20):
        state.apply_index(0)
    guess = state.resample(0, 5)
    script = "import pickle, sys; s = pickle.load(sys.stdin.buffer); s.apply_index(0); print(s.view(None))"
    ran = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], input=pickle.dumps(guess), capture_output=True
    )
    guess.apply_index(0)
    assert ran.stdout.decode().strip() == str(guess.view(None)), ran.stderr


def test_a_game_keeps_its_players_and_options():
    loaded = ruledeck.load("cpu", players=3, options={"steal": "full"})
    game._checked.cache_clear()
    other = copied(loaded)
    assert (other.players, other.options) == (3, {"steal": "full"})
    assert other.start(1).view(None) == loaded.start(1).view(None)
    assert isinstance(other.recipe, Recipe)


def test_a_long_game_and_a_failed_one_pickle(tmp_path):
    rules = "var n = 0\naction wait: n += 1\nplay:\n  while n < 4000: offer players[0]: wait"
    state = load(tmp_path, rules).start(1, log=True)
    with pytest.raises(ruledeck.RuleError):
        while True:
            state.apply_index(0)
    other = copied(state)
    assert other.moves_made == 4000 and other.log(0) == state.log(0)
    assert Inspector(other).failure.message == "`play` came to its end without a `finish`"

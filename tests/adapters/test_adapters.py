"""The adapters, judged by OpenSpiel's and PettingZoo's own tools."""

import os
from functools import cache

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, expected_game_score, get_all_states
from pettingzoo.test import api_test, seed_test

import ruledeck
from ruledeck import paths
from ruledeck.adapters import openspiel_game, pettingzoo_env
from small_games import load

MOVES = 100 if os.environ.get("RULEDECK_ALL_TESTS") else 12

loaded = cache(ruledeck.load)


@pytest.mark.parametrize("name", paths.bundled_games())
def test_openspiel_accepts_the_game(name):
    game = openspiel_game(loaded(name), max_moves=MOVES)
    pyspiel.random_sim_test(game, num_sims=1, serialize=name == "kuhn", verbose=False)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", paths.bundled_games())
def test_pettingzoo_accepts_the_game(name):
    api_test(pettingzoo_env(loaded(name), max_moves=MOVES), num_cycles=MOVES)
    seed_test(lambda: pettingzoo_env(loaded(name), max_moves=MOVES), num_cycles=MOVES)


def test_cfr_plus_reaches_the_value_of_kuhn():
    game = openspiel_game(loaded("kuhn"))
    solver = cfr.CFRPlusSolver(game)
    for _ in range(40):
        solver.evaluate_and_update_policy()
    value = expected_game_score.policy_value(
        game.new_initial_state(), [solver.average_policy()] * 2
    )
    assert value[0] == pytest.approx(-1 / 18, abs=1e-3)


def test_each_information_state_of_kuhn_has_one_string_and_one_tensor():
    states = get_all_states.get_all_states(openspiel_game(loaded("kuhn")), include_terminals=False)
    seen = {
        (s.information_state_string(), tuple(s.information_state_tensor())) for s in states.values()
    }
    assert len(seen) == len({text for text, _ in seen}) == len({tensor for _, tensor in seen}) == 12


def test_an_observation_holds_only_what_the_seat_sees():
    env, seen = pettingzoo_env(loaded("kuhn")), {}
    for seed in range(30):
        env.reset(seed=seed)
        card = env.position.view(0).players[0].zones[0].pieces[0].name
        seen.setdefault(card, set()).add(env.observe("player_0")["observation"].tobytes())
        assert not env.observe("player_1")["action_mask"].any()
    assert [len(each) for each in seen.values()] == [1, 1, 1] and len(
        set.union(*seen.values())
    ) == 3


def test_every_move_can_be_spelt_and_a_wide_draw_is_fair(tmp_path):
    rules = 'action bid(n in [1, 12, 123]): finish "{n}"\naction bidé: finish "é"\nplay:\n    let die = roll(1500)\n    offer players[0]: bid, bidé'
    state = openspiel_game(load(tmp_path, rules)).new_initial_state()
    assert np.allclose([chance for _, chance in state.chance_outcomes()], [2 / 3, 1 / 3])
    pending, endings = [state.child(1).child(499)], []
    for each in pending:
        pending += map(each.child, each.legal_actions())
        endings += [each.node.state.result.ending] if each.is_terminal() else []
    assert sorted(endings) == ["1", "12", "123", "é"]


def test_a_game_of_penalty_points_pays_its_winners():
    env = pettingzoo_env(loaded("hearts"))
    env.reset(seed=1)
    while not env.position.over:
        env.step(int(np.argmax(env.last()[0]["action_mask"])))
    winners = env.position.result.winners
    assert list(env.rewards.values()) == [1.0 if seat in winners else -1.0 for seat in range(4)]

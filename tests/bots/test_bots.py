"""The bots play legal moves, play well, and cannot see what their seat cannot."""

from collections import Counter
from functools import cache

import pytest

import ruledeck
from ruledeck.bots import make_bot
from ruledeck.stats import Lineup, simulate

RULEBOOKS = ["cpu", "harddrive", "netwar", "terminal01", "windows93"]
load = cache(ruledeck.load)

DOORS = """
game "Doors"
players 2
kind Door:
    prize: Bool
zone doors: Door VISIBILITY = [Door(prize: n == 1) for n in 1..4]
play:
    shuffle doors
    let door = choose(players[0], "Which door?", doors)
    finish "opened": winners [players[0] if door.prize else players[1]]
"""

# Whoever takes the last counter wins, so the one good move leaves a multiple of 3.
NIM = """
game "Nim"
players 2
var left = 8
action take(n in 1..2 if n <= left):
    left -= n
    if left == 0:
        finish "last counter": winners [me]
play:
    repeat:
        for p in players: offer p: take
"""


def game_from(tmp_path, text):
    (tmp_path / "game.rules").write_text(text)
    return ruledeck.load(tmp_path / "game.rules")


def position(game, seed, moves):
    """The first real choice after so many random moves, or the last before the end."""
    state, bot, last = game.start(seed), make_bot("random", seed), None
    while not state.over and (last is None or last.moves_made < moves):
        last = state.clone() if state.move_count > 1 else last
        state.apply(bot.choose(state))
    return last


@pytest.mark.parametrize("name", [*RULEBOOKS, "hearts", "leduc", "crazy-eights"])
def test_the_same_view_and_seed_give_the_same_move(name):
    hidden_differed = 0
    for seed, moves in enumerate([0, 15, 50, 90]):
        state = position(load(name), seed, moves)
        before, bot = state.view(None), make_bot("mcts", seed, budget=10)
        move = bot.choose(state)
        assert state.view(None) == before and move in state.moves()
        for deal in range(2):
            other = state.resample(state.player, deal)
            hidden_differed += other.view(None) != before
            assert bot.choose(other) == move
    assert hidden_differed


@pytest.mark.parametrize(
    ("visibility", "least", "most"), [("hidden", 0.15, 0.35), ("public", 1, 1)]
)
def test_the_search_finds_a_prize_only_if_it_can_see_it(tmp_path, visibility, least, most):
    game = game_from(tmp_path, DOORS.replace("VISIBILITY", visibility))
    tally = simulate(game, 200, Lineup(("mcts",), budget=8)).tally
    assert least <= tally.win_rate(0).value <= most


def test_with_no_evaluation_the_search_plays_to_the_end(tmp_path):
    state = game_from(tmp_path, NIM).start(0)
    assert {str(make_bot("mcts", seed, 600).choose(state)) for seed in range(5)} == {"take 2"}


def test_the_evaluation_guides_a_game_too_long_to_see_out(tmp_path):
    text = """
game "Hoard"
players 2
each player:
    var gold = 0
action dig(n in 1..9): me.gold += 9 - abs(n - 4)
play:
    repeat:
        for p in players: offer p: dig
modify standing(p): p.gold
"""
    state = game_from(tmp_path, text).start(0)
    assert {str(make_bot("mcts", seed).choose(state)) for seed in range(10)} == {"dig 4"}


def test_rules_that_fail_in_thought_do_not_stop_the_bot(tmp_path):
    text = NIM.replace("    left -= n\n", "    left -= n\n    assert left != 5\n")
    text += "modify standing(p): 1 / (left - 6)\nmodify interest(m): 1 // (left - 7) - 5\n"
    state = game_from(tmp_path, text).start(0)
    assert make_bot("mcts", 1).choose(state) in state.moves()


def test_even_a_small_search_beats_random_play():
    """Too few games to judge any one rulebook: `benchmarks/bots.py` does that."""
    lineup = Lineup(("mcts", "random"), budget=8, alternate=True, max_moves=600)
    wins = sum((simulate(load(name), 4, lineup).tally.bot_wins for name in RULEBOOKS), Counter())
    assert wins["mcts"] >= 0.75 * wins.total() > 10


def test_random_is_uniform_and_repeatable():
    state = load("hearts").start(1)
    first, second = make_bot("random", 5), make_bot("random", 5)
    picks = [first.choose_index(state) for _ in range(200 * state.move_count)]
    assert picks[:50] == [second.choose_index(state) for _ in range(50)]
    assert all(150 < Counter(picks)[index] < 250 for index in range(state.move_count))


def test_wrong_calls_are_explained():
    with pytest.raises(ruledeck.UsageError, match="did you mean `mcts`"):
        make_bot("mtcs")
    with pytest.raises(ruledeck.UsageError, match="at least 1"):
        make_bot("mcts", budget=0)
    state = load("kuhn").start(0)
    state.apply("pass"), state.apply("pass")
    with pytest.raises(ruledeck.UsageError, match="the game is over"):
        make_bot("random").choose(state)

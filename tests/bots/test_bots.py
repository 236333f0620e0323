"""The bots play legal moves, play well, and cannot see what their seat cannot."""

from collections import Counter
from functools import cache

import pytest

import ruledeck
from ruledeck.bots import make_bot, policy_for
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
def test_the_search_finds_a_prize_only_if_it_can_see_it(game_from, visibility, least, most):
    game = game_from(DOORS.replace("VISIBILITY", visibility))
    tally = simulate(game, 200, Lineup(("mcts",), budget=8)).tally
    assert least <= tally.win_rate(0).value <= most


def test_with_no_evaluation_the_search_plays_to_the_end(game_from):
    state = game_from(NIM).start(0)
    assert {str(make_bot("mcts", seed, 600).choose(state)) for seed in range(5)} == {"take 2"}


def test_the_evaluation_guides_a_game_too_long_to_see_out(game_from):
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
    state = game_from(text).start(0)
    assert {str(make_bot("mcts", seed).choose(state)) for seed in range(10)} == {"dig 4"}


def test_rules_that_fail_in_thought_do_not_stop_the_bot(game_from):
    text = NIM.replace("    left -= n\n", "    left -= n\n    assert left != 5\n")
    text += "modify standing(p): 1 / (left - 6)\nmodify interest(m): 1 // (left - 7) - 5\n"
    state = game_from(text).start(0)
    assert make_bot("mcts", 1).choose(state) in state.moves()


def test_even_a_small_search_beats_random_play():
    """Too few games to judge any one rulebook: `benchmarks/bots.py` does that."""
    lineup = Lineup(("mcts", "random"), budget=8, alternate=True, max_moves=600)
    tallies = (simulate(load(name), 3, lineup).tally for name in ("cpu", "harddrive"))
    wins = sum((tally.bot_wins for tally in tallies), Counter())
    assert wins["mcts"] >= 0.8 * wins.total() > 3


TEAM = """
game "Team"
players 1..2
var total = 0
action help: total += 1
action idle
play:
    repeat 12 times:
        for p in players: offer p: help, idle
    finish "done":
        scores {p: total for p in players}
        winners players if total >= 11 * count(players) else []
modify standing(p): total
"""


@pytest.mark.parametrize("players", [1, 2])
def test_the_search_wins_a_cooperative_game_that_random_play_loses(game_from, players):
    game = game_from(TEAM, players=players)
    assert simulate(game, 3, Lineup(("mcts",), budget=12)).tally.wins(0) == 3
    tally = simulate(game, 10).tally
    assert (tally.losses, tally.draws) == ({"done": 10}, 0)


@pytest.mark.parametrize(
    ("endings", "is_loss"),
    [
        (["winners players if n > 1 else []"], True),
        (["winners [p for p in players if n > 1]"], True),
        (["winners []", "winners players"], True),
        (["winners []", "scores {p: n for p in players}"], True),
        (["winners [p for p in players if p.seat > n + 5]"], False),
        (["winners []", "scores {p: p.seat for p in players}"], False),
        (["winners []", "winners players", "winners [players[0]]"], False),
        (["winners []"], False),
    ],
)
def test_no_winner_is_a_loss_only_where_all_win_or_none(game_from, endings, is_loss):
    lines = "".join(f'    if n == {n}: finish "over": {how}\n' for n, how in enumerate(endings))
    state = game_from(f'game "G"\nplayers 2\nvar n = 0\nplay:\n{lines}').start(0, log=True)
    assert state.result.is_loss == is_loss
    assert state.log(0)[-1].text == ("over: a loss" if is_loss else "over: a draw")


@pytest.mark.parametrize("winners", ["players", "[]"])
def test_the_search_plays_for_score(game_from, winners):
    text = f"""
game "Greed"
players 1
play:
    let n = choose(players[0], "How much?", 1..6)
    finish "paid":
        scores {{players[0]: 100 - abs(n - 4)}}
        winners {winners}
"""
    state = game_from(text).start(0)
    assert {str(make_bot("mcts", seed).choose(state)) for seed in range(10)} == {"4"}


def test_the_search_does_not_expect_an_answer_to_a_secret_move(game_from):
    """Hiding wins three times in four. It would always lose if the seeker could see where."""
    text = """
game "Hide and seek"
players 2
play:
    let place = choose(players[0], "Hide where?", 0..4, secret: SECRET)
    if place == 0: finish "stayed home"
    let guess = choose(players[1], "Seek where?", 1..4)
    finish "sought": winners [players[1] if guess == place else players[0]]
"""
    for secret, stays_home in (("true", False), ("false", True)):
        state = game_from(text.replace("SECRET", secret)).start(0)
        moves = [make_bot("mcts", seed, 400).choose(state) for seed in range(5)]
        assert [move == "0" for move in moves] == [stays_home] * 5


def test_the_search_tries_first_what_a_policy_favours(game_from, monkeypatch):
    monkeypatch.setenv("RULEDECK_TRAINING_MOVES", "80000")
    text = """
game "Needle"
players 2
action dig(n in 1..25): finish "dug": winners [me if n == 17 else players[1]]
play: offer players[0]: dig
"""
    game = game_from(text)

    def wins():
        return simulate(game, 20, Lineup(("mcts",), budget=4)).tally.wins(0)

    assert wins() < 8
    policy_for(game)
    assert wins() >= 18


def test_a_suggestion_is_the_same_move_with_a_reason(game_from):
    state = game_from(NIM.replace("left = 8", "left = 2")).start(0)
    move, reason = make_bot("mcts", 1).suggest(state)
    assert move == make_bot("mcts", 1).choose(state) == "take 2"
    assert reason.startswith("it won every time")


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

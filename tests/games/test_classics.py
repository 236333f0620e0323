"""The classics against work done elsewhere: exact answers, and OpenSpiel move for move."""

import random
import statistics
from fractions import Fraction
from itertools import permutations

import pyspiel
import pytest

import ruledeck
from ruledeck import paths
from ruledeck.bots import make_bot
from ruledeck.engine import Outcome


def stacked(size, top):
    """A shuffle that leaves these positions on top, the first topmost."""
    return Outcome("shuffle", (*(i for i in range(size) if i not in top), *reversed(top)))


def expected(state):
    """Each seat's mean score, then the mean number of moves, under uniformly random play."""
    if state.over:
        return [*map(Fraction, state.result.scores), Fraction(0)]
    branches = []
    for move in state.moves():
        branch = state.clone()
        branch.apply(move)
        branches.append(expected(branch))
    *scores, moves = (sum(column) / len(branches) for column in zip(*branches, strict=True))
    return [*scores, moves + 1]


def over_every_deal(game, size, dealt):
    deals = [
        expected(game.start(0, chance=[stacked(size, top)]))
        for top in permutations(range(size), dealt)
    ]
    return [str(sum(column) / len(deals)) for column in zip(*deals, strict=True)]


@pytest.mark.parametrize(
    ("players", "scores"), [(2, ["1/8", "-1/8"]), (3, ["15/64", "-3/64", "-3/16"])]
)
def test_kuhn_has_the_known_mean_scores(players, scores):
    game = ruledeck.load("kuhn", players=players)
    assert over_every_deal(game, players + 1, players)[:-1] == scores


def test_leduc_has_the_known_mean_scores_and_length():
    assert over_every_deal(ruledeck.load("leduc"), 6, 3) == ["-5/64", "5/64", "65/16"]


def test_hearts_has_the_known_averages():
    game, choices, deals = ruledeck.load("hearts"), random.Random(1), 3000
    totals, lengths = [], set()
    for seed in range(deals):
        state = game.start(seed)
        while not state.over:
            state.apply(choices.choice(state.moves()))
        totals.append(sum(state.result.scores))
        lengths.add(state.moves_made)
    assert lengths == {52, 64}
    assert set(totals) == {26, 78}
    moon_error = (0.0109 * 0.9891 / deals) ** 0.5
    assert totals.count(78) / deals == pytest.approx(0.0109, abs=3 * moon_error)
    assert statistics.mean(totals) / 4 == pytest.approx(6.642, abs=3 * 13 * moon_error)


def test_leduc_keeps_step_with_openspiel():
    ours, theirs = ruledeck.load("leduc"), pyspiel.load_game("leduc_poker")
    for seed in range(300):
        choices = random.Random(seed)
        cards = choices.sample(range(6), 3)
        state, peer = ours.start(0, chance=[stacked(6, cards)]), theirs.new_initial_state()
        while not peer.is_terminal():
            if peer.is_chance_node():
                peer.apply_action(cards.pop(0))
                continue
            legal = {
                peer.action_to_string(action).lower(): action for action in peer.legal_actions()
            }
            assert (state.player, state.moves()) == (peer.current_player(), list(legal))
            text = choices.choice(list(legal))
            state.apply(text)
            peer.apply_action(legal[text])
        assert list(state.result.scores) == peer.returns()


def test_hearts_keeps_step_with_openspiel():
    ours, theirs = ruledeck.load("hearts"), pyspiel.load_game("hearts")
    moons = 0
    for seed in range(400):
        choices, peer = random.Random(seed), theirs.new_initial_state()
        direction = seed % 4
        peer.apply_action(direction)
        order = choices.sample(range(52), 52)
        for card in order:
            peer.apply_action(card)
        # OpenSpiel numbers cards by rank and then suit, and deals them one to each seat in turn.
        top = [card % 4 * 13 + card // 4 for seat in range(4) for card in order[seat::4]]
        state = ours.start(0, chance=[Outcome("pick", (direction,)), stacked(52, top)])
        while not peer.is_terminal():
            legal = {peer.action_to_string(a).replace("T", "10"): a for a in peer.legal_actions()}
            moves = {move.words[1]: move for move in state.moves()}
            assert (state.player, sorted(moves)) == (peer.current_player(), sorted(legal))
            card = choices.choice(list(legal))
            state.apply(moves[card])
            peer.apply_action(legal[card])
        assert [26 - score for score in state.result.scores] == peer.returns()
        moons += state.result.ending == "moon"
    assert moons


@pytest.mark.parametrize(
    ("name", "bot"),
    [("spades", "steady"), ("euchre", "steady"), ("gin-rummy", "knocker")],
)
def test_the_scripted_bot_outscores_random_play(name, bot):
    game, lead = ruledeck.load(name, options={"deals": 2}), 0
    for seed in range(2):
        side, state = seed % 2, game.start(seed)
        bots = [make_bot(bot if n == side else "random", seed=seed, game=game) for n in range(2)]
        while not state.over:
            state.apply(bots[state.player % 2].choose(state))
        lead += state.result.scores[side] - state.result.scores[1 - side]
    assert lead > 0


@pytest.mark.parametrize(("cards", "action"), [((12, 25), "raise_to"), ((5, 13), "fold")])
def test_the_holdem_bot_reraises_with_aces_and_folds_seven_deuce(cards, action):
    game = ruledeck.load("holdem")
    state = game.start(0, chance=[stacked(52, cards)])
    state.apply("raise_to 8")
    assert make_bot("solid", seed=1, game=game).choose(state).action == action


def test_the_last_showdown_in_holdem_reads_the_same_after_the_shuffle():
    state = ruledeck.load("holdem").start(
        0, chance=[stacked(52, (12, 25, 0, 14, 38, 51, 11, 5, 19))]
    )
    for move in ["call", *["check"] * 7]:
        state.apply(move)
    (panel,) = (panel for panel in state.view(1).panels if panel.title == "Last showdown")
    assert panel.rows[0] == ("A: four of a kind, AC, AD, AH, AS, KC",)


@pytest.mark.parametrize(("name", "most"), [("kuhn", 40), ("crazy-eights", 50), ("hearts", 80)])
def test_the_classics_are_terse(name, most):
    rules = paths.bundled_games()[name].read_text().partition('\ntest "')[0]
    lines = [line for line in map(str.strip, rules.splitlines()) if line and line[0] != "#"]
    assert len(lines) < most

"""Where players choose unseen, `mcts` plays alike whether it is asked first or last."""

from collections import Counter

import pytest
from scipy.stats import chi2_contingency

from ruledeck.bots import make_bot
from ruledeck.engine import Inspector

# The last bid is turned up by the move that makes it.
BIDS = """
game "Bids"
players 2
kind Card:
    rank: Int
each player:
    zone hand: Card private = [Card(rank: r) for r in 1..5]
    zone bid: Card private
    zone spent: Card public
    var points = 0
action lay(card in me.hand): move card to me.bid
play:
    for prize in [3, 5, 1, 4, 2]:
        for p in players: offer p: lay
        for p in players: move p.bid to p.spent
        for p in players if p.spent.top.rank > left_of(p).spent.top.rank: p.points += prize
    finish "done": scores {p: p.points for p in players}
modify standing(p): 2 * p.points + sum(card.rank for card in p.hand)
"""

LOWEST_UNIQUE = """
game "Lowest unique number"
players 3
each player:
    var n private in 0..3 = 0
play:
    for p in players: p.n = choose(p, "Which?", 1..3, secret: true)
    let alone = [p for p in players if count(q for q in players if q.n == p.n) == 1]
    finish "shown": winners [p for p in alone if all(p.n <= q.n for q in alone)]
"""

# The hint must not make one seat expect a rock while the other expects anything.
KEEN_ON_ROCK = """
game "Keen on rock"
players 2
each player:
    var n = 0
action rock: me.n = 0
action paper: me.n = 1
action scissors: me.n = 2
play:
    let first = pick secretly players[0]: rock, paper, scissors
    let second = pick secretly players[1]: rock, paper, scissors
    perform first
    perform second
    finish "shown": winners [p for p in players if p.n == (left_of(p).n + 1) % 3]
modify interest(m) if m is rock: 100
"""


@pytest.mark.parametrize("text", [BIDS, LOWEST_UNIQUE, KEEN_ON_ROCK], ids=["bids", "three", "hint"])
def test_each_seat_of_a_symmetric_game_picks_alike(game_from, text):
    state, picks = game_from(text).start(0), []
    for seat in range(state.game.players):
        bots = (make_bot("mcts", 100 * seat + n, budget=24) for n in range(60))
        picks.append(Counter(bot.choose_index(state) for bot in bots))
        state.apply_index(0)
    table = [[own[index] for index in set().union(*picks)] for own in picks]
    assert chi2_contingency(table).pvalue > 0.01


def late_bid(game, face_down):
    """B is to answer A's card, with ranks 1, 2 and 4 left to each."""
    state = game.start(0)
    for rank in (3, 3, 5, 5, face_down):
        state.apply(f"lay Card {rank}")
    return state


def test_the_last_bidder_gets_a_new_guess_in_every_sample(game_from):
    draw = Inspector(late_bid(game_from(BIDS), 1)).sampler(1, seed=0, is_sealed=True)
    guesses = Counter()
    for _ in range(300):
        inspector = Inspector(draw())
        bid = next(zone for zone in inspector.zones() if zone.declared.name == "bid")
        guesses.update(piece.design.name for piece in inspector.contents(bid))
    assert set(guesses) == {"Card 1", "Card 2", "Card 4"}
    assert all(80 < times < 120 for times in guesses.values())


def test_the_last_bidder_learns_nothing_from_the_true_bid(game_from):
    game = game_from(BIDS)
    for seed in range(3):
        bot = make_bot("mcts", seed, budget=4)
        assert len({str(bot.choose(late_bid(game, rank))) for rank in (1, 2, 4)}) == 1

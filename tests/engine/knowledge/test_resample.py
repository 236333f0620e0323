"""`resample` against a judge that enumerates every history with the same information state."""

import random
from collections import Counter, defaultdict
from itertools import permutations, product

import pytest
from scipy.stats import chisquare

import ruledeck
from ruledeck.bots import make_bot
from ruledeck.engine import Inspector, Outcome
from ruledeck.engine.knowledge.sampling import sampler, search
from small_games import load

CARDS = """
kind Card:
    rank: Int
zone deck: Card hidden = [Card(r) for r in 1..4]
zone table: Card
each player:
    zone hand: Card private
action wait
"""
SHUFFLES = [[Outcome("shuffle", order)] for order in permutations(range(4))]
PICKS = [[Outcome("pick", (index,))] for index in range(4)]
TELL = '\n    offer players[0]: wait\n    finish "{secret}"\n'

# The rules, every run of chance, and the moves made before seat 0 is resampled. In each game all
# histories that look the same are equally likely, and the ending gives the secret away.
GAMES = {
    "a local": (CARDS + "play:\n    let secret = random(1..4)" + TELL, PICKS, 0),
    "a number read from a card": (
        CARDS
        + "play:\n    shuffle deck\n    let secret = deck.top.rank * 10 + deck.bottom.rank"
        + TELL,
        SHUFFLES,
        0,
    ),
    "a picked move": (
        CARDS
        + "action lay(_n in 1..3)\nplay:\n    let secret = pick secretly players[1]: lay"
        + TELL,
        [[]],
        1,
    ),
    "a made piece": (
        CARDS + "play:\n    let n = random(1..4)\n    let secret = create Card(n) in deck" + TELL,
        PICKS,
        0,
    ),
    "a variable with no range": (
        CARDS + "var secret hidden = 0\nplay:\n    secret = roll(4, seen_by: players[1])" + TELL,
        [[Outcome("roll", (face,))] for face in range(1, 5)],
        0,
    ),
    "two dice with a known sum": (
        CARDS
        + 'play:\n    let secret = random(1..4)\n    let other = random(1..4)\n    say "{secret + other}"'
        + TELL,
        [[*one, *other] for one, other in product(PICKS, PICKS)],
        0,
    ),
    "a comparison and then a card shown": (
        CARDS
        + 'play:\n    shuffle deck\n    say "{deck.top.rank > deck.bottom.rank}"\n    move deck.top to table\n'
        + "    let secret = [c.rank for c in deck]"
        + TELL,
        SHUFFLES,
        0,
    ),
    "a void": (
        CARDS
        + "action lead(c in me.hand if c.rank == 4 or not any(x.rank == 4 for x in me.hand)): move c to table\n"
        + "play:\n    shuffle deck\n    move top(deck, 2) to players[1].hand\n    offer players[1]: lead\n"
        + "    let secret = players[1].hand.top.rank"
        + TELL,
        SHUFFLES,
        1,
    ),
    "a hand that was looked at": (
        CARDS
        + "action hide(c in me.hand): move c to deck\n"
        + "play:\n    shuffle deck\n    move top(deck, 3) to players[1].hand\n    reveal players[1].hand\n"
        + "    offer players[1]: hide\n    let secret = deck.top.rank"
        + TELL,
        SHUFFLES,
        1,
    ),
    "decks that never mixed": (
        CARDS
        + "zone other: Card hidden = [Card(8), Card(9)]\n"
        + "play:\n    shuffle deck\n    shuffle other\n    move [deck.top, other.top] to players[1].hand\n"
        + "    let secret = sum(c.rank * c.rank for c in players[1].hand)"
        + TELL,
        [[*one, Outcome("shuffle", order)] for one in SHUFFLES for order in ((0, 1), (1, 0))],
        0,
    ),
}


def histories(game, chances, moves):
    """Every position after so many moves, by seat 0's information state."""
    states = [game.start(0, log=True, chance=chance) for chance in chances]
    for _ in range(moves):
        branches = [(state.clone(), index) for state in states for index in range(state.move_count)]
        for state, index in branches:
            state.apply_index(index)
        states = [state for state, _ in branches]
    alike = defaultdict(list)
    for state in states:
        alike[state.information_state(0)].append(state)
    return sorted(alike.values(), key=len)


def secret(state):
    state = state.clone()
    state.apply("wait")
    return state.result.ending


@pytest.mark.parametrize("is_exact", [True, False], ids=["by rejection", "by repair"])
@pytest.mark.parametrize("name", GAMES)
def test_samples_are_spread_as_the_histories_are(tmp_path, monkeypatch, name, is_exact):
    if not is_exact:
        monkeypatch.setattr(sampler, "THOROUGH", sampler.Effort(0, 1500, float("inf")))
    rules, chances, moves = GAMES[name]
    states = histories(load(tmp_path, rules), chances, moves)[-1]
    truth, count = Counter(map(secret, states)), 120
    samples = [states[0].resample(0, seed) for seed in range(count)]
    found = Counter(map(secret, samples))
    assert len(truth) > 1 and set(found) <= set(truth)
    expected = [count * truth[each] / len(states) for each in truth]
    assert chisquare([found[each] for each in truth], expected).pvalue > 0.001
    assert samples[0].information_state(0) == states[0].information_state(0)
    # What is really so makes no difference at all.
    assert {secret(state.resample(0, 7)) for state in states} == {secret(samples[7])}


@pytest.mark.parametrize(
    "name",
    [
        "a picked move",
        "a number read from a card",
        "a hand that was looked at",
        "decks that never mixed",
    ],
)
def test_a_large_tables_cheaper_sample_holds_no_secret(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sampler, "_LARGE_TABLE", 0)
    rules, chances, moves = GAMES[name]
    rules = rules.replace("play:\n", "play:\n    offer players[0]: wait\n")
    states = histories(load(tmp_path, rules), chances, moves + 1)[-1]
    truth = set(map(secret, states))
    for state in states[:: max(1, len(states) // 3)]:
        assert {secret(state.resample(0, seed)) for seed in range(70)} == truth


def test_a_variable_does_not_follow_a_card_through_a_shuffle(tmp_path):
    rules = (
        "use playing_cards\nzone pile: Card hidden = take(cards(Card), 4)\n"
        'var last: Card? = none\nvar note = ""\naction rest\nplay:\n    last = pile.top\n'
        '    note = "it was {pile.top}"\n    shuffle pile\n    offer players[0]: rest\n    finish "done"'
    )
    game = load(tmp_path, rules)
    (view,) = {game.start(seed).view(0) for seed in range(8)}
    assert [each.value for each in view.vars] == ["a card", "it was a card"]


def test_samples_of_a_hand_held_outward_fit_its_hints():
    game = ruledeck.load("co-op", players=2)
    state, bot = game.start(3), make_bot("careful", 3, game=game)
    for _ in range(6):
        state.apply(bot.choose(state))
    hand = state.resample(0, 1).view(None).players[0].zones[0].pieces
    hints = [(var.value, card.name) for card in hand for var in card.vars if var.value != "none"]
    assert len(hints) >= 3 and all(told in name for told, name in hints)


def test_no_sample_of_hearts_gives_a_player_a_suit_that_they_showed_out_of():
    state, choices = ruledeck.load("hearts").start(5), random.Random(5)
    voids, played = set(), []
    while len(played) < 32:
        seat, move = state.player, choices.choice(state.moves())
        if move.action == "play":
            played.append(str(move)[-1])
            led = played[(len(played) - 1) // 4 * 4]
            voids |= {(seat, led)} if played[-1] != led else set()
        state.apply(move)
    assert len(voids) >= 3
    deals = set()
    for seed in range(5):
        sample = state.resample(state.player, seed)
        hands = [[c.name for c in p.zones[0].pieces] for p in sample.view(None).players]
        assert not {(seat, card[-1]) for seat, hand in enumerate(hands) for card in hand} & voids
        assert sample.view(state.player) == state.view(state.player)
        deals.add(str([sorted(hand) for hand in hands]))
    assert len(deals) == 5


def test_a_long_game_of_secret_picks_is_still_guessed_at(tmp_path):
    rules = """
var last = 0
action lay(n in 1..3): last = n
action wait
play:
    repeat:
        let m = pick secretly players[1]: lay
        offer players[0]: wait
        perform m
"""
    state, choices = load(tmp_path, rules).start(1), random.Random(1)
    for _ in range(261):
        state.apply_index(choices.randrange(state.move_count))
    draw, picks = Inspector(state).sampler(0, 1), set()
    for sample in [*(state.resample(0, seed) for seed in range(3)), *(draw() for _ in range(9))]:
        sample.apply("wait")
        picks.add(sample.view(0).vars[0].value)
    assert len(picks) > 1


def test_a_sample_does_not_depend_on_what_was_sampled_before():
    states = [ruledeck.load("crazy-eights").start(2) for _ in range(2)]
    for _ in range(12):
        states[0].resample(0, 1)
        for state in states:
            state.apply_index(0)
    assert states[0].resample(0, 3).view(None) == states[1].resample(0, 3).view(None)


def test_where_no_position_is_found_the_secret_is_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_MOST_WORK", 200)
    rules = CARDS + 'play:\n    let secret = random(1..9999)\n    say "{secret * 2}"' + TELL
    game = load(tmp_path, rules)
    assert {secret(game.start(seed).resample(0, 1)) for seed in range(3)} == {"0"}
    made = load(tmp_path, rules.replace("    say", "    create Card(secret) in deck\n    say"))
    with pytest.raises(ruledeck.UsageError, match="no other position"):
        made.start(1).resample(0, 1)

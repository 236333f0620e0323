"""The learned bot finds a planted answer, knows only what its seat does, and trains repeatably."""

import json
import pickle
from collections import Counter
from random import Random

import numpy as np
import pytest

import ruledeck
from ruledeck.bots import Policy, cached_policy, habits, make_bot, policy_for
from ruledeck.bots.learning import cache, selfplay, stalling, training
from ruledeck.bots.learning.batch import Batch
from ruledeck.engine import Inspector, listed_facts
from ruledeck.stats import Lineup, simulate
from ruledeck.workers import Workers

# The right door depends on the lamp. Only the ending tells, so there is no `standing`.
LAMP = """
game "Lamp"
players 2
option rounds = 5
var lamp LEVEL = false
each player:
    var points hidden = 0
action left: me.points += 1 if lamp else 0
action right: me.points += 0 if lamp else 1
action nap
play:
    repeat rounds times:
        for p in players:
            lamp = random([true, false])
            offer p: left, right, nap
    finish "done": scores {p: p.points for p in players}
"""
LIT = LAMP.replace("LEVEL", "public")
BONUS = """
action feast: me.points += 2
replace play:
    repeat rounds times:
        for p in players: offer p: left, right, nap, feast
    finish "done": scores {p: p.points for p in players}
"""


def positions(game, count, seed=0):
    bot, found = make_bot("random", seed), []
    while len(found) < count:
        state = game.start(seed + len(found))
        while state.move_count and len(found) < count:
            if state.move_count > 1:
                found.append(state.clone())
            state.apply(bot.choose(state))
    return found


def chance_of(policy, state, move):
    return policy.weights(state)[state.index_of(move)]


def chance_of_right_door(game, policy):
    chances = [
        chance_of(policy, state, "left" if state.view(None).vars[0].value == "true" else "right")
        for state in positions(game, 100)
    ]
    return sum(chances) / len(chances)


@pytest.mark.parametrize(("level", "least", "most"), [("public", 0.85, 1), ("hidden", 0.35, 0.6)])
def test_it_learns_from_what_it_sees_and_nothing_else(game_from, level, least, most):
    """The advice names the right door, and must be of no use while the lamp is hidden."""
    advice = "modify interest(m): 1000 if m is left and lamp else 10\n" * (level == "hidden")
    game = game_from(LAMP.replace("LEVEL", level) + advice)
    assert least <= chance_of_right_door(game, policy_for(game, moves=40_000)) <= most


def test_it_learns_a_solo_game(game_from):
    text = LIT.replace("players 2", "players 1").replace(
        "scores {", "winners players if players[0].points >= 4 else [], scores {"
    )
    game = game_from(text)
    lineup = Lineup(("learned",), policy=policy_for(game, moves=40_000))
    assert simulate(game, 50, lineup).tally.wins(0) >= 40 > 10 >= simulate(game, 50).tally.wins(0)


def weighing_everything(state):
    """A policy with a weight of its own for each feature of this decision."""
    seen, random = Inspector(state).observation(), Random(0)
    every = [trait for own in (*seen.facts, *seen.traits) for trait in own]
    return Policy({
        subject: {feature: random.randrange(100) for trait in every for feature in trait.features}
        for subjects in seen.subjects
        for subject in subjects
    })  # fmt: skip


def described(state):
    seen = Inspector(state).observation()
    traits = [[(trait.features, trait.interest) for trait in own] for own in seen.traits]
    return sorted(fact.features for fact in listed_facts(seen)), seen.subjects, traits


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("cpu", "harddrive", "netwar", "terminal01", "hearts", "leduc")),
        ("windows93", {"face_down": "secret"}),
    ],
)
def test_features_and_weights_are_the_same_in_every_deal_that_the_seat_might_face(name, options):
    game = ruledeck.load(name, options=options)
    differed = 0
    for number, state in enumerate(positions(game, 60)[::12]):
        other = state.resample(state.player, number)
        differed += other.view(None) != state.view(None)
        assert described(other) == described(state)
        policy = weighing_everything(state)
        assert policy.weights(other) == policy.weights(state)
    assert differed


def test_it_sees_the_suits_in_its_hand_and_the_entries_of_a_map(game_from):
    game = game_from("""
game "Prices"
players 2
enum Suit: red, blue
kind Card:
    suit: Suit
    number: Int
var price = {red: 2, blue: 0}
zone deck: Card hidden = [Card(suit: s, number: n) for s in Suit for n in 1..20]
each player:
    zone hand: Card private
action call(suit in Suit, other in Suit)
play:
    move [c for c in deck if c.suit == blue and c.number < 3] to players[0].hand
    move [c for c in deck if c.suit == red] to players[1].hand
    offer players[0]: call
""")
    seen = Inspector(game.start(0)).observation()
    facts = Counter(feature for fact in listed_facts(seen) for feature in fact.features)
    assert {fact: n for fact, n in facts.items() if "red" in fact or "blue" in fact} == {
        "a card in my hand has the suit blue": 2,
        "the price's red is at least 1": 1,
        "the price's red is at least 2": 1,
    }
    assert seen.subjects[1] == ("call", "call red blue")


SECRETS = """
game "Secrets"
players 2
kind Card:
    number: Int
    var mark hidden = 0
kind High is Card:
    while this in deck: modify boost: it + 50
record Bid:
    on: Card
kind Note:
    about: Card
zone deck: Card hidden = [Card(number: 1), High(number: 90)]
zone box: Card hidden
zone shown: Card public = [Card(number: 0)]
zone notes: Note public
var chosen: Card? = none
var code hidden = 0
var filed: Map of Int to Card = {}
var rated: Map of Card to Int = {}
var bids: List of Bid = []
def boost = 1
action open(given: Int, card in box)
action wait
play:
    shuffle deck
    move deck.top to box
    chosen = box.top
    filed[1] = box.top
    rated[box.top] = 1
    bids = [Bid(box.top)]
    code = box.top.number
    shown.top.mark = code
    create Note(about: box.top) in notes
    offer players[0]: open(code), wait
    finish "done"
"""


@pytest.mark.parametrize(
    "read",
    [
        "box.top.number", "chosen.number", "code", "shown.top.mark", "m.card.number", "m.given",
        "notes.top.about.number", "boost", "count([c for c in box if c is High])",
        "count([c for c in every(High) if c in box])", "position(every(Card), box.top)",
        "filed[1].number", "sum(c.number for c in rated)", "bids[0].on.number",
    ],
)  # fmt: skip
def test_advice_cannot_pass_a_secret_on(game_from, read):
    game = game_from(f"{SECRETS}modify interest(m) if m is open: {read}\n")
    states = [game.start(seed) for seed in range(8)]
    assert len({tuple(Inspector(state).hints().interests(state, [0])) for state in states}) == 2
    assert all(described(state) == described(states[0]) for state in states)


def test_advice_may_count_hidden_cards(game_from):
    game = game_from(f"{SECRETS}modify interest(m) if m is open: 30 * count(box)\n")
    assert Policy().weights(game.start(0)) == pytest.approx([0.75, 0.25], abs=0.001)


def test_advice_that_fails_for_one_move_still_counts_for_the_others(game_from):
    advice = (
        "modify interest(m): 30 if m is left else 60 if m is nap else [1][players[0].seat + 5]\n"
    )
    weights = Policy().weights(game_from(LIT + advice).start(0))
    assert weights == pytest.approx([0.3, 0.1, 0.6], abs=0.001)


def test_moves_are_drawn_by_their_weights(game_from):
    state = game_from(LIT).start(0)
    policy = Policy({"left": {"always": 1099}})  # three times as likely
    assert policy.weights(state) == pytest.approx([0.6, 0.2, 0.2], abs=0.001)
    bot = make_bot("learned", 1, policy=policy)
    picks = Counter(str(bot.choose(state)) for _ in range(1000))
    assert 550 < picks["left"] < 650 and 150 < picks["nap"] < 250


def test_it_picks_less_firmly_in_an_unusually_long_game(game_from):
    endless = "action left\naction right\nplay:\n    repeat: offer players[0]: left, right\n"
    state = game_from(f'game "G"\nplayers 2\n{endless}').start(0)
    policy = pickle.loads(pickle.dumps(Policy({"left": {"always": 2773}}, usual_length=2)))
    odds = []
    for _ in range(10):
        left, right = policy.weights(state)
        odds.append(round(left / right))
        state.apply("left")
    assert [odds[moves] for moves in (0, 2, 4, 8, 9)] == [16, 16, 4, 2, 2]


def test_the_number_of_workers_makes_no_difference(game_from):
    game = game_from(LIT)
    with Workers(1) as one, Workers(2) as two:
        alone, shared = (training.train([game], Policy(), 6000, each) for each in (one, two))
    assert alone == shared == pickle.loads(pickle.dumps(alone))
    assert alone.table


def test_the_cache_goes_by_what_bears_on_play(game_from):
    policy = policy_for(game_from(LIT))
    padded = f'# A note.\n{LIT}\ntest "starts": expect not over\nbot lazy:\n    prefer nap\n'
    assert cached_policy(game_from(padded)) == policy
    assert cached_policy(game_from(LIT.replace("+= 1", "+= 2"))) is None
    assert cached_policy(game_from(LIT, options={"rounds": 2})) is None


@pytest.mark.parametrize(
    "damage", ["", "[", "[]", '{"moves": 1, "length": 1, "weights": {"nap": {"always": "x"}}}']
)
def test_a_damaged_file_is_trained_again(game_from, damage):
    game = game_from(LIT)
    policy = policy_for(game, moves=500)
    path = cache.path_for([game], 500)
    path.write_text(damage)
    assert policy_for(game, moves=500) == policy
    assert json.loads(path.read_text())["weights"] == policy.table


def test_a_cache_that_cannot_be_written_does_no_harm(game_from, tmp_path):
    (tmp_path / "cache").write_text("a file, where a folder should be")
    state = game_from(LIT).start(0)
    assert make_bot("learned", 1).choose(state) in state.moves()


def test_an_interrupted_training_is_not_kept(game_from):
    game = game_from(LIT)
    with Workers(1) as workers:
        policy_for(game, workers=workers, progress=lambda played, _: played and workers.interrupt())
    assert cached_policy(game) is None


def test_a_variant_starts_from_its_base_and_one_policy_serves_both(game_from):
    base, variant = game_from(LIT), game_from(LIT, BONUS)
    start, totals = policy_for(base, moves=60_000), set()
    policy = policy_for(base, variant, moves=60_000, progress=lambda _, total: totals.add(total))
    assert totals == {15_000} and policy.moves > start.moves
    assert chance_of_right_door(base, policy) > 0.85
    state = variant.start(0)
    assert chance_of(policy, state, "feast") > 0.5


def test_its_habits_call_an_unnamed_piece_by_its_kind(game_from):
    game = game_from("""
game "Tokens"
players 1
kind Token:
    special: Bool = false
zone pool: Token public = [Token(), Token(special: true)]
action take(token in pool)
play:
    offer players[0]: take
    finish "done"
""")
    moves = {habit.move for habit in habits(game, Policy(), Workers(1))}
    assert {"take Token", "take Token true"} <= moves


def test_its_habits_name_the_move_and_the_circumstance(game_from):
    game = game_from(LIT)
    policy = Policy(
        {"nap": {"always": -9000}, "left": {"always": -5000, "the lamp is true": 10_000}}
    )
    found = {habit.move: habit for habit in habits(game, policy, Workers(1))}
    assert found["nap"].share < 0.01 and found["nap"].by_chance == pytest.approx(1 / 3)
    when = found["left"].circumstance
    assert when.fact == "the lamp is true" and when.share > 0.99 > 0.01 > when.otherwise
    state = next(each for each in positions(game, 20) if chance_of(policy, each, "left") > 0.9)
    assert "the lamp is true" in make_bot("learned", 1, policy=policy).suggest(state).reason


@pytest.mark.parametrize(
    "play",
    [
        'finish "at once"',
        "assert false",
        "repeat: offer players[0]: nap",
        "repeat: offer players[0]: nap, left",
    ],
)
def test_training_ends_whatever_the_game_does(game_from, play):
    game = game_from(LIT, f"replace play:\n    {play}")
    policy_for(game, moves=100)
    assert cache.path_for([game], 100).exists()


def test_a_wrong_budget_is_explained(game_from, monkeypatch):
    monkeypatch.setenv("RULEDECK_TRAINING_MOVES", "many")
    with pytest.raises(ruledeck.UsageError, match="RULEDECK_TRAINING_MOVES is a whole number"):
        policy_for(game_from(LIT))


def test_training_scores_answers_as_the_policy_does_and_has_their_gradient():
    game = ruledeck.load("crazy-eights")
    task = selfplay.Task(Policy(), "seed", moves=1, games=1)
    batch = Batch([selfplay.play(game, task)])
    random = np.random.default_rng(0)
    weights = random.integers(-200, 200, len(batch.names))
    table = {}
    for (subject, feature), weight in zip(batch.names, weights.tolist(), strict=True):
        table.setdefault(subject, {})[feature] = weight

    class Watcher(Policy):
        """Plays the same game again, noting what the other policy makes of each decision."""

        def scores(self, seen):
            own = Policy(table).scores(seen)
            expected.extend(score - sum(own) / len(own) for score in own)
            return super().scores(seen)

    expected = []
    selfplay.play(game, selfplay.Task(Watcher(), "seed", moves=1, games=1))
    assert batch.scores(weights) == pytest.approx(expected, abs=0.01)
    amounts = batch.chances * batch.scores(random.normal(size=len(weights)))
    assert batch.gradient(amounts) @ weights == pytest.approx(amounts @ expected, rel=1e-4)


def test_it_folds_to_save_its_stake(game_from):
    game = game_from("""
game "Long odds"
players 2
action call:
    let die = roll(6)
    let gain = 5 if die == 6 else -5
    finish "shown": scores {players[0]: gain, players[1]: -gain}
action fold: finish "folded": scores {players[0]: -2, players[1]: 2}
play: offer players[0]: call, fold
""")
    assert chance_of(policy_for(game, moves=90_000), game.start(0), "fold") > 0.8


TUG = """
game "Tug"
players 2
var holder = players[0]
var work = 0
modify standing(p): 10 if p == holder else 0
action grab: holder = me
action toil: work += 1
play:
    repeat 15 times:
        for p in players:
            offer p: grab, toil
            if work >= 4: finish "done": winners [holder]
    finish "round limit": winners [holder]
"""


def test_it_does_not_learn_to_drag_a_game_out_to_its_limit(game_from, monkeypatch):
    """Grabbing is always the better move at once, and never ends the game."""

    def share_at_limit():
        lineup = Lineup(("learned",), policy=training.train([game], Policy(), 25_000, Workers(1)))
        return simulate(game, 100, lineup).tally.endings["round limit"] / 100

    game = game_from(TUG)
    monkeypatch.setattr(selfplay, "_CUT_SHORT_PENALTY", 0)
    assert share_at_limit() < 0.12
    monkeypatch.setattr(stalling, "_STALLING_SHARE", 2)
    assert share_at_limit() > 0.5


def test_after_a_stall_it_goes_back_to_where_it_began_and_takes_shorter_steps(
    game_from, monkeypatch
):
    policies = []

    def spy(self, policy, episodes):
        policies.append(policy)
        return fallback(self, policy, episodes)

    fallback = stalling.StallGuard.fallback
    monkeypatch.setattr(stalling.StallGuard, "fallback", spy)
    monkeypatch.setattr(stalling, "_SOUND_SHARE", -1)  # so that only a trial can find a fallback
    monkeypatch.setattr(selfplay, "_CUT_SHORT_PENALTY", 0)
    game = game_from(TUG)
    training.train([game], Policy(), 25_000, Workers(1))
    sizes = [sum(abs(w) for row in each.table.values() for w in row.values()) for each in policies]
    again = policies.index(Policy(), 1)
    assert 0 < sizes[again + 1] < sizes[1] / 3


def games_of(count, cut_short, has_stranger=False):
    return [
        selfplay.Episode(has_stranger=has_stranger, is_cut_short=number < cut_short)
        for number in range(count)
    ]


def test_a_start_that_stalls_too_is_no_fallback_and_is_tried_once():
    trials = iter([games_of(20, 5)] * 10)
    guard, later = stalling.StallGuard(Policy(), trials), Policy(moves=1)
    assert [guard.fallback(later, games_of(100, 50)) for _ in range(3)] == [None] * 3
    assert guard.final(later) is later
    assert len(list(trials)) == 8


def test_games_against_a_random_player_are_not_stalling():
    guard, first, later = stalling.StallGuard(Policy(), []), Policy(moves=1), Policy(moves=2)
    assert guard.fallback(first, games_of(100, 0) + games_of(50, 50, has_stranger=True)) is None
    assert guard.fallback(later, games_of(100, 50)) is first

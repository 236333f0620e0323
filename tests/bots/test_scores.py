"""Play's short cuts give the scores that the features define, and pass no secret on."""

from math import exp
from random import Random

import pytest

import ruledeck
from ruledeck.bots import Policy
from ruledeck.engine import Hints, Inspector, is_move, listed_facts
from ruledeck.engine.observe.observer import by_seat
from ruledeck.engine.observe.viewpoint import listed
from ruledeck.engine.optimize.optimizer import WARM_UP

DECISIONS = 2 * WARM_UP  # so that the advice is compiled half way


def fresh_observation(state):
    """By an observer that has seen no other position."""
    return by_seat(state.game._program, listed)[state.player].observe(state._machine)


def weighed(seen):
    """For each answer, the subjects and features whose weights count."""
    for subjects, traits in zip(seen.subjects, seen.traits, strict=True):
        pairs = [(trait.subject, trait) for trait in traits]
        pairs += [(subject, fact) for subject in subjects for fact in listed_facts(seen)]
        yield [(subject, feature) for subject, trait in pairs for feature in trait.features]


def expected_chances(seen, table):
    odds = []
    for pairs, traits in zip(weighed(seen), seen.traits, strict=True):
        total = sum(table[subject][feature] for subject, feature in pairs)
        interest = next((trait.interest for trait in traits if trait.interest is not None), 10)
        odds.append(max(interest, 0.1) * exp(total / 1000))
    return [each / sum(odds) for each in odds]


def decisions(game):
    """The same ones on the tree walk and with the optimiser."""
    random, found = Random(0), []
    while len(found) < DECISIONS:
        state = game.start(len(found))
        while state.move_count and len(found) < DECISIONS:
            if state.move_count > 1:
                found.append(state.clone())
            state.apply_index(random.randrange(state.move_count))
    return found


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("cpu", "harddrive", "netwar", "terminal01", "euchre", "duel")),
        ("windows93", {"face_down": "secret"}),
    ],
)
def test_play_scores_a_move_as_the_plain_sum_of_its_features_weights(name, options):
    """One policy meets every position, so whatever it keeps from the last must not mislead it."""
    game, random, table = ruledeck.load(name, options=options), Random(0), {}
    seen = [*map(fresh_observation, decisions(game.configured(optimize=False))[::4])]
    for subject, feature in (pair for each in seen for pairs in weighed(each) for pair in pairs):
        table.setdefault(subject, {}).setdefault(feature, random.randrange(-200, 200))
    policy = Policy(table)
    played = [policy.weights(state) for state in decisions(game)][::4]
    for chances, each in zip(played, seen, strict=True):
        assert chances == pytest.approx(expected_chances(each, table), rel=0.002)


@pytest.mark.parametrize("name", ["netwar", "terminal01", "windows93"])
def test_compiled_hints_keep_no_result_from_one_position_to_the_next(name):
    def told(game):
        hints = Hints(game)
        return [
            (hints.standings(state), hints.interests(state, range(state.move_count)))
            for state in decisions(game)
        ]

    game = ruledeck.load(name)
    assert told(game) == told(game.configured(optimize=False))


def test_it_notices_a_change_to_a_piece_that_has_not_moved(game_from):
    game = game_from("""
game "Claim"
players 1
kind Card:
    var side: Player? = none
zone field: Card public = [Card()]
action wait
action leave
play:
    offer players[0]: wait, leave
    field.top.side = players[0]
    offer players[0]: wait, leave
""")
    policy = Policy({"wait": {"the number in the field whose side is me is at least 1": 1099}})
    state = game.start(0)
    assert policy.weights(state) == [0.5, 0.5]
    state.apply("wait")
    assert policy.weights(state) == pytest.approx([0.75, 0.25], abs=0.001)


SECRETS = """
game "Secrets"
players 2
kind Card:
    number: Int
    var mark hidden = 0
    var partner: Card? = none
kind High is Card:
    while this in deck: modify boost: it + 50
zone deck: Card hidden = [Card(number: 1), High(number: 90)]
zone box: Card hidden
zone shown: Card public = [Card(number: 7)]
var chosen: Card? = none
var code hidden = 0
var notes: List of Int hidden = []
var slots: Map of Int to Card = {}
var tallies: Map of Card to Card = {}
each player:
    var bid private = 0
def boost = 1
def number_in(p: Player) = sum(card.number for card in box if card.number > p.seat - 5)
action open(card in box)
action show(card in shown, other in box)
action tell(given: Int)
action wait
play:
    shuffle deck
    move deck.top to box
    chosen = box.top
    code = box.top.number
    notes = [n for n in 2..code]
    players[1].bid = code
    slots[0] = box.top
    tallies[box.top] = shown.top
    shown.top.mark = code
    shown.top.partner = box.top
    offer players[0]: ACTION, wait
    finish "done"
"""


@pytest.mark.parametrize(
    ("action", "read"),
    [
        ("open", "box.top.number"),
        ("open", "[box, shown][0].top.number"),
        ("open", "number_in(m.actor)"),
        ("open", "chosen.number"),
        ("open", "code"),
        ("open", "boost"),
        ("open", "shown.top.mark"),
        ("open", "shown.top.partner.number"),
        ("open", "m.card.number"),
        ("open", "count(notes)"),
        ("open", "slots[0].number"),
        ("open", "sum(card.number for card in tallies)"),
        ("open", "1 if empty(notes) else 90"),
        ("open", "players[1].bid"),
        ("open", "1 if chosen is High else 90"),
        ("show", "m.other.number"),
        ("tell(code)", "m.given"),
    ],
)
def test_advice_cannot_pass_a_secret_on_in_play(game_from, action, read):
    hint = f"modify interest(m) if m is {action.partition('(')[0]}: {read}\n"
    game, policy = game_from(SECRETS.replace("ACTION", action) + hint), Policy()
    states = [game.start(seed) for seed in range(DECISIONS)]
    told = {tuple(Inspector(s).hints().interests(s, [0])) for s in states}
    assert len(told) == 2
    assert len({tuple(policy.weights(state)) for state in states}) == 1


def test_simple_advice_reads_what_is_known_and_counts_what_is_not(game_from):
    hint = "modify interest(m) if m is open: 4 * shown.top.number + 2 * count(box)\n"
    game, policy = game_from(SECRETS.replace("ACTION", "open") + hint), Policy()
    for seed in range(DECISIONS):
        assert policy.weights(game.start(seed)) == pytest.approx([0.75, 0.25], abs=0.001)


WIDE = """
game "Wide"
players 1
action go(n in 1..3)
modify interest(m) if m is go: [500, 10, 9][m.n - 1]
play:
    offer players[0]: go
"""


def test_a_long_shot_is_judged_by_its_action_and_its_interest_alone(game_from):
    state = game_from(WIDE).start(0)
    assert Policy().weights(state) == pytest.approx([500 / 519, 10 / 519, 9 / 519], rel=0.002)
    doubled = Policy({"go": {"n is at least 2": 693}})
    assert doubled.weights(state) == pytest.approx([500 / 529, 20 / 529, 9 / 529], rel=0.002)
    doubled = Policy({"go": {"its interest is far below another move's": 693}})
    assert doubled.weights(state) == pytest.approx([500 / 528, 10 / 528, 18 / 528], rel=0.002)


def test_a_long_shot_cannot_pass_a_secret_on(game_from):
    hints = "modify interest(m): m.card.number if m is open else 100000\n"
    game, policy = game_from(SECRETS.replace("ACTION", "open") + hints), Policy()
    assert len({tuple(policy.weights(game.start(seed))) for seed in range(DECISIONS)}) == 1


@pytest.mark.parametrize("weight", [2**31 - 1, 1 - 2**31])
def test_it_picks_by_scores_of_any_size(game_from, weight):
    state = game_from(WIDE.replace("500, 10, 9", "1, 1, 1")).start(0)
    policy = Policy({"go": {"n is at least 1": weight, "n is 2": 50_000}})
    assert {policy.pick(state, luck) for luck in (0.01, 0.5, 0.99)} == {1}


@pytest.mark.parametrize("name", ["cpu", "harddrive", "netwar", "terminal01", "windows93"])
def test_a_books_advice_never_runs_out_of_steps_or_breaks_when_compiled(name):
    """Either would go unseen, as advice that fails counts as none."""
    game, policy, random = ruledeck.load(name, players=2), Policy(), Random(0)
    state, advised = game.start(0), []
    while len(advised) < 10 * WARM_UP:
        seen = Inspector(state).observation()
        if is_move(Inspector(state).answers[0]):
            advised.append(all(own[0].interest is not None for own in seen.traits))
        state.apply_index(policy.pick(state, random.random()))
        state = state if state.move_count else game.start(len(advised))
    assert sum(advised) > 0.97 * len(advised)

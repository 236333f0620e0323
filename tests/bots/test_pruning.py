"""In a long game, training keeps the topics that bear on play and drops the rest."""

import pytest

from ruledeck.bots import Policy
from ruledeck.bots.learning import training
from ruledeck.bots.policy import chances, from_text
from ruledeck.engine import Inspector
from ruledeck.workers import Workers

MOVES = 100_000

# The sign says which door pays, and a card's worth is in a variable. The weather and the dust mean
# nothing.
DOORS = """
game "Doors"
players 2
option rounds = 10
kind Card:
    var worth = 0
kind Stone:
    var dust = 0
zone row: Card public = [Card(), Card()]
zone heap: Stone public = [Stone(), Stone()]
var sign = 0
var weather = 0
each player:
    var points hidden = 0
modify standing(p): p.points
action left: me.points += 2 if sign < 3 else 0
action right: me.points += 0 if sign < 3 else 2
action take(card in row): me.points += card.worth
action kick(stone in heap)
play:
    repeat rounds times:
        for p in players:
            sign = roll(4)
            weather = roll(20)
            for card in row: card.worth = roll(3)
            for stone in heap: stone.dust = roll(9)
            offer p: left, right
            offer p: take, kick
    finish "done": scores {p: p.points for p in players}
"""
NOISE = {"the weather", "the state of stone in kick"}


def trained(game, start=None, moves=MOVES):
    return training.train([game], start or Policy(), moves, Workers(1))


def decisions(game):
    for seed in range(20):
        state = game.start(seed)
        yield state.clone()
        state.apply("left")
        yield state


def test_it_drops_what_means_nothing_and_still_plays_by_the_rest(game_from):
    game = game_from(DOORS)
    policy = trained(game)
    assert policy.ignored >= NOISE
    assert not policy.ignored & {"the sign", "the state of card in take"}
    features = {feature for row in policy.table.values() for feature in row}
    assert not [each for each in features if "weather" in each or "dust" in each]
    for state in map(game.start, range(20)):
        sign = int(state.view(None).vars[0].value)
        assert policy.weights(state)[state.index_of("left" if sign < 3 else "right")] > 0.8
    # Play skips the ignored topics, while an observation still lists them.
    for state in decisions(game):
        seen = Inspector(state).observation()
        assert policy.weights(state) == pytest.approx(chances(policy.scores(seen)))
    assert from_text(policy.text).ignored == policy.ignored


def test_the_topics_of_a_decision_do_not_depend_on_earlier_ones(game_from):
    """Or what is dropped would depend on which worker had played which game."""
    state = game_from(DOORS).start(0)
    first, earlier = Inspector(state).observation().topics, state.clone()
    state.apply("left")
    assert "the state of stone in kick" in Inspector(state).observation().topics
    assert Inspector(earlier).observation().topics == first


def test_a_short_game_keeps_every_topic(game_from):
    assert not trained(game_from(DOORS.replace("rounds = 10", "rounds = 2"))).ignored


def test_a_short_training_keeps_every_topic(game_from):
    assert not trained(game_from(DOORS), moves=8000).ignored


def test_training_on_from_a_policy_ignores_what_it_did_and_no_more(game_from):
    start = Policy(moves=1, ignored=["the sign"])
    policy = trained(game_from(DOORS), start, moves=8000)
    features = {feature for row in policy.table.values() for feature in row}
    assert policy.ignored == {"the sign"}
    assert "the weather is at least 2" in features
    assert not [each for each in features if "sign" in each]


def test_a_policy_from_before_topics_were_dropped_still_opens():
    assert from_text('{"moves": 1, "length": 0, "weights": {}}') == Policy(moves=1)

"""Each seat's events hold what it saw, and nothing else."""

from itertools import permutations

import pytest

import ruledeck
from ruledeck import events
from ruledeck.engine import Outcome
from small_games import load

HANDS = """
players 3
kind Card:
    rank: Int
each player:
    zone hand: Card private = [Card(me.seat * 10 + r) for r in 1..3]
action wait
"""


def texts(state, seat):
    return [event.text for event in state.log(seat)]


def names(state, seat, holder):
    return [piece.name for piece in state.view(seat).players[holder].zones[0].pieces]


@pytest.mark.parametrize(
    ("name", "cards", "dealt", "count"), [("kuhn", 3, 2, 12), ("leduc", 6, 3, 936)]
)
def test_poker_has_its_known_number_of_information_states(name, cards, dealt, count):
    game, found = ruledeck.load(name), set()
    for top in permutations(range(cards), dealt):
        order = (*(card for card in range(cards) if card not in top), *top)
        pending = [game.start(0, log=True, chance=[Outcome("shuffle", order)])]
        while pending:
            state = pending.pop()
            if not state.over:
                found.add(state.information_state(state.player))
            for index in range(state.move_count):
                pending.append(state.clone())
                pending[-1].apply_index(index)
    assert len(found) == count


def test_events_need_the_log():
    with pytest.raises(ruledeck.UsageError, match="log=True"):
        ruledeck.load("kuhn").start(1).events(0)


def test_a_quiet_variable_is_an_event_but_no_sentence(tmp_path):
    state = load(
        tmp_path, "var n quiet = 0\naction wait\nplay:\n  n = 3\n  offer players[0]: wait"
    ).start(1, log=True)
    assert events.Changed(None, "n", 0, 3, True) in state.events(1) and texts(state, 1) == []


def test_a_face_down_bid_does_not_show_where_in_the_hand_it_was(tmp_path):
    rules = "each player:\n  zone bid: Card private\naction lay(c in me.hand): move c to me.bid\n"
    game, seen = load(tmp_path, HANDS + rules + "play:\n  repeat: offer players[0]: lay"), set()
    for index in range(3):
        state = game.start(1, log=True)
        state.apply_index(index)
        seen.add((state.information_state(0), state.information_state(1)))
    assert len({own for own, _ in seen}) == 3 and len({other for _, other in seen}) == 1


def test_a_roll_is_seen_only_by_those_named(tmp_path):
    rules = "play:\n  let die = roll(1, seen_by: players[1])\n  offer players[0]: wait"
    state = load(tmp_path, HANDS + rules).start(1, log=True)
    assert [texts(state, seat) for seat in (0, 1)] == [["A d1 is rolled unseen"], ["A d1 shows 1"]]


def test_players_who_choose_at_once_learn_nothing_until_all_have(tmp_path):
    rules = """
var prize = 1
each player:
    var side = 0
action lay(n in 1..2): me.side = n
action grab:
    require "it is gone": prize > 0
    prize -= 1
play:
    offer players: lay, grab
    finish "shown"
"""
    game = load(tmp_path, rules)
    states = [game.start(1, log=True) for _ in range(2)]
    states[0].apply("lay 2")
    states[1].apply("grab")
    assert states[0].information_state(1) == states[1].information_state(1)
    for state in states:
        state.apply("grab")
    assert texts(states[0], 1)[:4] == [
        "A chooses in secret",
        "B: grab",
        "A: lay 2",
        "A's side rises from 0 to 2",
    ]
    assert "B's move is no longer possible" in texts(states[1], 0)
    assert states[1].view(0).vars[0].value == "0"


def test_an_outward_hand_is_seen_by_all_but_its_owner(tmp_path):
    rules = (
        HANDS.replace("private", "outward")
        + "each player:\n  var hat outward = 7\nplay: offer players[0]: wait"
    )
    state = load(tmp_path, rules).start(1)
    assert names(state, 0, 0) == [None] * 3 and names(state, 1, 0) == ["Card 1", "Card 2", "Card 3"]
    assert [len(state.view(seat).players[0].vars) for seat in range(3)] == [0, 1, 1]


@pytest.mark.parametrize("hook", ["", "var n = 0\nafter move(_, _, _): n += 1\n"])
@pytest.mark.parametrize(
    ("passed", "is_remembered"),
    [
        ("players[0].hand", True),
        ("sorted(c in players[0].hand by c.rank % 2)", True),
        ("take(players[0].hand, 2)", False),
    ],
)
def test_a_hand_that_is_passed_whole_is_remembered(tmp_path, hook, passed, is_remembered):
    play = f"play:\n  reveal players[0].hand\n  move {passed} to players[1].hand\n  offer players[0]: wait"
    seen = names(load(tmp_path, HANDS + hook + play).start(1), 2, 1)
    assert {name for name in seen if name} == (
        {"Card 1", "Card 2", "Card 3"} if is_remembered else set()
    )


def test_the_dj_protocol_leaves_no_picks_in_the_log():
    state = ruledeck.load("netwar", options={"dj_protocol": True}).start(1, log=True)
    seat, picks = state.player, []
    while "face down" in state.prompt and state.player == seat:
        picks.append(str(state.moves()[0]).partition("#")[0])
        state.apply_index(0)
    assert len(picks) > 5
    assert [text for text in texts(state, seat) if any(pick in text for pick in picks)] == []
    assert any(picks[0] in text for text in texts(state, None))


def test_cards_that_are_picked_and_moved_in_turn_are_told_together(tmp_path):
    rules = """
zone pile: Card public
play:
    repeat 3 times:
        let card = choose(players[0], "Which?", players[0].hand)
        move card to pile
    finish "done"
"""
    state = load(tmp_path, HANDS + rules).start(1, log=True)
    for move in ("Card 2", "Card 3", "Card 1"):
        state.apply(move)
    assert texts(state, 1)[:2] == [
        "A picks Card 2, Card 3 and Card 1",
        "They go from A's hand to the pile",
    ]

"""Levels of opponent."""

import pytest

from ruledeck.session import Setup

# The second seat moves first, and can win at once or hurt the first.
AMBUSH = """
action ambush is Main: finish "ambush": winners [me]
action jab is Main: left_of(me).points -= 5
modify standing(p): p.points
replace play:
    repeat:
        for p in reversed(players): turn(p)
"""


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_a_gentle_level_leaves_a_person_alone_until_they_have_had_a_turn(duel, play, level):
    game = duel(amended=AMBUSH).state.game
    endings = []
    for seed in range(12):
        session = Setup(["human", level], skips=True).new(game, seed)
        play(session)
        assert not session.state.over
        assert session.state.view(0).players[0].vars[-1].value == "0"
        play(session, "score 1")
        endings.append(session.state.over)
    assert any(endings)


def test_the_hard_level_takes_a_win_at_once(duel, play):
    play(session := duel("human,hard", AMBUSH))
    assert session.state.result.ending == "ambush"


def test_the_first_opponent_is_easy_unless_a_budget_is_given(duel):
    game = duel().state.game
    assert Setup().new(game, 1).seats.kinds == ("human", "easy")
    assert Setup(budget=5).new(game, 1).seats.kinds == ("human", "mcts")

"""Who sits where, handing one screen round, and what is kept from a seat."""

import re

import pytest

import ruledeck
from ruledeck import RuleError, UsageError
from ruledeck.session import HandOver, HotSeat, redacted_failure
from ruledeck.session.seats import Seats


def test_the_last_kind_fills_the_seats_left_over():
    seats = Seats([" MCTS", "human"], ruledeck.load("hearts"))
    assert seats.kinds == ("mcts", "human", "human", "human")
    assert seats.humans == (1, 2, 3)


@pytest.mark.parametrize(
    ("named", "problem"), [(["rondom"], "did you mean `random`"), (["human"] * 3, "but 2 play")]
)
def test_wrong_seats(named, problem):
    with pytest.raises(UsageError, match=problem):
        Seats(named, ruledeck.load("kuhn"))


@pytest.mark.parametrize("is_private", [True, False])
def test_the_screen_goes_to_whoever_is_asked(duel, play, folder, is_private):
    rules = folder / "duel.rules"
    if not is_private:
        rules.write_text(re.sub("hidden|private", "public", rules.read_text()))
    session, screen = duel(), HotSeat(viewer=0)
    play(session)
    assert screen.hand_over_due(session) is None
    play(session, "score 1")
    assert screen.hand_over_due(session) == HandOver(1, is_private)


def test_a_lone_person_gets_the_screen_at_once_and_bots_never(duel, play):
    session = duel("random,human")
    session.advance()
    assert HotSeat().hand_over_due(session) == HandOver(1, is_private=False)
    assert HotSeat(viewer=1).hand_over_due(session) is None
    assert HotSeat().hand_over_due(duel("random")) is None


def test_a_failure_names_only_the_cards_that_the_seat_knows(duel, play):
    session = duel(amended='before score: assert "{me.hand.top} v {left_of(me).hand.top}": false')
    with pytest.raises(RuleError) as failure:
        play(session, "score 1")
    own = session.state.view(0).players[0].zones[0].pieces[0].name
    assert f"{own} v a card" in redacted_failure(session.state, 0, failure.value)

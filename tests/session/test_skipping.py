"""Questions with one answer are played for a person, unless that would tell another something."""

import pytest

from ruledeck.session import Auto

# A turn is three moves, each followed by a window. Only the holder of the Badger can respond.
LONG_TURNS = """
replace phase turn(p: Player):
    repeat 3 times:
        offer p: score
        window(seats_after(p))
"""
BITE = """
action bite(card in me.hand) is Response:
    require "too weak": card.power == POWER
    move card to deck
"""


@pytest.fixture
def table(duel, play):
    def table(seats, amended):
        play(session := duel(seats, LONG_TURNS + amended, Auto.OFF, skips=True))
        return session

    return table


def who_is_asked(session, play, count):
    """Each scores 1 or declines."""
    asked = ""
    for _ in range(count):
        state = session.state
        asked += state.game.seats[state.player]
        play(session, "decline" if state.prompt else "score 1")
    return asked


def test_alone_a_person_is_asked_only_real_questions_and_told_of_the_rest(table, play):
    session = table("human,random", "")
    play(session, "score 1", "score 1", "score 1")
    assert session.state.prompt == ""
    assert session.recap(0).played_for_you == ("decline ×3",)
    assert session.undo().text == "score 1"


def test_a_window_that_everyone_knows_is_empty_is_skipped(table, play):
    assert who_is_asked(table("human", ""), play, 6) == "AAABBB"


@pytest.mark.parametrize("power", ["1", "2"])
def test_a_secret_window_is_asked_once_a_turn_whatever_the_hand(table, play, power):
    session = table("human", BITE.replace("POWER", power))
    assert who_is_asked(session, play, 12) == "ABAA" + "BABB" + "ABAA"


def test_another_question_in_the_turn_does_not_bring_the_window_back(table, play):
    asks_rival = 'after score:\n    offer left_of(me) "Hm?": nod, shrug\naction nod\naction shrug\n'
    session = table("human", BITE.replace("POWER", "9") + asks_rival)
    play(session, "score 1", "nod", "decline", "score 1", "nod")
    assert session.state.player == 0


def test_a_person_can_decline_once_and_be_asked_again(table, play):
    session = table("human", BITE.replace("POWER", "9"))
    play(session, "score 1")
    assert session.declines_for_turn
    session.play(1, "decline", once=True)
    assert who_is_asked(session, play, 4) == "ABAB"


def test_undo_takes_back_a_decline_for_the_turn(table, play):
    session = table("human", BITE.replace("POWER", "9"))
    play(session, "score 1", "decline")
    assert session.undo().text == "decline"
    session.play(1, "decline", once=True)
    assert who_is_asked(session, play, 2) == "AB"


def test_a_window_that_plainly_has_a_choice_is_asked_every_time(table, play):
    session = table("human", BITE.replace("POWER", "9") + "action shout is Response")
    assert who_is_asked(session, play, 6) == "ABABAB"


def test_against_bots_a_person_can_decline_the_rest_of_a_turn(table, play):
    session = table("human,random", 'action shout is Response\nrestrict shout "no": me.seat == 0')
    play(session, "score 1", "score 1", "score 1")
    session.decline_turn(0)
    play(session)
    assert (session.state.prompt, session.recap(0).played_for_you) == ("", ("decline ×2",))
    play(session, "score 1", "score 1", "score 1")
    assert session.state.prompt == "Respond?"

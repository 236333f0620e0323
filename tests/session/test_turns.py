"""The turn loop, as a server with a seat on each device would drive it."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from attrs import evolve

from ruledeck import IllegalMove, RuleError, UsageError
from ruledeck.session import Auto, BotTurn, StaleMove, Stop

TIMED = "set seconds = 10"


def moves_made(session):
    return [(step.seat, step.text) for step in session.history.played.steps if step.kind == "move"]


def told(events):
    return [event.text for event in events if event.kind == "move"]


def test_it_starts_the_game_and_waits_for_a_person(duel, capsys):
    session = duel("human,random")
    assert session.advance() is Stop.WAITING
    assert session.moves(0) == ["score 1", "score 2", "score 3", "gamble"]
    assert session.moves(1) == []
    assert capsys.readouterr() == ("", "")


def test_bots_alone_finish_and_alike_each_time(duel, play):
    one, other = duel("mcts,random"), duel("mcts,random")
    assert play(one) is play(other) is Stop.FINISHED
    assert one.state.result.ending == "twenty"
    assert moves_made(one) == moves_made(other)


def test_each_seat_has_its_own_automatic_declines(duel, play):
    session = duel(auto=Auto.OFF)
    session.seats.auto[1] = Auto.FORCED
    play(session, "score 1", "score 2")
    assert moves_made(session) == [(0, "score 1"), (1, "decline"), (1, "score 2")]
    assert session.moves(0) == ["decline"]


def test_a_move_out_of_turn_or_stale_or_illegal_changes_nothing(duel, play):
    session = duel()
    play(session)
    first = session.version
    play(session, "score 1", "score 1")
    before = session.state
    with pytest.raises(IllegalMove, match="it is A's move"):
        session.play(1, "score 1")
    with pytest.raises(StaleMove):
        session.play(0, "score 1", first)
    with pytest.raises(IllegalMove):
        session.play(0, "score 9")
    assert session.state is before
    session.play(0, "score 1", session.version)
    assert session.state is not before


def test_a_refusal_does_not_name_a_hidden_card(duel, play):
    session = duel()
    play(session)
    assert "bites" in session.state.refusals("grab B.hand[1]")[0].reason
    with pytest.raises(IllegalMove, match="something you cannot see"):
        session.play(0, "grab B.hand[1]")


def test_a_bots_turn_can_be_sent_to_another_process(duel):
    turn = duel("mcts").advance()
    assert pickle.loads(pickle.dumps(turn)).think().move == turn.think().move


def test_a_seat_cannot_time_another_out(duel, play):
    session = duel(amended=TIMED)
    play(session)
    with pytest.raises(IllegalMove, match="it is A's move"):
        session.play(1, "time out")


def test_a_bot_thinks_in_another_thread_while_the_session_changes(duel, play):
    session, undone = duel("human,mcts"), threading.Event()
    play(session)
    session.play(0, "score 1")
    turn = session.advance()
    with ThreadPoolExecutor(1) as pool:
        thinking = pool.submit(lambda: undone.wait() and turn.think())
        session.undo()
        undone.set()
    assert thinking.result().move == "decline"
    assert session.accept(thinking.result()) is None
    assert moves_made(session) == []


def test_a_decision_is_played_once(duel):
    session = duel("random")
    decision = session.advance().think()
    assert session.accept(decision) == decision.move
    assert session.accept(decision) is None
    assert moves_made(session) == [(0, decision.move)]


def test_a_hint_is_for_the_seat_to_move_and_is_not_played(duel, play):
    session = duel()
    play(session)
    assert session.hint(0).think().move in session.moves(0)
    assert moves_made(session) == []
    with pytest.raises(UsageError, match="not your move"):
        session.hint(1)


def test_bots_stop_at_the_move_limit(duel, play):
    session = duel("random", max_moves=3)
    assert play(session) is Stop.MOVE_LIMIT
    assert play(session) is Stop.HALTED
    assert len(moves_made(session)) == 3


def test_the_limit_counts_only_moves_in_a_row(duel, play):
    session = duel("human,random", max_moves=3)
    assert play(session, "score 1", "score 1", "score 1") is Stop.WAITING


def test_a_bots_failing_move_halts_the_game_until_an_undo(duel, play):
    session = duel("human,random", 'before decline: assert "no": players[0].points != 1')
    with pytest.raises(RuleError):
        play(session, "score 1")
    assert session.advance() is Stop.HALTED
    session.undo()
    assert play(session, "score 2") is Stop.WAITING


def test_a_persons_failing_move_leaves_them_to_choose_again(duel, play):
    session = duel(amended="before score: divisor = 0")
    with pytest.raises(RuleError, match="by zero"):
        play(session, "score 1")
    assert play(session, "gamble") is Stop.WAITING


def test_undo_takes_back_the_replies_and_redo_restores_them(duel, play):
    session = duel("human,random")
    play(session, "score 1")
    one = moves_made(session)
    play(session, "score 2")
    two = moves_made(session)
    assert (session.undo().text, moves_made(session)) == ("score 2", one)
    assert (session.redo().text, moves_made(session)) == ("score 2", two)
    assert session.redo() is None
    assert [session.undo().text, session.undo().text, session.undo()] == [
        "score 2",
        "score 1",
        None,
    ]
    play(session, "score 3")
    assert session.redo() is None


def test_each_seat_has_its_own_news(duel, play):
    session = duel()
    play(session, "score 1", "score 2", "score 3")
    assert told(session.news(0)) == ["A: score 3"]
    assert told(session.news(1)) == ["B: score 2", "A: score 3"]


def test_news_that_was_skipped_is_still_told(duel, play):
    session = duel()
    play(session, "score 1", "score 2")
    session.mark_unseen(session.state)
    play(session, "score 3")
    assert told(session.news(0)) == ["A: score 1", "B: score 2", "A: score 3"]


def test_a_clock_counts_down_for_its_own_turn_only(duel, play):
    session = duel(amended=TIMED, auto=Auto.OFF)
    play(session)
    session.spend(3)
    session.spend(4)
    assert session.seconds_left == 3
    play(session, "score 1")
    assert session.seconds_left is None
    play(session, "decline")
    assert session.seconds_left == 10
    session.time_out()
    assert moves_made(session)[-1] == (1, "time out")


def test_undo_gives_the_time_back(duel, play):
    session = duel(amended=TIMED)
    play(session)
    session.spend(7)
    play(session, "score 1")
    session.undo()
    assert session.seconds_left == 10


@pytest.mark.parametrize(("seconds", "is_late"), [(9, False), (11, True)])
def test_a_slow_bot_is_timed_out(duel, seconds, is_late):
    session = duel("random", TIMED)
    turn = session.advance()
    assert isinstance(turn, BotTurn)
    played = session.accept(evolve(turn.think(), seconds=seconds))
    assert (played == "time out") == is_late

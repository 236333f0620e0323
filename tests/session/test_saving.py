"""Opening, saving, reloading and replaying."""

import pytest

import ruledeck
from ruledeck import CheckError, RuleError, UsageError
from ruledeck.session import (
    Auto,
    Setup,
    Stop,
    autosave,
    evaluate,
    open_replay,
    reload,
    save,
    save_test,
)
from ruledeck.testing import run_tests


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_saved_game_keeps_its_seats_and_clock_and_plays_on_alike(duel, play):
    session = duel("human,random", "set seconds = 10")
    play(session, "gamble")
    session.spend(2.5)
    save(session, "game.json")
    resumed = Setup(auto=Auto.FORCED).saved("game.json")
    assert (resumed.seats.kinds, resumed.seconds_left) == (("human", "random"), 7.5)
    for each in (session, resumed):
        play(each, "gamble")
    assert resumed.state.log(None) == session.state.log(None)


def test_it_knows_whether_it_is_saved(duel, play):
    session = duel()
    play(session)
    assert not session.history.is_saved
    first = autosave(session)
    play(session, "score 1")
    assert not session.history.is_saved
    assert autosave(session) != first
    assert session.history.is_saved
    assert ruledeck.restore(first).moves_made == 0


def test_saving_overwrites_no_other_kind_of_file(duel):
    with pytest.raises(UsageError, match="not a saved game"):
        save(duel(), "duel.rules")


def test_a_game_can_begin_where_a_test_ends():
    session, failure = Setup(auto=Auto.OFF).from_test(ruledeck.load("duel.rules"), "head start")
    assert (failure, evaluate(session, "A.points")) == (None, "12")
    assert session.undo().text == "score 2"


def test_an_authors_statement_is_a_step_and_a_faulty_one_is_not(duel, play):
    session = duel(debug=True)
    play(session)
    assert evaluate(session, "A.points = 7") is None
    with pytest.raises(RuleError):
        evaluate(session, "A.points = 1 // 0")
    with pytest.raises(CheckError):
        evaluate(session, "A.pints")
    assert (evaluate(session, "A.points"), session.history.played.failed) == ("7", None)
    session.undo()
    assert evaluate(session, "A.points") == "0"


def test_reload_halts_at_a_refused_step_and_takes_it_up_later(duel, play, folder):
    session = duel()
    play(session, "score 1", "score 3")
    edit(folder / "duel.rules", "1..3", "1..2")
    stopped = reload(session)
    assert stopped.problem.startswith("move 3, `score 3`, is no longer legal")
    assert stopped.session.advance() is Stop.HALTED
    edit(folder / "duel.rules", "1..2", "1..3")
    edit(folder / "duel.rules", "n // divisor", "n * 2")
    mended = reload(stopped.session)
    assert (mended.problem, evaluate(mended.session, "B.points")) == ("", "6")
    assert mended.session.seats.auto == {0: Auto.FORCED, 1: Auto.FORCED}


def test_a_game_saved_as_a_test_passes(duel, play):
    session = duel("random")
    play(session)
    assert save_test(session, "story.rules")
    game = ruledeck.load("story.rules")
    assert [(r.name, r.passed) for r in run_tests(game, game.rules.tests[-1:])] == [("story", True)]


def test_a_replay_has_each_move_and_the_failure(duel, play):
    session = duel(amended="before score(n) if n == 3: divisor = 0")
    with pytest.raises(RuleError):
        play(session, "score 1", "score 3")
    replay = open_replay(str(autosave(session)))
    assert [state.moves_made for state in replay.states] == [0, 1, 2]
    assert replay.events_of_move(1, replay.seat_named("b"))[0].text == "A: score 1"
    assert replay.events_of_failure(None)[0].text == "B: score 3"
    assert "by zero" in str(replay.failure)

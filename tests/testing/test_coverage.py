"""The recorders, on a game whose every move is known."""

import pytest

import ruledeck
from ruledeck.testing.coverage import EffectRecorder, Points, Recorder, unreached_lines

RULES = """game "Count"
players 1
var total = 0
def step = 1 + total
modify step: max(it, 1)
action add:
    total += step
action stop:
    finish "stopped"
restrict add "small": total < 2
play:
    repeat: offer players[0]: add, stop
"""
MODIFY, ADD, STOP, FINISH, RESTRICT = 5, 7, 8, 9, 10


@pytest.fixture
def game(tmp_path):
    path = tmp_path / "count.rules"
    path.write_text(RULES)
    return ruledeck.load(path)


def lines(locations):
    return {line for _, line, _ in locations}


def test_each_run_of_a_statement_is_counted(game):
    recorder = Recorder(Points.scored(game.rules))
    state = game.configured(tracer=recorder).start(0)
    state.apply("add")
    state.apply("add")
    counts = zip(recorder.points.all, recorder.hits, strict=True)
    hits = {point.span.line: count for point, count in counts}
    assert (hits[ADD], hits[FINISH]) == (2, 0)


def test_a_rule_applies_only_once_it_changes_something(game):
    recorder = EffectRecorder(Points.playable(game.rules))
    state = game.configured(tracer=recorder).start(0)
    state.apply("add")
    assert lines(recorder.reached - recorder.applied) == {MODIFY, RESTRICT}
    state.apply("add")
    assert lines(recorder.reached - recorder.applied) == {MODIFY}
    assert {line for _, line in unreached_lines(game.rules, recorder.reached)} == {STOP, FINISH}


def test_what_a_bot_only_tries_is_not_recorded(game):
    def look_ahead(state):
        state.clone().apply("stop")
        assert FINISH in lines(recorder.reached)
        return 0

    recorder = EffectRecorder(Points.playable(game.rules))
    state = game.configured(tracer=recorder).start(0)
    recorder.unrecorded(look_ahead, state)
    assert FINISH not in lines(recorder.reached)

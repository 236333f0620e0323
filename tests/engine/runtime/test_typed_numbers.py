"""A typed number that is not listed is played, logged, saved and copied like any other move."""

import pickle
from pathlib import Path

import pytest

import ruledeck

BETTING = Path(__file__).parents[2] / "language" / "betting.rules"


@pytest.fixture(params=[True, False], ids=["optimized", "walked"])
def state(request):
    return ruledeck.load(BETTING).configured(optimize=request.param).start(1, log=True)


def stakes(state):
    return [var.value for p in state.view(None).players for var in p.vars if var.name == "stake"]


def test_a_few_numbers_are_listed_and_the_range_is_told(state):
    raises = [int(move.words[1]) for move in state.moves() if move.action == "bet"]
    assert raises == [10, 11, 19, 110, 260, 500, 750, 999, 1000]
    assert [(r.action, r.least, r.most) for r in state.number_ranges()] == [("bet", 10, 1000)]


def test_every_number_in_the_range_is_legal_and_no_other(state):
    legal = [n for n in range(-3, 1004) if state.index_of(f"Bet {n}") is not None]
    assert legal == list(range(10, 1001))


def test_an_unlisted_move_is_logged_and_saved(state, tmp_path):
    state.apply_index(state.index_of("BET 77"))
    assert [text for _, text in state.transcript().moves] == ["bet 77"]
    assert any("77" in event.text and event.kind == "move" for event in state.log(1))
    state.save(tmp_path / "game.json")
    copies = [ruledeck.restore(tmp_path / "game.json"), pickle.loads(pickle.dumps(state))]
    for copy in (state, state.resample(1, seed=2), *copies):
        assert stakes(copy) == ["77", "0", "0"]


def test_an_index_that_is_no_move_changes_nothing(state):
    moves, too_much = state.moves(), state.index_of("bet 777")
    with pytest.raises(ruledeck.IllegalMove):
        state.apply_index(-2)
    assert state.moves() == moves
    state.apply("check")
    with pytest.raises(ruledeck.IllegalMove):
        state.apply_index(too_much)

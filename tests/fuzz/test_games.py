"""Every bundled game under the Hypothesis harness, and the defects of the books as written."""

from functools import cache

import pytest
from hypothesis import HealthCheck, find, given, settings
from hypothesis import strategies as st

import ruledeck
from ruledeck import paths, strategies
from ruledeck.fuzz import fuzz
from ruledeck.testing import checks, leaks

quick = settings(
    max_examples=4,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
load = cache(ruledeck.load)


@cache
def positions(name):
    return strategies.positions(strategies.setups(load(name)), max_moves=120)


@pytest.mark.parametrize("name", paths.bundled_games())
@quick
@given(data=st.data())
def test_any_position_of_any_set_up_is_intact_leak_free_and_replayable(name, data):
    state = data.draw(positions(name))
    checks.count_pieces(state)
    assert list(leaks.leaks(state, state.player, range(1))) == []
    record = state.transcript()
    again = state.game.start(chance=record.chance)
    for _, text in record.moves:
        again.apply(text)
    assert again.view(None) == state.view(None)


def test_set_ups_shrink_to_the_fewest_players_and_changes():
    wanted = lambda game: game.players > 2 and game.options.get("steal") == "full"  # noqa: E731
    setups = strategies.setups(load("cpu"), options=["steal", "defence"])
    found = find(setups, wanted, settings=settings(quick, max_examples=100))
    assert (found.players, found.options) == (3, {"steal": "full"})


def test_a_failing_property_names_the_moves():
    @settings(quick, max_examples=30)
    @given(strategies.positions("hearts"))
    def nobody_has_moved(state):
        assert state.moves_made == 0

    with pytest.raises(AssertionError) as failure:
        nobody_has_moved()
    (story,) = (note for note in failure.value.__notes__ if note.startswith("<Hearts, 4 players"))
    assert ";" not in story


def test_an_option_that_cannot_vary_is_refused():
    with pytest.raises(ruledeck.UsageError, match="did you mean `steal`"):
        strategies.setups(load("cpu"), options=["steel"])


def test_hard_drive_as_written_has_an_infinite_combo(monkeypatch):
    monkeypatch.setattr("ruledeck.fuzz.run.EFFORT", 10_000)
    game = load("harddrive").configured(options={"spent_cards": "at_once"})
    (finding,) = fuzz(game, games=20, vary_players=False).findings
    assert (finding.kind, finding.moves) == ("repeat", ["play Fetch", *["play Macro"] * 3])

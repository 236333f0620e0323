"""Positions, whole games and set-ups, and what they shrink to."""

from collections import Counter

import pytest
from hypothesis import find, given, settings

import ruledeck
from ruledeck import paths, strategies
from ruledeck.strategies.moves import KEY_COUNT, pick

TALLY = """\
game "Tally"
players 1..3
option goal = 50 | 60
option twist = off | on
var total = 0
var rang = false
action wait
action add(n in 1..3): total += n
action ring: rang = true
action stop:
    require "too soon": total >= 3
    finish "stopped"
play:
    repeat:
        for p in players: offer p: wait, add, ring, stop
"""


@pytest.fixture
def tally(tmp_path):
    (tmp_path / "tally.rules").write_text(TALLY)
    return tmp_path / "tally.rules"


def house_rule(tally, name, text=""):
    path = tally.with_name(f"{name}.rules")
    path.write_text(f'variant "{name}" of "tally.rules"\n{text}\n')
    return path


def texts(state):
    return [text for _, text in state.transcript().moves]


def test_a_position_shrinks_to_the_moves_that_matter(tally, brief):
    def wanted(state):
        made = texts(state)
        return "ring" in made and "add 2" in made[made.index("ring") :]

    found = find(strategies.positions(tally), wanted, settings=brief)
    assert texts(found) == ["ring", "add 2"]


def test_a_whole_game_shrinks_to_the_moves_that_matter(tally, brief):
    wanted = lambda played: {"ring", "add 3"} <= set(played.moves)  # noqa: E731
    found = find(strategies.games(tally), wanted, settings=brief)
    assert sorted(found.moves) == ["add 3", "ring", "stop"]
    assert [state.moves_made for state in found.states()] == [0, 1, 2, 3]


def test_a_game_goes_on_past_the_moves_that_are_drawn(tally, brief):
    endless = ruledeck.load(house_rule(tally, "endless", "remove action stop"))

    @settings(brief, max_examples=2)
    @given(strategies.games(endless, max_moves=350))
    def runs_to_the_limit(played):
        assert (len(played.moves), played.final.over) == (350, False)

    runs_to_the_limit()


def test_actions_are_picked_evenly_and_a_key_keeps_its_move_among_more(tally):
    early = ruledeck.load(tally).start(seed=1)
    late = early.clone()
    late.apply("add 3")
    pairs = [
        [str(state.moves()[pick(state, key)]) for state in (early, late)]
        for key in range(1, KEY_COUNT, 64)
    ]
    assert all(after in (before, "stop") for before, after in pairs)
    shares = Counter(after.split()[0] for _, after in pairs)
    assert [round(4 * count / len(pairs), 1) for count in shares.values()] == pytest.approx(
        [1] * 4, abs=0.2
    )


def test_a_rule_that_fails_is_reported_with_its_moves(brief):
    @brief
    @given(strategies.games(paths.ROOT / "examples" / "broken" / "error.rules"))
    def plays(_):
        pass

    with pytest.raises(ruledeck.RuleError) as failure:
        plays()
    assert "<Cave, 2 players, seed 0: A: leave; B: leave>" in failure.value.__notes__


def test_set_ups_shrink_to_the_fewest_players_changes_and_house_rules(tally, brief):
    rules = [house_rule(tally, name) for name in ("one", "two", "three")]

    def wanted(game):
        return game.players > 1 and game.options.get("twist") == "on" and "two" in game.title

    found = find(strategies.setups(tally, house_rules=rules), wanted, settings=brief)
    assert (found.title, found.players, found.options) == ("Tally + two", 2, {"twist": "on"})


def test_house_rules_that_clash_or_refuse_a_count_are_not_drawn(tally, brief):
    rules = [
        house_rule(tally, "one", "remove action ring"),
        house_rule(tally, "two", "replace action ring: total = 0"),
        house_rule(tally, "pairs", 'require "two play": count(players) == 2'),
    ]
    seen = set()

    @settings(brief, max_examples=40)
    @given(strategies.setups(tally, options=False, house_rules=rules))
    def draw(game):
        seen.add(game.title)
        assert "pairs" not in game.title or game.players == 2
        game.start()

    draw()
    assert any(title.count("+") > 1 for title in seen)


def test_a_house_rule_with_an_error_is_not_passed_over(tally):
    with pytest.raises(ruledeck.CheckError):
        strategies.setups(tally, options=["twist"], house_rules=house_rule(tally, "bad", "what"))


def test_an_option_that_cannot_vary_is_refused(tally):
    with pytest.raises(ruledeck.UsageError, match="did you mean `twist`"):
        strategies.setups(tally, options=["twisst"])

"""`explore` against answers that are known, or that can be worked out by hand."""

from fractions import Fraction

import pytest

import ruledeck
from ruledeck.explore import explore
from ruledeck.testing import run_tests
from small_games import load

CARDS = """
kind Card:
    rank: Int
zone deck: Card hidden = [Card(r) for r in [1, 2, 2, 3]]
var n = 0
action wait
"""
DEAL = '\nplay:\n    shuffle deck\n    offer players[0]: wait, go\n    offer players[1]: wait, go\n    finish "done"\n'


@pytest.mark.parametrize(("name", "mean", "states"), [("kuhn", "1/8", 6), ("leduc", "-5/64", 468)])
def test_poker_has_its_known_figures(name, mean, states):
    found = explore(ruledeck.load(name)).as_json()
    assert found["complete"] and not found["findings"]
    assert found["seats"][0]["mean_score"] == mean and found["information_states"] == [states] * 2


def test_copies_of_a_card_are_one_branch(tmp_path):
    game = load(tmp_path, CARDS + 'play:\n    shuffle deck\n    finish "dealt"')
    found = explore(game, ask=["deck.top.rank == 2", "deck.top.rank"])
    assert found.positions == 12
    assert [answer.mean for answer in found.answers] == [Fraction(1, 2), 2]


def test_a_copy_that_a_local_names_is_not_merged(tmp_path):
    rules = 'play:\n    let card = deck[1]\n    shuffle deck\n    n = position(deck, card)\n    finish "dealt"'
    (answer,) = explore(load(tmp_path, CARDS + rules), ask=["n"]).answers
    assert set(answer.shares.values()) == {Fraction(1, 4)}


def test_odds_through_a_loop_are_exact(tmp_path):
    """The gambler's ruin: from 1 of 4, stepping up one time in three."""
    rules = """
var purse = 1
play:
    while purse in 1..3:
        let die = roll(3)
        purse += 1 if die == 3 else -1
    finish "done": winners [players[0] if purse == 4 else players[1]]
"""
    found = explore(load(tmp_path, rules))
    assert found.seats[0].win_rate == Fraction(2**1 - 1, 2**4 - 1) and found.endless == 0


def test_play_that_never_ends_has_its_chance(tmp_path):
    rules = 'action wait\nphase idle: offer players[0]: wait\nplay:\n    let die = roll(4)\n    while die == 1: idle\n    finish "done"'
    found = explore(load(tmp_path, rules))
    assert found.endless == Fraction(1, 4) and found.information_states is None


@pytest.mark.parametrize(
    ("kind", "rules"),
    [
        ("error", "action go: n = 1 // (deck.top.rank - 3 + deck.bottom.rank - 1)"),
        (
            "invariant",
            'action go:\n    let die = roll(20)\n    n += die\ninvariant "small": n < 40',
        ),
        ("stuck", 'action go: n = 1\nrestrict wait, go "no": n == 0'),
        ("leak", 'action go\nshow "top": deck.top.rank'),
        ("repeat", "action go:\n    repeat: offer me: wait"),
    ],
)
def test_a_finding_is_written_as_a_test_that_fails(tmp_path, kind, rules):
    found = explore(load(tmp_path, CARDS + rules + DEAL), out=tmp_path / "findings")
    (finding,) = found.findings
    assert finding.kind == kind and "proved" not in str(found)
    (result,) = run_tests(ruledeck.load(finding.test_file))
    assert finding.message in result.failure


@pytest.mark.parametrize("ending", ["A: go", "A: wait\n    expect n == 0"])
def test_a_finding_from_a_test_goes_on_from_its_lines(tmp_path, ending):
    rules = f'action go:\n    let die = roll(6)\n    n = 6 // (6 - die)\ntest "t":\n    seed 1\n    start\n    {ending}\n'
    game = load(tmp_path, CARDS + rules + DEAL)
    (finding,) = explore(game, test=game.rules.tests[0], moves=1, out=tmp_path / "f").findings
    *_, result = run_tests(ruledeck.load(finding.test_file))
    assert "division by zero" in result.failure


def test_a_large_game_is_plainly_not_complete():
    found = explore(ruledeck.load("hearts"), max_positions=500)
    assert not found.complete and not found.seats and "not complete" in str(found)

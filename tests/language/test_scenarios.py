"""Runs the language's own scenarios and the bundled games', and checks that a scenario can fail."""

from pathlib import Path

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.testing import run_tests

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "game", [*sorted(HERE.glob("*.rules")), *paths.bundled_games()], ids=lambda g: Path(g).stem
)
def test_every_scenario_passes(game):
    results = list(run_tests(ruledeck.load(game)))
    assert results
    assert [(r.name, r.failure) for r in results if r.passed == r.test.acknowledged] == []


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("A: bet\nexpect A.stake == 3", "A.stake = 2"),
        ("expect all(p.stake == 1 and p.seat == 0 for p in players)", "p = B"),
        ('given: nothing\nexpect offered == ["pass"]', "nothing is under way; begin with `start`"),
        ("expect pot == 2 and sees(B, A.hand.top)", "sees(B, A.hand.top) = false"),
        ("B: bet", "B is not asked here"),
        ("A: raise", "`raise` is refused"),
        ("expect refused A: bet", "should be refused"),
        ("expect refused A: bett", "does not begin with the name of any action"),
        ("expect legal A: fold", "is refused"),
        ('expect error "boom"\nA: bet', 'should have failed with "boom"'),
        ('expect error "boom"', "no step follows"),
        ("chance 3\nA: bet", "never drawn"),
        ('chance ["Card 9"]\nA: bet', "not among those shuffled"),
        ("given: A.stake = 5\nstart", 'the invariant "nobody bets twice" does not hold'),
        ("given: betting", "may not ask a player"),
        ("players A, B, C, D, E\nA: bet", "2 to 4 players"),
        ("A: bet\nB: bet\nA: bet", "the game is over"),
    ],
)
def test_a_wrong_scenario_fails_and_says_why(tmp_path, steps, words):
    path = tmp_path / "wrong.rules"
    path.write_text('variant "W" of kuhn\ntest "wrong":\n    ' + steps.replace("\n", "\n    "))
    *inherited, result = run_tests(ruledeck.load(path))
    assert all(other.passed for other in inherited)
    assert words in result.failure

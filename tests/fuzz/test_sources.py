"""Any source gives a game or diagnostics, and a checked game never raises a Python error."""

from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import random_sources as sources
import ruledeck
from ruledeck import limits, paths
from ruledeck.fuzz import fuzz

ORIGINALS = [
    path.read_text(encoding="utf-8")
    for folder in (paths.GAMES / "classics", paths.ROOT / "examples" / "broken")
    for path in sorted(folder.glob("*.rules"))
]
# The engine's words for a Python error that it caught.
CAUGHT = ("a fault in Ruledeck", "not of its declared type")

seeded = settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture(autouse=True)
def short_loops(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 5000)


def outcome(text, path):
    path.write_text(text, encoding="utf-8")
    try:
        game = ruledeck.load(path)
    except ruledeck.CheckError as error:
        assert all(found.message and found.span.line >= 1 for found in error.diagnostics)
        return "refused"
    except ruledeck.RuledeckError:
        return "refused"
    report = fuzz(game, games=3, max_moves=60, vary_players=False, shrink=False)
    assert not [f.message for f in report.findings if any(words in f.message for words in CAUGHT)]
    assert report.coverage.rules.reached <= report.coverage.rules.total
    return "played"


@seeded
@given(st.integers(0, 2**32))
def test_a_generated_game(tmp_path, seed):
    outcome(sources.generated(Random(seed)), tmp_path / "generated.rules")


@settings(seeded, max_examples=100)
@given(st.sampled_from(ORIGINALS), st.integers(0, 2**32))
def test_a_game_with_a_slip_in_it(tmp_path, original, seed):
    outcome(sources.mutated(original, Random(seed)), tmp_path / "mutated.rules")


def test_both_makers_often_get_past_the_checker(tmp_path):
    made = [sources.generated(Random(seed)) for seed in range(10)]
    slipped = [sources.mutated(text, Random(seed)) for seed, text in enumerate(ORIGINALS * 2)]
    for texts in (made, slipped):
        outcomes = [outcome(text, tmp_path / "game.rules") for text in texts]
        assert outcomes.count("played") >= len(texts) // 8

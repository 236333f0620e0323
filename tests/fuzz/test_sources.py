"""Any source gives a game or diagnostics, and a checked game never raises a Python error."""

from random import Random

import pytest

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


def check_all(texts, path):
    """Many must get past the checker, or the engine would go untested."""
    outcomes = [outcome(text, path) for text in texts]
    assert outcomes.count("played") >= len(outcomes) // 8


def test_generated_games(tmp_path):
    check_all((sources.generated(Random(seed)) for seed in range(30)), tmp_path / "game.rules")


def test_games_with_a_slip_in_them(tmp_path):
    slipped = (sources.mutated(text, Random(seed)) for seed, text in enumerate(ORIGINALS * 4))
    check_all(slipped, tmp_path / "game.rules")

"""Every example house rule validates, shows itself in a test, and copies nothing from its game.

For speed, each runs one inherited test in eight. `RULEDECK_ALL_TESTS=1` runs them all.
"""

import os

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.stats import Lineup
from ruledeck.validation import validate

FILES = sorted((paths.ROOT / "examples" / "house-rules").glob("*/*.rules"))
each_file = pytest.mark.parametrize("file", FILES, ids=lambda f: f"{f.parent.name}/{f.stem}")


def code(text):
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def runs_of_three(text):
    lines = code(text.partition("\ntest ")[0])
    return set(zip(lines, lines[1:], lines[2:], strict=False))


def test_each_rulebook_has_five():
    for name in ("cpu", "harddrive", "netwar", "terminal01", "windows93"):
        assert sum(file.parent.name == name for file in FILES) >= 5


@each_file
def test_it_validates(file):
    """The games are few and short, so some amendments may go unreached."""
    game = ruledeck.load(file)
    step, tests = 1 if os.environ.get("RULEDECK_ALL_TESTS") else 8, game.rules.tests
    tests[:] = [
        t for n, t in enumerate(tests) if n % step == 0 or t.span.source.name == file.as_posix()
    ]
    found = validate(game, games=1, lineup=Lineup(max_moves=80), vary_players=False)
    assert found.verdict != "broken" and found.effects and not game.rules.warnings
    assert [result.name for result in found.tested.changed if not result.test.acknowledged] == []
    texts = dict(game.rules.sources.texts)
    own = texts.pop(file.as_posix())
    assert any(test.span.source.name == file.as_posix() for test in game.rules.tests)
    assert not any(runs_of_three(own) & runs_of_three(text) for text in texts.values())

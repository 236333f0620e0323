"""Every example house rule validates, shows itself in a test, and copies nothing from its game.

For speed, only the first of each game's is validated, with one inherited test in eight.
`RULEDECK_ALL_TESTS=1` validates them all, with every test.
"""

import os
from functools import cache

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.stats import Lineup
from ruledeck.testing import run_tests
from ruledeck.validation import validate

FILES = sorted((paths.ROOT / "examples" / "house-rules").glob("*/*.rules"))
IS_THOROUGH = bool(os.environ.get("RULEDECK_ALL_TESTS"))
FIRSTS = list({file.parent: file for file in reversed(FILES)}.values())


def code(text):
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


@cache
def runs_of_three(text):
    lines = code(text.partition("\ntest ")[0])
    return set(zip(lines, lines[1:], lines[2:], strict=False))


def test_each_rulebook_has_five():
    for name in ("cpu", "harddrive", "netwar", "terminal01", "windows93"):
        assert sum(file.parent.name == name for file in FILES) >= 5


def assert_copies_nothing(game, name):
    texts = dict(game.rules.sources.texts)
    own = runs_of_three(texts.pop(name))
    assert not any(own & runs_of_three(text) for text in texts.values())


def assert_validates(game, name):
    """The games are few and short, so some amendments may go unreached."""
    step, tests = 1 if IS_THOROUGH else 8, game.rules.tests
    tests[:] = [t for n, t in enumerate(tests) if n % step == 0 or t.span.source.name == name]
    found = validate(game, games=1, lineup=Lineup(max_moves=80), vary_players=False)
    assert found.verdict != "broken" and found.effects and not game.rules.warnings
    assert [result.name for result in found.tested.changed if not result.test.acknowledged] == []


@pytest.mark.parametrize("file", FILES, ids=lambda f: f"{f.parent.name}/{f.stem}")
def test_a_house_rule(file):
    game, name = ruledeck.load(file), file.as_posix()
    tests = [test for test in game.rules.tests if test.span.source.name == name]
    assert tests and all(result.passed for result in run_tests(game, tests))
    assert_copies_nothing(game, name)
    if IS_THOROUGH or file in FIRSTS:
        assert_validates(game, name)

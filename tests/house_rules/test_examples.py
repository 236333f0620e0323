"""Every example house rule validates, shows itself in a test, and copies nothing from its game.

For speed, only the first of each game's is validated, with one inherited test in eight.
`RULEDECK_ALL_TESTS=1` validates them all, with every test.
"""

import os

import pytest

import ruledeck
from ruledeck import paths
from ruledeck.stats import Lineup
from ruledeck.testing import run_tests
from ruledeck.validation import validate

FILES = sorted((paths.ROOT / "examples" / "house-rules").glob("*/*.rules"))
IS_THOROUGH = bool(os.environ.get("RULEDECK_ALL_TESTS"))
FIRSTS = list({file.parent: file for file in reversed(FILES)}.values())


def each(files):
    return pytest.mark.parametrize("file", files, ids=lambda f: f"{f.parent.name}/{f.stem}")


def code(text):
    return [line for line in map(str.strip, text.split("\n")) if line and not line.startswith("#")]


def runs_of_three(text):
    lines = code(text.partition("\ntest ")[0])
    return set(zip(lines, lines[1:], lines[2:], strict=False))


def test_each_rulebook_has_five():
    for name in ("cpu", "harddrive", "netwar", "terminal01", "windows93"):
        assert sum(file.parent.name == name for file in FILES) >= 5


@each(FILES if IS_THOROUGH else FIRSTS)
def test_it_validates(file):
    """The games are few and short, so some amendments may go unreached."""
    game = ruledeck.load(file)
    step, tests = 1 if IS_THOROUGH else 8, game.rules.tests
    tests[:] = [
        t for n, t in enumerate(tests) if n % step == 0 or t.span.source.name == file.as_posix()
    ]
    found = validate(game, games=1, lineup=Lineup(max_moves=80), vary_players=False)
    assert found.verdict != "broken" and found.effects and not game.rules.warnings
    assert [result.name for result in found.tested.changed if not result.test.acknowledged] == []


@each(FILES)
def test_it_passes_tests_of_its_own_and_copies_nothing(file):
    game = ruledeck.load(file)
    tests = [test for test in game.rules.tests if test.span.source.name == file.as_posix()]
    assert tests and all(result.passed for result in run_tests(game, tests))
    texts = dict(game.rules.sources.texts)
    own = texts.pop(file.as_posix())
    assert not any(runs_of_three(own) & runs_of_three(text) for text in texts.values())

import textwrap

import pytest

import ruledeck


@pytest.fixture
def game_of(tmp_path):
    """Loads a game from its rules, given without the title line."""

    def load(rules, *variants, **arguments):
        files = [tmp_path / "game.rules"]
        files[0].write_text('game "Planted"\n' + textwrap.dedent(rules), encoding="utf-8")
        for number, variant in enumerate(variants):
            files.append(tmp_path / f"variant {number}.rules")
            header = f'variant "Variant {number}" of "game.rules"\n'
            files[-1].write_text(header + textwrap.dedent(variant), encoding="utf-8")
        return ruledeck.load(*files, **arguments)

    return load


@pytest.fixture
def failures():
    """Runs a file's tests as `ruledeck test` does, and gives what each failing one says."""
    from ruledeck.testing import run_tests

    return lambda path: [r.failure for r in run_tests(ruledeck.load(path)) if not r.passed]

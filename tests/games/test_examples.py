"""The example games have no warnings, pass their scenarios and survive a short fuzz."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from ruledeck.ui.cli import build_app

GAMES = Path(__file__).parents[2] / "examples" / "games"

each_game = pytest.mark.parametrize("name", ["cribbage", "go-fish", "president"])


def run(command, name, *flags):
    app = build_app([command])
    result = CliRunner().invoke(app, [command, str(GAMES / f"{name}.rules"), *flags])
    assert result.exit_code == 0, result.output
    return result.output


@each_game
def test_has_no_warnings(name):
    assert "no errors or warnings" in run("check", name)


@each_game
def test_scenarios_pass(name):
    assert "passed, 0 failed" in run("test", name)


@each_game
def test_a_short_fuzz_finds_nothing(name, tmp_path):
    flags = ["--games", "5", "--seed", "1", "--jobs", "1", "--out", str(tmp_path)]
    assert "no findings in 5 games" in run("fuzz", name, *flags)

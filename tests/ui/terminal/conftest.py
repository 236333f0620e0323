"""Runs `ruledeck play` and `ruledeck replay` in this process, in a folder of their own."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ruledeck.ui.cli import build_app

HERE = Path(__file__).parent
APP = build_app(["play", "replay", "test"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copy(HERE / "market.rules", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RULEDECK_SAVES", str(tmp_path / "saves"))
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def run():
    def run(*arguments, typed=(), status=0):
        lines = typed if isinstance(typed, str | bytes) else "".join(f"{x}\n" for x in typed)
        result = CliRunner().invoke(APP, list(arguments), input=lines, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def play(run):
    """A holds Apple and Apple Pie; B holds Lamp and the oddly named card. Gives the output from
    the last line typed, on one line."""

    def play(*typed, flags=(), seats="human", status=0, whole=False):
        start = ("play", "market.rules", "--from", "known hands", "--seats", seats)
        output = run(*start, *flags, typed=typed, status=status)
        return output if whole else " ".join(output.rpartition(f"> {typed[-1]}\n")[2].split())

    return play
